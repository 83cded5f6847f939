#pragma once

#include <span>
#include <vector>

#include "train/self_play/guests.h"

namespace boxilies {

// Answers a search's questions about positions in which a known opponent is to move. Such a
// position has one move, the opponent's, and the value of the position after it. So the network is
// asked only where the learner moves, as it is in the samples that it learns.
class Replies {
 public:
  // `turns` are the answered ones of the queries at `places`, in order. Returns what the network is
  // to be asked in place of all the queries.
  std::span<Query> pass_on(std::span<Query> queries, std::span<const int> places,
                           std::span<const Turn> turns);
  // Once that is answered.
  void pass_back(std::span<Query> queries);

 private:
  std::vector<Query> asked_;
  std::vector<int> sources_;  // Their places.
  std::vector<State> after_;
};

}  // namespace boxilies
