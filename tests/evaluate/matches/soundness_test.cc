// Each stated error rate and interval, against many seeded matches of players whose truth is known.

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <string>

#include "agents/io/names.h"
#include "evaluate/grades/grade.h"
#include "evaluate/matches/ratings.h"
#include "tests/evaluate/players.h"
#include "tests/support/players.h"

namespace boxilies {
namespace {

// BOXILIES_SOUNDNESS=N makes these N times as long, and prints their figures.
int simulated_matches() {
  const char* const scale = std::getenv("BOXILIES_SOUNDNESS");
  return 60 * (scale != nullptr ? std::stoi(scale) : 1);
}

// Of so many tries with that chance: more is beyond what luck explains.
double most_by_luck(double chance, int tries) {
  return chance + 3 * std::sqrt(chance * (1 - chance) / tries);
}

void expect_rate(const std::string& name, int times, int tries, double stated) {
  if (std::getenv("BOXILIES_SOUNDNESS") != nullptr) {
    std::printf("%s: %.1f%%\n", name.c_str(), 100.0 * times / tries);
  }
  EXPECT_LE(1.0 * times / tries, most_by_luck(stated, tries)) << name;
}

bool misses(const Estimate& estimate, double truth) {
  return truth < estimate.low - 1e-9 || truth > estimate.high + 1e-9;
}

// Quick to play many times over. The second player has the last move.
Game tiny_game() { return parse_game("{board: 3x2, rotation: half}", "test"); }

enum class Varies : std::uint8_t { kNever, kAlways, kSometimes, kRarely };

// It never says that it is deterministic, as a user's function can't.
class Moody final : public OneByOnePlayer {
 public:
  Moody(Game game, Varies varies) : game_(std::move(game)), varies_(varies) {}

 private:
  Choice decide(const Line& line, Random& random) override {
    constexpr std::array kChances = {0.0F, 1.0F, 0.2F, 0.01F};
    if (random.uniform() < kChances[static_cast<int>(varies_)]) {
      return {random_move(game_, line.state, random)};
    }
    const int slot = 63 - std::countl_zero(line.state.my_hand);
    return {{slot, 0, std::countr_zero(line.state.empty)}};
  }

  Game game_;
  Varies varies_;
};

void for_each_kind_of_match(
    const std::function<void(const std::string&, Varies, MatchOptions)>& check) {
  constexpr std::array kNames = {"never varies", "always varies", "mixes", "rarely varies"};
  for (const Varies varies :
       {Varies::kNever, Varies::kAlways, Varies::kSometimes, Varies::kRarely}) {
    for (const int plies : {0, 1, 2}) {
      check(kNames[static_cast<int>(varies)] + (", openings of " + std::to_string(plies)), varies,
            {.opening_plies = plies});
    }
  }
}

TEST(Soundness, TheIntervalsOfAMatchCoverItsTruth) {
  const Game game = tiny_game();
  const int tries = simulated_matches();
  const auto check = [&](const std::string& name, Varies varies, MatchOptions options) {
    options.games = 60;
    std::vector<Tournament> matches;
    double score = 0;
    double margin = 0;
    const std::array<Entrant, 2> entrants = {
        {{"a", factory_of<Moody>(game, Varies::kNever)}, {"b", factory_of<Moody>(game, varies)}}};
    for (int seed = 0; seed < tries; ++seed) {
      matches.push_back(
          play_tournament(game, entrants, options, {static_cast<std::uint64_t>(seed)}));
      score += matches.back().pairings[0].match.score().value / tries;
      margin += matches.back().pairings[0].match.margin().value / tries;
    }
    std::array<int, 3> missed{};
    for (const Tournament& each : matches) {
      missed[0] += static_cast<int>(misses(each.pairings[0].match.score(), score));
      missed[1] += static_cast<int>(misses(each.pairings[0].match.margin(), margin));
      missed[2] += static_cast<int>(misses(each.elo[1], 400 * std::log10((1 - score) / score)));
    }
    expect_rate(name + ", score missed", missed[0], tries, 0.05);
    expect_rate(name + ", margin missed", missed[1], tries, 0.05);
    expect_rate(name + ", Elo missed", missed[2], tries, 0.05);
  };
  for_each_kind_of_match(check);
  check("mixes, balanced openings", Varies::kSometimes, {.openings = OpeningKind::kBalanced});
}

TEST(Soundness, ASequentialMatchSeldomNamesOneOfTwoEqualPlayers) {
  const Game game = tiny_game();
  const int tries = simulated_matches() / 2;
  for_each_kind_of_match([&](const std::string& name, Varies varies, MatchOptions options) {
    options.until_decided = true;
    options.games = 400;
    const PlayerFactory player = factory_of<Moody>(game, varies);
    int named = 0;
    for (int seed = 0; seed < tries; ++seed) {
      const auto decision =
          play_match(game, player, player, options, {static_cast<std::uint64_t>(seed)}).decision;
      named += static_cast<int>(decision == Decision::kStronger || decision == Decision::kWeaker);
    }
    expect_rate(name + ", an equal player named", named, tries, kDecisionError);
  });
}

TEST(Soundness, TheIntervalsOfASequentialMatchHoldThoughItChoseWhenToStop) {
  const Game game = tiny_game();
  const int tries = simulated_matches();
  const PlayerFactory steady = factory_of<Moody>(game, Varies::kNever);
  for (const Varies varies : {Varies::kSometimes, Varies::kAlways}) {
    for (const int plies : {0, 2}) {
      const PlayerFactory player = factory_of<Moody>(game, varies);
      const Match truth = play_match(game, player, steady, {200 * tries, plies}, {UINT64_MAX});
      std::array<int, 3> missed{};
      for (int seed = 0; seed < tries; ++seed) {
        const Match match = play_match(
            game, player, steady, {.games = 1000, .opening_plies = plies, .until_decided = true},
            {static_cast<std::uint64_t>(seed)});
        missed[0] += static_cast<int>(misses(match.score(), truth.score().value));
        missed[1] += static_cast<int>(misses(match.margin(), truth.margin().value));
        missed[2] +=
            static_cast<int>(match.decision ==
                             (truth.score().value > 0.5 ? Decision::kWeaker : Decision::kStronger));
      }
      const std::string name = "sequential, true score " + std::to_string(truth.score().value);
      expect_rate(name + ", score missed", missed[0], tries, 0.05);
      expect_rate(name + ", margin missed", missed[1], tries, 0.05);
      expect_rate(name + ", the weaker named", missed[2], tries, kDecisionError / 2);
    }
  }
}

// Drawn results in place of games, so that the truth is exact, and a sweep is as quick as a draw.
TEST(Soundness, RatingsCoverTheirTruthEvenBesideCleanSweeps) {
  const int tries = 5 * simulated_matches();
  Random random(1);
  for (const std::vector<double>& truth :
       {std::vector<double>{0, 30, 60, 100}, {0, 300, 550, 700}, {0, 850, 880, 900}}) {
    int missed = 0;
    for (int round = 0; round < tries; ++round) {
      std::vector<Pairing> pairings;
      for (int one = 0; one < 4; ++one) {
        for (int other = 0; other < one; ++other) {
          const double chance = 1 / (1 + std::pow(10, (truth[other] - truth[one]) / 400));
          Pentanomial& pairs = pairings.emplace_back(Pairing{one, other}).match.pairs;
          for (int pair = 0; pair < 50; ++pair) {
            ++pairs[(random.uniform() < chance ? 2 : 0) + (random.uniform() < chance ? 2 : 0)];
          }
        }
      }
      missed +=
          static_cast<int>(misses(fit_elo(4, pairings, 0)[1 + round % 3], truth[1 + round % 3]));
    }
    expect_rate("four players up to " + std::to_string(std::lround(truth[3])) + ", Elo missed",
                missed, tries, 0.05);
  }
}

TEST(Soundness, TheIntervalsOfAGradeCoverItsTruth) {
  const Game game = tiny_game();
  const int tries = simulated_matches();
  for (const char* const name : {"random", "alphabeta:1", "medium", "hard"}) {
    std::vector<Grade> grades;
    for (int seed = 0; seed < tries; ++seed) {
      grades.push_back(grade_player(game, named_player(name, game), {60, 0},
                                    {static_cast<std::uint64_t>(seed)}));
    }
    for (const bool is_own : {false, true}) {
      for (const auto& [label, figure] : {std::pair("keeps the win", &Metrics::keeps_win),
                                          std::pair("best margin", &Metrics::best_margin),
                                          std::pair("margin lost", &Metrics::margin_lost)}) {
        const auto of = [&, is_own, member = figure](const Grade& grade) {
          return (is_own ? grade.own_games.value_or(TestResult()) : grade.random_play).overall.*
                 member;
        };
        double sum = 0;
        int samples = 0;
        for (const Grade& grade : grades) {
          sum += of(grade).value * of(grade).samples;
          samples += of(grade).samples;
        }
        const auto missed = std::ranges::count_if(grades, [&](const Grade& grade) {
          return of(grade).samples > 0 && misses(of(grade), sum / samples);
        });
        expect_rate(
            std::string(name) + (is_own ? ", own games, " : ", random play, ") + label + " missed",
            static_cast<int>(missed), tries, 0.05);
      }
    }
  }
}

}  // namespace
}  // namespace boxilies
