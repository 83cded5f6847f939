#pragma once

#include <ATen/core/Tensor.h>

#include <map>
#include <string>

#include "train/config/config.h"

namespace boxilies {

using Tensors = std::map<std::string, at::Tensor>;

// Throws InputError if CUDA is asked for and there is none.
at::Device torch_device(Device device);

// `auto` is bfloat16 on a CPU with instructions for it.
at::ScalarType torch_type(Precision precision, at::Device device);

// Both copy.
at::Tensor to_tensor(const Array& array, at::Device device);
Array to_array(const at::Tensor& tensor);

// Sets the threads that LibTorch's operators use when the calling thread starts them.
void use_threads(int threads);

}  // namespace boxilies
