#include <fmt/format.h>

#include <climits>
#include <cstring>
#include <map>
#include <utility>

#include "env/game/position_text.h"
#include "env/game/rules.h"
#include "env/io/game_file.h"
#include "env/io/text.h"
#include "env/vector/vector_env.h"

// A saved environment is one line that names the game and the size, then a record for each game.
// A line of moves for each game may follow. It starts with "OPPONENT,STEPS:" unless both are 0.
// For a set, the first line names the frame. Next come the games that a PackedGame doesn't tell
// whole, as their number and a line for each; and then a SavedLaneGame for each game.
namespace boxilies {
namespace {

// The state comes last, and only Game::state_bytes() of it are kept.
struct SavedGame {
  std::uint64_t random = 0;
  std::uint32_t sampler = 0;
  std::uint16_t running = 0;
  std::uint16_t view = 0;  // The seat from whose side the game is shown.
  State state;
};

struct SavedLaneGame {
  Games::Number number = 0;
  std::int64_t spelled_out = -1;  // Its place among those lines.
  PackedGame packed;
};

std::size_t saved_bytes(const Games& games) {
  return offsetof(SavedGame, state) + offsetof(State, stones) +
         games.frame().cells() * sizeof(Stone);
}

std::string saved_heading(const Games& games, int size) {
  return games.is_one()
             ? fmt::format("boxilies environment 1: {} games of {}\n", size,
                           game_to_json(games.home().spec()))
             : fmt::format("boxilies environment 2: {} games in {}\n", size, games.frame().text());
}

[[noreturn]] void refuse_saved() {
  throw InputError("this is not the saved state of an environment of the same game and size");
}

std::string_view take_line(std::string_view& text) {
  const std::size_t end = text.find('\n');
  if (end == std::string_view::npos) refuse_saved();
  return std::exchange(text, text.substr(end + 1)).substr(0, end);
}

bool is_sound(const Game& game, const SavedGame& saved) {
  return is_consistent(game, saved.state) && saved.view <= 1 &&
         (saved.running == 0 || (!saved.state.is_over() && saved.view == saved.state.seat()));
}

struct Episode {
  int opponent = 0;
  int steps = 0;
};

// From the front of a game's line. Nothing if it is damaged.
std::optional<Episode> take_episode(std::string_view& line) {
  const std::size_t comma = line.find(',');
  const std::size_t colon = line.find(':');
  if (colon == std::string_view::npos) return Episode();
  const std::int64_t opponent = parse_whole_number(line.substr(0, comma)).value_or(-1);
  const std::int64_t steps =
      parse_whole_number(line.substr(comma + 1, colon - comma - 1)).value_or(-1);
  line.remove_prefix(colon + 1);
  if (opponent < 0 || opponent > INT_MAX || steps < 0 || steps > kMaxCells) return std::nullopt;
  return Episode{static_cast<int>(opponent), static_cast<int>(steps)};
}

}  // namespace

std::string VectorEnv::saved_games() const {
  std::map<const Game*, std::int64_t> places;
  std::string lines;
  std::string records;
  std::int64_t spelled_out = 0;
  for (int index = 0; index < size_; ++index) {
    const auto& [number, packed, game] = blocks_[index / kLanes].games[index % kLanes];
    const auto [place, is_new] = places.try_emplace(game.get(), -1);
    if (is_new && game && game->spec() != packed.unpack().spec()) {
      place->second = spelled_out++;
      lines += game_to_json(game->spec()) + "\n";
    }
    const SavedLaneGame saved = {number, place->second, packed};
    records.append(reinterpret_cast<const char*>(&saved), sizeof saved);
  }
  return fmt::format("{}\n", spelled_out) + lines + records;
}

// It takes them from the front of `saved`.
std::vector<VectorEnv::LaneGame> VectorEnv::read_saved_games(std::string_view& saved) const {
  std::vector<std::shared_ptr<const Game>> spelled_out;
  for (auto left = parse_whole_number(take_line(saved)).value_or(0); left > 0; --left) {
    spelled_out.push_back(
        std::make_shared<const Game>(parse_game(take_line(saved), "the saved state")));
  }
  if (saved.size() < size_ * sizeof(SavedLaneGame)) refuse_saved();
  std::vector<LaneGame> games;
  for (int index = 0; index < size_; ++index) {
    SavedLaneGame one;
    std::memcpy(static_cast<void*>(&one), saved.data(), sizeof one);
    saved.remove_prefix(sizeof one);
    LaneGame& lane = games.emplace_back(LaneGame{-1, one.packed});
    if (one.spelled_out >= 0 && one.spelled_out < std::ssize(spelled_out)) {
      lane.game = spelled_out[one.spelled_out];
    }
    if (!frame().holds(Frame::of(*lane.get()))) refuse_saved();
    // The set may be another by now.
    if (one.number >= 0 && one.number <= games_.size().value_or(INT64_MAX) - 1 &&
        games_[one.number]->spec() == lane.game->spec()) {
      lane.number = one.number;
    }
  }
  return games;
}

std::string VectorEnv::save() {
  check_ready();
  std::string bytes = saved_heading(games_, size_) + (games_.is_one() ? "" : saved_games());
  for (const Block& block : blocks_) {
    for (int lane = 0; lane < block.size; ++lane) {
      const SavedGame saved{.random = block.randoms[lane].state(),
                            .sampler = block.samplers[lane],
                            .running = static_cast<std::uint16_t>(contains(block.running, lane)),
                            .view = block.lanes.planes[rules_.layout.seat][lane],
                            .state = state(block.first + lane)};
      bytes.append(reinterpret_cast<const char*>(&saved), saved_bytes(games_));
    }
  }
  if (!options_.keeps_moves && options_.max_steps == 0) return bytes;
  for (int index = 0; index < size_; ++index) {
    const int opponent = blocks_[index / kLanes].opponents[index % kLanes];
    const int steps = blocks_[index / kLanes].steps[index % kLanes];
    const Line played = line(index);
    if (opponent != 0 || steps != 0) bytes += fmt::format("{},{}:", opponent, steps);
    bytes += history_of(*played.game, played) + "\n";
  }
  return bytes;
}

void VectorEnv::restore(std::string_view saved) {
  const std::string heading = saved_heading(games_, size_);
  if (!saved.starts_with(heading)) refuse_saved();
  saved.remove_prefix(heading.size());
  const std::vector<LaneGame> played =
      games_.is_one() ? std::vector(size_, LaneGame{.game = games_[0]}) : read_saved_games(saved);
  const std::size_t record = saved_bytes(games_);
  const std::size_t end = record * size_;
  std::vector<std::string_view> histories = split_lines(saved.substr(std::min(end, saved.size())));
  const bool is_whole = histories.empty() ? saved.size() == end
                                          : std::ssize(histories) == size_ && saved.ends_with('\n');
  if (!is_whole) refuse_saved();
  histories.resize(size_);
  std::vector<SavedGame> games(size_);
  std::vector<Line> lines(size_);
  std::vector<Episode> episodes(size_);
  for (int index = 0; index < size_; ++index) {
    std::memcpy(static_cast<void*>(&games[index]), &saved[record * index], record);
    const Game& game = *played[index].game;
    const std::optional<Episode> episode = take_episode(histories[index]);
    if (!episode || !is_sound(game, games[index])) {
      throw InputError(fmt::format("game {}: the saved state is damaged", index));
    }
    episodes[index] = *episode;
    if (options_.opponent && !opponents_.contains(episode->opponent)) {
      episodes[index].opponent = opponent_pool_.front();
    }
    lines[index] = with_history(game, games[index].state, histories[index]);
    lines[index].game = played[index].game;
  }

  for (Block& block : blocks_) {
    block.running = 0;
    block.truncated = 0;
    Bits turned = 0;
    for (int lane = 0; lane < block.size; ++lane) {
      const SavedGame& one = games[block.first + lane];
      set(block, lane, lines[block.first + lane]);
      if (!block.games.empty()) block.games[lane].number = played[block.first + lane].number;
      block.randoms[lane] = Random(one.random);
      block.samplers[lane] = one.sampler;
      const auto [opponent, steps] = episodes[block.first + lane];
      block.opponents[lane] = opponent;
      block.steps[lane] = static_cast<std::uint8_t>(steps);
      if (options_.max_steps > 0 && steps >= options_.max_steps && !one.state.is_over()) {
        block.truncated |= bit(lane);
      }
      if (one.running != 0) block.running |= bit(lane);
      if (one.view != one.state.seat()) turned |= bit(lane);
    }
    rules_.turn_view(block.lanes, turned);
  }
  ready_ = true;
}

}  // namespace boxilies
