#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "agents/solver/candidates.h"
#include "agents/solver/ending.h"
#include "agents/solver/position.h"
#include "agents/solver/solver.h"
#include "agents/solver/table.h"

namespace boxilies::solving {

// Alpha-beta with a null window: it only ever asks whether the mover can reach a target.
class AlphaBeta {
 public:
  AlphaBeta(const Game& game, std::size_t memory_bytes);

  const Game& game() const { return game_; }
  void limit(SolverLimits limits);
  SolverProgress& progress() { return progress_; }

  // What is plain without a search.
  Bounds obvious_margin(const State& state);
  int most_captures(const State& state);

  // These need an unfinished state, and throw SolverStopped at a limit.
  bool reaches(const State& state, int margin);
  std::optional<Move> move_reaching(const State& state, int margin);

 private:
  static constexpr int kUsualSlots = 16;  // Their options fit one machine word.

  // All that depends on the stones.
  struct Deal {
    Deal(const Game& fixed, std::uint32_t deal_number, std::size_t memory_bytes);

    std::uint32_t number;
    std::array<Stones, 2> stones;
    std::optional<Ending<kUsualSlots>> usual_ending;
    std::optional<Ending<kMaxHand>> wide_ending;
    KeyLayout keys;
    Table table;
  };

  template <typename Use>
  auto with_ending(const Use& use) const {
    return deal_->usual_ending ? use(*deal_->usual_ending) : use(*deal_->wide_ending);
  }

  Position enter(const State& state);
  int gain_needed(const State& state, int margin) const;
  bool gains(const Position& position, int target);
  std::optional<Move> move_gaining(const Position& position, const Frontier& frontier, int target);
  const Candidate* first_gaining(const Position& position, std::span<Candidate> candidates,
                                 int target);
  int& history_of(const Position& position, Move move);
  void check_limits();

  Game game_;
  std::size_t memory_bytes_;
  Board board_;
  std::optional<Deal> deal_;
  std::vector<std::vector<Candidate>> candidates_;  // By the number of empty cells.
  std::vector<int> history_;                        // How well each move has done lately.

  SolverLimits limits_;
  Stopwatch stopwatch_;
  SolverProgress progress_;
  bool stopped_ = false;
};

}  // namespace boxilies::solving
