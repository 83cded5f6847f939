#pragma once

#include <bit>
#include <cstdint>

namespace boxilies {

// A set of cells or of slots: bit i stands for number i.
using Bits = std::uint64_t;

constexpr Bits bit(int index) { return Bits{1} << index; }
constexpr Bits lowest_bits(int count) { return count >= 64 ? ~Bits{0} : bit(count) - 1; }
constexpr bool contains(Bits set, int index) { return ((set >> index) & 1) != 0; }
constexpr int count(Bits set) { return std::popcount(set); }

// The member that has `rank` smaller members.
constexpr int nth_member(Bits set, int rank) {
  for (; rank > 0; --rank) set &= set - 1;
  return std::countr_zero(set);
}

// `for (int cell : Members(set))` visits the members in rising order.
class Members {
 public:
  constexpr explicit Members(Bits set) : rest_(set) {}
  constexpr Members begin() const { return *this; }
  static constexpr Members end() { return Members(0); }
  constexpr int operator*() const { return std::countr_zero(rest_); }
  constexpr void operator++() { rest_ &= rest_ - 1; }
  constexpr bool operator==(const Members&) const = default;

 private:
  Bits rest_;
};

}  // namespace boxilies
