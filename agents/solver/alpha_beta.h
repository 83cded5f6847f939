#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "agents/solver/candidates.h"
#include "agents/solver/claims.h"
#include "agents/solver/deal.h"
#include "agents/solver/ordering.h"
#include "agents/solver/solver.h"

namespace boxilies::solving {

// One thread's alpha-beta. Its window is null: it only ever asks whether the mover can reach a
// target. Where it expects not, it first tries to show that for a few relaxed moves.
class AlphaBeta {
 public:
  static constexpr std::uint64_t kNodesPerPoll = 256;
  // Called after every so many nodes, with the entries that those took in the table. It throws to
  // end the search.
  using Poll = std::function<void(std::size_t new_entries)>;

  AlphaBeta(const Game& game, Poll poll) : game_(game), poll_(std::move(poll)), board_(game) {}

  // Sets the position that the rest are about, which must be unfinished. With `claims`, it shares
  // the work with other threads that ask the same.
  void enter(Deal& deal, const State& state, Claims* claims = nullptr);

  // What is plain without a search.
  Bounds obvious_gain() const;
  int most_captures() const;
  // Those that a best player needs, the likeliest first.
  std::vector<Move> moves();
  bool gains(int target);

  std::uint64_t nodes() const { return nodes_; }

 private:
  // What the answer is expected to be. An exact search gives the true answer either way. A proof
  // lets the losing side relax its moves and the other try only a few, and so may miss it.
  enum class Aim : std::uint8_t { kExpectYes, kExpectNo, kProveYes, kProveNo };
  struct Node;

  bool gains(const Position& position, int target, Aim aim);
  bool any_move_gains(Node& node);
  bool any_gains(Node& node, std::span<Candidate> moves);
  bool move_gains(Node& node, const Candidate& candidate);
  // These go by relaxed moves.
  bool is_refuted(Node& node, int cell);
  bool any_cell_may_gain(const Node& node);
  bool cell_may_gain(const Node& node, int cell);
  std::span<Candidate> list_moves(const Node& node, Ordering& ordering, Bits cells);

  const Game& game_;
  Poll poll_;
  Board board_;
  Deal* deal_ = nullptr;
  Claims* claims_ = nullptr;
  Position root_;
  std::vector<std::vector<Candidate>> candidates_;  // By the number of empty cells.
  std::uint64_t nodes_ = 0;
  std::size_t new_entries_ = 0;
};

}  // namespace boxilies::solving
