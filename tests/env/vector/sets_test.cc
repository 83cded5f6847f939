#include <gtest/gtest.h>

#include <cstring>
#include <numeric>
#include <set>

#include "env/game/rules.h"
#include "env/io/games_file.h"
#include "env/vector/vector_env.h"
#include "tests/support/allocations.h"
#include "tests/support/instruction_sets.h"

namespace boxilies {
namespace {

// An environment of a set, with its buffers.
struct SetEnv {
  SetEnv(const Games& games, int size, const VectorEnvOptions& options,
         std::uint64_t first_seed = 0)
      : env(games, size, options),
        width(ObservationLayout(games.frame()).size),
        observations(size * width),
        masks(std::size_t{1} * size * games.frame().action_count()),
        terminated(size),
        rewards(size),
        actions(size) {
    std::vector<std::uint64_t> seeds(size);
    std::iota(seeds.begin(), seeds.end(), first_seed);
    env.reset(seeds, buffers());
  }

  VectorEnv::Buffers buffers() { return {observations, masks, rewards, terminated}; }
  void step() {
    env.sample_actions(actions);
    env.step(actions, buffers());
  }
  std::span<std::int8_t> observation(std::size_t index) {
    return std::span(observations).subspan(index * width, width);
  }

  VectorEnv env;
  std::size_t width;
  std::vector<std::int8_t> observations;
  std::vector<std::uint8_t> masks, terminated;
  std::vector<float> rewards;
  std::vector<std::int32_t> actions;
};

void expect_plain_rules(const Games& games, int steps) {
  constexpr int kSize = 100;
  const Frame& frame = games.frame();
  SetEnv batch(games, kSize, {.autoreset = Autoreset::kSameStep, .reward = Reward::kMargin});
  std::vector<Random> randoms;
  std::vector<Line> lines(kSize);
  std::set<Scoring> scorings;
  const auto start = [&](int i) {
    lines[i].game = games.draw(randoms[i]);
    lines[i].state =
        lines[i].game->deals_stones() ? lines[i].game->start(randoms[i]) : lines[i].game->start();
    scorings.insert(lines[i].game->spec().scoring);
  };
  for (int i = 0; i < kSize; ++i) {
    randoms.emplace_back(i);
    start(i);
  }
  std::vector<std::int8_t> observation(batch.width);
  std::vector<std::uint8_t> mask(frame.action_count());
  for (int step = 0; step < steps / kSize; ++step) {
    batch.step();
    for (int i = 0; i < kSize; ++i) {
      State& state = lines[i].state;
      const Move move =
          frame.move_of(*lines[i].game, batch.actions[i]).value_or(Move(kMaxHand, 0, 0));
      ASSERT_TRUE(is_legal(*lines[i].game, state, move));
      play(*lines[i].game, state, move);
      ASSERT_EQ(batch.terminated[i] != 0, state.is_over());
      ASSERT_EQ(batch.rewards[i], state.is_over() ? -margin(*lines[i].game, state) : 0);
      if (state.is_over()) start(i);
      write_observation(frame, *lines[i].game, state, observation);
      write_action_mask(frame, *lines[i].game, state, mask);
      ASSERT_EQ(std::memcmp(observation.data(), batch.observation(i).data(), observation.size()),
                0);
      ASSERT_EQ(std::memcmp(mask.data(), &batch.masks[i * mask.size()], mask.size()), 0);
      if (step % 16 == 0) {
        ASSERT_EQ(batch.env.line(i).state, state);
      }
    }
  }
  EXPECT_EQ(scorings.size(), 2);
}

TEST(EnvOfASet, EveryObservationMaskAndRewardIsThatOfThePlainRules) {
  expect_plain_rules(load_games("{max_side: 5}"), 100'000);
  on_every_instruction_set([] {
    for (const char* const text :
         {"any", "{max_side: 2}", "{max_side: 3, count: 30, rows: 7, columns: 4}",
          "[any-stones, triple-triad, '{board: 1x2}', '{board: 8x8, stones: random}']",
          "['{board: 3x2}', '{board: 2x2, score: board_and_hand, rotation: none}']"}) {
      SCOPED_TRACE(text);
      expect_plain_rules(load_games(text), 3000);
    }
  });
}

Opponent random_opponent_of_any_game() {
  return [](std::span<const Line> lines, std::span<const std::uint64_t> seeds, int /*thread*/) {
    std::vector<Move> moves;
    for (const Line& line : lines) {
      EXPECT_EQ(start_of_line(*line.game, line, line.state.ply).state, line.state);
      Random random(seeds[moves.size()]);
      moves.push_back(random_move(*line.game, line.state, random));
    }
    return moves;
  };
}

TEST(EnvOfASet, AnEpisodeDependsOnItsSlotsSeedAndNotOnTheThreadsOrASave) {
  const Games games = load_games("{max_side: 4}");
  for (const Seat seat : {Seat::kRandom, Seat::kSecond}) {
    VectorEnvOptions options = {
        .opponent = random_opponent_of_any_game(), .seat = seat, .random_openings = 9};
    SetEnv alone(games, 3, options, 130);
    options.threads = 3;
    SetEnv many(games, 200, options);
    for (int step = 0; step < 60; ++step) {
      many.step();
      if (step % 7 == 0) {
        SetEnv other(games, 3, options, 999);
        other.env.restore(alone.env.save());
        alone.env = std::move(other.env);
      }
      alone.step();
      for (int i = 0; i < 3; ++i) {
        ASSERT_TRUE(std::ranges::equal(alone.observation(i), many.observation(130 + i)));
        ASSERT_EQ(alone.rewards[i], many.rewards[130 + i]);
      }
      for (int i = 0; seat == Seat::kSecond && i < 200; ++i) {
        ASSERT_EQ(many.observation(i)[ObservationLayout(games.frame()).seat], 1);
      }
    }
  }
}

TEST(EnvOfASet, AStepAllocatesNothing) {
  for (const char* const text :
       {"any", "{count: 9, exclude: {max_side: 2}}", "standard,any-stones"}) {
    SetEnv batch(load_games(text), 100, {.autoreset = Autoreset::kSameStep, .random_openings = 3});
    const std::int64_t before = allocations_on_this_thread();
    for (int step = 0; step < 100; ++step) batch.step();
    EXPECT_EQ(allocations_on_this_thread(), before) << text;
    batch.env.line(0);
    batch.env.save();
    EXPECT_GT(allocations_on_this_thread(), before);
  }
}

}  // namespace
}  // namespace boxilies
