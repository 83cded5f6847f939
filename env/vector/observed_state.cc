#include "env/vector/observed_state.h"

#include <algorithm>
#include <vector>

#include "env/vector/observation.h"

namespace boxilies {
namespace {

class ObservationReader {
 public:
  ObservationReader(const Frame& frame, std::span<const std::int8_t> entries)
      : frame_(frame), at_(frame), entries_(entries) {}

  // Of the game that it shows. A frame of one game has that one's board and rules.
  GameSpec spec(const Game& home) const {
    GameSpec spec = home.spec();
    if (frame_.shows_rules) read_board_and_rules(spec);
    spec.random_stones = false;
    const State shown = state(spec);
    // The stones on the board go back to the free slots, and to their owners where they can.
    std::vector<Stone> played;
    for (const int seat : {0, 1}) {
      for (const int cell : Members(seat == shown.seat() ? shown.mine : shown.theirs)) {
        played.push_back(shown.stones[cell]);
      }
    }
    for (auto next = played.begin(); const int seat : {0, 1}) {
      const Bits held = shown.hand_of(seat);
      const int slots = count(held) + placements_of(seat, shown.ply);
      if (slots > frame_.slots || (held & ~lowest_bits(slots)) != 0) refuse();
      spec.hands[seat].assign(slots, {});
      for (int slot = 0; slot < slots; ++slot) {
        const int arrows = seat == shown.seat() ? at_.my_arrows : at_.their_arrows;
        spec.hands[seat][slot].stone = contains(held, slot) ? stone(arrows, slot) : *next++;
      }
    }
    spec.stone_rule = StoneRule::kFree;
    return spec;
  }

  State state(const GameSpec& spec) const {
    State state = {.my_hand = members(at_.my_hand, frame_.slots),
                   .their_hand = members(at_.their_hand, frame_.slots)};
    for (int cell = 0; cell < spec.rows * spec.columns; ++cell) {
      const int in_frame = frame_.cell_of(spec.columns, cell);
      state.stones[cell] = stone(at_.arrows, in_frame);
      if (entries_[at_.mine + in_frame] != 0) {
        state.mine |= bit(cell);
      } else if (entries_[at_.theirs + in_frame] != 0) {
        state.theirs |= bit(cell);
      } else if (entries_[at_.empty + in_frame] != 0) {
        state.empty |= bit(cell);
      }
    }
    state.ply = count(state.mine | state.theirs);
    return state;
  }

  bool is_of(const Game& game) const {
    const State shown = state(game.spec());
    if (game.deals_stones() || !is_consistent(game, shown)) return false;
    std::vector<std::int8_t> again(at_.size);
    write_observation(frame_, game, shown, again);
    return std::ranges::equal(again, entries_);
  }

  [[noreturn]] static void refuse() {
    throw InputError("this is no observation of the player to move in a position of these games");
  }

 private:
  void read_board_and_rules(GameSpec& spec) const {
    const Bits open = members(at_.mine, frame_.cells()) | members(at_.theirs, frame_.cells()) |
                      members(at_.empty, frame_.cells());
    spec = {.columns = 1,
            .rows = 1,
            .rotation = rotation_with(entries_[at_.turns]),
            .scoring = entries_[at_.hands_score] != 0 ? Scoring::kBoardAndHand : Scoring::kBoard};
    for (const int cell : Members(open)) {
      spec.rows = cell / frame_.columns + 1;
      spec.columns = std::max(spec.columns, cell % frame_.columns + 1);
    }
    spec.holes = lowest_bits(spec.rows * spec.columns);
    for (const int cell : Members(open)) {
      spec.holes ^= bit(frame_.board_cell_of(spec.columns, cell));
    }
  }

  Bits members(int first, int size) const {
    Bits set = 0;
    for (int i = 0; i < size; ++i) set |= entries_[first + i] != 0 ? bit(i) : 0;
    return set;
  }

  Stone stone(int first, int index) const {
    const auto side = [&](int number) {
      return entries_[first + index * kSides + number] & kMaxArrows;
    };
    return {side(0), side(1), side(2), side(3)};
  }

  Frame frame_;
  ObservationLayout at_;
  std::span<const std::int8_t> entries_;
};

}  // namespace

Line observed_position(const Games& games, std::span<const std::int8_t> observation) {
  const ObservationReader reader(games.frame(), observation);
  for (const Games::Number number : games.listed_numbers()) {
    const std::shared_ptr<const Game> listed = games[number];
    if (reader.is_of(*listed)) return {.state = reader.state(listed->spec()), .game = listed};
  }
  if (games.is_one() && !games.home().deals_stones()) ObservationReader::refuse();
  const auto game = std::make_shared<const Game>(reader.spec(games.home()));
  if (!reader.is_of(*game)) ObservationReader::refuse();
  return {.state = reader.state(game->spec()), .game = game};
}

}  // namespace boxilies
