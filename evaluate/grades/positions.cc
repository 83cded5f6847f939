#include "evaluate/grades/positions.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <string>
#include <utility>

#include "evaluate/game_draws.h"
#include "evaluate/play_out.h"

namespace boxilies {
namespace {

// A ply whose positions take more effort than this, a millisecond or two, gets fewer of them.
constexpr double kMeanEffort = 2e5;
// Own games start with 0 to 3 random moves, or a deterministic player would have just one.
constexpr int kOwnOpenings = 4;
constexpr int kOwnGamesPerBatch = 50;

// Gathers different positions, each ply up to its share.
class PositionSampler {
 public:
  PositionSampler(const Game& game, int first_ply, int positions)
      : game_(game), room_(game.length()) {
    per_ply_ = (positions - 1) / (game.length() - first_ply) + 1;
    for (int ply = first_ply; ply < game.length(); ++ply) {
      const int share = positions / (game.length() - ply);
      room_[ply] = share;
      positions -= share;
    }
  }

  int per_ply() const { return per_ply_; }
  bool wants(int ply) const { return room_[ply] > 0; }
  void offer(Line line) {
    const State& state = line.state;
    if (!seen_.emplace(reinterpret_cast<const char*>(&state), game_.state_bytes()).second) return;
    room_[state.ply] -= std::max(1.0, solving_effort(game_, state) / kMeanEffort);
    lines_.push_back(std::move(line));
  }
  std::vector<Line> take() { return std::move(lines_); }

 private:
  const Game& game_;
  int per_ply_ = 0;
  std::vector<double> room_;
  std::set<std::string> seen_;
  std::vector<Line> lines_;
};

// The same for a set. Its games are drawn, and each draw gives a few positions, at plies that are
// drawn too.
class SetSampler {
 public:
  SetSampler(const Games& games, int positions, double effort, std::uint64_t seed)
      : draws_(games),
        random_(seed),
        left_(positions),
        effort_(effort),
        // Positions of one game say less than those of many, but share a solver.
        per_draw_(std::clamp(positions / kFewestDraws, 1, kMostPerDraw)) {}

  int draws() const { return (left_ - 1) / per_draw_ + 1; }
  Line random_line(const std::shared_ptr<const Game>& game, int plies) {
    Line line = boxilies::random_line(*game, plies, random_);
    line.game = game;
    return line;
  }
  const std::shared_ptr<const Game>& draw() { return draws_.draw(random_); }

  // `line_at` gives a position of the game after so many plies, from `earliest` on.
  template <typename LineAt>
  void take_from(const Game& game, int earliest, const LineAt& line_at) {
    const auto [place, is_new] = places_.try_emplace(&game, by_game_.size());
    if (is_new) by_game_.push_back({.first_ply = first_solvable_ply(game, effort_)});
    OfGame& own = by_game_[place->second];
    const int first = std::max(earliest, own.first_ply);
    int wanted = std::min(per_draw_, left_);
    left_ -= wanted;
    for (int tries = 4 * wanted; wanted > 0 && tries > 0; --tries) {
      Line line = line_at(first + random_.below(game.length() - first));
      if (random_.uniform() * solving_seconds(game, line.state) > kMeanSeconds) continue;
      if (!own.seen.emplace(reinterpret_cast<const char*>(&line.state), game.state_bytes())
               .second) {
        continue;
      }
      own.lines.push_back(std::move(line));
      --wanted;
    }
  }

  Positions take() {
    Positions all;
    for (OfGame& own : by_game_) {
      std::ranges::move(own.lines, std::back_inserter(all.lines));
      all.first_ply = std::max(all.first_ply, own.first_ply);
    }
    return all;
  }

 private:
  static constexpr int kFewestDraws = 250;
  static constexpr int kMostPerDraw = 8;
  // A position that is expected to take longer is taken less often.
  static constexpr double kMeanSeconds = 1e-3;
  struct OfGame {
    int first_ply = 0;
    std::set<std::string> seen;
    std::vector<Line> lines;
  };

  GameDraws draws_;
  Random random_;
  int left_;
  double effort_;
  int per_draw_;
  std::map<const Game*, std::size_t> places_;
  std::vector<OfGame> by_game_;
};

// Of a set. Earlier positions would seldom be taken.
constexpr double kMostEffort = 10 * kMeanEffort;

void check_count(int positions) {
  if (positions < 1) throw InputError("grading needs at least one position");
}

void play_own_games(const Game& game, const PlayerFactory& player, std::span<Line> games,
                    const ExecutionOptions& execution) {
  const int size = static_cast<int>(games.size());
  PerThread<Player> players(execution, player);
  run_tasks(execution, (size - 1) / kOwnGamesPerBatch + 1, [&](int task, int thread) {
    const int first = task * kOwnGamesPerBatch;
    play_out(game, {&players[thread], &players[thread]},
             games.subspan(first, std::min(kOwnGamesPerBatch, size - first)),
             derive_seed(execution.seed, task), execution.check_cancelled);
  });
}

Positions own_positions_of_set(const Games& games, const PlayerFactory& player, int count,
                               const ExecutionOptions& execution) {
  SetSampler sampler(games, count, kMostEffort, derive_seed(execution.seed, count));
  std::vector<Line> lines(sampler.draws());
  const auto opening_of = [](std::size_t index, const Game& game) {
    return static_cast<int>(index % std::min(kOwnOpenings, game.length()));
  };
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const std::shared_ptr<const Game>& game = sampler.draw();
    lines[i] = sampler.random_line(game, opening_of(i, *game));
  }
  play_own_games(games.home(), player, lines, execution);
  for (std::size_t i = 0; i < lines.size(); ++i) {
    execution.check_cancelled();
    const Game& game = *lines[i].game;
    sampler.take_from(game, opening_of(i, game),
                      [&](int ply) { return start_of_line(game, lines[i], ply); });
  }
  return sampler.take();
}

}  // namespace

// Each comes from a line of its own, so that they are independent.
Positions random_positions(const Games& games, int count, const ExecutionOptions& execution,
                           std::optional<double> effort) {
  check_count(count);
  if (!games.is_one()) {
    SetSampler sampler(games, count, effort.value_or(kMostEffort), execution.seed);
    for (int draws = sampler.draws(); draws > 0; --draws) {
      execution.check_cancelled();
      const std::shared_ptr<const Game>& game = sampler.draw();
      sampler.take_from(*game, 0, [&](int ply) { return sampler.random_line(game, ply); });
    }
    return sampler.take();
  }
  const Game& game = games.home();
  const int first_ply = effort ? first_solvable_ply(game, *effort) : first_solvable_ply(game);
  return {random_positions(game, first_ply, count, execution), first_ply};
}

std::vector<Line> random_positions(const Game& game, int first_ply, int count,
                                   const ExecutionOptions& execution) {
  PositionSampler sampler(game, first_ply, count);
  Random random(execution.seed);
  for (int round = 0; round < sampler.per_ply(); ++round) {
    execution.check_cancelled();
    for (int ply = 0; ply < game.length(); ++ply) {
      if (sampler.wants(ply)) sampler.offer(random_line(game, ply, random));
    }
  }
  return sampler.take();
}

Positions own_positions(const Games& games, const PlayerFactory& player, int count,
                        const ExecutionOptions& execution) {
  check_count(count);
  if (!games.is_one()) return own_positions_of_set(games, player, count, execution);
  const Game& game = games.home();
  const int first_ply = first_solvable_ply(game);
  PositionSampler sampler(game, first_ply, count);
  const int size = sampler.per_ply();
  const int openings = std::min(kOwnOpenings, game.length());
  Random random(derive_seed(execution.seed, size));
  std::vector<Line> lines(size);
  for (int i = 0; i < size; ++i) lines[i] = random_line(game, i % openings, random);
  play_own_games(game, player, lines, execution);
  for (int i = 0; i < size; ++i) {
    execution.check_cancelled();
    for (int ply = i % openings; ply < game.length(); ++ply) {
      if (sampler.wants(ply)) sampler.offer(start_of_line(game, lines[i], ply));
    }
  }
  return {sampler.take(), first_ply};
}

}  // namespace boxilies
