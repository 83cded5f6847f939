#include "agents/evaluation/match.h"

#include <gtest/gtest.h>

#include <cmath>
#include <stdexcept>

#include "agents/evaluation/ratings.h"
#include "agents/players/names.h"
#include "env/io/game_file.h"
#include "tests/agents/evaluation/players.h"

namespace boxilies {
namespace {

Pairing pairing_with(int player, int opponent, int wins, int losses) {
  return {player, opponent, {{Record{wins, 0, losses}, Record{}}, wins + losses}};
}

TEST(Match, DeterministicPlayersPlayDifferentGames) {
  const Game game;
  const Match match = play_match(game, untrained_bot(game, 0), first_move_player(game), {40});
  EXPECT_EQ(match.by_seat[0].games(), 20);
  EXPECT_EQ(match.by_seat[1].games(), 20);
  EXPECT_EQ(match.distinct_games, 40);
}

TEST(Match, RepeatedGamesAreCountedOnceAndWidenTheInterval) {
  const Game game;
  const Match match = play_match(game, untrained_bot(game, 0), first_move_player(game),
                                 {.games = 40, .opening_plies = 0});
  EXPECT_EQ(match.total().games(), 40);
  EXPECT_EQ(match.distinct_games, 2);
  EXPECT_GT(match.score().high - match.score().low, 0.6);
}

TEST(Match, EachOpeningIsPlayedFromBothSeats) {
  const Game game = load_game("ring");
  const Match match = play_match(game, first_move_player(game), first_move_player(game), {120});
  const auto [first, second] = match.by_seat;
  EXPECT_EQ(first, (Record{second.losses, second.draws, second.wins}));
  EXPECT_GT(first.draws, 0);
  EXPECT_EQ(match.score().value, 0.5);
}

TEST(Match, ResultsAreThePlayersHoweverTheWorkIsShared) {
  const Game game = small_game();
  const auto play_with = [&](int threads) {
    return play_match(game, named_player("perfect", game), named_player("random", game),
                      {.games = 210, .opening_plies = 0}, {.seed = 1, .threads = threads});
  };
  const Match match = play_with(1);
  EXPECT_EQ(match.by_seat[0], (Record{105, 0, 0}));
  EXPECT_GT(match.by_seat[1].wins, 40);
  EXPECT_EQ(play_with(3).by_seat, match.by_seat);
}

// Light enough for ThreadSanitizer.
TEST(Match, ThreadsPlayTheSameGames) {
  const Game game = small_game();
  const auto play_with = [&](int threads) {
    return play_match(game, named_player("greedy", game), named_player("random", game),
                      {.games = 210}, {.seed = 1, .threads = threads});
  };
  EXPECT_EQ(play_with(3).by_seat, play_with(1).by_seat);
}

TEST(Match, APollComesBeforeAnyLongWork) {
  const Game game;
  const PlayerFactory never_made = []() -> std::unique_ptr<Player> {
    throw std::runtime_error("late");
  };
  const ExecutionOptions stopping = {.check_cancelled = [polls = 0]() mutable {
    if (++polls == 10) throw std::logic_error("stop");
  }};
  EXPECT_THROW(play_match(game, never_made, never_made, {1000}, stopping), std::logic_error);
}

TEST(Match, ItsPlayersSeeTheMovesSoFarAndItsKeptGamesReplayToItsResult) {
  const Game game = load_game("any-stones");
  const auto match_of = [&](bool keeps) {
    return play_match(game, historian(game), historian(game), {.games = 30, .keeps_games = keeps},
                      {.threads = 2});
  };
  const Match match = match_of(true);
  for (int seat = 0; seat < 2; ++seat) {
    Record replayed;
    for (const Line& line : match.games[seat]) {
      replayed.add(margin_for(game, start_of_line(game, line, game.length()).state, seat));
    }
    EXPECT_EQ(replayed.games(), 15);
    EXPECT_EQ(replayed, match.by_seat[seat]);
    EXPECT_TRUE(match_of(false).games[seat].empty());
  }
}

TEST(Ratings, RecoverTheStrengthsBehindTheResults) {
  // Odds of 3 to 1 are 190.8 points.
  const std::vector<Pairing> pairings = {pairing_with(1, 0, 30'000, 10'000),
                                         pairing_with(2, 1, 30'000, 10'000),
                                         pairing_with(0, 2, 4000, 36'000)};
  const std::vector<Estimate> elo = fit_elo(3, pairings, 1);
  EXPECT_NEAR(elo[0].value, -190.8, 0.1);
  EXPECT_EQ(elo[1].value, 0);
  EXPECT_NEAR(elo[2].value, 190.8, 0.1);
}

TEST(Ratings, TheIntervalIsThatOfTheScore) {
  const std::vector<Pairing> pairings = {pairing_with(1, 0, 200, 200)};
  const Estimate elo = fit_elo(2, pairings, 0)[1];
  EXPECT_NEAR(elo.high - elo.value, 34.0, 0.1);  // 1.96 * 400 / ln 10 / sqrt(401 / 4)
}

TEST(Ratings, StayFiniteAndInOrderAfterCleanSweeps) {
  std::vector<Pairing> pairings;
  for (int player = 1; player < 12; ++player) {
    pairings.push_back(pairing_with(player, player - 1, 1000, 0));
    pairings.push_back(pairing_with(player, 0, 1000, 0));
  }
  const std::vector<Estimate> elo = fit_elo(12, pairings, 0);
  for (int player = 1; player < 12; ++player) {
    EXPECT_TRUE(std::isfinite(elo[player].high));
    EXPECT_GT(elo[player].value, elo[player - 1].value);
  }
}

TEST(Ratings, ALargeFieldIsConnectedWithFewerMatches) {
  const Game game;
  std::vector<Entrant> entrants(11, {"greedy", named_player("greedy", game)});
  entrants.push_back({"random", named_player("random", game)});
  const Tournament tournament = play_tournament(game, entrants, {100});
  EXPECT_LT(tournament.pairings.size(), 12 * 11 / 2);
  EXPECT_EQ(tournament.anchor, 11);
  for (int player = 0; player < 11; ++player) EXPECT_GT(tournament.elo[player].low, 0);
}

}  // namespace
}  // namespace boxilies
