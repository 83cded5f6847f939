#include <fmt/format.h>

#include <climits>
#include <cstring>

#include "env/game/position_text.h"
#include "env/game/rules.h"
#include "env/io/game_file.h"
#include "env/io/text.h"
#include "env/vector/vector_env.h"

// A saved environment is one line that names the game and the size, then a record for each game.
// A line of moves for each game may follow. It starts with "OPPONENT,STEPS:" unless both are 0.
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

std::size_t saved_bytes(const Game& game) {
  return offsetof(SavedGame, state) + game.state_bytes();
}

std::string saved_heading(const Game& game, int size) {
  return fmt::format("boxilies environment 1: {} games of {}\n", size, game_to_json(game.spec()));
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

std::string VectorEnv::save() const {
  std::string bytes = saved_heading(game(), size_);
  for (const Block& block : blocks_) {
    for (int lane = 0; lane < block.size; ++lane) {
      const SavedGame saved{.random = block.randoms[lane].state(),
                            .sampler = block.samplers[lane],
                            .running = static_cast<std::uint16_t>(contains(block.running, lane)),
                            .view = block.lanes.planes[rules_.layout.seat][lane],
                            .state = state(block.first + lane)};
      bytes.append(reinterpret_cast<const char*>(&saved), saved_bytes(game()));
    }
  }
  if (!options_.keeps_moves && options_.max_steps == 0) return bytes;
  for (int index = 0; index < size_; ++index) {
    const int opponent = blocks_[index / kLanes].opponents[index % kLanes];
    const int steps = blocks_[index / kLanes].steps[index % kLanes];
    if (opponent != 0 || steps != 0) bytes += fmt::format("{},{}:", opponent, steps);
    bytes += history_of(game(), line(index)) + "\n";
  }
  return bytes;
}

void VectorEnv::restore(std::string_view saved) {
  const std::string heading = saved_heading(game(), size_);
  const std::size_t record = saved_bytes(game());
  const std::size_t end = heading.size() + record * size_;
  std::vector<std::string_view> histories = split_lines(saved.substr(std::min(end, saved.size())));
  const bool is_whole = histories.empty() ? saved.size() == end
                                          : std::ssize(histories) == size_ && saved.ends_with('\n');
  if (!saved.starts_with(heading) || !is_whole) {
    throw InputError("this is not the saved state of an environment of the same game and size");
  }
  histories.resize(size_);
  std::vector<SavedGame> games(size_);
  std::vector<Line> lines(size_);
  std::vector<Episode> episodes(size_);
  for (int index = 0; index < size_; ++index) {
    std::memcpy(static_cast<void*>(&games[index]), &saved[heading.size() + record * index], record);
    const std::optional<Episode> episode = take_episode(histories[index]);
    if (!episode || !is_sound(game(), games[index])) {
      throw InputError(fmt::format("game {}: the saved state is damaged", index));
    }
    episodes[index] = *episode;
    if (options_.opponent && !opponents_.contains(episode->opponent)) {
      episodes[index].opponent = opponent_pool_.front();
    }
    lines[index] = with_history(game(), games[index].state, histories[index]);
  }

  for (Block& block : blocks_) {
    block.running = 0;
    block.truncated = 0;
    Bits turned = 0;
    for (int lane = 0; lane < block.size; ++lane) {
      const SavedGame& one = games[block.first + lane];
      rules_.set(block.lanes, lane, one.state);
      block.randoms[lane] = Random(one.random);
      block.samplers[lane] = one.sampler;
      if (options_.keeps_moves) block.keep_history(lane, lines[block.first + lane]);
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
