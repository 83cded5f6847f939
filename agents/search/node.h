#pragma once

#include <cstdint>
#include <span>

#include "agents/evaluator.h"

namespace boxilies {

struct Edge;

// A position of a search. All the lines that reach it share it.
struct SearchNode {
  static constexpr std::int8_t kNothingProved = INT8_MIN;
  static constexpr std::uint16_t kNeverSolved = UINT16_MAX;

  std::span<const Edge> edges() const;
  std::span<const Edge> tried_edges() const;
  // If so, it is the edge after the tried ones. All untried moves have the same estimated value, so
  // no rule would take another.
  bool has_untried_edge() const { return tried < stored; }
  bool needs_edges() const { return tried == stored && (stored < moves || moves == 0); }
  // Nothing can be done here until an answer comes.
  bool is_blocked() const { return awaits_answer && stored == 0; }
  // Whether the move may yet do better than the best proved one.
  bool is_open(const Edge& edge) const;

  std::uint64_t key = 0;
  SearchNode* next_in_bucket = nullptr;
  Edge* first_edge = nullptr;
  Value first_value;         // The evaluator's.
  Value value;               // With all that the search has found below.
  float utility = 0;         // Of `value`: about -1 to 1.
  float backup_weight = 1;   // What each visit weighs in a parent's value.
  int visits = 0;            // 1 for its own value, and those of its edges.
  std::uint16_t moves = 0;   // 0 until they have been listed.
  std::uint16_t stored = 0;  // The likeliest of them, as edges.
  std::uint16_t tried = 0;
  std::uint16_t virtual_losses = 0;            // The simulations that are on their way through it.
  std::uint16_t solved_after = kNeverSolved;   // So many visits.
  std::int8_t proved_margin = kNothingProved;  // The mover can make sure of at least this.
  bool exact : 1 = false;
  bool awaits_answer : 1 = false;
};
static_assert(sizeof(SearchNode) <= 64);

// A move. Its visits are its own, since its position has those of other lines too.
struct Edge {
  // Of a tried move, for the player who makes it.
  Value value() const { return -child->value; }
  float utility() const { return -child->utility; }
  bool is_exact() const { return child->exact; }
  // Its visits, as they count for the value of the position that it is made in.
  float weight() const { return static_cast<float>(visits) * child->backup_weight; }

  SearchNode* child = nullptr;
  float logit = 0;  // The logarithm of the evaluator's prior, at prior_temperature.
  float prior = 0;
  int visits = 0;
  Move move;
};

inline std::span<const Edge> SearchNode::edges() const { return {first_edge, stored}; }
inline std::span<const Edge> SearchNode::tried_edges() const { return {first_edge, tried}; }
inline bool SearchNode::is_open(const Edge& edge) const {
  return !edge.is_exact() && -edge.child->proved_margin > proved_margin;
}

}  // namespace boxilies
