#include "agents/engine/engine.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "agents/io/bot_file.h"
#include "agents/io/spec.h"
#include "env/game/notation.h"
#include "env/io/game_file.h"
#include "evaluate/grades/review.h"
#include "tests/support/players.h"
#include "tests/support/refusal.h"

namespace boxilies {
namespace {

TEST(Engine, UndoRetracesAGameFromItsDealAndSetUp) {
  Engine engine(load_game("any-stones"), master_bot());
  engine.set_position("deal=41 setup=(4@b2* 1@a1)");
  engine.set_player(named_player("greedy", engine.game()));
  std::vector<State> passed;
  while (!engine.state().is_over()) {
    passed.push_back(engine.state());
    const Move move = engine.choose(1).move;
    EXPECT_EQ(engine.play(move), captured_by(engine.game(), passed.back(), move));
  }
  for (; !passed.empty(); passed.pop_back()) {
    engine.undo();
    EXPECT_EQ(engine.state(), passed.back());
  }
  EXPECT_EQ(refusal_of([&] { engine.undo(); }), "no move has been made");
}

// One engine goes through all, so a player that it kept for too long would show.
TEST(Engine, ItsOwnPlayersAreThoseOfTheCommandLine) {
  const Game game = load_game("four-by-four");
  Engine engine(game, master_bot());
  engine.set_position("1@a1 1@b2 2@c3");
  EXPECT_EQ(engine.choose().move,
            named_player("master,endgame=0", game)()->choose_one(engine.line()).move);
  for (const char* const text :
       {"master,simulations=0", "master,simulations=8", "master,simulations=8,temperature=9",
        "easy", "hard", "level:0.8", "level:0.81", "master,simulations=8,endgame=0"}) {
    PlayerSpec spec = parse_built_in(text);
    spec.options.usual_endgame = usual_endgame_of(master_bot());
    engine.set_player(spec.options,
                      spec.kind == PlayerKind::kLevel ? std::optional(spec.level) : std::nullopt);
    const auto named = named_player(text, game)();
    for (std::uint64_t seed = 0; seed < 4; ++seed) {
      const Choice wanted = named->choose_one(engine.line(), derive_seed(seed, 3));
      const Choice choice = engine.choose(seed);
      EXPECT_EQ(choice.move, wanted.move) << text;
      EXPECT_EQ(choice.simulations, wanted.simulations) << text;
    }
  }
}

TEST(Engine, AReviewAgreesWithTheHintsAndWithThatOfTheWholeGame) {
  Engine engine(Game(), master_bot(), {.solver_seconds = 600});
  engine.set_position("4@b2 3@a1r90 1@c3");
  const Analysis hints = engine.hints();
  engine.play(hints.moves.back().move);
  const Review review = engine.review();
  EXPECT_TRUE(hints.exact && review.exact);
  EXPECT_EQ(review.played.margin, hints.moves.back().margin);
  EXPECT_EQ(review.best.margin, hints.moves.front().margin);
  EXPECT_EQ(review.best.move, review_game(Game(), engine.line(), master_bot()).back().best.move);
}

TEST(Engine, ARefusedCallChangesNothing) {
  Engine engine(Game(), master_bot());
  engine.set_position("4@b2");
  const State before = engine.state();
  EXPECT_THAT(refusal_of([&] { engine.set_position("1@a1 1@a1"); }), testing::HasSubstr("taken"));
  EXPECT_THAT(refusal_of([&] { engine.set_position("", {.asked = 3}); }),
              testing::HasSubstr("stones: random"));
  for (const char* const text : {"", "1@a1 1@a2"}) {
    EXPECT_THAT(refusal_of([&] { engine.parse_move(text); }), testing::HasSubstr("one move"));
  }
  EXPECT_EQ(engine.state(), before);

  engine.set_position("1@a1 1@b1 2@c1 2@a2 3@b2 3@c2 4@a3 4@b3 5@c3");
  EXPECT_THROW(engine.choose(), GameOver);
  EXPECT_THROW(engine.hints(), GameOver);
  EXPECT_THROW(engine.predict(), GameOver);
  EXPECT_THROW(engine.parse_move("5@c3"), GameOver);
}

}  // namespace
}  // namespace boxilies
