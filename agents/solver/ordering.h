#pragma once

#include <array>
#include <span>

#include "agents/solver/candidates.h"
#include "agents/solver/deal.h"

namespace boxilies::solving {

// Guesses which moves of a position are best. Any move that is good enough would end a search, but
// the more it has to spare, the more the opponent's moves can be relaxed below it.
class Ordering {
 public:
  Ordering(const Deal& deal, const Board& board, const Position& position,
           const Frontier& frontier);

  int likeliest_cell(Bits cells) const;
  // It and its near equals.
  Bits likely_cells(Bits cells) const;
  // They must all go onto `cell`.
  void score(int cell, std::span<Candidate> candidates);

 private:
  struct Cell {
    Bits best_slots;  // The stones that capture the most here, if any does.
    int score;        // Of any move onto it.
    int priority;
  };

  void price_stones();

  const Deal& deal_;
  const Board& board_;
  const Position& position_;
  const Frontier& frontier_;
  std::array<Cell, kMaxCells> cells_;
  bool has_prices_ = false;
  std::array<int, kMaxHand> prices_;
};

}  // namespace boxilies::solving
