#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "env/game/rules.h"
#include "env/game/sets/games.h"
#include "env/vector/observation.h"

// The rules for many games at once, one game in each byte of a SIMD register. The games are kept as
// their observations, transposed, so a move is a few hundred instructions for a whole register:
//
//                      lane 0   1   2  ...  63
//   plane 0  a1 north       2   0   1        0
//   plane 1  a1 east        1   0   0        0
//   ...
namespace boxilies {

// As many as a Bits has members, so that one number names any set of lanes.
inline constexpr int kLanes = 64;

template <typename T>
struct alignas(kLanes) PerLane : std::array<T, kLanes> {};
using Plane = PerLane<std::uint8_t>;

struct Lanes {
  std::vector<Plane> planes;  // One for each entry of the observation, the rules included.
  std::array<std::uint8_t, kLanes> widths{};  // Of the boards.
  std::array<std::uint32_t, kLanes> deals{};
};

struct LaneMoves {
  Plane choice;  // slot * 4 + quarter turns
  Plane cell;
  Bits in_range = 0;  // The other lanes hold no move.
};

inline constexpr int kMaskRowBytes = 32;

// For each action, one bit in a row of bytes.
struct BitPlaces {
  std::vector<std::uint8_t> byte;
  std::vector<std::uint8_t> bit;  // As a mask.
};

// A span of actions or of output rows covers the first lanes; the rest are left out. Cells are the
// frame's, but for those of a State. A hole is a cell that nobody owns and that isn't empty, so
// each lane can have a board of its own.
struct LaneRules {
  explicit LaneRules(const Games& games);

  Lanes start() const;
  State state(const Lanes& lanes, int lane) const;
  void set(Lanes& lanes, int lane, const Game& game, const State& state) const;
  // As random_move() of the rules would draw it.
  Move random_move(const Lanes& lanes, int lane, Random& random) const;

  // To the start of the one game. With a set, the lanes are blank.
  void restart(Lanes& lanes, Bits chosen) const;
  // After that: gives a lane the start of a game of the set, or the stones of a deal.
  void lay_out(Lanes& lanes, int lane, const PackedGame& game, std::uint32_t deal) const;
  LaneMoves decode(std::span<const std::int32_t> actions) const;
  Bits legal(const Lanes& lanes, const LaneMoves& moves) const;
  // The chosen moves must be legal. Returns the chosen lanes whose board is now full.
  Bits play(Lanes& lanes, const LaneMoves& moves, Bits chosen) const;
  // Shows the chosen games from the other player's side. state() is not affected.
  void turn_view(Lanes& lanes, Bits chosen) const;
  // For the player from whose side each game is shown.
  PerLane<std::int8_t> margins(const Lanes& lanes) const;

  void write_observations(const Lanes& lanes, std::span<std::int8_t> out) const;
  void write_packed_observations(const Lanes& lanes, std::span<std::int8_t> out) const;
  // A game that is not `running` has no legal action, and its sample is 0.
  void write_masks(const Lanes& lanes, Bits running, std::span<std::uint8_t> out) const;
  // Each legal action is as likely. `counters` is the state of a generator for each lane.
  void sample(const Lanes& lanes, Bits running, PerLane<std::uint32_t>& counters,
              std::span<std::int32_t> actions) const;

  Frame frame;
  Game board;
  ObservationLayout layout;
  std::vector<std::int8_t> first_planes;
  // A game's mask is made from a row of bits: those of the empty cells, then one for each choice.
  // They are packed eight to a byte, with 64 for the cells, unless kMaskRowBytes hold one each.
  bool packs_mask_rows;
  BitPlaces cell_bits;
  BitPlaces choice_bits;

 private:
  static Bits read_set(const Lanes& lanes, int lane, int offset, int size);
  static Stone read_stone(const Lanes& lanes, int lane, int offset, int index);
};

}  // namespace boxilies
