#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace boxilies::solving {

// The moves that some thread is searching, by a hash. The others put those off, as in ABDADA
// (Weill 1996). A claim that is lost or mistaken costs only time.
using Claims = std::array<std::atomic<std::uint64_t>, 4096>;

class Claim {
 public:
  // Without `claims` it always holds.
  Claim(Claims* claims, std::uint64_t hash) {
    if (claims == nullptr) return;
    std::atomic<std::uint64_t>& slot = (*claims)[hash % claims->size()];
    holds_ = slot.exchange(hash, std::memory_order_relaxed) != hash;
    if (holds_) slot_ = &slot;
  }
  ~Claim() {
    if (slot_ != nullptr) slot_->store(0, std::memory_order_relaxed);
  }
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;

  bool holds() const { return holds_; }

 private:
  bool holds_ = true;
  std::atomic<std::uint64_t>* slot_ = nullptr;
};

}  // namespace boxilies::solving
