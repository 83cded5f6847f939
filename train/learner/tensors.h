#pragma once

#include <ATen/core/Tensor.h>
#include <ATen/ops/empty.h>
#include <c10/core/InferenceMode.h>

#include <map>
#include <stdexcept>
#include <string>

#include "train/config/config.h"
#include "train/loss/dense_ops.h"

namespace boxilies {

using Tensors = std::map<std::string, at::Tensor>;

// `auto` is the CPU. A GPU is tried before it is used, and throws SettingError if it fails or is
// absent.
at::Device torch_device(Device device);

inline at::ScalarType product_type(Device device, Precision asked) {
  return precision_on(device, asked) == Precision::kBfloat16 ? at::kBFloat16 : at::kFloat;
}

// It waits for the device.
at::Tensor to_host(const at::Tensor& tensor);

// These copy, on the CPU.
at::Tensor to_tensor(const std::vector<float>& values, at::IntArrayRef shape);
Tensors to_tensors(const Arrays& arrays);
Arrays to_arrays(const Tensors& tensors);

// Zeroes `slope` wherever `rectified` is not positive.
void relu_backward(const at::Tensor& rectified, at::Tensor slope);
// With products in `type`. Only those in float are quick.
DenseOps dense_ops_in(at::ScalarType type);

// The first line of LibTorch's message.
std::string cause_of(const c10::Error& error);

// Says in a user's words what failed. If the device's memory ran out, lower `keys` would help.
template <typename Work>
auto naming_failure(const Work& work, const char* keys) {
  try {
    return work();
  } catch (const c10::OutOfMemoryError&) {
    throw std::runtime_error(std::string("the device is out of memory. Free some, lower ") + keys +
                             ", or set device: cpu; the run can be resumed");
  } catch (const c10::Error& error) {
    throw std::runtime_error("LibTorch failed: " + cause_of(error) + "; the run can be resumed");
  }
}

// While it lives, the operators that this thread calls use no other thread and no autograd.
// LibTorch rounds differently with each number of threads, which would show in the bot.
class OnOneThread {
 public:
  OnOneThread();
  ~OnOneThread();
  OnOneThread(const OnOneThread&) = delete;
  OnOneThread& operator=(const OnOneThread&) = delete;

 private:
  int callers_threads_;
  c10::InferenceMode without_autograd_;
};

}  // namespace boxilies
