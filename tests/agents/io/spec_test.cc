#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

#include "agents/io/names.h"
#include "env/system/disk.h"
#include "env/system/process.h"
#include "tests/evaluate/players.h"
#include "tests/support/games.h"
#include "tests/support/players.h"
#include "tests/support/refusal.h"
#include "tests/support/temporary_folder.h"

namespace boxilies {
namespace {

using testing::HasSubstr;

TEST(PlayerSpec, OwnOptionsWinOverSharedOnes) {
  const TemporaryFolder folder;
  const std::string bot = folder / "a";
  write_file(bot, "");
  EXPECT_EQ(parse_player(bot, {8}).options.simulations, 8);
  const PlayerSpec spec =
      parse_player(bot + ", Simulations = 1e3,endgame=auto,temperature=0.5", {8});
  EXPECT_EQ(spec.name, bot);
  EXPECT_EQ(spec.options.simulations, 1000);
  EXPECT_EQ(spec.options.endgame, kAutoEndgame);
  EXPECT_EQ(spec.options.temperature, 0.5);
  EXPECT_EQ(parse_player(bot + ",seconds=2", {8}).options.simulations, kEndlessSimulations);
}

TEST(PlayerSpec, EveryOptionReadsBackAsItIsWritten) {
  for (const PlayerOption& option : player_options()) {
    for (const double value : {option.range.least, option.range.most}) {
      const GivenOptions given = {{std::string(option.key), value}};
      EXPECT_EQ(parse_built_in("master," + format_options(given)).options.given, given);
    }
  }
  EXPECT_EQ(format_options(parse_built_in("master,endgame=auto").options.given), "endgame=auto");
}

TEST(PlayerSpec, APathThatExistsIsAPath) {
  const TemporaryFolder folder;
  const std::string odd = folder / "a,simulations=3";
  write_file(folder / "a", "");
  write_file(odd, "");
  EXPECT_EQ(parse_player(odd).name, odd);
  EXPECT_EQ(parse_player(odd).options.simulations, kDefaultSimulations);
  EXPECT_EQ(parse_player(odd + ",simulations=5").name, odd);
}

TEST(PlayerSpec, AnEngineKeepsItsCommas) {
  EXPECT_EQ(parse_player("engine:run a,seconds=2 b,c").name, "run a,seconds=2 b,c");
  EXPECT_EQ(parse_player("engine:run a,b,seconds=2").name, "run a,b");
  EXPECT_EQ(parse_player("engine:run " + std::string(5000, 'x')).kind, PlayerKind::kProgram);
  EXPECT_THAT(split_command(R"(a  "b c"'$d' e\ f "\"\n" '')"),
              testing::ElementsAre("a", "b c$d", "e f", "\"\\n", ""));
}

TEST(PlayerSpec, RefusalsNameTheCause) {
  for (const auto& [text, cause] : std::map<std::string, std::string>{
           {"greedy,endgam=3", "did you mean 'endgame'"},
           {"greedy,simulations=3", "no use for 'simulations'; it takes endgame"},
           {"greedy,endgame", "endgame=VALUE"},
           {"greedy,endgame=1,endgame=2", "twice"},
           {"greedy,endgame=-1", "from 0 to 64"},
           {"gredy,endgame=1", "did you mean 'greedy'"},
           {"alphabeta,seconds=nan", "must be a number"},
           {"master,seconds=0", "'seconds' must be"},
           {"master,threads=0", "'threads' must be"},
           {"master,threads=100000", "'threads' must be"},
           {"master,memory=-5", "'memory' must be"},
           {"master,memory=1e12", "'memory' must be"},
           {"rollout:9,threads=2", "no use for 'threads'"},
           {"alphabeta:0", "N in alphabeta:N"},
           {"engine:", "the command is missing"},
           {"engine:a 'b", "a quote is not closed"}}) {
    EXPECT_THAT(refusal_of([&] { named_player(text, Game()); }), HasSubstr(cause));
  }
}

TEST(PlayerOptions, AnEndgameIsExactFromItsCellOn) {
  const Game game;
  Solver solver(game);
  for (const char* const name : {"random,endgame=5", "easy,endgame=5", "rollout:2,endgame=5"}) {
    const auto player = named_player(name, game)();
    Random random(1);
    std::map<int, int> errors;
    for (int round = 0; round < 60; ++round) {
      const State state = random_position(game, 3 + round % 2, random);
      const Move move = player->choose_one({.state = state}, round).move;
      errors[count(state.empty)] += solver.margin(state) + solver.margin(after(game, state, move));
    }
    EXPECT_EQ(errors[5], 0) << name;
    EXPECT_GT(errors[6], 0) << name;
  }
}

TEST(PlayerOptions, ATemperatureVariesTheMovesByTheSeedButKeepsAProvedResult) {
  const Game game;
  const Weights weights = initial_weights(game, {.width = 32, .layers = 1}, 1);
  const auto actions_of = [&](const PlayerOptions& options, const State& state) {
    const auto player = bot_player(weights, game, options)();
    std::set<int> actions;
    for (int seed = 0; seed < 20; ++seed) {
      const Move move = player->choose_one({.state = state}, seed).move;
      EXPECT_EQ(move, player->choose_one({.state = state}, seed).move);
      actions.insert(game.action_of(move));
    }
    return actions;
  };
  for (const int simulations : {0, 64}) {
    EXPECT_EQ(actions_of({simulations}, game.start(0)).size(), 1);
    EXPECT_GT(actions_of({.simulations = simulations, .temperature = 1}, game.start(0)).size(), 3);
  }
  Random random(1);
  for (int round = 0; round < 20; ++round) {
    const State state = random_position(game, 6, random);
    for (const int action : actions_of({.simulations = 2000, .temperature = 100}, state)) {
      EXPECT_EQ(-minimax(game, after(game, state, game.move_of(action))), minimax(game, state));
    }
  }
}

}  // namespace
}  // namespace boxilies
