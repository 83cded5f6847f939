#include "agents/search/move_list.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace boxilies {

Query MoveList::list(const Game& game, const State& state) {
  const std::size_t room = padded(most_placements(state));
  if (room > moves_.size()) {
    moves_.resize(room);
    for (std::vector<float>* const floats : {&logits_, &priors_, &ranks_}) floats->resize(room);
  }
  size_ = write_distinct_placements(game, state, moves_.data());
  taken_.clear();
  return {&state, moves(), std::span(logits_).first(size_), {}, &game};
}

void MoveList::rank(float prior_temperature) {
  ops_.softmax(logits_.data(), size_, 1 / prior_temperature, priors_.data());
  std::copy_n(logits_.begin(), padded(size_), ranks_.begin());
}

// An evaluator may rank them otherwise than it did before, so they are found by their moves.
void MoveList::take(std::span<const Edge> stored) {
  for (const Edge& edge : stored) take(place_of(moves(), edge.move));
}

std::span<const Edge> MoveList::take_best(int count) {
  edges_.clear();
  for (; count > 0 && std::ssize(taken_) < size_; --count) {
    const int move = ops_.largest(ranks_.data(), size_);
    edges_.push_back({.logit = logits_[move], .prior = priors_[move], .move = moves_[move].move});
    take(move);
  }
  return edges_;
}

void MoveList::take(int move) { taken_.push_back({move, std::exchange(ranks_[move], -INFINITY)}); }

}  // namespace boxilies
