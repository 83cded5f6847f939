#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "env/base/settings.h"
#include "env/game/sets/distribution.h"
#include "env/game/sets/frame.h"

namespace boxilies {

inline constexpr int kMaxGameCount = 1'000'000;

class Games;

// What a set of games is made from: a distribution, or else a list.
struct GamesSpec {
  std::optional<GameDistribution> distribution;
  int count = 0;          // Only its first so many games. 0 is all, without end.
  std::int64_t seed = 0;  // Decides which games have which numbers.
  std::vector<std::shared_ptr<const Game>> list;
  std::vector<double> weights;  // Of the list. Equal if there are none.
  std::vector<Games> excluded;  // Their games are left out, as PackedGame::key() tells them.
  // Of the frame. 0 is what the games need.
  int rows = 0;
  int columns = 0;
  int slots = 0;

  bool operator==(const GamesSpec& other) const;
};

// A checked set of games. Each has a number: its place in the list, or in the distribution's
// endless row. Immutable, and cheap to copy.
class Games {
 public:
  using Number = std::int64_t;

  // One game goes wherever a set does, and is shown in a frame of its own.
  // NOLINTNEXTLINE(google-explicit-constructor)
  Games(const Game& game = Game()) : Games(std::make_shared<const Game>(game)) {}
  explicit Games(std::shared_ptr<const Game> game);
  // These throw SettingError.
  explicit Games(GamesSpec spec);
  explicit Games(const GameDistribution& drawn) : Games(GamesSpec{drawn}) {}

  const GamesSpec& spec() const;
  const Frame& frame() const;
  bool is_one() const { return !frame().shows_rules; }
  // Its numbers are below this. None if there is no end.
  std::optional<Number> size() const;
  // Those of a list's games that can be drawn.
  const std::vector<Number>& listed_numbers() const;

  // These three allocate nothing. One game takes nothing from `random`.
  Number draw_number(Random& random) const;
  // Of a distribution.
  PackedGame packed(Number number) const;
  bool contains(const PackedGame& game) const;

  bool contains(const Game& game) const;
  std::shared_ptr<const Game> operator[](Number number) const;
  std::shared_ptr<const Game> draw(Random& random) const { return (*this)[draw_number(random)]; }

  // What a bot of this set plays unless it is told: a list's first game, or else the standard one.
  const Game& home() const;
  // No other has more moves or needs more memory.
  Game largest() const;
  // The moves of a game, on average and roughly.
  int usual_length() const;
  // The one game, or else one that fills the frame. It tells which cells are neighbours.
  Game board() const;
  // A few in its frame that stand for the set, from small to large.
  std::vector<GameSpec> examples() const;

  // The same games as a set in that frame, where 0 is what they need. Throws SettingError unless
  // they fit.
  Games in(const Frame& other) const;
  // For one with a count: the rest of its distribution, if there is any.
  std::optional<Games> unseen() const;

  bool operator==(const Games& other) const {
    return frame() == other.frame() && spec() == other.spec();
  }

 private:
  struct Tables;
  std::shared_ptr<const Tables> tables_;
};

// The sets among them, and one more of all the single games.
std::vector<Games> as_excluded(const std::vector<Games>& given);

// Throws InputError unless `game` is one that `games` can show: the one game, or any that fits.
void check_fits(const Game& game, const Games& games);

}  // namespace boxilies
