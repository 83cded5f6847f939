#include "train/learner/stacks.h"

#include <algorithm>
#include <utility>

namespace boxilies {
namespace {

// Fused kernels want their tensors to start at whole vectors.
constexpr std::int64_t kSideMultiple = 4;

// A vector is one row.
std::array<std::int64_t, 2> sides_of(const ArraySpec& array) {
  return {array.size() / array.shape.back(), array.shape.back()};
}

}  // namespace

Stacks::Stacks(const Layout& layout) {
  std::map<std::array<bool, 4>, Group> by_treatment;
  for (const auto& [name, array] : layout) {
    Group& group = by_treatment[{Soap::preconditions(array, 0), Soap::preconditions(array, 1),
                                 array.is_embedding, array.shape.size() == 2}];
    group.arrays[name] = array;
    for (int side = 0; side < 2; ++side) {
      const std::int64_t multiples = (sides_of(array)[side] - 1) / kSideMultiple + 1;
      group.sides[side] = std::max(group.sides[side], multiples * kSideMultiple);
    }
  }
  for (const auto& [treatment, group] : by_treatment) {
    groups_.push_back(group);
    const auto [rows, columns] = group.sides;
    parameters_size_ += std::ssize(group.arrays) * rows * columns;
    for (int side = 0; side < 2; ++side) {
      if (treatment[side]) {
        size_ += 2 * std::ssize(group.arrays) * group.sides[side] * group.sides[side];
      }
    }
  }
  size_ += 3 * parameters_size_;
}

Stacks::Views Stacks::views_of(const at::Tensor& flat) const {
  Views views;
  std::int64_t next_parameter = 0;
  std::int64_t next_state = parameters_size_;
  for (const auto& [arrays, sides] : groups_) {
    const auto take = [&, count = std::ssize(arrays)](std::int64_t& next, std::int64_t rows,
                                                      std::int64_t columns) {
      const std::int64_t size = count * rows * columns;
      return flat.narrow(0, std::exchange(next, next + size), size).view({count, rows, columns});
    };
    const ArraySpec& typical = arrays.begin()->second;
    Stack stack = {take(next_parameter, sides[0], sides[1]),
                   {.mean = take(next_state, sides[0], sides[1]),
                    .square = take(next_state, sides[0], sides[1]),
                    .is_embedding = typical.is_embedding}};
    for (int side = 0; side < 2; ++side) {
      if (!Soap::preconditions(typical, side)) continue;
      stack.soap.eigenbases[side] = take(next_state, sides[side], sides[side]);
      stack.soap.preconditioners[side] = take(next_state, sides[side], sides[side]);
    }
    views.stacks.push_back(stack);

    for (std::int64_t index = 0; const auto& [name, array] : arrays) {
      const auto corner = [&](const at::Tensor& stacked, std::int64_t rows, std::int64_t columns) {
        return stacked[index].narrow(0, 0, rows).narrow(1, 0, columns);
      };
      const auto own = sides_of(array);
      const auto shaped = [&, &shape = array.shape](const at::Tensor& stacked) {
        return corner(stacked, own[0], own[1]).view(shape);
      };
      views.parameters[name] = shaped(stack.parameters);
      Soap& soap = views.optimiser[name] = {shaped(stack.soap.mean), shaped(stack.soap.square)};
      for (int side = 0; side < 2; ++side) {
        if (!Soap::preconditions(array, side)) continue;
        soap.eigenbases[side] = corner(stack.soap.eigenbases[side], own[side], own[side]);
        soap.preconditioners[side] = corner(stack.soap.preconditioners[side], own[side], own[side]);
      }
      ++index;
    }
  }
  return views;
}

}  // namespace boxilies
