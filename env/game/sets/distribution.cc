#include "env/game/sets/distribution.h"

#include <algorithm>
#include <array>
#include <cfloat>
#include <numeric>
#include <span>
#include <vector>

namespace boxilies {
namespace {

// By the length of a side, from 1. Small games are cheap and teach much that holds on large boards.
constexpr std::array<float, kMaxBoardSide> kSideWeights = {1, 3, 27, 35, 23, 8, 1.8F, 1.2F};
// Of free stones, beyond those that the first player places.
constexpr int kMostSpareStones = 11;

int draw_index(std::span<const float> weights, Random& random) {
  float left = random.uniform() * std::reduce(weights.begin(), weights.end());
  int drawn = 0;
  // Without branches, which couldn't be foreseen.
  for (int index = 0; index < std::ssize(weights); ++index) {
    drawn =
        std::max(drawn, index * static_cast<int>(std::min(left, weights[index] - FLT_MIN) >= 0));
    left -= weights[index];
  }
  return drawn;
}

void draw_board(const GameDistribution& distribution, Random& random, PackedGame& game) {
  const auto side = [&] {
    const int choices = distribution.max_side - distribution.min_side + 1;
    return distribution.min_side +
           draw_index(std::span(kSideWeights).subspan(distribution.min_side - 1, choices), random);
  };
  game.columns = side();
  game.rows = random.uniform() < distribution.square_share ? game.columns : side();
  const int cells = game.columns * game.rows;
  if (cells < 3 || random.uniform() >= distribution.hole_share) return;
  for (int holes = 1 + random.below(cells / 3); holes > 0; --holes) {
    game.holes |= bit(random.below(cells));
  }
}

// The size of a hand of whole sets that is enough, with so many sets to spare.
int size_in_sets(int placements, int spare_sets) {
  return std::min(kMaxHand, ((placements + kSetSize - 1) / kSetSize + spare_sets) * kSetSize);
}
int largest_free_hand(int placements) { return std::min(kMaxHand, placements + kMostSpareStones); }

void draw_official_hand(std::span<Stone> hand, bool repeats, Random& random) {
  static const auto layouts = [] {
    std::array<std::vector<Stone>, kSetSize> by_arrows;
    for (int i = 0; i < kSetSize; ++i) by_arrows[i] = official_stones(i + 1, Rotation::kNone);
    return by_arrows;
  }();
  for (int slot = 0; slot < std::ssize(hand); ++slot) {
    const std::vector<Stone>& pool = layouts[slot % kSetSize];
    hand[slot] = repeats && slot >= kSetSize ? hand[slot - kSetSize]
                                             : pool[random.below(static_cast<int>(pool.size()))];
  }
}

void draw_free_hand(std::span<Stone> hand, int kinds, int most_arrows, Random& random) {
  for (int slot = 0; slot < std::ssize(hand); ++slot) {
    // A number has bits enough for all four sides.
    std::array<int, kSides> sides{};
    for (std::uint64_t bits = random(); int& arrows : sides) {
      arrows = static_cast<int>((bits & UINT16_MAX) * (most_arrows + 1) >> 16);
      bits >>= 16;
    }
    hand[slot] = slot < kinds ? Stone(sides) : hand[random.below(kinds)];
  }
}

void draw_free_hands(int placements, int max_arrows, Random& random, PackedGame& game) {
  const int most = std::min(max_arrows, 2 + random.below(kMaxArrows - 1));
  const int kinds = random.below(4) == 0 ? 2 + random.below(5) : kMaxHand;
  for (int seat = 0; seat < 2; ++seat) {
    const int spare =
        random.below(2) == 0 ? 0 : random.below(random.below(4) == 0 ? kMostSpareStones + 1 : 4);
    // Now and then one hand is weaker.
    const int weakness = random.below(4) == 0 ? random.below(most / 3 + 1) : 0;
    game.hand_sizes[seat] = std::min(kMaxHand, placements + spare);
    draw_free_hand(std::span(game.stones[seat]).first(game.hand_sizes[seat]), kinds,
                   most - weakness, random);
  }
}

// With any further rows and columns of holes around it.
bool may_draw_board(const GameDistribution& distribution, const PackedGame& trimmed) {
  const int open = count(trimmed.open_cells());
  const auto least = [&](int side) { return std::max(side, distribution.min_side); };
  for (int rows = least(trimmed.rows); rows <= distribution.max_side; ++rows) {
    for (int columns = least(trimmed.columns); columns <= distribution.max_side; ++columns) {
      if (rows != columns && distribution.square_share >= 1) continue;
      const int cells = rows * columns;
      if (cells == open ? cells < 3 || distribution.hole_share < 1
                        : cells - open <= cells / 3 && distribution.hole_share > 0) {
        return true;
      }
    }
  }
  return false;
}

bool may_draw_standard_stones(const PackedGame& game) {
  const auto rotation = static_cast<Rotation>(game.rotation);
  const auto is_standard = [&](Stone stone) {
    return canonical(stone, rotation) == canonical(kStandardSet[stone.total() - 1], rotation);
  };
  for (int symmetry = 0; symmetry < 2 * kSides; ++symmetry) {
    const PackedGame image = game.image(symmetry >= kSides, symmetry % kSides);
    if (std::ranges::all_of(image.hand(0), is_standard) &&
        std::ranges::all_of(image.hand(1), is_standard)) {
      return true;
    }
  }
  return false;
}

bool may_draw_stones(const GameDistribution& distribution, const PackedGame& game) {
  const int placements = placements_of(0, count(game.open_cells()));
  const auto is_free = [&](std::span<const Stone> hand) {
    return std::ssize(hand) >= placements && std::ssize(hand) <= largest_free_hand(placements) &&
           std::ranges::all_of(hand, [&](Stone stone) {
             return std::ranges::max(stone.sides()) <= distribution.max_arrows;
           });
  };
  if (distribution.free_stones > 0 && is_free(game.hand(0)) && is_free(game.hand(1))) return true;
  if (game.stone_kind() == StoneKind::kFree || game.hand_sizes[0] != game.hand_sizes[1] ||
      game.hand_sizes[0] > size_in_sets(placements, 1)) {
    return false;
  }
  return distribution.official_stones > 0 ||
         (distribution.standard_stones > 0 && may_draw_standard_stones(game));
}

}  // namespace

[[gnu::flatten]] PackedGame draw_game(const GameDistribution& distribution, Random& random) {
  PackedGame game;
  draw_board(distribution, random, game);
  const int placements = placements_of(0, count(game.open_cells()));
  const int size = size_in_sets(placements, random.below(12) == 0 ? 1 : 0);
  game.hand_sizes.fill(size);
  const auto kind = static_cast<StoneKind>(
      draw_index(std::array{distribution.standard_stones, distribution.official_stones,
                            distribution.free_stones},
                 random));
  if (kind == StoneKind::kStandard) {
    for (int slot = 0; slot < size; ++slot) {
      game.stones[0][slot] = game.stones[1][slot] = kStandardSet[slot % kSetSize];
    }
  } else if (kind == StoneKind::kOfficial) {
    const bool repeats = random.below(2) == 0;
    for (auto& hand : game.stones) draw_official_hand(std::span(hand).first(size), repeats, random);
  } else {
    draw_free_hands(placements, distribution.max_arrows, random, game);
  }
  if (random.below(4) == 0) {
    game.stones[1] = game.stones[0];
    game.hand_sizes[1] = game.hand_sizes[0];
  }

  // Cards are seldom turned, and stones mostly are.
  constexpr std::array<std::array<float, 3>, 3> kRotationWeights = {
      {{8, 1, 1}, {6, 2, 2}, {3, 2, 5}}};
  game.rotation = distribution.rotations == RotationChoice::kAll
                      ? draw_index(kRotationWeights[static_cast<int>(kind)], random)
                      : static_cast<int>(distribution.rotations);
  game.scoring =
      static_cast<int>(random.below(kind == StoneKind::kFree ? 2 : 8) == 0 ? Scoring::kBoardAndHand
                                                                           : Scoring::kBoard);
  return game;
}

bool is_reserved(const PackedGame& game) {
  // By the arrows on two opposite sides, which no turn or mirror parts.
  static constexpr auto kAxes = [] {
    std::array<std::uint32_t, 256> axes{};
    for (int both = 0; both < 256; ++both) {
      axes[both] = static_cast<std::uint32_t>(
          derive_seed(std::min(both / 16, both % 16), std::max(both / 16, both % 16)));
    }
    return axes;
  }();
  std::uint32_t sum = 0;
  for (int seat = 0; seat < 2; ++seat) {
    for (const Stone stone : game.hand(seat)) {
      sum += kAxes[stone.arrows(kNorth) * 16 + stone.arrows(kSouth)] +
             kAxes[stone.arrows(kEast) * 16 + stone.arrows(kWest)];
    }
  }
  return scramble(sum) % 1024 == 0;
}

bool may_draw(const GameDistribution& distribution, const PackedGame& game) {
  return (distribution.rotations == RotationChoice::kAll ||
          static_cast<int>(distribution.rotations) == game.rotation) &&
         may_draw_board(distribution, game.trimmed()) && may_draw_stones(distribution, game);
}

Frame frame_of(const GameDistribution& distribution) {
  const int side = distribution.max_side;
  const int placements = placements_of(0, side * side);
  return {
      side, side,
      distribution.free_stones > 0 ? largest_free_hand(placements) : size_in_sets(placements, 1)};
}

Game square_game(int side) {
  const Hand hand = standard_set(size_in_sets(placements_of(0, side * side), 0) / kSetSize);
  return Game({.columns = side, .rows = side, .hands = {hand, hand}});
}

}  // namespace boxilies
