#include <cstdlib>

#include "agents/io/names.h"
#include "agents/io/outside_program.h"
#include "cli/command.h"
#include "cli/options.h"
#include "env/game/notation.h"
#include "env/io/game_file.h"

namespace boxilies::cli {
namespace {

int run_move(const Arguments& arguments) {
  const std::vector<std::string>& name = arguments.texts("PLAYER");
  const PlayerOptions options = player_options_of(arguments);
  // As somebody's engine, it is told its game.
  const char* const told = arguments.has("--game") ? nullptr : std::getenv(kGameVariable);
  const Game game = told != nullptr && *told != 0
                        ? parse_game(told, kGameVariable)
                        : game_for(arguments.text("--game"), name, options);
  const PlayerSpec spec = parse_player(name[0], options);
  check_player_options(arguments, {&spec, 1}, game);
  const auto player = load_player(spec, game)();
  Random seeds(arguments.seed());
  return answer_positions(arguments, game, [&](const Line& line) {
    const Choice choice = player->choose_one(line, seeds());
    const std::string move = format_move(game, choice.move);
    Json json = {{"move", move}, {"action", game.action_of(choice.move)}};
    if (choice.value) {
      json["value"] = choice.value->outcome;
      json["margin"] = choice.value->margin;
      json["proved"] = choice.is_proved;
      json["simulations"] = choice.simulations;
    }
    return Answer{json, move};
  });
}

const bool kMoveAdded =
    add_command({"move",
                 "Choose a move",
                 {{"PLAYER", "", kPlayerHelp, true},
                  kGameOption,
                  kMovesOption,
                  kStdinOption,
                  kSimulationsOption,
                  kBotOption,
                  kDealOption,
                  {"--seed", "N", "For players that choose at random (default: 0)"},
                  kJsonOption},
                 run_move});

}  // namespace
}  // namespace boxilies::cli
