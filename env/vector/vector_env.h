#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "env/game/line.h"
#include "env/system/thread_pool.h"
#include "env/vector/lanes.h"

namespace boxilies {

inline constexpr int kMaxVectorEnvSize = 1 << 24;

// When a finished game starts again. These are Gymnasium's three modes.
enum class Autoreset : std::uint8_t {
  kNextStep,  // In the next step, which ignores its action.
  kSameStep,  // At once; its last observation goes to `final_observations`.
  kDisabled,  // When the caller resets it. Until then a step is refused.
};

// Paid when a game ends, to the player whose action the step took.
enum class Reward : std::uint8_t { kOutcome, kMargin };

enum class IllegalAction : std::uint8_t {
  kThrows,
  kLoses,  // The game ends as it stands, with the worst reward that there is.
};

enum class Seat : std::uint8_t { kFirst, kSecond, kRandom };

// One legal move for each line, which depends on that line and its seed alone. With a set, each
// line has its game. Calls with the same `thread` never overlap.
using Opponent = std::function<std::vector<Move>(std::span<const Line> lines,
                                                 std::span<const std::uint64_t> seeds, int thread)>;

struct VectorEnvOptions {
  int threads = 1;
  Autoreset autoreset = Autoreset::kNextStep;
  Reward reward = Reward::kOutcome;
  IllegalAction illegal_action = IllegalAction::kThrows;
  // Without an opponent the caller plays both seats and sees each game as the player to move does.
  // With one, a step includes its reply, and the caller always sees the game from `seat`.
  Opponent opponent;
  Seat seat = Seat::kRandom;
  bool packs_observations = false;  // As ObservationLayout says.
  // A game starts with up to so many random moves. A short one of a set gets what leaves a move.
  int random_openings = 0;
  int max_steps = 0;         // A game is truncated after so many steps; 0: never.
  bool keeps_moves = false;  // Even without an opponent to see them. It slows a step a little.
  CancelCheck check_cancelled = never_cancelled;  // While the caller's thread waits for others.
};

// Steps many games into buffers that the caller owns. Each game has its own random numbers, so
// neither the number of threads nor the rest of the batch affects it. With a set, each episode
// draws its game, and observations and actions are those of the frame.
//
// Bad input throws InputError, which names the game's index, before any game has changed.
class VectorEnv {
 public:
  // Where a call writes, with one row for each game. An empty span is skipped.
  struct Buffers {
    std::span<std::int8_t> observations;
    std::span<std::uint8_t> masks;  // All 0 for a finished game.
    // Only a step writes the rest.
    std::span<float> rewards;
    std::span<std::uint8_t> terminated;
    std::span<std::uint8_t> illegal;            // 1 where an illegal action ended the game.
    std::span<std::int8_t> final_observations;  // Valid where a game has ended.
    std::span<std::uint8_t> truncated;
  };

  VectorEnv(Games games, int size, VectorEnvOptions options = {});
  // From above, and without the caller's buffers.
  static double bytes_for(const Games& games, int size);

  const Games& games() const { return games_; }
  const Frame& frame() const { return rules_.frame; }
  // For an environment of a set. Each episode that starts from now on draws one of these.
  void set_games(const Games& games);
  int size() const { return size_; }
  int observation_bytes() const {
    return options_.packs_observations ? rules_.layout.packed_size() : rules_.layout.size;
  }

  // For an environment that has an opponent, whose number is 0. Each game that starts from now on
  // draws one of these. A number names one opponent for good, also in what save() gives. The
  // weights are in the order of the numbers, and equal if there are none.
  void set_opponents(const std::map<int, Opponent>& pool, std::span<const double> weights = {});
  // Those, and the earlier ones that still had a game to finish.
  std::vector<int> opponent_numbers() const;

  // Takes effect when the game next draws a number, which is usually at a reset.
  void seed(int index, std::uint64_t seed);
  // Game i starts as games.draw(random)->start(random) with Random(seeds[i]).
  void reset(std::span<const std::uint64_t> seeds, const Buffers& out);
  // Starts the games where `chosen` is not 0; their random numbers go on.
  void reset_chosen(std::span<const std::uint8_t> chosen, const Buffers& out);
  // Starts from unfinished positions. Against an opponent, the caller takes the seat to move.
  void reset_to(std::span<const Line> lines, const Buffers& out);

  void step(std::span<const std::int32_t> actions, const Buffers& out);
  void observe(const Buffers& out);
  // A legal action for each game, each as likely; 0 for a finished game. It has random numbers of
  // its own, so sampling changes no deal and no reply.
  void sample_actions(std::span<std::int32_t> actions);
  State state(int index) const;
  // With its game, but without its moves unless they are kept.
  Line line(int index);
  // For each game its number in games(), or -1 if it didn't come from there; and its opponent's.
  void describe(std::span<Games::Number> games, std::span<std::int32_t> opponents) const;

  // The games and their random numbers, for an environment of the same size, and the same game or
  // frame. A game whose opponent is not known there goes on against the first of its pool.
  std::string save();
  void restore(std::string_view saved);

  // False before the first reset, and after a call that the opponent broke off with an exception.
  bool is_ready() const { return ready_; }

 private:
  // What a lane plays, of a set.
  struct LaneGame {
    const std::shared_ptr<const Game>& get() {
      if (!game) game = std::make_shared<const Game>(packed.unpack());
      return game;
    }

    Games::Number number = -1;
    PackedGame packed;
    std::shared_ptr<const Game> game;  // One that was drawn is made only when it is asked for.
  };

  struct Block {
    int first = 0;  // The index of the game in lane 0.
    int size = 0;
    Bits running = 0;
    Bits truncated = 0;  // Finished, but with moves left.
    Lanes lanes;
    LaneMoves moves;
    Bits refused = 0;  // The lanes whose action is an error.
    PerLane<std::uint32_t> samplers{};
    std::vector<Random> randoms;
    std::vector<LaneGame> games;               // By lane. Empty for one game.
    std::vector<std::vector<Move>> histories;  // By lane. Empty unless they are kept.
    std::vector<Bits> mine_at_start;           // The same. See Line.
    PerLane<int> opponents{};
    PerLane<std::uint8_t> steps{};  // Counted only towards max_steps.

    void keep_history(int lane, const Line& line) {
      histories[lane] = line.moves;
      mine_at_start[lane] = origin_of(line).mine;
    }
    Bits finished() const { return lowest_bits(size) & ~running; }
    template <typename T>
    std::span<T> rows_in(std::span<T> all, std::size_t width = 1) const {
      return all.empty() ? all : all.subspan(first * width, size * width);
    }
  };

  int most_openings(int length) const { return std::max(0, length - (options_.opponent ? 2 : 1)); }
  void check_seat(const Games& games) const;
  void check_ready() const;
  void check_count(std::size_t given, const char* what) const;
  void check_actions(std::span<const std::int32_t> actions);
  // Calls work(block, thread).
  template <typename Work>
  void for_each_block(const Work& work);
  Line line_in(Block& block, int lane) const;
  int length_of(const Block& block, int lane) const;
  void set(Block& block, int lane, const Line& line) const;
  void start(Block& block, Bits chosen, int thread) const;
  void draw_game(Block& block, int lane) const;
  void begin_episodes(Block& block, Bits chosen) const;
  void play_openings(Block& block, Bits chosen) const;
  void truncate(Block& block, Bits stepped, const Buffers& out) const;
  Bits play(Block& block, const LaneMoves& moves, Bits chosen) const;
  Bits reply(Block& block, Bits chosen, int thread) const;
  void step_block(Block& block, const Buffers& out, int thread) const;
  void write_results(const Block& block, Bits full, Bits illegal, const Buffers& out) const;
  void write_views(const Block& block, const Buffers& out) const;

  std::string saved_games() const;
  std::vector<LaneGame> read_saved_games(std::string_view& saved) const;

  Games games_;
  LaneRules rules_;
  int size_;
  VectorEnvOptions options_;
  std::map<int, Opponent> opponents_;
  std::vector<int> opponent_pool_;
  std::vector<double> opponent_weight_sums_;
  std::vector<Block> blocks_;
  std::unique_ptr<ThreadPool> pool_;  // Null for one thread.
  bool ready_ = false;
};

}  // namespace boxilies
