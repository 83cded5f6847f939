#include "env/game/packed_game.h"

#include <algorithm>
#include <utility>

namespace boxilies {
namespace {

bool is_whole_sets(std::span<const Stone> hand) {
  std::array<std::size_t, kSides * kMaxArrows + 1> with_total{};
  for (const Stone stone : hand) ++with_total[stone.total()];
  return std::ranges::all_of(std::span(with_total).subspan(1, kSetSize),
                             [&](std::size_t found) { return found * kSetSize == hand.size(); });
}

bool is_like_standard(Stone stone) {
  const Stone turned = canonical(kStandardSet[stone.total() - 1], Rotation::kAny);
  return canonical(stone, Rotation::kAny) == turned ||
         canonical(stone.mirrored(), Rotation::kAny) == turned;
}

}  // namespace

PackedGame::PackedGame(const Game& game, std::uint32_t deal)
    : holes(game.spec().holes),
      columns(game.columns()),
      rows(game.rows()),
      rotation(static_cast<int>(game.spec().rotation)),
      scoring(static_cast<int>(game.spec().scoring)) {
  for (int seat = 0; seat < 2; ++seat) {
    hand_sizes[seat] = game.hand_size(seat);
    for (int slot = 0; slot < game.hand_size(seat); ++slot) {
      stones[seat][slot] = game.stone(seat, slot, deal);
    }
  }
}

Game PackedGame::unpack() const {
  if (rotation > 2 || scoring > 1 || std::ranges::max(hand_sizes) > kMaxHand) {
    throw InputError("a stored game is damaged");
  }
  GameSpec spec = {
      columns,
      rows,
      holes,
      {Hand(hand_sizes[0]), Hand(hand_sizes[1])},
      false,
      static_cast<Rotation>(rotation),
      static_cast<Scoring>(scoring),
      is_whole_sets(hand(0)) && is_whole_sets(hand(1)) ? StoneRule::kOfficial : StoneRule::kFree};
  for (int seat = 0; seat < 2; ++seat) {
    for (int slot = 0; slot < hand_sizes[seat]; ++slot) {
      spec.hands[seat][slot].stone = stones[seat][slot];
    }
  }
  return Game(std::move(spec));
}

StoneKind PackedGame::stone_kind() const {
  if (!is_whole_sets(hand(0)) || !is_whole_sets(hand(1))) return StoneKind::kFree;
  return std::ranges::all_of(hand(0), is_like_standard) &&
                 std::ranges::all_of(hand(1), is_like_standard)
             ? StoneKind::kStandard
             : StoneKind::kOfficial;
}

int image_of_cell(int cell, int rows, int columns, bool mirrors, int turns) {
  int row = cell / columns;
  int column = mirrors ? columns - 1 - cell % columns : cell % columns;
  for (; turns > 0; --turns) {
    row = std::exchange(column, rows - 1 - row);
    std::swap(rows, columns);
  }
  return row * columns + column;
}

PackedGame PackedGame::image(bool mirrors, int turns) const {
  PackedGame result = *this;
  if (turns % 2 == 1) std::swap(result.rows, result.columns);
  result.holes = 0;
  for (const int cell : Members(holes)) {
    result.holes |= bit(image_of_cell(cell, rows, columns, mirrors, turns));
  }
  for (int seat = 0; seat < 2; ++seat) {
    for (Stone& stone : std::span(result.stones[seat]).first(hand_sizes[seat])) {
      stone = (mirrors ? stone.mirrored() : stone).turned(turns);
    }
  }
  return result;
}

PackedGame PackedGame::trimmed() const {
  if (holes == 0) return *this;
  Bits used_rows = 0;
  Bits used_columns = 0;
  for (const int cell : Members(open_cells())) {
    used_rows |= bit(cell / columns);
    used_columns |= bit(cell % columns);
  }
  const int top = std::countr_zero(used_rows);
  const int left = std::countr_zero(used_columns);
  PackedGame result = *this;
  result.rows = std::bit_width(used_rows) - top;
  result.columns = std::bit_width(used_columns) - left;
  result.holes = lowest_bits(result.rows * result.columns);
  for (const int cell : Members(open_cells())) {
    result.holes ^= bit((cell / columns - top) * result.columns + cell % columns - left);
  }
  return result;
}

std::uint64_t PackedGame::key() const {
  const PackedGame plain = trimmed();
  std::uint64_t least = UINT64_MAX;
  for (int symmetry = 0; symmetry < 2 * kSides; ++symmetry) {
    const PackedGame seen = plain.image(symmetry >= kSides, symmetry % kSides);
    std::uint64_t hash =
        derive_seed(seen.open_cells(), seen.columns << 8 | rotation << 4 | scoring);
    for (int seat = 0; seat < 2; ++seat) {
      std::uint64_t sum = 0;
      for (const Stone stone : seen.hand(seat)) {
        sum += scramble(kGoldenGamma + canonical(stone, static_cast<Rotation>(rotation)).bits());
      }
      hash = derive_seed(hash, sum);
    }
    least = std::min(least, hash);
  }
  return least;
}

}  // namespace boxilies
