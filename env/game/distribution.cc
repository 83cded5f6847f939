#include "env/game/distribution.h"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <span>
#include <utility>

namespace boxilies {
namespace {

// By the length of a side, from 1. Small games are cheap and teach much that holds on large boards.
constexpr std::array<float, kMaxBoardSide> kSideWeights = {1, 3, 27, 35, 23, 8, 1.8F, 1.2F};

int draw_index(std::span<const float> weights, Random& random) {
  float left = random.uniform() * std::reduce(weights.begin(), weights.end());
  int drawn = 0;
  for (int index = 0; index < std::ssize(weights) && left >= 0; ++index) {
    if (weights[index] > 0) drawn = index;
    left -= weights[index];
  }
  return drawn;
}

void draw_board(const GameDistribution& distribution, Random& random, GameSpec& spec) {
  const auto side = [&] {
    const int choices = distribution.max_side - distribution.min_side + 1;
    return distribution.min_side +
           draw_index(std::span(kSideWeights).subspan(distribution.min_side - 1, choices), random);
  };
  spec.columns = side();
  spec.rows = random.uniform() < distribution.square_share ? spec.columns : side();
  const int cells = spec.columns * spec.rows;
  if (cells < 3 || random.uniform() >= distribution.hole_share) return;
  for (int holes = 1 + random.below(cells / 3); holes > 0; --holes) {
    spec.holes |= bit(random.below(cells));
  }
}

int sets_for(int stones) { return (stones + kSetSize - 1) / kSetSize; }

Hand repeated(const Hand& set, int times) {
  Hand hand;
  for (; times > 0; --times) hand.insert(hand.end(), set.begin(), set.end());
  return hand;
}

Hand draw_official_set(Random& random) {
  Hand set;
  for (int arrows = 1; arrows <= kSetSize; ++arrows) {
    const std::vector<Stone> layouts = official_stones(arrows, Rotation::kNone);
    set.push_back({layouts[random.below(static_cast<int>(layouts.size()))], ""});
  }
  return set;
}

Hand draw_official_hand(int sets, bool repeats, Random& random) {
  if (repeats) return repeated(draw_official_set(random), sets);
  Hand hand;
  for (; sets > 0; --sets) std::ranges::move(draw_official_set(random), std::back_inserter(hand));
  return hand;
}

Hand draw_free_hand(int size, int kinds, int most_arrows, Random& random) {
  Hand hand;
  for (int slot = 0; slot < size; ++slot) {
    std::array<int, kSides> sides{};
    for (int& arrows : sides) arrows = random.below(most_arrows + 1);
    hand.push_back(slot < kinds ? NamedStone{Stone(sides), ""} : hand[random.below(kinds)]);
  }
  return hand;
}

void draw_free_hands(int placements, int max_arrows, Random& random, GameSpec& spec) {
  spec.stone_rule = StoneRule::kFree;
  const int most = std::min(max_arrows, 2 + random.below(kMaxArrows - 1));
  const int kinds = random.below(4) == 0 ? 2 + random.below(5) : kMaxHand;
  for (Hand& hand : spec.hands) {
    const int spare = random.below(2) == 0 ? 0 : random.below(random.below(4) == 0 ? 12 : 4);
    // Now and then one hand is weaker.
    const int weakness = random.below(4) == 0 ? random.below(most / 3 + 1) : 0;
    hand = draw_free_hand(std::min(kMaxHand, placements + spare), kinds, most - weakness, random);
  }
}

}  // namespace

Game draw_game(const GameDistribution& distribution, Random& random) {
  GameSpec spec;
  draw_board(distribution, random, spec);
  const int placements = placements_of(0, spec.columns * spec.rows - count(spec.holes));
  const int sets =
      std::min(kMaxHand / kSetSize, sets_for(placements) + (random.below(12) == 0 ? 1 : 0));
  const int stones = draw_index(std::array{distribution.standard_stones,
                                           distribution.official_stones, distribution.free_stones},
                                random);
  if (stones == 0) {
    spec.hands.fill(repeated(standard_set(), sets));
  } else if (stones == 1) {
    const bool repeats = random.below(2) == 0;
    for (Hand& hand : spec.hands) hand = draw_official_hand(sets, repeats, random);
  } else {
    draw_free_hands(placements, distribution.max_arrows, random, spec);
  }
  if (random.below(4) == 0) spec.hands[1] = spec.hands[0];

  // Cards are seldom turned, and stones mostly are.
  constexpr std::array<std::array<float, 3>, 3> kRotationWeights = {
      {{8, 1, 1}, {6, 2, 2}, {3, 2, 5}}};
  spec.rotation = static_cast<Rotation>(distribution.rotations == RotationChoice::kAll
                                            ? draw_index(kRotationWeights[stones], random)
                                            : static_cast<int>(distribution.rotations));
  spec.scoring = random.below(stones == 2 ? 2 : 8) == 0 ? Scoring::kBoardAndHand : Scoring::kBoard;
  return Game(std::move(spec));
}

Game square_game(int side) {
  const Hand hand = repeated(standard_set(), sets_for(placements_of(0, side * side)));
  return Game({.columns = side, .rows = side, .hands = {hand, hand}});
}

PackedGame::PackedGame(const Game& game)
    : holes(game.spec().holes),
      columns(game.columns()),
      rows(game.rows()),
      rotation(static_cast<int>(game.spec().rotation)),
      scoring(static_cast<int>(game.spec().scoring)) {
  for (int seat = 0; seat < 2; ++seat) {
    hand_sizes[seat] = game.hand_size(seat);
    for (int slot = 0; slot < game.hand_size(seat); ++slot) {
      stones[seat][slot] = game.stone(seat, slot, 0);
    }
  }
}

Game PackedGame::unpack() const {
  if (rotation > 2 || scoring > 1 || std::ranges::max(hand_sizes) > kMaxHand) {
    throw InputError("a stored game is damaged");
  }
  GameSpec spec = {columns,
                   rows,
                   holes,
                   {Hand(hand_sizes[0]), Hand(hand_sizes[1])},
                   false,
                   static_cast<Rotation>(rotation),
                   static_cast<Scoring>(scoring),
                   StoneRule::kFree};
  for (int seat = 0; seat < 2; ++seat) {
    for (int slot = 0; slot < hand_sizes[seat]; ++slot) {
      spec.hands[seat][slot].stone = stones[seat][slot];
    }
  }
  return Game(std::move(spec));
}

}  // namespace boxilies
