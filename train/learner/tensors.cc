#include "train/learner/tensors.h"

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <ATen/ops/eye.h>

namespace boxilies {

namespace {

// LibTorch also finds a card that it has no kernels for, or whose memory is all taken.
std::string fault_of_gpu() {
  try {
    const at::Tensor trial = at::eye(2, at::kCUDA);
    trial.mm(trial).sum().item();
    return "";
  } catch (const c10::Error& error) {
    const std::string_view cause = error.what_without_backtrace();
    return std::string(cause.substr(0, cause.find('\n')));
  }
}

}  // namespace

at::Device torch_device(Device device) {
  if (device != Device::kCuda) return at::kCPU;
  if (!at::hasCUDA()) {
    throw SettingError("device: cuda is set, but LibTorch finds no CUDA device; use cpu or auto",
                       {"device"});
  }
  static const std::string fault = fault_of_gpu();
  if (fault.empty()) return at::kCUDA;
  throw SettingError("device: cuda is set, but the GPU fails a trial step: " + fault, {"device"});
}

at::ScalarType torch_type(Precision precision, const NetworkShape& shape, at::Device device) {
  const bool is_native = device.is_cpu() && has_quick_bfloat16();
  return precision_for(precision, shape, is_native) == Precision::kBfloat16 ? at::kBFloat16
                                                                            : at::kFloat;
}

Tensors to_tensors(const Arrays& arrays, at::Device device) {
  Tensors tensors;
  for (const auto& [name, array] : arrays) {
    tensors[name] = to_tensor(array.values, array.shape, device);
  }
  return tensors;
}

Arrays to_arrays(const Tensors& tensors) {
  Arrays arrays;
  for (const auto& [name, tensor] : tensors) {
    const at::Tensor dense = tensor.cpu().contiguous();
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
