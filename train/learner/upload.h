#pragma once

#include <cstdint>

#include "train/learner/tensors.h"

namespace boxilies {

// Lists of numbers that go to the device in one copy, which the host doesn't wait for. Reserve them
// all, open(), fill them, and send().
class Upload {
 public:
  template <typename Number>
  struct List {
    std::int64_t first_byte = 0;
    std::int64_t size = 0;
  };

  explicit Upload(at::Device device) : device_(device) {}

  template <typename Number>
  List<Number> reserve(std::int64_t size) {
    constexpr std::int64_t kAlignment = 64;
    const List<Number> list = {bytes_, size};
    bytes_ += (size * std::int64_t{sizeof(Number)} / kAlignment + 1) * kAlignment;
    return list;
  }

  // PyTorch keeps a pinned block from reuse until its copy has ended.
  void open() {
    host_ = at::empty({bytes_}, at::TensorOptions(at::kByte).pinned_memory(!device_.is_cpu()));
    data_ = host_.data_ptr<std::uint8_t>();
  }
  template <typename Number>
  Number* data(List<Number> list) const {
    return reinterpret_cast<Number*>(data_ + list.first_byte);
  }

  void send() { sent_ = host_.to(device_, at::kByte, true); }
  template <typename Number>
  at::Tensor operator[](List<Number> list) const {
    return sent_.view(c10::CppTypeToScalarType<Number>::value)
        .narrow(0, list.first_byte / std::int64_t{sizeof(Number)}, list.size);
  }

 private:
  at::Device device_;
  std::int64_t bytes_ = 0;
  at::Tensor host_;
  std::uint8_t* data_ = nullptr;
  at::Tensor sent_;
};

}  // namespace boxilies
