#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "env/base/random.h"
#include "env/game/game_spec.h"
#include "env/game/state.h"

namespace boxilies {

inline constexpr int kNoCell = -1;

// The quarter turns that a rotation rule allows.
constexpr Bits allowed_turns(Rotation rotation) {
  if (rotation == Rotation::kAny) return 0b1111;
  return rotation == Rotation::kHalf ? 0b0101 : 0b0001;
}

// The rule that allows so many: 4, 2 or 1.
constexpr Rotation rotation_with(int turns) {
  if (turns == kSides) return Rotation::kAny;
  return turns == 2 ? Rotation::kHalf : Rotation::kNone;
}

// The allowed turns of a stone, without those that show the same arrows as a smaller one.
constexpr Bits distinct_turns(Stone stone, Rotation rotation) {
  if (stone.turned(1) == stone) return 0b0001;
  return allowed_turns(rotation) & (stone.turned(2) == stone ? 0b0011 : 0b1111);
}

// The same stone for all that the allowed turns make of one another.
constexpr Stone canonical(Stone stone, Rotation rotation) {
  const auto lesser = [](Stone one, Stone other) {
    return other.bits() < one.bits() ? other : one;
  };
  const Stone halved = rotation == Rotation::kNone ? stone : lesser(stone, stone.turned(2));
  return rotation == Rotation::kAny ? lesser(halved, lesser(stone.turned(1), stone.turned(3)))
                                    : halved;
}

// Every stone with `arrows` arrows in all, once up to the allowed turns.
std::vector<Stone> official_stones(int arrows, Rotation rotation);

// A checked spec and the tables made from it. Immutable, so threads may share one.
class Game {
 public:
  // Throws GameError.
  explicit Game(GameSpec spec = {});

  const GameSpec& spec() const { return spec_; }
  // A hash of the board, the stones and the rules.
  std::uint64_t key() const { return key_; }
  int columns() const { return spec_.columns; }
  int rows() const { return spec_.rows; }
  // The whole rectangle, holes included.
  int cells() const { return cells_; }
  Bits open_cells() const { return open_cells_; }
  // The number of moves in every game.
  int length() const { return count(open_cells_); }
  // kNoCell towards a rim or a hole.
  int neighbour(int cell, int side) const { return neighbour_[cell][side]; }
  // The same as a set, which is then empty.
  Bits neighbour_set(int cell, int side) const { return neighbour_sets_[cell][side]; }
  // The arrows that the neighbour shows `cell`. Without a neighbour they mean nothing.
  int facing(const State& state, int cell, int side) const {
    return state.stones[neighbour(cell, side) & (kMaxCells - 1)].arrows(opposite(side));
  }
  Bits neighbours(int cell) const { return neighbours_[cell]; }

  int hand_size(int seat) const { return hand_size_[seat]; }
  // The size of the larger hand.
  int slots() const { return slots_; }
  bool deals_stones() const { return spec_.random_stones; }
  // Unturned, as the game file lists it or as `deal` draws it.
  Stone stone(int seat, int slot, std::uint32_t deal) const {
    return deals_stones() ? dealt_stone(seat, slot, deal) : stones_[seat][slot];
  }
  Stone my_stone(const State& state, int slot) const {
    return stone(state.seat(), slot, state.deal);
  }
  Stone their_stone(const State& state, int slot) const {
    return stone(1 - state.seat(), slot, state.deal);
  }
  Bits turns_of(Stone stone) const { return distinct_turns(stone, spec_.rotation); }

  int action_count() const { return slots_ * kSides * cells_; }
  int action_of(Move move) const { return (move.slot * kSides + move.turns) * cells_ + move.cell; }
  // For an action from 0 to action_count() - 1.
  Move move_of(int action) const {
    return {action / cells_ / kSides, action / cells_ % kSides, action % cells_};
  }

  // A game with fixed stones ignores `deal`.
  State start(std::uint32_t deal = 0) const;
  State start(Random& random) const { return start(static_cast<std::uint32_t>(random())); }
  // The game with fixed stones that `deal` draws.
  Game dealt(std::uint32_t deal) const;

  // The leading bytes of a State that this board uses. Stores of many states keep only these.
  std::size_t state_bytes() const { return offsetof(State, stones) + cells_ * sizeof(Stone); }

 private:
  Stone dealt_stone(int seat, int slot, std::uint32_t deal) const;

  GameSpec spec_;
  std::uint64_t key_ = 0;
  int cells_ = 0;
  int slots_ = 0;
  Bits open_cells_ = 0;
  std::array<int, 2> hand_size_{};
  std::array<std::array<Stone, kMaxHand>, 2> stones_{};
  std::array<std::vector<Stone>, kSetSize> pools_;
  std::array<std::array<std::int16_t, kSides>, kMaxCells> neighbour_{};
  std::array<std::array<Bits, kSides>, kMaxCells> neighbour_sets_{};
  std::array<Bits, kMaxCells> neighbours_{};
};

// Whether `played` is `game`, but for the stones if that deals them.
bool is_game_or_deal_of(const Game& played, const Game& game);

}  // namespace boxilies
