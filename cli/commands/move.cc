#include <cstdlib>

#include "agents/io/engine_json.h"
#include "agents/io/names.h"
#include "agents/io/outside_program.h"
#include "cli/options.h"
#include "env/io/game_file.h"

namespace boxilies::cli {
namespace {

class MoveCommand : public GameCommand {
 public:
  explicit MoveCommand(CLI::App& parser) : GameCommand(parser) {
    add_text("PLAYER", "", player_, kPlayerHelp)->required();
    add_game();
    add_positions();
    add_player_options();
    add_seed("For players that choose at random");
    add_json();
  }

  int run() override {
    // As somebody's engine, it is told its game.
    const char* const told = game_name_ ? nullptr : std::getenv(kGameVariable);
    const Game game = told != nullptr && *told != 0 ? parse_game(told, kGameVariable)
                                                    : game_for(game_name_, {&player_, 1}, players_);
    const PlayerSpec spec = parse_player(player_, players_);
    check_player_options({&spec, 1}, game);
    const auto player = load_player(spec, game)();
    Random seeds(execution_.seed);
    return answer_positions(game, [&](const Line& line) {
      const Json json = choice_json(game, player->choose_one(line, seeds()));
      return Answer{json, json["move"]};
    });
  }

 private:
  std::string player_;
};

const bool kMoveAdded = add_command<MoveCommand>("move", "Choose a move");

}  // namespace
}  // namespace boxilies::cli
