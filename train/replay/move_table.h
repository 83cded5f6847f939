#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace boxilies {

// For each sample, some of its actions with a number for each.
template <typename Number>
struct MoveTable {
  int size() const { return static_cast<int>(starts.size()) - 1; }
  std::span<const std::uint16_t> actions_of(int index) const {
    return std::span(actions).subspan(starts[index], starts[index + 1] - starts[index]);
  }
  std::span<const Number> numbers_of(int index) const {
    return std::span(numbers).subspan(starts[index], starts[index + 1] - starts[index]);
  }

  void add(int action, Number number) {
    actions.push_back(static_cast<std::uint16_t>(action));
    numbers.push_back(number);
  }
  void end_sample() { starts.push_back(static_cast<std::uint32_t>(actions.size())); }

  void append(const MoveTable& other, int first, int count) {
    const std::uint32_t begin = other.starts[first];
    const std::uint32_t end = other.starts[first + count];
    for (const std::uint32_t start : std::span(other.starts).subspan(first + 1, count)) {
      starts.push_back(start - begin + static_cast<std::uint32_t>(actions.size()));
    }
    actions.insert(actions.end(), other.actions.begin() + begin, other.actions.begin() + end);
    numbers.insert(numbers.end(), other.numbers.begin() + begin, other.numbers.begin() + end);
  }

  bool is_sound(std::size_t samples) const {
    return starts.size() == samples + 1 && starts.front() == 0 && starts.back() == actions.size() &&
           std::ranges::is_sorted(starts) && numbers.size() == actions.size();
  }
  bool operator==(const MoveTable&) const = default;

  std::vector<std::uint32_t> starts = {0};
  std::vector<std::uint16_t> actions;
  std::vector<Number> numbers;
};

}  // namespace boxilies
