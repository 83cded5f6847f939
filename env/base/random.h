#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>

namespace boxilies {

// SplitMix64's finaliser: a bijection that spreads every input bit over the output.
constexpr std::uint64_t scramble(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

inline constexpr std::uint64_t kGoldenGamma = 0x9e3779b97f4a7c15;

// The seed of stream `number` under `seed`, as in (run seed, game number).
constexpr std::uint64_t derive_seed(std::uint64_t seed, std::uint64_t number) {
  return scramble(scramble(seed + kGoldenGamma) ^ ((number + 1) * kGoldenGamma));
}

// SplitMix64. Its whole state is one number, so every game can afford its own, and unlike
// <random>'s distributions it draws the same values with every standard library.
class Random {
 public:
  using result_type = std::uint64_t;

  constexpr explicit Random(std::uint64_t seed = 0) : state_(seed) {}

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return std::numeric_limits<result_type>::max(); }
  constexpr result_type operator()() { return scramble(state_ += kGoldenGamma); }

  // From 0 to bound - 1.
  constexpr int below(int bound) {
    return static_cast<int>((((*this)() >> 32) * static_cast<std::uint64_t>(bound)) >> 32);
  }
  // Strictly between 0 and 1, so that its logarithm is finite.
  constexpr float uniform() { return (static_cast<float>((*this)() >> 41) + 0.5F) * 0x1p-23F; }
  // An index, each as likely as its weight, from the running sums of those.
  int index_by(std::span<const double> sums) {
    const double point = static_cast<double>((*this)() >> 12) * 0x1p-52 * sums.back();
    return static_cast<int>(std::ranges::upper_bound(sums, point) - sums.begin());
  }
  float gumbel() { return -std::log(-std::log(uniform())); }

  // Goes on after the next `draws` values.
  constexpr Random skipping(std::uint64_t draws) const {
    return Random(state_ + draws * kGoldenGamma);
  }
  // Random(state()) goes on where this generator stands.
  constexpr std::uint64_t state() const { return state_; }

 private:
  std::uint64_t state_;
};

}  // namespace boxilies
