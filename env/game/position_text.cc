#include "env/game/position_text.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "env/base/error.h"
#include "env/game/notation.h"

namespace boxilies {
namespace {

constexpr std::string_view kDealKey = "deal=";
constexpr std::string_view kSetupKey = "setup=";

// Takes `key` from the front of `text`, if it stands there in any letter case.
bool take_key(std::string_view& text, std::string_view key) {
  skip_gaps(text);
  const auto lower = [](char letter) {
    return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  };
  if (!std::ranges::equal(text.substr(0, key.size()), key, {}, lower)) return false;
  text.remove_prefix(key.size());
  return true;
}

std::optional<std::uint32_t> take_deal(std::string_view& text) {
  if (!take_key(text, kDealKey)) return std::nullopt;
  std::uint32_t deal = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), deal);
  text.remove_prefix(end - text.data());
  if (error != std::errc() || text.starts_with('@')) {
    throw InputError("a deal is a whole number from 0 to 4294967295, as in deal=41");
  }
  return deal;
}

std::string_view take_setup(std::string_view& text) {
  if (!take_key(text, kSetupKey)) return "";
  const std::size_t end = text.find(')');
  if (!text.starts_with('(') || end == std::string_view::npos) {
    throw InputError("a set-up stands in brackets, as in setup=(4@b2 1@a1*)");
  }
  const std::string_view stones = text.substr(1, end - 1);
  text.remove_prefix(end + 1);
  return stones;
}

std::uint32_t deal_of(const Game& game, std::optional<std::uint32_t> named, bool has_stones,
                      const DealOptions& options) {
  if (!game.deals_stones()) {
    if (named) throw InputError("this position names a deal, but the game has fixed stones");
    return 0;
  }
  if (named && options.asked && named != options.asked) {
    throw InputError("this position is of deal " + std::to_string(*named) + ", but deal " +
                     std::to_string(*options.asked) + " was asked for");
  }
  for (const std::optional<std::uint32_t> deal : {named, options.asked, options.current}) {
    if (deal) return *deal;
  }
  if (!has_stones) return options.fresh;
  throw InputError(
      "this game deals its stones, and these moves don't say which; give the position's whole "
      "text, which starts with its deal, as in \"deal=41 4@b2\"");
}

State parse_setup(const Game& game, State state, std::string_view text) {
  std::array<Bits, 2> owned{};
  for (std::string_view word = take_word(text); !word.empty(); word = take_word(text)) {
    const bool changed_owner = word.ends_with('*');
    if (changed_owner) word.remove_suffix(1);
    try {
      const Move move = parse_move(game, state, word);
      owned[changed_owner ? 1 - state.seat() : state.seat()] |= bit(move.cell);
      play(game, state, move);
    } catch (const InputError& error) {
      throw InputError(std::string("in the set-up, ") + error.what());
    }
  }
  state.mine = owned[state.seat()];
  state.theirs = owned[1 - state.seat()];
  return state;
}

// How the stone in `slot` comes to lie on one of `cells`, if it can.
std::optional<Move> placing_among(const Game& game, const State& state, int seat, int slot,
                                  Bits cells) {
  const Stone stone = game.stone(seat, slot, state.deal);
  for (const int cell : Members(cells)) {
    for (const int turns : Members(game.turns_of(stone))) {
      if (stone.turned(turns) == state.stones[cell]) return Move(slot, turns, cell);
    }
  }
  return std::nullopt;
}

std::string joined(std::string text, const std::string& more) {
  return text.append(text.empty() || more.empty() ? "" : " ").append(more);
}

std::string without_deal(const Game& game, const Line& line) {
  const std::string setup = format_setup(game, origin_of(line));
  return joined(setup.empty() ? "" : std::string(kSetupKey) + "(" + setup + ")",
                format_moves(game, line.moves));
}

}  // namespace

Line parse_position(const Game& game, std::string_view text, const DealOptions& deal) {
  const std::optional<std::uint32_t> named = take_deal(text);
  const std::string_view setup = take_setup(text);
  skip_gaps(text);
  const State start = game.start(deal_of(game, named, !setup.empty() || !text.empty(), deal));
  return parse_line(game, parse_setup(game, start, setup), text);
}

Line parse_unfinished_position(const Game& game, std::string_view text, const DealOptions& deal) {
  Line line = parse_position(game, text, deal);
  if (line.state.is_over()) throw InputError("the game is over: no move is left to make");
  return line;
}

std::string format_position(const Game& game, const Line& line) {
  return joined(game.deals_stones() ? std::string(kDealKey) + std::to_string(line.state.deal) : "",
                without_deal(game, line));
}

// Either of two equal stones may stand for the other. One that its owner can have played is taken
// for that, so that the text has few stars.
std::vector<Move> placing_moves(const Game& game, const Line& line) {
  const State state = origin_of(line);
  std::array<std::array<std::optional<Move>, kMaxHand>, 2> placings;
  const auto played_by = [&](int seat) {
    return lowest_bits(game.hand_size(seat)) & ~state.hand_of(seat);
  };
  Bits unexplained = state.mine | state.theirs;
  for (const bool only_own : {true, false}) {
    for (int seat = 0; seat < 2; ++seat) {
      const Bits own = seat == state.seat() ? state.mine : state.theirs;
      for (const int slot : Members(played_by(seat))) {
        std::optional<Move>& placing = placings[seat][slot];
        if (placing) continue;
        placing =
            placing_among(game, state, seat, slot, only_own ? own & unexplained : unexplained);
        if (placing) unexplained ^= bit(placing->cell);
      }
    }
  }
  std::vector<Move> moves(state.ply);
  for (int ply = 0; ply < state.ply; ++ply) {
    moves[ply] = placings[ply % 2][nth_member(played_by(ply % 2), ply / 2)].value_or(Move());
  }
  moves.insert(moves.end(), line.moves.begin(), line.moves.end());
  return moves;
}

std::string format_setup(const Game& game, const State& state) {
  std::string text;
  for (int ply = 0; const Move move : placing_moves(game, {.state = state})) {
    const bool is_own = state.owner_of(move.cell) == ply++ % 2;
    text = joined(text, format_move(game, move) + (is_own ? "" : "*"));
  }
  return text;
}

std::string history_of(const Game& game, const Line& line) {
  return line.moves.empty() ? "" : without_deal(game, line);
}

Line with_history(const Game& game, const State& state, std::string_view history) {
  if (history.empty()) return {.state = state};
  Line line = parse_position(game, history, {.asked = state.deal});
  if (line.state != state) throw InputError("the saved moves don't lead to the saved state");
  return line;
}

}  // namespace boxilies
