#include "agents/evaluation/proof.h"

#include <algorithm>
#include <climits>
#include <mutex>
#include <span>
#include <string>
#include <unordered_map>

#include "agents/evaluation/games.h"
#include "env/placement.h"
#include "env/rules.h"

namespace boxilies {
namespace {

constexpr std::size_t kPositionsPerBatch = 512;
// About 150 MB. Beyond that, positions are walked again.
constexpr std::size_t kMostRemembered = 2'000'000;

// All of `state` that can still matter. The empty cells settle which sides are listed.
std::string what_matters(const Game& game, const State& state) {
  std::string key(1, static_cast<char>(margin(game, state)));
  const auto add = [&](Bits set, int members) {
    for (int shift = 0; shift < members; shift += CHAR_BIT) key += static_cast<char>(set >> shift);
  };
  add(state.empty, game.cells());
  add(state.my_hand, game.slots());
  add(state.their_hand, game.slots());
  for (const int cell : Members(state.empty)) {
    for (int side = 0; side < kSides; ++side) {
      const int other = game.neighbour(cell, side);
      if (other == kNoCell || contains(state.empty, other)) continue;
      key += static_cast<char>(state.stones[other].arrows(opposite(side)) * 2 +
                               (contains(state.mine, other) ? 1 : 0));
    }
  }
  return key;
}

// The player's worst results, by a walk in depth that asks for its moves in batches.
class Walk {
 public:
  Walk(const Game& game, const PlayerFactory& player, const ProofOptions& options, const Work& work)
      : game_(game), options_(options), work_(work), players_(work, player) {}

  Player& player(int thread) { return players_[thread]; }

  Move choice_at(const State& state) {
    const std::uint64_t seed = seed_of(key_of(state));
    return checked_choices(game_, players_[0], {&state, 1}, {&seed, 1}).front().move;
  }

  // For states with the player to move, which are all over or all unfinished.
  std::vector<int> worst_from(std::span<const State> states, int thread) {
    std::vector<int> worst(states.size());
    if (states.empty() || states.front().is_over()) {
      std::ranges::transform(states, worst.begin(), [&](auto& end) { return margin(game_, end); });
      return worst;
    }
    work_.poll_on(thread);

    std::vector<std::string> keys;
    for (const State& state : states) keys.push_back(key_of(state));
    std::unordered_map<std::string, std::size_t> unknown;  // Their places in `asked`.
    std::vector<State> asked;
    std::vector<std::uint64_t> seeds;
    std::unique_lock lock(mutex_);
    for (std::size_t i = 0; i < states.size(); ++i) {
      if (const auto found = known_.find(keys[i]); found != known_.end()) {
        worst[i] = found->second;
      } else if (unknown.emplace(keys[i], asked.size()).second) {
        asked.push_back(states[i]);
        seeds.push_back(seed_of(keys[i]));
      }
    }
    lock.unlock();

    const std::vector<Choice> choices = checked_choices(game_, players_[thread], asked, seeds);
    for (std::size_t i = 0; i < asked.size(); ++i) play(game_, asked[i], choices[i].move);
    const std::vector<int> results = worst_after_replies(asked, thread);
    for (std::size_t i = 0; i < states.size(); ++i) {
      if (const auto found = unknown.find(keys[i]); found != unknown.end()) {
        worst[i] = results[found->second];
      }
    }
    lock.lock();
    if (known_.size() > kMostRemembered) known_.clear();
    for (const auto& [key, place] : unknown) known_.emplace(key, results[place]);
    return worst;
  }

 private:
  // For states with the opponent to move.
  std::vector<int> worst_after_replies(std::span<const State> states, int thread) {
    std::vector<int> worst(states.size(), INT_MAX);
    std::vector<State> batch;
    std::vector<std::size_t> parents;
    for (std::size_t i = 0; i < states.size(); ++i) {
      const State& state = states[i];
      if (count(state.empty) <= 1) {
        worst[i] = state.is_over() ? -margin(game_, state) : -margin_after_last_move(game_, state);
        continue;
      }
      for (const Move move : legal_moves(game_, state)) batch.push_back(after(game_, state, move));
      parents.resize(batch.size(), i);
      if (batch.size() < kPositionsPerBatch && i + 1 < states.size()) continue;
      const std::vector<int> results = worst_from(batch, thread);
      for (std::size_t child = 0; child < batch.size(); ++child) {
        worst[parents[child]] = std::min(worst[parents[child]], results[child]);
      }
      batch.clear();
      parents.clear();
    }
    return worst;
  }

  std::string key_of(const State& state) const {
    if (options_.ignores_covered_sides) return what_matters(game_, state);
    return {reinterpret_cast<const char*>(&state), game_.state_bytes()};
  }

  // By the position, so that a player that draws at random still has one move in each.
  std::uint64_t seed_of(const std::string& key) const {
    std::uint64_t seed = work_.seed;
    for (const char byte : key) {
      seed = scramble(seed + kGoldenGamma + static_cast<unsigned char>(byte));
    }
    return seed;
  }

  const Game& game_;
  const ProofOptions& options_;
  const Work& work_;
  PerThread<Player> players_;
  std::mutex mutex_;
  std::unordered_map<std::string, int> known_;
};

// Goes on from `line` to the end, with the opponent's most harmful moves.
Line worst_line(const Game& game, Walk& walk, Line line, int seat) {
  while (!line.state.is_over()) {
    if (line.state.seat() == seat) {
      extend(game, line, walk.choice_at(line.state));
      continue;
    }
    const std::vector<Move> moves = legal_moves(game, line.state);
    std::vector<State> states;
    for (const Move move : moves) states.push_back(after(game, line.state, move));
    const std::vector<int> worst = walk.worst_from(states, 0);
    extend(game, line, moves[std::ranges::min_element(worst) - worst.begin()]);
  }
  return line;
}

SeatProof prove_seat(const Game& game, Walk& walk, PerThread<Solver>& solvers, Line line, int seat,
                     const Work& work) {
  SeatProof proof = {.best_margin = solvers[0].margin(line.state)};
  if (line.state.seat() == seat) {
    extend(game, line, walk.choice_at(line.state));
  } else {
    proof.best_margin = -proof.best_margin;
  }
  for (const Move move : legal_moves(game, line.state)) proof.openings.push_back({move});
  run_tasks(work, static_cast<int>(proof.openings.size()), [&](int task, int thread) {
    Opening& opening = proof.openings[task];
    const State state = after(game, line.state, opening.move);
    opening.best_margin = solvers[thread].margin(state);
    opening.worst_margin = walk.worst_from({&state, 1}, thread).front();
  });
  if (!proof.openings.empty()) {
    extend(game, line, std::ranges::min(proof.openings, {}, &Opening::worst_margin).move);
  }
  line = worst_line(game, walk, line, seat);
  proof.worst_margin = margin_for(game, line.state, seat);
  proof.line = line.moves;
  return proof;
}

}  // namespace

int SeatProof::losing_openings() const {
  return static_cast<int>(std::ranges::count_if(
      openings, [](const Opening& opening) { return opening.best_margin > 0; }));
}

int SeatProof::punished_openings() const {
  return static_cast<int>(std::ranges::count_if(
      openings, [](const Opening& opening) { return opening.worst_margin > 0; }));
}

Proof prove_player(const Game& game, const PlayerFactory& player, const Line& start,
                   const ProofOptions& options, const Work& work) {
  if (start.state.is_over()) throw InputError("the game is over: nothing is left to prove");
  if (solving_effort(game, start.state) > kQuickEffort &&
      start.state.ply < first_solvable_ply(game)) {
    throw InputError("this board has too many lines for a proof; start it from a position after " +
                     std::to_string(first_solvable_ply(game)) + " moves or more");
  }
  Walk walk(game, player, options, work);
  PerThread<Solver> solvers = solvers_for(game, work);
  Proof proof = {.start = start, .deterministic = walk.player(0).is_deterministic()};
  for (int seat = 0; seat < 2; ++seat) {
    proof.by_seat[seat] = prove_seat(game, walk, solvers, start, seat, work);
  }
  return proof;
}

}  // namespace boxilies
