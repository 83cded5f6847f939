#include "agents/solver/alpha_beta.h"

#include <algorithm>
#include <utility>

#include "env/game/rules.h"

namespace boxilies::solving {
namespace {

constexpr std::uint64_t kNodesPerCheck = 256;
// Nearer the end, searching again is quicker than a look in the table.
constexpr int kLeastStoredEmpties = 5;
// The first move tried nearly always settles it, so near the end moves are listed cell by cell.
constexpr int kMostEmptiesByCell = 6;
// A move's record adds up to 12 to its score, or takes that off.
constexpr int kHistoryScale = 256;
constexpr int kMostHistory = 12 * kHistoryScale;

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
    : game_(game), memory_bytes_(memory_bytes), board_(game) {
  limit({});
}

void AlphaBeta::limit(SolverLimits limits) {
  limits_ = std::move(limits);
  stopwatch_ = {};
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
  return with_ending([&](const auto& ending) {
    int most = 0;
    for (const int cell : Members(position.empty)) {
      if ((board_.neighbours(cell) & position.theirs) == 0) continue;
      most = std::max(most, ending.most_captures(board_, position, cell));
    }
    return most;
  });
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
  // Only as far as it is asked: for a whole 8×8 board these take megabytes.
  while (std::ssize(candidates_) <= count(state.empty)) {
    candidates_.emplace_back(candidates_.size() * game_.slots() * kSides);
  }
  history_.resize(candidates_.size() * game_.action_count());
  for (const int cell : Members(state.mine | state.theirs)) board_.place(state.stones[cell], cell);
  return {state.empty, state.mine, state.theirs, state.my_hand, state.their_hand, state.seat()};
}

int AlphaBeta::gain_needed(const State& state, int margin) const {
  return (margin - margin_without_captures(game_, state) + 1) >> 1;  // Half, rounded up.
}

bool AlphaBeta::gains(const Position& position, int target) {
  const int empties = count(position.empty);
  if (empties == 0) return target <= 0;
  if (empties == 2 || empties == 3) {
    return with_ending([&](const auto& ending) {
      if (empties == 2) return ending.gains_in_two(board_, position, target);
      const Bits distinct = deal_->stones[position.seat].distinct(position.my_hand);
      return ending.gains_in_three(board_, position, distinct, target);
    });
  }
  if (++progress_.nodes % kNodesPerCheck == 0) check_limits();
  const auto guess = [&](const auto& ending) {
    const Bits distinct = deal_->stones[1 - position.seat].distinct(position.their_hand);
    return ending.guess_gains_in_four(board_, position, distinct, target);
  };
  if (empties == 4 && with_ending(guess)) return true;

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

std::optional<Move> AlphaBeta::move_gaining(const Position& position, const Frontier& frontier,
                                            int target) {
  // On the scale of Candidate::score. Filling a cell stops the opponent's captures from it.
  std::array<int, kMaxCells> cell_score;
  std::array<int, kMaxCells> priority;
  with_ending([&](const auto& ending) {
    for (const int cell : Members(position.empty)) {
      const int threat = 10 * ending.threat(board_, position, cell);
      cell_score[cell] = threat + 6 * count(board_.neighbours(cell) & position.empty);
      priority[cell] = threat + 16 * ending.most_captures(board_, position, cell);
    }
  });

  const int empties = count(position.empty);
  for (Bits rest = position.empty; rest != 0;) {
    int first_cell = std::countr_zero(rest);
    for (const int cell : Members(rest)) {
      first_cell = priority[cell] > priority[first_cell] ? cell : first_cell;
    }
    const Bits cells = empties <= kMostEmptiesByCell ? bit(first_cell) : rest;
    rest ^= cells;

    Candidate* const first = candidates_[empties].data();
    Candidate* end = first;
    for (const int cell : Members(cells)) {
      end = write_candidates(board_, deal_->stones[position.seat], position, frontier, cell, end);
    }
    for (Candidate& next : std::span(first, end)) {
      next.score = (next.score + cell_score[next.move.cell]) * kHistoryScale +
                   history_of(position, next.move);
    }
    if (const Candidate* found = first_gaining(position, {first, end}, target)) return found->move;
  }
  return std::nullopt;
}

const Candidate* AlphaBeta::first_gaining(const Position& position, std::span<Candidate> candidates,
                                          int target) {
  const auto learn = [&](Move move, int result) {
    int& history = history_of(position, move);
    history += (result * kMostHistory - history) / 8;
  };
  for (auto next = candidates.begin(); next != candidates.end(); ++next) {
    std::iter_swap(next, std::ranges::max_element(next, candidates.end(), {}, &Candidate::score));
    const Move move = next->move;
    const Stone stone = deal_->stones[position.seat][move.slot].stone.turned(move.turns);
    const Bits captured = board_.beaten_by(stone, move.cell) & position.theirs;
    board_.place(stone, move.cell);
    if (gains(position.after(move.slot, move.cell, captured), target_to_refute(target, captured))) {
      continue;
    }
    for (auto failed = candidates.begin(); failed != next; ++failed) learn(failed->move, -1);
    learn(move, 1);
    return &*next;
  }
  return nullptr;
}

int& AlphaBeta::history_of(const Position& position, Move move) {
  return history_[count(position.empty) * game_.action_count() + game_.action_of(move)];
}

void AlphaBeta::check_limits() {
  progress_.seconds = stopwatch_.seconds();
  if (limits_.progress) limits_.progress(progress_);
  stopped_ = true;  // It stays so if the check throws.
  limits_.check_cancelled();
  stopped_ = progress_.seconds >= limits_.seconds;
  if (stopped_) throw SolverStopped();
}

}  // namespace boxilies::solving
