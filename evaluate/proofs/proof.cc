#include "evaluate/proofs/proof.h"

#include <algorithm>
#include <mutex>
#include <optional>
#include <span>
#include <unordered_map>
#include <utility>

#include "env/game/placement.h"
#include "env/game/rules.h"
#include "evaluate/play_out.h"

namespace boxilies {
namespace {

constexpr std::size_t kPositionsPerBatch = 512;
// With more, trying every line would cost more than asking the player.
constexpr int kMostEmptiesToBound = 3;
// About 100 MB. Beyond that, positions are walked again.
constexpr std::size_t kMostRemembered = 2'000'000;

// Whether any moves at all, by both sides, end with less than `cap` for the player in `seat`.
// `moves` is scratch space.
bool may_end_below(const Game& game, const State& state, int seat, int cap,
                   std::vector<Placement>& moves) {
  const bool to_move = state.seat() == seat;
  const int quiet_margin = margin_without_captures(game, state) * (to_move ? 1 : -1);
  const int empties = count(state.empty);
  if (empties == 0) return quiet_margin < cap;
  if (empties == 1 && !to_move) return -margin_after_last_move(game, state) < cap;
  // Only stones next to an empty cell, and those still to be placed, can be lost.
  Bits exposed = 0;
  for (const int cell : Members(state.empty)) exposed |= game.neighbours(cell);
  const int at_risk =
      count(exposed & (to_move ? state.mine : state.theirs)) + (empties - (to_move ? 0 : 1)) / 2;
  if (quiet_margin - 2 * (empties > 1 ? at_risk : 0) >= cap) return false;
  if (empties > kMostEmptiesToBound) return true;

  const std::size_t first = moves.size();
  append_distinct_placements(game, state, moves);
  bool below = false;
  for (std::size_t i = first; i < moves.size() && !below; ++i) {
    below = may_end_below(game, after(game, state, moves[i].move), seat, cap, moves);
  }
  moves.resize(first);
  return below;
}

// The player's worst results, by a walk in depth that asks for its moves in batches. A result is
// exact if it is below `cap`, and is `cap` otherwise: that spares the lines where nothing that the
// player could do would matter.
class BestResponse {
 public:
  BestResponse(const Game& game, const PlayerFactory& player, const ProofOptions& options,
               const ExecutionOptions& execution)
      : game_(game), options_(options), execution_(execution), players_(execution, player) {}

  Player& player(int thread) { return players_[thread]; }

  Move choice_at(const Line& line) {
    const std::uint64_t seed = seed_of(key_of(line));
    return checked_choices(game_, players_[0], {&line, 1}, {&seed, 1}).front().move;
  }

  // For lines of one ply, with the player to move.
  std::vector<int> worst_from(std::span<const Line> lines, int cap, int thread) {
    execution_.check_cancelled();
    std::vector<int> worst(lines.size(), cap);
    std::unordered_map<std::uint64_t, std::size_t> unknown;    // Their places in `asked`.
    std::vector<std::pair<std::size_t, std::size_t>> waiting;  // In `lines`, and in `asked`.
    std::vector<Line> asked;
    std::vector<std::uint64_t> seeds;
    std::vector<Placement> scratch;
    for (std::size_t i = 0; i < lines.size(); ++i) {
      const State& state = lines[i].state;
      if (!may_end_below(game_, state, state.seat(), cap, scratch)) continue;
      if (state.is_over()) {
        worst[i] = margin(game_, state);
        continue;
      }
      const std::uint64_t key = key_of(lines[i]);
      if (const std::optional<int> known = recall(key, cap)) {
        worst[i] = *known;
        continue;
      }
      const auto [entry, is_new] = unknown.emplace(key, asked.size());
      waiting.emplace_back(i, entry->second);
      if (!is_new) continue;
      asked.push_back(lines[i]);
      seeds.push_back(seed_of(key));
    }

    const std::vector<Choice> choices = checked_choices(game_, players_[thread], asked, seeds);
    for (std::size_t i = 0; i < asked.size(); ++i) extend(game_, asked[i], choices[i].move);
    const std::vector<int> results = worst_after_replies(asked, cap, thread);
    for (const auto& [index, place] : waiting) worst[index] = results[place];
    const std::lock_guard lock(mutex_);
    if (known_.size() > kMostRemembered) known_.clear();
    for (const auto& [key, place] : unknown) known_[key] = {results[place], results[place] < cap};
    return worst;
  }

 private:
  struct Known {
    int worst;
    bool exact;  // If not, it may be more.
  };

  std::optional<int> recall(std::uint64_t key, int cap) {
    const std::lock_guard lock(mutex_);
    const auto found = known_.find(key);
    if (found == known_.end() || (!found->second.exact && found->second.worst < cap)) return {};
    return std::min(found->second.worst, cap);
  }

  // For lines of one ply, with the opponent to move.
  std::vector<int> worst_after_replies(std::span<const Line> lines, int cap, int thread) {
    std::vector<int> worst(lines.size(), cap);
    std::vector<Line> batch;
    std::vector<std::size_t> parents;
    for (std::size_t i = 0; i < lines.size(); ++i) {
      const State& state = lines[i].state;
      if (count(state.empty) <= 1) {
        const int theirs =
            state.is_over() ? margin(game_, state) : margin_after_last_move(game_, state);
        worst[i] = std::min(cap, -theirs);
        continue;
      }
      append_replies(lines[i], batch);
      parents.resize(batch.size(), i);
      if (batch.size() < kPositionsPerBatch && i + 1 < lines.size()) continue;
      const std::vector<int> results = worst_from(batch, cap, thread);
      for (std::size_t child = 0; child < batch.size(); ++child) {
        worst[parents[child]] = std::min(worst[parents[child]], results[child]);
      }
      batch.clear();
      parents.clear();
    }
    return worst;
  }

  // Turns that differ only in covered sides are one reply, if the player can't tell them apart.
  void append_replies(const Line& line, std::vector<Line>& out) const {
    const State& state = line.state;
    for (const int slot : Members(state.my_hand)) {
      const Bits turns = game_.turns_of(game_.my_stone(state, slot));
      for (const int cell : Members(state.empty)) {
        std::array<std::pair<int, Stone>, kSides> effects;
        auto end = effects.begin();
        for (const int turn : Members(turns)) {
          const Placement reply = placement_of(game_, state, {slot, turn, cell});
          *end = {reply.captures, reply.exposed};
          if (options_.ignores_covered_sides && std::find(effects.begin(), end, *end) != end) {
            continue;
          }
          ++end;
          out.push_back(extended(game_, line, reply.move));
        }
      }
    }
  }

  std::uint64_t key_of(const Line& line) const {
    std::uint64_t key = position_key(game_, line.state);
    if (options_.ignores_covered_sides) return key;
    for (const Move move : line.moves) key = derive_seed(key, game_.action_of(move));
    return key;
  }

  // By the position, so that a player that draws at random still has one move in each.
  std::uint64_t seed_of(std::uint64_t key) const { return derive_seed(execution_.seed, key); }

  const Game& game_;
  const ProofOptions& options_;
  const ExecutionOptions& execution_;
  PerThread<Player> players_;
  std::mutex mutex_;
  std::unordered_map<std::uint64_t, Known> known_;
};

// Goes on from `line` to the end, with moves of the opponent that hold the player to `margin`.
Line worst_line(const Game& game, BestResponse& response, Solver& solver, Line line, int seat,
                int margin) {
  while (!line.state.is_over()) {
    if (line.state.seat() == seat) {
      extend(game, line, response.choice_at(line));
      continue;
    }
    const std::vector<Move> moves = legal_moves(game, line.state);
    auto found = std::ranges::find_if(moves, [&](Move move) {
      return !solver.reaches(after(game, line.state, move), margin + 1);
    });
    // If none holds perfect play to that, it takes a mistake of the player's.
    if (found == moves.end()) {
      found = std::ranges::find_if(moves, [&](Move move) {
        const Line next = extended(game, line, move);
        return response.worst_from({&next, 1}, margin + 1, 0).front() <= margin;
      });
    }
    if (found == moves.end()) {
      throw InputError("the player's moves change, so nothing can be proved");
    }
    extend(game, line, *found);
  }
  return line;
}

// Marks those that are punished, and returns the most harmful with the player's margin after it.
// Each is walked under the lowest cap that settles these two things.
std::pair<Move, int> walk_openings(const Game& game, BestResponse& response, const Line& line,
                                   std::vector<Opening>& openings, const ProofOptions& options,
                                   const ExecutionOptions& execution) {
  const int size = static_cast<int>(openings.size());
  const Opening soundest = std::ranges::min(openings, {}, &Opening::best_margin);
  std::pair<Move, int> worst = {soundest.move, soundest.best_margin};
  std::mutex mutex;
  int walked = 0;
  for (const bool losing : {true, false}) {
    const int cap = losing ? std::max(worst.second, 1) : worst.second;
    std::vector<int> margins(size, cap);
    run_tasks(execution, size, [&](int task, int thread) {
      Opening& opening = openings[task];
      if ((opening.best_margin > 0) != losing) return;
      const Line next = extended(game, line, opening.move);
      margins[task] = response.worst_from({&next, 1}, cap, thread).front();
      opening.punished = losing && margins[task] > 0;
      const std::lock_guard lock(mutex);
      if (options.progress) options.progress(next.state.seat(), ++walked, size);
    });
    const auto least = std::ranges::min_element(margins);
    if (*least < worst.second) worst = {openings[least - margins.begin()].move, *least};
  }
  return worst;
}

SeatProof prove_seat(const Game& game, BestResponse& response, SolversOfThreads& solvers, Line line,
                     int seat, const ProofOptions& options, const ExecutionOptions& execution) {
  SeatProof proof = {.best_margin = solvers.of(0, game).margin(line.state)};
  if (line.state.seat() == seat) {
    extend(game, line, response.choice_at(line));
  } else {
    proof.best_margin = -proof.best_margin;
  }
  for (const Move move : legal_moves(game, line.state)) proof.openings.push_back({move});
  const int openings = static_cast<int>(proof.openings.size());
  run_tasks(execution, openings, [&](int task, int thread) {
    Opening& opening = proof.openings[task];
    opening.best_margin = solvers.of(thread, game).margin(after(game, line.state, opening.move));
  });
  if (openings > 0) {
    const auto [move, worst] =
        walk_openings(game, response, line, proof.openings, options, execution);
    extend(game, line, move);
    line = worst_line(game, response, solvers.of(0, game), line, seat, worst);
  }
  proof.worst_margin = margin_for(game, line.state, seat);
  proof.line = line;
  return proof;
}

}  // namespace

int SeatProof::losing_openings() const {
  return static_cast<int>(std::ranges::count_if(
      openings, [](const Opening& opening) { return opening.best_margin > 0; }));
}

int SeatProof::punished_openings() const {
  return static_cast<int>(std::ranges::count_if(openings, &Opening::punished));
}

Proof prove_player(const Game& game, const PlayerFactory& player, const Line& start,
                   const ProofOptions& options, const ExecutionOptions& execution) {
  if (start.state.is_over()) throw InputError("the game is over: nothing is left to prove");
  // It walks the opponent's every move, so it doesn't reach as far as the solver.
  const int first_ply = first_solvable_ply(game, kSmallGameEffort);
  if (solving_effort(game, start.state) > kSmallGameEffort && start.state.ply < first_ply) {
    throw InputError("this board has too many lines for a proof; start it from a position after " +
                     std::to_string(first_ply) + " moves or more");
  }
  BestResponse response(game, player, options, execution);
  SolversOfThreads solvers(execution.threads);
  Proof proof = {.start = start, .deterministic = response.player(0).is_deterministic()};
  for (int seat = 0; seat < 2; ++seat) {
    if (options.seat && options.seat != seat) continue;
    proof.by_seat[seat] = prove_seat(game, response, solvers, start, seat, options, execution);
  }
  return proof;
}

}  // namespace boxilies
