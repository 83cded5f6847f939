#include "evaluate/matches/records.h"

#include <nlohmann/json.hpp>
#include <utility>

#include "env/game/position_text.h"
#include "env/io/game_file.h"

namespace boxilies {

RecordsFile::RecordsFile(std::filesystem::path path, const Notice& notice)
    : file_(std::move(path), "records", R"({"game":{"board":)", notice) {}

void RecordsFile::append(const std::string& player, const std::string& opponent,
                         const PlayedGame& played) const {
  using nlohmann::ordered_json;
  const Game& game = *played.line.game;
  const State& end = played.line.state;
  const Game fixed = game.dealt(end.deal);
  Line line = played.line;
  line.state.deal = 0;
  const ordered_json record = {
      {"game", ordered_json::parse(game_to_json(fixed.spec()))},
      {"moves", format_position(fixed, line)},
      {"players", played.seat == 0 ? std::array{player, opponent} : std::array{opponent, player}},
      {"margin", margin_for(game, end, 0)},
      {"pair", played.pair},
      {"opening_plies", played.opening_plies}};
  file_.append_each(ordered_json::array({record}));
}

}  // namespace boxilies
