#include "train/learner/tensors.h"

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <ATen/ops/eye.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/linalg_qr.h>
#include <ATen/ops/threshold_backward.h>

#include <algorithm>
#include <mutex>
#include <set>

namespace boxilies {

namespace {

// LibTorch also finds a card that it has no kernels for, or whose memory is all taken.
void try_gpu(at::Device gpu, const std::string& setting) {
  // The first QR loads a library, which fails if two threads get there at once.
  static std::mutex mutex;
  static std::set<int> tried;
  const std::scoped_lock lock(mutex);
  if (tried.contains(gpu.index())) return;
  try {
    const at::Tensor trial = at::eye(2, gpu);
    std::get<0>(at::linalg_qr(trial.mm(trial))).sum().item();
  } catch (const c10::Error& error) {
    throw SettingError(setting + "the GPU fails a trial step: " + cause_of(error), {"device"});
  }
  tried.insert(gpu.index());
}

void multiply_in_bfloat16(const DenseProduct& product) {
  const auto matrix = [](const float* values, at::IntArrayRef sizes, at::IntArrayRef strides) {
    return at::from_blob(const_cast<float*>(values), sizes, strides, at::kFloat);
  };
  const auto rows_of = [&](const float* values, int rows) {
    return matrix(values, {rows, product.columns}, {product.columns, 1});
  };
  const at::Tensor out = matrix(product.left, {product.rows, product.inner},
                                {product.row_stride, product.inner_stride})
                             .to(at::kBFloat16)
                             .mm(rows_of(product.right, product.inner).to(at::kBFloat16))
                             .to(at::kFloat);
  if (product.bias != nullptr) out.add_(rows_of(product.bias, 1));
  if (product.mask != nullptr) relu_backward(rows_of(product.mask, product.rows), out);
  if (product.addend != nullptr) out.add_(rows_of(product.addend, product.rows));
  rows_of(product.out, product.rows).copy_(out);
}

}  // namespace

at::Device torch_device(Device device) {
  if (!is_gpu(device)) return at::kCPU;
  const std::string setting = "device: " + device_name(device) + " is set, but ";
  if (!at::hasCUDA()) {
    throw SettingError(setting + "LibTorch finds no CUDA device; use cpu or auto", {"device"});
  }
  const int gpus = at::detail::getCUDAHooks().deviceCount();
  if (gpu_index(device) >= gpus) {
    throw SettingError(
        setting + "the last GPU that LibTorch finds is cuda:" + std::to_string(gpus - 1),
        {"device"});
  }
  const at::Device gpu(at::kCUDA, static_cast<at::DeviceIndex>(gpu_index(device)));
  try_gpu(gpu, setting);
  return gpu;
}

at::Tensor to_host(const at::Tensor& tensor) {
  if (tensor.is_cpu()) return tensor;
  return at::empty(tensor.sizes(), tensor.options().device(at::kCPU).pinned_memory(true))
      .copy_(tensor);
}

void relu_backward(const at::Tensor& rectified, at::Tensor slope) {
  at::threshold_backward_out(slope, slope, rectified.to(slope.scalar_type()), 0);
}

DenseOps dense_ops_in(at::ScalarType type) {
  DenseOps ops = simd_dense_ops();
  if (type == at::kBFloat16) ops.multiply = multiply_in_bfloat16;
  return ops;
}

std::string cause_of(const c10::Error& error) {
  const std::string_view cause = error.what_without_backtrace();
  return std::string(cause.substr(0, cause.find('\n')));
}

at::Tensor to_tensor(const std::vector<float>& values, at::IntArrayRef shape) {
  at::Tensor tensor = at::empty(shape, at::kFloat);
  std::ranges::copy(values, tensor.data_ptr<float>());
  return tensor;
}

Tensors to_tensors(const Arrays& arrays) {
  Tensors tensors;
  for (const auto& [name, array] : arrays) {
    tensors[name] = to_tensor(array.values, array.shape);
  }
  return tensors;
}

Arrays to_arrays(const Tensors& tensors) {
  Arrays arrays;
  for (const auto& [name, tensor] : tensors) {
    const at::Tensor dense = tensor.contiguous();
    const float* const values = dense.data_ptr<float>();
    arrays[name] = {dense.sizes().vec(), {values, values + dense.numel()}};
  }
  return arrays;
}

OnOneThread::OnOneThread() : callers_threads_(at::get_num_threads()) {
  if (callers_threads_ != 1) at::set_num_threads(1);
}

OnOneThread::~OnOneThread() {
  if (callers_threads_ != 1) at::set_num_threads(callers_threads_);
}

}  // namespace boxilies
