#include "agents/network/mlp/network.h"

#include <gmock/gmock.h>

#include "agents/io/bot_file.h"
#include "agents/network/mlp/encoding.h"
#include "agents/players/bot.h"
#include "env/game/notation.h"
#include "env/io/game_file.h"
#include "tests/agents/evaluators.h"
#include "tests/support/refusal.h"

namespace boxilies::mlp {
namespace {

// What the outputs' images claim of each move, and the features' of each position, must be what the
// rules give when the whole game is played through the symmetry.
TEST(Encoding, EverySymmetryCommutesWithFeaturesAndMoves) {
  Random random(5);
  for (const char* const name : {"standard", "half-turn", "ring", "four-by-four"}) {
    const Game game = load_game(name);
    const Encoding encoding(game, true);
    const auto features_of = [&](const State& state) {
      std::vector<std::int32_t> features(kMaxActiveFeatures);
      features.resize(encoding.write_features(game, state, features.data()));
      return features;
    };
    const auto terms_of = [&](const State& state, Move move) {
      const Encoding::Terms terms =
          encoding.terms_of(encoding.slot_groups(game, state), placement_of(game, state, move));
      return std::vector<std::int32_t>(terms.begin(), terms.end());
    };
    const auto mapped = [](std::vector<std::int32_t> indices, const auto& images) {
      for (std::int32_t& index : indices) index = images[index];
      return testing::UnorderedElementsAreArray(indices);
    };
    for (const Symmetry& symmetry : symmetries_of(game)) {
      State image = game.start();
      for (State state = game.start(); !state.is_over();) {
        const Move move = random_move(game, state, random);
        const Move moved = transformed(game, symmetry, state.seat(), move);
        ASSERT_THAT(features_of(image),
                    mapped(features_of(state), encoding.feature_images(symmetry)));
        ASSERT_THAT(terms_of(image, moved),
                    mapped(terms_of(state, move), encoding.output_images(symmetry)));
        play(game, state, move);
        play(game, image, moved);
      }
    }
  }
}

TEST(Encoding, APatternHasTheSidesThatAStoneInHandCanStillBeat) {
  const Game game;
  const Encoding encoding(game, true);
  const auto patterns_after = [&](const char* moves) {
    std::vector<std::int32_t> features(kMaxActiveFeatures);
    features.resize(encoding.write_features(game, parse_line(game, game.start(), moves).state,
                                            features.data()));
    std::erase_if(features,
                  [&](int feature) { return feature < encoding.pattern_feature(0, 0, 1); });
    return features;
  };
  // [2, 1, 0, 0] in the centre: north is safe, and the others have the digits 2, 1 and 1.
  EXPECT_THAT(patterns_after("3@b2"),
              testing::ElementsAre(encoding.pattern_feature(4, 1, 3 * 2 + 9 + 27)));
  // With the last 2 played, single arrows are safe too.
  EXPECT_THAT(patterns_after("5@a1 5@a3 3@c3 3@c1r180"),
              testing::ElementsAre(encoding.pattern_feature(8, 0, 3)));
}

// The mirror image of the standard game has another stone, but only until both 3s are played.
TEST(Views, GiveAPositionAndItsImageOneAnswer) {
  const Game game;
  const Weights weights = lively_weights(game, {40, 2, "mlp", true}, 4);
  const auto network = evaluators_of(weights, game)();
  const auto answer = [&](const char* moves, const char* next) {
    const State state = parse_line(game, game.start(), moves).state;
    const Prediction prediction = predict(game, *network, {&state, 1})[0];
    return std::vector{prediction.value.margin,
                       prediction.policy[game.action_of(parse_move(game, state, next))]};
  };
  const auto same_as = [](const std::vector<float>& other) {
    return testing::Pointwise(testing::FloatNear(1e-5F), other);
  };
  EXPECT_THAT(answer("1@c1r180 5@b2r90", "4@c2"), same_as(answer("1@a1r90 5@b2", "4@b1")));
  EXPECT_THAT(answer("3@a1r270 3@a3r180 1@b2r90", "4@a2"),
              same_as(answer("3@c1 3@c3r90 1@b2r270", "4@c2")));
}

TEST(Views, AreThoseOfTheBoardWhoseTurnsTheRulesAllow) {
  for (const auto& [name, count] : {std::pair("standard", 8),
                                    {"half-turn", 4},
                                    {"triple-triad", 2},
                                    {"{board: 4x2}", 4},
                                    {"{stones: random, rotation: none}", 8}}) {
    EXPECT_EQ(std::ssize(Encoding(load_game(name), true).views()), count) << name;
  }
}

TEST(Bot, OfAnyStonesJudgesASetHoweverTheFileListsIt) {
  const Game dealing = load_game("any-stones");
  const Weights weights = lively_weights(dealing, {32, 1}, 6);
  Random random(6);
  for (int deal = 0; deal < 10; ++deal) {
    const Game listed = dealing.dealt(deal);
    GameSpec spec = listed.spec();
    for (Hand& hand : spec.hands) {
      std::ranges::reverse(hand);
      for (NamedStone& entry : hand) entry.stone = entry.stone.turned(random.below(kSides));
    }
    const Game shuffled(spec);
    const auto judge = [&](const Game& game, const State& start) {
      const Choice choice = bot_player(weights, game, {0})()->choose_one({.state = start});
      return std::pair(choice.value.value_or(Value()).margin, after(game, start, choice.move));
    };
    const auto [margin, next] = judge(dealing, dealing.start(deal));
    for (const Game* const game : {&listed, &shuffled}) {
      const auto [same_margin, same_next] = judge(*game, game->start());
      EXPECT_NEAR(same_margin, margin, 1e-4);
      EXPECT_EQ(same_next.empty, next.empty);
    }
  }
}

TEST(Bot, RefusesAnotherGameAndNamesTheDifference) {
  const Weights weights = initial_weights(Game(), {16, 1}, 7);
  for (const auto& [name, cause] : {std::pair("four-by-four", "4x4"),
                                    {"ring", "1 hole"},
                                    {"fixed", "rotation"},
                                    {"any-stones", "one set of stones"}}) {
    const Game game = load_game(name);
    EXPECT_THAT(refusal_of([&] { bot_player(weights, game, {0}); }), testing::HasSubstr(cause));
  }
}

TEST(Bot, OfAnUnknownArchitectureIsRefusedByName) {
  const Weights weights = initial_weights(Game(), {16, 1}, 7);
  TensorFile file = to_tensor_file(weights);
  file.metadata["architecture"] = "mlp";
  EXPECT_TRUE(read_weights(file) == weights);
  file.metadata["architecture"] = "transformer";
  EXPECT_THAT(refusal_of([&] { read_weights(file); }), testing::HasSubstr("'transformer'"));
}

TEST(Transfer, KeepsAllThatTheNewGameShares) {
  const Game game;
  const Weights old = lively_weights(game, {16, 1}, 8);
  Weights same = initial_weights(game, {16, 1}, 9);
  transfer_weights(old, same);
  EXPECT_TRUE(same == old);

  const Game larger = load_game("four-by-four");
  Weights grown = initial_weights(larger, {16, 1}, 9);
  transfer_weights(old, grown);
  const auto row_of_b2 = [](const Weights& weights, const Game& played) {
    const int row = Encoding(played).facing_feature(played.columns() + 1, kWest, 1, 2);
    const auto first = weights.arrays.at(kEmbedding).values.begin() + std::ptrdiff_t{16} * row;
    return std::vector(first, first + 16);
  };
  EXPECT_EQ(row_of_b2(grown, larger), row_of_b2(old, game));

  Weights shared = initial_weights(game, {16, 1, "mlp", true}, 9);
  EXPECT_THAT(refusal_of([&] { transfer_weights(old, shared); }), testing::HasSubstr("symmetric"));
  Weights wider = initial_weights(game, {32, 1}, 9);
  EXPECT_THAT(refusal_of([&] { transfer_weights(old, wider); }), testing::HasSubstr("width 32"));
}

TEST(Transfer, OfASymmetricBotKeepsItsPatternsAlsoWithFewerViews) {
  const Game game;
  const NetworkShape shape = {16, 1, "mlp", true};
  const Weights old = lively_weights(game, shape, 8);
  Weights same = initial_weights(game, shape, 9);
  transfer_weights(old, same);
  EXPECT_TRUE(same == old);

  const Game oblong = load_game("{board: 4x2}");
  Weights other = initial_weights(oblong, shape, 9);
  transfer_weights(old, other);
  check_weights(other);
  const auto weak_to_the_west_on_b2 = [](const Weights& weights, const Game& played) {
    const Encoding encoding(played, true);
    const int cell = played.columns() + 1;
    const Array& embedding = weights.arrays.at(kEmbedding);
    const int row = encoding.pattern_feature(cell, 1, encoding.pattern_term(cell, kWest, 0));
    const auto first = embedding.values.begin() + embedding.shape[1] * row;
    return std::vector(first, first + 2);
  };
  EXPECT_EQ(weak_to_the_west_on_b2(other, oblong), weak_to_the_west_on_b2(old, game));
}

}  // namespace
}  // namespace boxilies::mlp
