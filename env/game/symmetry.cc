#include "env/game/symmetry.h"

#include <optional>

#include "env/game/packed_game.h"

namespace boxilies {
namespace {

// Nothing if the board has another shape afterwards.
std::optional<Symmetry> board_symmetry(const Game& game, bool mirrors, int turns) {
  if (turns % 2 == 1 && game.columns() != game.rows()) return std::nullopt;
  Symmetry symmetry{.mirrors = mirrors, .turns = turns};
  for (int cell = 0; cell < game.cells(); ++cell) {
    const int image = image_of_cell(cell, game.rows(), game.columns(), mirrors, turns);
    if (contains(game.open_cells(), cell) != contains(game.open_cells(), image)) {
      return std::nullopt;
    }
    symmetry.cell[cell] = static_cast<std::uint8_t>(image);
  }
  return symmetry;
}

// For each slot, the slot that holds its image. Equal stones are matched in order. Shorter than the
// hand if some stone has no image.
std::vector<int> slot_images(const Game& game, const Symmetry& symmetry, int seat) {
  const Rotation rotation = game.spec().rotation;
  std::vector<int> images;
  Bits unmatched = lowest_bits(game.hand_size(seat));
  for (int slot = 0; slot < game.hand_size(seat); ++slot) {
    const Stone wanted = canonical(symmetry.stone(game.stone(seat, slot, 0)), rotation);
    for (const int other : Members(unmatched)) {
      if (canonical(game.stone(seat, other, 0), rotation) != wanted) continue;
      images.push_back(other);
      unmatched ^= bit(other);
      break;
    }
  }
  return images;
}

bool keeps_hand(const Game& game, const Symmetry& symmetry, int seat) {
  return game.deals_stones() ||
         std::ssize(slot_images(game, symmetry, seat)) == game.hand_size(seat);
}

}  // namespace

std::vector<Symmetry> board_symmetries(const Game& game) {
  std::vector<Symmetry> symmetries;
  for (const bool mirrors : {false, true}) {
    for (int turns = 0; turns < kSides; ++turns) {
      if (const auto symmetry = board_symmetry(game, mirrors, turns)) {
        symmetries.push_back(*symmetry);
      }
    }
  }
  return symmetries;
}

std::vector<Symmetry> symmetries_of(const Game& game) {
  std::vector<Symmetry> symmetries = board_symmetries(game);
  std::erase_if(symmetries, [&](const Symmetry& symmetry) {
    return !keeps_hand(game, symmetry, 0) || !keeps_hand(game, symmetry, 1);
  });
  return symmetries;
}

Move transformed(const Game& game, const Symmetry& symmetry, int seat, Move move) {
  const Stone shown = symmetry.stone(game.stone(seat, move.slot, 0).turned(move.turns));
  const int slot = slot_images(game, symmetry, seat)[move.slot];
  const Stone stone = game.stone(seat, slot, 0);
  int turns = 0;
  while (!contains(game.turns_of(stone), turns) || stone.turned(turns) != shown) ++turns;
  return {slot, turns, symmetry.cell[move.cell]};
}

}  // namespace boxilies
