#pragma once

#include "agents/solver/position.h"

namespace boxilies::solving {

struct Candidate {
  Move move;
  std::uint32_t stone = 0;  // Its bytes, as it is turned.
  int score = 0;            // Higher is searched first.
};

// Writes the moves onto `cell` that a best player needs, and returns their end. It leaves out a
// stone equal to another, and a turn that can't do better than another turn of the same stone.
Candidate* write_candidates(const Board& board, const Stones& stones, const Position& position,
                            const Frontier& frontier, int cell, Candidate* out);

}  // namespace boxilies::solving
