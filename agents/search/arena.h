#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

namespace boxilies {

// Hands out arrays that never move. It grows by blocks, so it never holds two copies of anything,
// and it keeps them when it is cleared, so a search seldom allocates.
template <typename T>
class Arena {
 public:
  Arena() = default;
  Arena(Arena&&) noexcept = default;
  Arena& operator=(Arena&&) noexcept = default;

  // How many it has handed out.
  std::size_t size() const { return size_; }

  // They hold whatever they held before.
  T* allocate(std::size_t count) {
    if (count > free_.size()) open_block(count);
    T* const first = free_.data();
    free_ = free_.subspan(count);
    size_ += count;
    return first;
  }

  void clear() {
    free_ = {};
    size_ = opened_ = 0;
  }

 private:
  static constexpr std::size_t kSmallestBlock = 64;
  static constexpr std::size_t kLargestBlock = (std::size_t{64} << 10) / sizeof(T);

  void open_block(std::size_t count) {
    if (opened_ == blocks_.size()) blocks_.emplace_back();
    std::vector<T>& block = blocks_[opened_++];
    if (block.size() < count) {
      block = std::vector<T>(std::max(count, std::clamp(size_, kSmallestBlock, kLargestBlock)));
    }
    free_ = block;
  }

  std::vector<std::vector<T>> blocks_;
  std::size_t opened_ = 0;
  std::span<T> free_;
  std::size_t size_ = 0;
};

}  // namespace boxilies
