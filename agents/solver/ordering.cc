#include "agents/solver/ordering.h"

#include <algorithm>

namespace boxilies::solving {
namespace {

// Fitted to the exact values of all moves in 11,000 random positions with 5 to 9 empty cells. The
// first move then falls short of the best by 0.17 captures on average.
constexpr int kUnit = 64;
constexpr int kCapture = 26 * kUnit;
constexpr int kMayBeRetaken = -11 * kUnit;  // For each captured stone that the opponent can beat,
constexpr int kCouldWait = -7 * kUnit;      // or that the mover could capture from elsewhere.
constexpr int kThreat = 8 * kUnit;          // For each capture that the opponent had on the cell,
constexpr int kSaved = 10 * kUnit;          // and each stone that it could capture only from there.
constexpr int kExposed = -18 * kUnit;  // If all the opponent's stones could capture the new one.
constexpr int kNeeded = -8 * kUnit;    // For each other cell where only this stone does best.
// For as many arrows as the hand's stones have on average, with stones to spare and without.
constexpr int kArrows = -3 * kUnit;
constexpr int kScarceArrows = -11 * kUnit;
constexpr int kBestCapture = 13 * kUnit;  // In a cell's priority.

constexpr std::array<int, kMaxHand + 1> shares_of(int whole) {
  std::array<int, kMaxHand + 1> shares{};
  for (int parts = 1; parts <= kMaxHand; ++parts) shares[parts] = whole / parts;
  return shares;
}
constexpr auto kNeededShares = shares_of(kNeeded);
constexpr auto kExposedShares = shares_of(kExposed);

}  // namespace

Ordering::Ordering(const Deal& deal, const Board& board, const Position& position,
                   const Frontier& frontier)
    : deal_(deal), board_(board), position_(position), frontier_(frontier) {
  const Bits last_chances = position.mine & ~frontier.beaten_twice[1];
  deal.with_ending([&](const auto& ending) {
    const auto& attacks = ending.attacks(position.seat);
    for (const int cell : Members(position.empty)) {
      const auto best = ending.my_best(board, position, cell);
      const Bits beaten = board.beaten_by(1 - position.seat, frontier.their_strongest, cell);
      const int score =
          kThreat * ending.threat(board, position, cell) + kSaved * count(beaten & last_chances);
      cells_[cell] = {best.captures > 0 ? attacks.slots_of(best.options) : 0, score,
                      score + kBestCapture * best.captures};
    }
  });
}

int Ordering::likeliest_cell(Bits cells) const {
  int first = std::countr_zero(cells);
  for (const int cell : Members(cells)) {
    first = cells_[cell].priority > cells_[first].priority ? cell : first;
  }
  return first;
}

Bits Ordering::likely_cells(Bits cells) const {
  const int least = cells_[likeliest_cell(cells)].priority - kThreat;
  Bits likely = 0;
  for (const int cell : Members(cells)) likely |= Bits{cells_[cell].priority >= least} << cell;
  return likely;
}

void Ordering::price_stones() {
  const Stones& stones = deal_.stones[position_.seat];
  const Bits hand = position_.my_hand;
  int arrows = 1;
  for (const int slot : Members(hand)) arrows += stones[slot].arrows;
  const bool has_spare = 2 * count(hand) > count(position_.empty) + 1;
  const int each_arrow = (has_spare ? kArrows : kScarceArrows) * count(hand) / arrows;
  for (const int slot : Members(hand)) prices_[slot] = each_arrow * stones[slot].arrows;
  for (const int cell : Members(position_.empty)) {
    const Bits slots = cells_[cell].best_slots;
    for (const int slot : Members(slots)) prices_[slot] += kNeededShares[count(slots)];
  }
  has_prices_ = true;
}

void Ordering::score(int cell, std::span<Candidate> candidates) {
  if (!has_prices_) price_stones();
  const int seat = position_.seat;
  const auto elsewhere = [&](int later, std::uint32_t strongest) {
    return frontier_.beaten_twice[later] |
           (frontier_.beaten[later] & ~board_.beaten_by(seat ^ later, strongest, cell));
  };
  const Bits mine_elsewhere = elsewhere(0, frontier_.my_strongest);
  const Bits theirs_elsewhere = elsewhere(1, frontier_.their_strongest);
  // Nothing beats kMaxArrows, which spares a branch.
  const std::uint32_t covered = arrows_on(kTopBits ^ board_.sides_towards(cell, position_.empty));
  const Cell& own = cells_[cell];
  for (Candidate& next : candidates) {
    const Bits captured = board_.beaten_by(seat, next.stone, cell) & position_.theirs;
    const Bits attackers =
        deal_.stones[1 - seat].beating(next.stone | covered) & position_.their_hand;
    const int slot = next.move.slot;
    next.score =
        own.score + kCapture * count(captured) +
        kMayBeRetaken * count(captured & theirs_elsewhere) +
        kCouldWait * count(captured & mine_elsewhere) +
        kExposedShares[count(position_.their_hand)] * count(attackers) + prices_[slot] -
        kNeededShares[count(own.best_slots)] * static_cast<int>(contains(own.best_slots, slot));
  }
}

}  // namespace boxilies::solving
