#include "train/learner/tensors.h"

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <ATen/ops/empty.h>

#include <algorithm>

#include "train/learner.h"

namespace boxilies {

at::Device torch_device(Device device) {
  if (device == Device::kCpu) return at::kCPU;
  if (at::hasCUDA()) return at::kCUDA;
  if (device == Device::kAuto) return at::kCPU;
  throw InputError("device: cuda is set, but LibTorch finds no CUDA device; use cpu or auto");
}

at::ScalarType torch_type(Precision precision, at::Device device) {
  const bool automatic = precision == Precision::kAuto && device.is_cpu() && cpu_has_bfloat16();
  return automatic || precision == Precision::kBfloat16 ? at::kBFloat16 : at::kFloat;
}

at::Tensor to_tensor(const Array& array, at::Device device) {
  const at::Tensor tensor = at::empty(array.shape, at::kFloat);
  std::ranges::copy(array.values, tensor.data_ptr<float>());
  return tensor.to(device);
}

Array to_array(const at::Tensor& tensor) {
  const at::Tensor dense = tensor.cpu().contiguous();
  const float* const values = dense.data_ptr<float>();
  return {dense.sizes().vec(), {values, values + dense.numel()}};
}

void use_threads(int threads) {
  if (at::get_num_threads() != threads) at::set_num_threads(threads);
}

}  // namespace boxilies
