#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "env/base/bits.h"
#include "env/base/error.h"
#include "env/game/stone.h"

namespace boxilies {

inline constexpr int kMaxBoardSide = 8;
inline constexpr int kMaxCells = kMaxBoardSide * kMaxBoardSide;
inline constexpr int kMaxHand = 35;
// An official set has one stone each of 1 to 5 arrows.
inline constexpr int kSetSize = 5;

enum class Rotation : std::uint8_t { kAny, kHalf, kNone };
enum class Scoring : std::uint8_t { kBoard, kBoardAndHand };
enum class StoneRule : std::uint8_t { kOfficial, kFree };

struct NamedStone {
  Stone stone;
  std::string name;  // The user's text; empty if the stone has none.

  bool operator==(const NamedStone&) const = default;
};
using Hand = std::vector<NamedStone>;

inline constexpr std::array<Stone, kSetSize> kStandardSet = {
    {{1, 0, 0, 0}, {1, 0, 1, 0}, {2, 1, 0, 0}, {1, 1, 1, 1}, {2, 1, 1, 1}}};
Hand standard_set(int sets = 1);

// What a game file says. The defaults are the standard game.
struct GameSpec {
  int columns = 3;
  int rows = 3;
  Bits holes = 0;  // Row-major over the rectangle.
  std::array<Hand, 2> hands = {standard_set(),
                               standard_set()};  // The first player's, the second's.
  bool random_stones = false;  // Every game deals new official sets, and `hands` is ignored.
  Rotation rotation = Rotation::kAny;
  Scoring scoring = Scoring::kBoard;
  StoneRule stone_rule = StoneRule::kOfficial;

  bool operator==(const GameSpec&) const = default;
};

// A spec breaks a rule. It says which part does, so that a file's reader can add the line.
class GameError : public InputError {
 public:
  static constexpr int kNone = -1;

  explicit GameError(const std::string& message, int seat_at_fault = kNone,
                     int slot_at_fault = kNone)
      : InputError(message), seat(seat_at_fault), slot(slot_at_fault) {}

  int seat;  // kNone: the board is at fault.
  int slot;  // kNone: the hand as a whole is.
};

// Throws GameError unless the spec describes a game that can be played to its end.
void check_spec(const GameSpec& spec);

// The stones that `seat` places in a game on `open_cells` cells.
constexpr int placements_of(int seat, int open_cells) { return (open_cells + 1 - seat) / 2; }

}  // namespace boxilies
