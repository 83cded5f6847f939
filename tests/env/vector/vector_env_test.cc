#include "env/vector/vector_env.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "env/game/rules.h"
#include "env/io/game_file.h"
#include "env/vector/observation.h"
#include "tests/support/games.h"
#include "tests/support/instruction_sets.h"

namespace boxilies {
namespace {

struct EnvOutput {
  EnvOutput(const Game& game, std::size_t size)
      : observations(size * ObservationLayout(game).size),
        final_observations(observations),
        masks(size * game.action_count()),
        terminated(size),
        illegal(size),
        rewards(size) {}

  VectorEnv::Buffers buffers() {
    return {observations, masks, rewards, terminated, illegal, final_observations};
  }

  std::vector<std::int8_t> observations, final_observations;
  std::vector<std::uint8_t> masks, terminated, illegal;
  std::vector<float> rewards;
};

template <typename T>
bool row_equals(const std::vector<T>& all, std::size_t index, const std::vector<T>& row) {
  return std::equal(row.begin(), row.end(), all.begin() + index * row.size());
}

std::vector<std::uint64_t> seeds_from(std::uint64_t first, int size) {
  std::vector<std::uint64_t> seeds(size);
  std::iota(seeds.begin(), seeds.end(), first);
  return seeds;
}

Move seeded_reply(const Game& game, const State& state, std::uint64_t seed) {
  Random random(seed);
  return random_move(game, state, random);
}

Opponent random_opponent(const Game& game) {
  return [&game](std::span<const Line> lines, std::span<const std::uint64_t> seeds, int) {
    std::vector<Move> moves;
    for (std::size_t i = 0; i < lines.size(); ++i) {
      // After restarts, illegal actions and a restore too, an opponent sees the whole game.
      EXPECT_TRUE(lines[i].first_ply() == 0 &&
                  start_of_line(game, lines[i], lines[i].state.ply).state == lines[i].state);
      moves.push_back(seeded_reply(game, lines[i].state, seeds[i]));
    }
    return moves;
  };
}

// One game of a VectorEnv, by the plain rules.
struct PlainEpisode {
  void start() {
    state = game.deals_stones() ? game.start(random) : game.start();
    seat = options.seat == Seat::kSecond ? 1 : 0;
    if (options.opponent && options.seat == Seat::kRandom) seat = random.below(2);
    finished = false;
    reply();
  }

  void reply() {
    if (!options.opponent || state.is_over() || state.seat() == seat) return;
    play(game, state, seeded_reply(game, state, random()));
  }

  // Returns the reward.
  int step(Move move) {
    const int mover = state.seat();
    int result = -largest_margin(game);
    finished = true;
    if (is_legal(game, state, move)) {
      play(game, state, move);
      reply();
      finished = state.is_over();
      result = finished ? margin(game, state) * (state.seat() == mover ? 1 : -1) : 0;
    }
    return options.reward == Reward::kMargin ? result : sign(result);
  }

  std::vector<std::int8_t> observation() const {
    State view = state;
    if (options.opponent && view.seat() != seat) {
      std::swap(view.mine, view.theirs);
      std::swap(view.my_hand, view.their_hand);
      ++view.ply;
    }
    std::vector<std::int8_t> out(ObservationLayout(game).size);
    write_observation(game, view, out);
    return out;
  }

  std::vector<std::uint8_t> mask() const {
    std::vector<std::uint8_t> out(game.action_count());
    if (!finished) write_action_mask(game, state, out);
    return out;
  }

  const Game& game;
  const VectorEnvOptions& options;
  Random random;
  State state;
  int seat = 0;
  bool finished = false;
};

void expect_plain_step(PlainEpisode& plain, int action, const EnvOutput& out, int index) {
  const Move move = plain.game.move_of(action);
  const bool waiting = plain.finished;
  EXPECT_EQ(out.illegal[index], !waiting && !is_legal(plain.game, plain.state, move));
  EXPECT_EQ(out.rewards[index], waiting ? 0 : plain.step(move));
  if (waiting) plain.start();
  EXPECT_EQ(out.terminated[index], plain.finished);
  if (plain.finished && plain.options.autoreset == Autoreset::kSameStep) {
    EXPECT_TRUE(row_equals(out.final_observations, index, plain.observation()));
    plain.start();
  }
}

// Plays past the end of the first games, with some illegal actions, and saves and restores halfway.
void expect_plain_results(const Game& game, int size, const VectorEnvOptions& options) {
  VectorEnv env(game, size, options);
  EnvOutput out(game, size);
  std::vector<PlainEpisode> plain;
  for (int i = 0; i < size; ++i) plain.emplace_back(PlainEpisode{game, options, Random(i)}).start();
  env.reset(seeds_from(0, size), out.buffers());

  Random random(size);
  std::vector<std::int32_t> actions(size);
  for (int step = 0; step < game.length() + 3 && !testing::Test::HasFailure(); ++step) {
    env.sample_actions(actions);
    for (int i = 0; i < size; ++i) {
      ASSERT_EQ(env.state(i), plain[i].state);
      ASSERT_TRUE(row_equals(out.observations, i, plain[i].observation()));
      ASSERT_TRUE(row_equals(out.masks, i, plain[i].mask()));
      ASSERT_TRUE(plain[i].finished ? actions[i] == 0
                                    : is_legal(game, plain[i].state, game.move_of(actions[i])));
      if (random.below(2 * game.length()) == 0) actions[i] = random.below(game.action_count());
    }
    if (step == game.length() / 2 + 1) {
      const std::string saved = env.save();
      env = VectorEnv(game, size, options);
      env.restore(saved);
    }
    env.step(actions, out.buffers());
    for (int i = 0; i < size; ++i) expect_plain_step(plain[i], actions[i], out, i);
  }
}

TEST(VectorEnv, EqualsThePlainRulesOnEveryInstructionSet) {
  Random random(1);
  const Game widest = parse_game("{board: 8x8, stones: random}", "test");
  on_every_instruction_set([&] {
    std::vector<Game> games = {Game(), load_game("ring"), load_game("any-stones"), widest};
    while (games.size() < 24) games.push_back(random_game(random, games.size() % 8 == 0 ? 36 : 12));
    for (const Game& game : games) {
      SCOPED_TRACE(game_to_json(game.spec()));
      const bool alone = game.length() == 1 || random.below(2) == 0;
      expect_plain_results(game, game.cells() > 12 ? 17 : 1 + random.below(150),
                           {.threads = 1 + random.below(3),
                            .autoreset = static_cast<Autoreset>(random.below(2)),
                            .reward = static_cast<Reward>(random.below(2)),
                            .illegal_action = IllegalAction::kLoses,
                            .opponent = alone ? nullptr : random_opponent(game),
                            .seat = static_cast<Seat>(random.below(3))});
    }
  });
}

// Light enough for ThreadSanitizer.
TEST(VectorEnv, ThreadsGiveThePlainResults) {
  const Game game = load_game("any-stones");
  expect_plain_results(game, 200, {.threads = 3, .illegal_action = IllegalAction::kLoses});
  expect_plain_results(game, 200,
                       {.threads = 2,
                        .autoreset = Autoreset::kSameStep,
                        .illegal_action = IllegalAction::kLoses,
                        .opponent = random_opponent(game)});
}

TEST(VectorEnv, SamplesEachLegalActionAsOften) {
  constexpr int kGames = 1350;
  constexpr int kRounds = 40;
  VectorEnv env(Game(), kGames);
  env.reset(seeds_from(0, kGames), {});
  std::vector<std::int32_t> actions(kGames);
  std::map<int, int> counts;
  for (int round = 0; round < kRounds; ++round) {
    env.sample_actions(actions);
    for (const int action : actions) ++counts[action];
  }
  ASSERT_EQ(counts.size(), 135);
  // 400 of each are expected, with a standard deviation of 20.
  for (const auto& [action, times] : counts) EXPECT_NEAR(times, 400, 80) << action;
}

TEST(VectorEnv, ABadActionNamesItsGameAndMovesNone) {
  VectorEnv env(Game(), 130, {.threads = 2});
  std::vector<std::int32_t> actions(130, 0);
  EXPECT_THROW(env.step(actions, {}), InputError);
  env.reset(seeds_from(0, 130), {});
  const std::string before = env.save();
  const int repeated_turn = Game().action_of({3, 1, 0});
  for (const int bad : {-1, 180, 1 << 30, repeated_turn}) {
    actions[129] = bad;
    EXPECT_THAT([&] { env.step(actions, {}); },
                testing::ThrowsMessage<InputError>(testing::StartsWith("game 129: action ")));
    EXPECT_EQ(env.save(), before);
  }
  EXPECT_THROW(env.step(std::span(actions).first(129), {}), InputError);
}

TEST(VectorEnv, WithoutAutoresetAFinishedGameWaitsForItsReset) {
  VectorEnv env(Game(), 2,
                {.autoreset = Autoreset::kDisabled, .illegal_action = IllegalAction::kLoses});
  env.reset(seeds_from(0, 2), {});
  env.step(std::vector{0, 0}, {});
  env.step(std::vector{1, 0}, {});
  EXPECT_THAT([&] { env.step(std::vector{38, 38}, {}); },
              testing::ThrowsMessage<InputError>(testing::StartsWith("game 1 is over")));
  env.reset_chosen(std::vector<std::uint8_t>{0, 1}, {});
  env.step(std::vector{38, 38}, {});
  EXPECT_EQ(env.state(0).ply, 3);
  EXPECT_EQ(env.state(1).ply, 1);
}

TEST(VectorEnv, RestoresOnlyWhatItsOwnKindSaved) {
  VectorEnv env(Game(), 3);
  env.reset(seeds_from(0, 3), {});
  const std::string saved = env.save();
  EXPECT_THROW(VectorEnv(Game(), 4).restore(saved), InputError);
  EXPECT_THROW(VectorEnv(load_game("fixed"), 3).restore(saved), InputError);
  EXPECT_THROW(env.restore(saved.substr(0, saved.size() - 1)), InputError);
  std::string damaged = saved;
  damaged.back() = 1;
  env.step(std::vector{0, 0, 0}, {});
  EXPECT_THROW(env.restore(damaged), InputError);
  EXPECT_EQ(env.state(0).ply, 1);
}

}  // namespace
}  // namespace boxilies
