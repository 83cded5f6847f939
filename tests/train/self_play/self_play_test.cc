#include "train/self_play/self_play.h"

#include <gtest/gtest.h>

#include <cmath>
#include <set>

#include "agents/io/bot_file.h"
#include "tests/agents/evaluators.h"
#include "train/loss/mlp/loss.h"
#include "train/replay/replay.h"

namespace boxilies {
namespace {

Samples blind_games(GameRange games, int random_openings = 6) {
  BlindEvaluator blind;
  return SelfPlay(Game(), {.random_openings = random_openings}).play(games, blind).samples;
}

TEST(SelfPlay, AGameDependsOnItsNumberAndNotOnItsBatch) {
  Samples pieces = blind_games({.seed = 1, .first = 0, .count = 3});
  pieces.append(blind_games({.seed = 1, .first = 3, .count = 17}));
  EXPECT_TRUE(pieces == blind_games({.seed = 1, .first = 0, .count = 20}));
}

TEST(SelfPlay, EachDrawnGameGoesWithItsSamplesWhateverTheBatch) {
  BlindEvaluator blind;
  const Games drawn(GameDistribution{.max_side = 4});
  SelfPlay self_play(drawn, {.td_lambda = 0.5F});
  const Samples samples = self_play.play({.count = 20}, blind).samples;
  EXPECT_TRUE(samples == self_play.play({.count = 20}, blind, never_cancelled, 3).samples);
  TensorFile file;
  samples.add_to(file, "");
  EXPECT_TRUE(Samples::read(file, "", drawn) == samples);
  EXPECT_THROW(Samples::read(file, "", Game()), InputError);
  std::set<std::uint64_t> games;
  for (int i = 0; i < samples.size(); ++i) {
    const Sample sample = samples[i];
    games.insert(sample.game->key());
    if (count(sample.state.empty) > 1) continue;
    EXPECT_EQ(sample.final_margin, margin_after_last_move(*sample.game, sample.state));
  }
  EXPECT_GT(games.size(), 15);
}

// A blind search values an early position at nothing, which leaves lambda times the next target.
TEST(SelfPlay, ATargetLiesBetweenItsSearchAndTheRestOfTheGame) {
  BlindEvaluator blind;
  const Samples samples = SelfPlay(Game(), {.random_openings = 0, .td_lambda = 0.75F})
                              .play({.count = 1}, blind)
                              .samples;
  EXPECT_NE(samples[1].target.margin, 0);
  EXPECT_FLOAT_EQ(samples[0].target.margin, -0.75F * samples[1].target.margin);
  EXPECT_EQ(samples[8].target, Value::exact(samples[8].final_margin));
}

TEST(SelfPlay, GamesDifferWithinABatchAcrossBatchesAndAcrossSeeds) {
  std::set<std::array<Stone, kMaxCells>> endings;
  for (const GameRange games : {GameRange{1, 0, 20}, {1, 20, 20}, {2, 0, 20}}) {
    const Samples samples = blind_games(games, 0);
    for (int last = 8; last < samples.size(); last += 9) endings.insert(samples[last].state.stones);
  }
  EXPECT_EQ(endings.size(), 60);
}

TEST(SelfPlay, TheMarginIsThatOfThePlayerToMove) {
  const Game game;
  const Samples samples = blind_games({.count = 30});
  for (int i = 0; i < samples.size(); ++i) {
    const Sample sample = samples[i];
    if (sample.state.ply < 8) {
      EXPECT_EQ(sample.final_margin, -samples[i + 1].final_margin);
    } else {
      // Only by the noise of exploring could the last move fall short of the best.
      EXPECT_LE(sample.final_margin, minimax(game, sample.state));
      EXPECT_GE(sample.final_margin, margin_without_captures(game, sample.state));
    }
  }
}

TEST(SelfPlay, AnOpeningIsAsLongAsTheLargerOfTwoDraws) {
  constexpr int kGames = 490;
  const Samples samples = blind_games({.count = kGames}, 6);
  std::array<int, 9> games_by_opening{};
  for (int i = 0; i < samples.size(); ++i) {
    if (i == 0 || samples[i - 1].state.ply == 8) ++games_by_opening[samples[i].state.ply];
  }
  for (int moves = 0; moves < 9; ++moves) {
    const double expected = moves <= 6 ? kGames * (2 * moves + 1) / 49.0 : 0;
    EXPECT_NEAR(games_by_opening[moves], expected, 3 * std::sqrt(expected)) << moves;
  }
}

TEST(Replay, KeepsTheNewestSamplesInOrder) {
  Replay replay;
  Samples all{Game()};
  for (int part = 0; part < 10; ++part) {
    const Samples samples = blind_games({.first = part * std::int64_t{5}, .count = 5});
    all.append(samples);
    replay.add(samples, 100);
    ASSERT_EQ(replay.size(), std::min(100, all.size()));
    for (int i = 0; i < replay.size(); ++i) {
      ASSERT_EQ(replay[i].state, all[all.size() - replay.size() + i].state);
    }
  }
}

TEST(Replay, DrawsSurprisingSamplesMoreOftenAndDullOnesToo) {
  // Two last moves: of one the evaluator foresaw all, and of the other nothing.
  class Prophet final : public Evaluator {
    void evaluate(std::span<Query> batch) override {
      for (Query& query : batch) {
        query.value = Value::exact(minimax(Game(), *query.state));
        std::ranges::fill(query.logits, 0.0F);
      }
    }
  } prophet;
  BlindEvaluator blind;
  SelfPlay self_play(Game(), {.random_openings = 8});
  Samples samples{Game()};
  for (int number = 0; samples.size() < 2; ++number) {
    const Samples game = self_play.play({.first = number, .count = 1}, blind).samples;
    if (game.size() > 1) continue;
    const Samples foreseen = self_play.play({.first = number, .count = 1}, prophet).samples;
    if (samples.size() == 0 && foreseen.surprise(0) == 0) {
      samples.append(foreseen);
    } else if (samples.size() == 1 && game.surprise(0) > kMostSurprise / 2) {
      samples.append(game);
    }
  }
  Replay replay;
  replay.add(samples, 2);
  Random random(1);
  int dull = 0;
  for (int i = 0; i < 2000; ++i) {
    dull += static_cast<int>(replay.state(replay.draw(random)) == samples[0].state);
  }
  EXPECT_GT(dull, 20);
  EXPECT_LT(dull, 200);
}

TEST(Loss, ItsGradientEqualsFiniteDifferencesThroughEverySymmetry) {
  mlp::Loss loss(Game(), {.symmetric = true}, kUsualValueWeight);
  const int size = loss.encoding().output_count();
  const Samples samples = blind_games({.count = 2}, 3);
  Random random(2);
  std::vector<float> outputs(size);
  std::vector<float> unused(size);
  for (int i = 0; i < samples.size(); ++i) {
    const int symmetry = i % loss.symmetries();
    std::ranges::generate(outputs, [&] { return 2 * random.uniform() - 1; });
    const Sample sample = samples[i];
    loss.start(sample, symmetry);
    std::vector<float> gradient(size);
    loss.differentiate(outputs.data(), 1, gradient.data());
    for (int output = 0; output < size; ++output) {
      const auto nudged = [&](float step) {
        std::vector<float> changed = outputs;
        changed[output] += step;
        const Losses losses = loss.differentiate(changed.data(), 1, unused.data());
        return losses.policy + kUsualValueWeight * losses.value;
      };
      ASSERT_NEAR(gradient[output], (nudged(0.01F) - nudged(-0.01F)) / 0.02, 1e-3);
    }
  }
}

TEST(Loss, IllegalMovesGetNoGradient) {
  const Game game;
  mlp::Loss loss(game, {}, kUsualValueWeight);
  const mlp::Encoding& encoding = loss.encoding();
  const Samples samples = blind_games({.count = 10});
  const std::vector<float> outputs(encoding.output_count(), 0.5F);
  int taught = 0;
  for (int i = 0; i < samples.size(); ++i) {
    const State state = samples[i].state;
    std::set<int> legal;
    for (const Move move : legal_moves(game, state)) {
      const auto terms =
          encoding.terms_of(encoding.slot_groups(game, state), placement_of(game, state, move));
      legal.insert(terms.begin(), terms.end());
    }
    const Sample sample = samples[i];
    loss.start(sample, 0);
    std::vector<float> gradient(outputs.size());
    loss.differentiate(outputs.data(), 1, gradient.data());
    for (int term = encoding.value_outputs(); term < encoding.output_count(); ++term) {
      if (gradient[term] == 0) continue;
      ++taught;
      EXPECT_TRUE(legal.contains(term));
    }
  }
  EXPECT_GT(taught, 100);
}

TEST(SelfPlay, WithALeafForEachCandidatePlaysTheSameGamesInFewerCalls) {
  struct Counting final : Evaluator {
    void evaluate(std::span<Query> batch) override {
      ++calls;
      network->evaluate(batch);
    }
    std::unique_ptr<Evaluator> network = evaluators_of(master_bot(), Game())();
    int calls = 0;
  };
  const Games games(GameDistribution{.max_side = 4});
  SelfPlaySettings settings = {.td_lambda = 0.5F};
  Counting one;
  const Samples expected = SelfPlay(games, settings).play({.count = 64}, one).samples;
  settings.search.leaves = settings.search.candidates;
  Counting many;
  EXPECT_TRUE(SelfPlay(games, settings).play({.count = 64}, many).samples == expected);
  EXPECT_LT(2 * many.calls, one.calls);
}

}  // namespace
}  // namespace boxilies
