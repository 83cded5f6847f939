#include "evaluate/proofs/proof.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <climits>

#include "agents/io/names.h"
#include "env/io/game_file.h"
#include "evaluate/matches/match.h"
#include "tests/evaluate/players.h"
#include "tests/support/games.h"
#include "tests/support/players.h"
#include "tests/support/refusal.h"

namespace boxilies {
namespace {

const ProofOptions kQuickProof = {.ignores_covered_sides = true};

int worst_by_brute_force(const Game& game, const Line& line, Player& player, int seat) {
  const State& state = line.state;
  if (state.is_over()) return margin_for(game, state, seat);
  const std::vector<Move> moves =
      state.seat() == seat ? std::vector{player.choose_one(line).move} : legal_moves(game, state);
  int worst = INT_MAX;
  for (const Move move : moves) {
    worst = std::min(worst, worst_by_brute_force(game, extended(game, line, move), player, seat));
  }
  return worst;
}

void expect_brute_force_proof(const Game& game, const PlayerFactory& factory, const Line& start,
                              const ProofOptions& options) {
  const std::unique_ptr<Player> player = factory();
  const Proof proof = prove_player(game, factory, start, options, {.threads = 2});
  for (int seat = 0; seat < 2; ++seat) {
    const SeatProof& result = proof.by_seat[seat].value();
    ASSERT_EQ(result.worst_margin, worst_by_brute_force(game, start, *player, seat));
    Line line = start;
    if (line.state.seat() == seat) extend(game, line, player->choose_one(line).move);
    for (const Opening& opening : result.openings) {
      ASSERT_EQ(opening.punished,
                worst_by_brute_force(game, extended(game, line, opening.move), *player, seat) > 0);
    }
  }
}

TEST(Proof, OnTwoThreadsEqualsABruteForceWalkInRandomGames) {
  Random random(1);
  for (int round = 0; round < rounds(40); ++round) {
    const Game game = random_game(random, 9);
    SCOPED_TRACE(game_to_json(game.spec()));
    const Line start = random_line(game, std::max(0, game.length() - 5), random);
    expect_brute_force_proof(game, first_move_player(game), start, {round % 2 == 0});
    expect_brute_force_proof(game, historian(game), start, {});
    expect_brute_force_proof(game, untrained_bot(game, 6), start, kQuickProof);
  }
}

// The quick proof is sound only if covered sides never sway these players.
TEST(Proof, TheQuickProofHoldsForBotsAndPerfectPlay) {
  Random random(2);
  for (const char* const name : {"standard", "any-stones"}) {
    const Game game = load_game(name);
    for (const PlayerFactory& player :
         {untrained_bot(game, 0), untrained_bot(game, 5), named_player("perfect", game)}) {
      expect_brute_force_proof(game, player, random_line(game, 4, random), kQuickProof);
    }
  }
}

TEST(Proof, AnUntrainedBotGetsALosingLineThatTheRulesConfirm) {
  const Game game = load_game("fixed");
  const PlayerFactory bot = untrained_bot(game, 0);
  const Proof proof = prove_player(game, bot, {.state = game.start()}, kQuickProof);
  for (int seat = 0; seat < 2; ++seat) {
    const SeatProof& result = proof.by_seat[seat].value();
    EXPECT_EQ(result.best_margin, seat == 0 ? 1 : -1);
    EXPECT_LT(result.worst_margin, 0);
    State state = game.start();
    for (const Move move : result.line.moves) {
      ASSERT_TRUE(is_legal(game, state, move));
      ASSERT_TRUE(state.seat() != seat || move == bot()->choose_one({.state = state}).move);
      play(game, state, move);
    }
    ASSERT_TRUE(state.is_over());
    EXPECT_EQ(margin_for(game, state, seat), result.worst_margin);
  }
  EXPECT_LT(proof.by_seat[1]->punished_openings(), proof.by_seat[1]->losing_openings());
}

TEST(Proof, PerfectPlayPunishesEveryLosingOpening) {
  const Game game = small_game();
  const Proof proof =
      prove_player(game, named_player("perfect", game), {.state = game.start()}, kQuickProof);
  for (const std::optional<SeatProof>& result : proof.by_seat) {
    EXPECT_EQ(result->worst_margin, result->best_margin);
    EXPECT_EQ(result->punished_openings(), result->losing_openings());
  }
  EXPECT_GT(proof.by_seat[1]->losing_openings(), 0);
}

TEST(Proof, RefusesALargeBoardAndAFinishedGame) {
  const auto refusal = [](const Game& game, int plies) {
    Random random;
    return refusal_of(
        [&] { prove_player(game, first_move_player(game), random_line(game, plies, random)); });
  };
  EXPECT_THAT(refusal(load_game("four-by-four"), 0), testing::HasSubstr("too many lines"));
  EXPECT_THAT(refusal(Game(), 9), testing::HasSubstr("the game is over"));
}

}  // namespace
}  // namespace boxilies
