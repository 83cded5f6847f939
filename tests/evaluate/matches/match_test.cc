#include "evaluate/matches/match.h"

#include <gtest/gtest.h>

#include <cmath>
#include <stdexcept>

#include "agents/io/names.h"
#include "env/io/game_file.h"
#include "evaluate/matches/ratings.h"
#include "tests/evaluate/players.h"
#include "tests/support/players.h"

namespace boxilies {
namespace {

// The games of a pair are independent.
Pairing pairing_with(int player, int opponent, int wins, int losses) {
  const int games = wins + losses;
  const auto split = static_cast<int>(std::int64_t{wins} * losses / games);
  const Pentanomial pairs = {(losses - split) / 2, 0, split, 0, (wins - split) / 2};
  return {player, opponent, {{Record{wins, 0, losses}, Record{}}, games, pairs}};
}

TEST(Match, DeterministicPlayersPlayDifferentGames) {
  const Game game;
  const Match match = play_match(game, untrained_bot(game, 0), first_move_player(game), {40});
  EXPECT_EQ(match.by_seat[0].games(), 20);
  EXPECT_EQ(match.by_seat[1].games(), 20);
  EXPECT_EQ(match.distinct_games, 40);
}

TEST(Match, WhereNothingIsDrawnAllPairsAreOne) {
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

TEST(Match, ItsPlayersSeeTheMovesSoFarAndItsGamesComeInOrderAndReplayToItsResult) {
  const Game game = load_game("any-stones");
  std::array<Record, 2> replayed;
  int heard = 0;
  const auto on_game = [&](const PlayedGame& played) {
    EXPECT_EQ(2 * played.pair + played.seat, heard++);
    const State end = start_of_line(game, played.line, game.length()).state;
    replayed[played.seat].add(margin_for(game, end, played.seat));
  };
  const Match match = play_match(game, historian(game), historian(game),
                                 {.games = 30, .on_game = on_game}, {.threads = 2});
  EXPECT_EQ(heard, 30);
  EXPECT_EQ(replayed, match.by_seat);
}

TEST(Match, TheMarginTellsPlayersApartWhereTheSeatDecidesWhoWins) {
  const Game game = parse_game(R"(
    stone_rule: free
    stones:
      first: [[9, 9, 9, 9], [9, 9, 9, 9], [9, 9, 9, 9], [9, 9, 9, 9], [9, 9, 9, 9]]
      second: [[1, 0, 0, 0], [1, 0, 0, 0], [1, 0, 0, 0], [1, 0, 0, 0]])",
                               "test");
  const Match match =
      play_match(game, named_player("greedy", game), named_player("random", game), {100});
  EXPECT_EQ(match.pairs, (Pentanomial{0, 0, 50, 0, 0}));
  EXPECT_LT(match.score().low, 0.5);
  EXPECT_GT(match.margin().low, 0);
}

// The true score is known from all the seeds together.
TEST(Match, TheIntervalCoversTheTrueScoreAndIsAsWideAsScoresVary) {
  constexpr int kSeeds = 200;
  const Game game;
  for (const char* const opponent : {"random", "greedy"}) {
    std::vector<Estimate> scores;
    Tally all;
    for (std::uint64_t seed = 0; seed < kSeeds; ++seed) {
      scores.push_back(play_match(game, named_player("greedy", game), named_player(opponent, game),
                                  {100}, {seed})
                           .score());
      all.add(scores.back().value);
    }
    const Estimate truth = all.mean();
    int covered = 0;
    double width = 0;
    for (const Estimate& score : scores) {
      covered += score.low <= truth.value && truth.value <= score.high ? 1 : 0;
      width += (score.high - score.low) / kSeeds;
    }
    EXPECT_GE(covered, 0.92 * kSeeds) << opponent;
    EXPECT_NEAR(width / ((truth.high - truth.low) * std::sqrt(kSeeds)), 1, 0.2) << opponent;
  }
}

TEST(Match, ASequentialOneStopsAtADecisionAtItsCapOrIfNothingIsDrawn) {
  const Game game;
  const auto play = [&](const PlayerFactory& player, const char* opponent, MatchOptions options) {
    options.until_decided = true;
    const Match match = play_match(game, player, named_player(opponent, game), options);
    return std::pair(match.decision.value(), match.total().games());
  };
  EXPECT_EQ(play(named_player("random", game), "careful", {}), std::pair(Decision::kWeaker, 32));
  EXPECT_EQ(play(named_player("greedy", game), "greedy", {70}),
            std::pair(Decision::kUndecided, 70));
  EXPECT_EQ(play(named_player("alphabeta:1", game), "alphabeta:1", {}).first, Decision::kEqual);
  EXPECT_EQ(play(first_move_player(game), "alphabeta:1", {.opening_plies = 0}),
            std::pair(Decision::kUndecided, 32));
}

TEST(Match, OneThatIsCutShortHasTheGamesThatWereFinished) {
  const Game game;
  int heard = 0;
  MatchOptions options = {.games = 10'000, .on_game = [&](const PlayedGame&) { ++heard; }};
  const auto play = [&] {
    heard = 0;
    return play_match(game, named_player("greedy", game), named_player("random", game), options,
                      {.check_cancelled = [&] {
                        if (heard > 1) throw Cancelled();
                      }});
  };
  EXPECT_THROW(play(), Cancelled);
  options.keeps_cut_short = true;
  const Match match = play();
  EXPECT_TRUE(match.is_cut_short);
  EXPECT_EQ(match.total().games(), heard);
  EXPECT_EQ(match.score().samples, 100);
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
  const auto elo_of = [](double score) { return 400 * std::log10(score / (1 - score)); };
  for (const int losses : {200, 20, 8}) {
    const std::vector<Pairing> pairings = {pairing_with(1, 0, 400 - losses, losses)};
    const Estimate elo = fit_elo(2, pairings, 0)[1];
    const Estimate score = pairings[0].match.score();
    EXPECT_NEAR(elo.value, elo_of(score.value), 0.01);
    EXPECT_NEAR(elo.low, elo_of(score.low), 0.01);
    EXPECT_NEAR(elo.high, elo_of(score.high), 0.01);
  }
}

TEST(Ratings, MoreGamesOfACleanSweepOnlyNarrowItsInterval) {
  const auto sweep = [](int games) {
    return fit_elo(2, std::array{pairing_with(1, 0, games, 0)}, 0)[1];
  };
  EXPECT_NEAR(sweep(40).value, 1040.4, 0.1);
  EXPECT_NEAR(sweep(800).value, 1040.4, 0.1);
  EXPECT_GT(sweep(800).low, sweep(40).low + 400);
}

TEST(Ratings, PairsThatTheSeatDecidesAddNoError) {
  const Pentanomial pairs = {2, 0, 196, 0, 2};
  const std::vector<Pairing> pairings = {
      {1, 0, {{Record{198, 0, 2}, Record{2, 0, 198}}, 400, pairs}}};
  EXPECT_NEAR(fit_elo(2, pairings, 0)[1].high, 7.8, 1);  // 1.96 * 0.005 * 1600 / ln 10 is 6.8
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
