#pragma once

#include <climits>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "agents/evaluator.h"
#include "env/base/cancel.h"
#include "env/game/line.h"

namespace boxilies {

struct WeighedMove {
  Move move;
  float weight = 1;              // Beside the chosen move's, which is 1.
  std::optional<float> outcome;  // For the mover, if the move was searched.
};

struct Choice {
  Move move;
  std::optional<Value> value;  // What the player thinks of the position, if it forms a view.
  bool is_proved = false;  // The value is the position's exact one, and the move makes sure of it.
  int simulations = 0;     // Of a bot.
  std::vector<WeighedMove> weighed;  // Those that a search considered, for a learner to imitate.
};

// Chooses moves in one game. One thread uses a player at a time.
class Player {
 public:
  virtual ~Player() = default;

  // One choice for each unfinished game. A choice depends on its line and its seed alone, so never
  // on the rest of the batch.
  virtual std::vector<Choice> choose(std::span<const Line> lines,
                                     std::span<const std::uint64_t> seeds) = 0;
  // Whether the seeds make no difference.
  virtual bool is_deterministic() const { return false; }
  // 1 for a player that is slow and gains nothing from a batch, so that its games end one by one.
  virtual int largest_batch() const { return INT_MAX; }

  // For a player with a clock: so much of the next move's time is gone already.
  virtual void deduct(double /*seconds*/) {}

  Choice choose_one(const Line& line, std::uint64_t seed = 0) {
    return choose({&line, 1}, {&seed, 1}).front();
  }
};

// Makes equal players, one for each thread. Safe to call from any thread.
using PlayerFactory = std::function<std::unique_ptr<Player>()>;

template <typename Kind, typename... Arguments>
PlayerFactory factory_of(const Arguments&... arguments) {
  return [arguments...] { return std::make_unique<Kind>(arguments...); };
}

// A player that gains nothing from a batch.
class OneByOnePlayer : public Player {
 public:
  std::vector<Choice> choose(std::span<const Line> lines,
                             std::span<const std::uint64_t> seeds) final {
    std::vector<Choice> choices;
    choices.reserve(lines.size());
    for (std::size_t i = 0; i < lines.size(); ++i) {
      Random random(seeds[i]);
      stopwatch_ = {};
      choices.push_back(decide(lines[i], random));
      deducted_ = 0;
    }
    return choices;
  }
  void deduct(double seconds) final { deducted_ = seconds; }

 protected:
  // On this move.
  double seconds_spent() const { return deducted_ + stopwatch_.seconds(); }

 private:
  virtual Choice decide(const Line& line, Random& random) = 0;

  Stopwatch stopwatch_;
  double deducted_ = 0;
};

// The part of a batch that one player passes on to another.
class SubBatch {
 public:
  void add(std::size_t place, const Line& line, std::uint64_t seed) {
    places_.push_back(place);
    lines_.push_back(line);
    seeds_.push_back(seed);
  }
  // Puts the answers in their places.
  void ask(Player& player, std::span<Choice> choices) const {
    if (places_.empty()) return;
    const std::vector<Choice> given = player.choose(lines_, seeds_);
    for (std::size_t i = 0; i < places_.size(); ++i) choices[places_[i]] = given[i];
  }

 private:
  std::vector<std::size_t> places_;
  std::vector<Line> lines_;
  std::vector<std::uint64_t> seeds_;
};

}  // namespace boxilies
