#include "evaluate/matches/records.h"

#include <nlohmann/json.hpp>
#include <system_error>
#include <utility>

#include "env/game/notation.h"
#include "env/io/game_file.h"
#include "env/system/disk.h"
#include "env/system/output.h"

namespace boxilies {
namespace {

constexpr std::string_view kRecordStart = R"({"game":{"board":)";

}  // namespace

RecordsFile::RecordsFile(std::filesystem::path path, const Notice& notice)
    : path_(std::move(path)) {
  if (path_.empty()) throw InputError("the records need a path");
  try {
    // A pipe or a terminal holds nothing to lose.
    if (!std::filesystem::is_other(path_)) {
      claim_ = claim_file(path_, "match");
      const std::string start =
          std::filesystem::exists(path_) ? read_start(path_, kRecordStart.size()) : "";
      if (!start.empty() && start != kRecordStart) {
        throw InputError("holds something other than records, and is never overwritten", {path_});
      }
      if (!start.empty()) set_aside(path_, "holds earlier records", notice);
    }
    append_file(path_, "");
  } catch (const std::system_error& error) {
    throw InputError("can't be written: " + error.code().message(), {path_});
  }
}

void RecordsFile::append(const std::string& player, const std::string& opponent,
                         const PlayedGame& played) const {
  using nlohmann::ordered_json;
  const Game& game = *played.line.game;
  const State& end = played.line.state;
  const ordered_json record = {
      {"game", ordered_json::parse(game_to_json(game.dealt(end.deal).spec()))},
      {"moves", format_moves(game, played.line.moves)},
      {"players", played.seat == 0 ? std::array{player, opponent} : std::array{opponent, player}},
      {"margin", margin_for(game, end, 0)},
      {"pair", played.pair},
      {"opening_plies", played.opening_plies}};
  append_file(path_, record.dump(-1, ' ', false, ordered_json::error_handler_t::replace) + "\n");
}

}  // namespace boxilies
