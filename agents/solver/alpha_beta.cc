#include "agents/solver/alpha_beta.h"

#include <algorithm>
#include <utility>

#include "env/rules.h"

namespace boxilies::solving {
namespace {

constexpr std::uint64_t kNodesPerCheck = 8192;
// Nearer the end, searching again is quicker than a look in the table.
constexpr int kLeastStoredEmpties = 4;

}  // namespace

AlphaBeta::Deal::Deal(const Game& fixed, std::uint32_t deal_number, std::size_t memory_bytes)
    : number(deal_number),
      stones{Stones(fixed, 0), Stones(fixed, 1)},
      keys(fixed),
      table(keys.words(), memory_bytes) {
  if (fixed.slots() <= kUsualSlots) {
    usual_ending.emplace(fixed);
  } else {
    wide_ending.emplace(fixed);
  }
}

AlphaBeta::AlphaBeta(const Game& game, std::size_t memory_bytes)
    : game_(game),
      memory_bytes_(memory_bytes),
      board_(game),
      candidates_(game.length() + 1),
      history_(static_cast<std::size_t>(game.length() + 1) * game.action_count()) {
  for (int empties = 1; empties <= game.length(); ++empties) {
    candidates_[empties].resize(static_cast<std::size_t>(empties) * game.slots() * kSides);
  }
  limit({});
}

void AlphaBeta::limit(SolverLimits limits) {
  limits_ = std::move(limits);
  started_ = std::chrono::steady_clock::now();
  progress_ = {};
  stopped_ = false;
}

Bounds AlphaBeta::obvious_margin(const State& state) {
  const int base = margin_without_captures(game_, state);
  if (state.is_over()) return {base, base};
  const Position position = enter(state);
  const Frontier frontier(board_, deal_->stones, position);
  return {base + 2 * frontier.least_gain, base + 2 * frontier.most_gain};
}

int AlphaBeta::most_captures(const State& state) {
  const Position position = enter(state);
  int most = 0;
  for (const int cell : Members(position.empty)) {
    if ((board_.neighbours(cell) & position.theirs) == 0) continue;
    most = std::max(most, with_ending([&](const auto& ending) {
                      return ending.most_captures(board_, position.seat, position.my_hand, cell,
                                                  position.theirs);
                    }));
  }
  return most;
}

bool AlphaBeta::reaches(const State& state, int margin) {
  if (stopped_) throw SolverStopped();
  return gains(enter(state), gain_needed(state, margin));
}

std::optional<Move> AlphaBeta::move_reaching(const State& state, int margin) {
  if (stopped_) throw SolverStopped();
  const Position position = enter(state);
  return move_gaining(position, Frontier(board_, deal_->stones, position),
                      gain_needed(state, margin));
}

Position AlphaBeta::enter(const State& state) {
  if (!deal_ || deal_->number != state.deal) {
    deal_.emplace(game_.dealt(state.deal), state.deal, memory_bytes_);
  }
  for (const int cell : Members(state.mine | state.theirs)) board_.place(state.stones[cell], cell);
  return {state.empty, state.mine, state.theirs, state.my_hand, state.their_hand, state.seat()};
}

int AlphaBeta::gain_needed(const State& state, int margin) const {
  return (margin - margin_without_captures(game_, state) + 1) >> 1;  // Half, rounded up.
}

bool AlphaBeta::gains(const Position& position, int target) {
  const int empties = count(position.empty);
  if (empties == 2) {
    return with_ending([&](const auto& ending) { return ending.gains(board_, position, target); });
  }
  if (empties == 0) return target <= 0;
  if (++progress_.nodes % kNodesPerCheck == 0) check_limits();

  const Frontier frontier(board_, deal_->stones, position);
  if (target <= frontier.least_gain) return true;
  if (target > frontier.most_gain) return false;
  if (empties < kLeastStoredEmpties) return move_gaining(position, frontier, target).has_value();

  const Key key = deal_->keys.key_of(board_, position, frontier.strongest);
  const Bounds known = deal_->table.find(key);
  if (target <= known.lower) return true;
  if (target > known.upper) return false;
  const bool reached = move_gaining(position, frontier, target).has_value();
  deal_->table.store(key, reached ? Bounds{target, known.upper} : Bounds{known.lower, target - 1},
                     empties);
  return reached;
}

bool AlphaBeta::gains_by(const Position& position, const Candidate& candidate, int target) {
  const Move move = candidate.move;
  Bits captured = 0;
#pragma GCC unroll 4
  for (int side = 0; side < kSides; ++side) {
    captured |= board_.neighbour(move.cell, side) & -Bits{(candidate.captures >> side) & 1U};
  }
  board_.place(deal_->stones[position.seat][move.slot].stone.turned(move.turns), move.cell);
  // The move falls short just if the opponent gains more than it has to spare.
  return !gains(position.after(move, captured), count(captured) - target + 1);
}

std::optional<Move> AlphaBeta::move_gaining(const Position& position, const Frontier& frontier,
                                            int target) {
  const std::span<Candidate> candidates = candidates_of(position, frontier);
  for (auto next = candidates.begin(); next != candidates.end(); ++next) {
    if (next - candidates.begin() < 4 || count(position.empty) > 4)
      std::iter_swap(next,
                     std::ranges::max_element(next, candidates.end(), {}, &Candidate::promise));
    if (!gains_by(position, *next, target)) continue;
    for (auto failed = candidates.begin(); failed != next; ++failed) {
      int& history = history_of(position, failed->move);
      history -= (history + 4096) >> 3;
    }
    int& history = history_of(position, next->move);
    history += (4096 - history) >> 3;
    return next->move;
  }
  return std::nullopt;
}

std::span<Candidate> AlphaBeta::candidates_of(const Position& position, const Frontier& frontier) {
  Candidate* const first = candidates_[count(position.empty)].data();
  Candidate* end = first;
  for (const int cell : Members(position.empty)) {
    const int threat = with_ending([&](const auto& ending) {
      return ending.most_captures(board_, 1 - position.seat, position.their_hand, cell,
                                  position.mine);
    });
    Candidate* next = end;
    end = write_candidates(board_, deal_->stones[position.seat], position, frontier, cell, end);
    for (; next != end; ++next) {
      next->promise = (next->promise + 10 * threat) * 1024 + 3 * history_of(position, next->move);
    }
  }
  return {first, end};
}

int& AlphaBeta::history_of(const Position& position, Move move) {
  return history_[count(position.empty) * game_.action_count() + game_.action_of(move)];
}

void AlphaBeta::check_limits() {
  progress_.seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - started_).count();
  stopped_ = progress_.seconds >= limits_.seconds || (limits_.poll && !limits_.poll(progress_));
  if (stopped_) throw SolverStopped();
}

}  // namespace boxilies::solving
