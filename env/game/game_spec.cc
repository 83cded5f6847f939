#include "env/game/game_spec.h"

#include <algorithm>

namespace boxilies {
namespace {

using std::to_string;

std::string owner_of(const GameSpec& spec, int seat) {
  if (spec.hands[0] == spec.hands[1]) return "each player";
  return seat == 0 ? "the first player" : "the second player";
}

std::string stone_label(const GameSpec& spec, int seat, int slot) {
  const std::string& name = spec.hands[seat][slot].name;
  return "stone " + to_string(slot + 1) + (name.empty() ? "" : " (" + name + ")") +
         (spec.hands[0] == spec.hands[1] ? "" : " of " + owner_of(spec, seat));
}

void check_whole_sets(const GameSpec& spec, int seat) {
  const Hand& hand = spec.hands[seat];
  const int size = static_cast<int>(hand.size());
  const int sets = (size + kSetSize - 1) / kSetSize;
  const char* const rule =
      "; official stones come in whole sets with 1, 2, 3, 4 and 5 arrows (`stone_rule: free` "
      "allows any)";
  std::array<int, kSetSize + 1> seen{};
  for (int slot = 0; slot < size; ++slot) {
    const int total = hand[slot].stone.total();
    const bool is_official = total >= 1 && total <= kSetSize;
    if (is_official && ++seen[total] <= sets) continue;
    throw GameError(stone_label(spec, seat, slot) + " has " + to_string(total) +
                        (total == 1 ? " arrow" : " arrows") +
                        (is_official ? ", which makes one such stone too many" : "") + rule,
                    seat, slot);
  }
  for (int total = 1; total <= kSetSize; ++total) {
    if (seen[total] < sets) {
      throw GameError(owner_of(spec, seat) + " lacks a " + to_string(total) + "-arrow stone" + rule,
                      seat);
    }
  }
}

void check_enough_stones(const GameSpec& spec, int open_cells) {
  std::array<int, 2> missing{};
  for (int seat = 0; seat < 2; ++seat) {
    const int held = static_cast<int>(spec.hands[seat].size());
    missing[seat] = std::max(0, placements_of(seat, open_cells) - held);
  }
  const int total = missing[0] + missing[1];
  if (total == 0) return;
  throw GameError("the stones can't fill the board's " + to_string(open_cells) +
                      " cells: " + to_string(total) + " missing (" + to_string(missing[0]) +
                      " for the first player, " + to_string(missing[1]) + " for the second)",
                  missing[0] > 0 ? 0 : 1);
}

}  // namespace

Hand standard_set(int sets) {
  Hand hand;
  for (int slot = 0; slot < sets * kSetSize; ++slot) {
    hand.push_back({kStandardSet[slot % kSetSize], ""});
  }
  return hand;
}

void check_spec(const GameSpec& spec) {
  if (std::min(spec.columns, spec.rows) < 1 || std::max(spec.columns, spec.rows) > kMaxBoardSide) {
    throw GameError("the board is " + to_string(spec.columns) + "x" + to_string(spec.rows) +
                    ", but columns and rows must be from 1 to " + to_string(kMaxBoardSide));
  }
  const Bits rectangle = lowest_bits(spec.columns * spec.rows);
  if ((spec.holes & ~rectangle) != 0) throw GameError("a hole lies outside the board");
  if (spec.holes == rectangle) throw GameError("the board has only holes");
  if (spec.random_stones) return;

  for (int seat = 0; seat < 2; ++seat) {
    if (spec.hands[seat].size() > kMaxHand) {
      throw GameError(owner_of(spec, seat) + " has " + to_string(spec.hands[seat].size()) +
                          " stones, but the limit is " + to_string(kMaxHand),
                      seat);
    }
    if (spec.stone_rule == StoneRule::kOfficial) check_whole_sets(spec, seat);
  }
  check_enough_stones(spec, count(rectangle & ~spec.holes));
}

}  // namespace boxilies
