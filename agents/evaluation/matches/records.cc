#include "agents/evaluation/matches/records.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>
#include <system_error>
#include <utility>

#include "env/base/disk.h"
#include "env/base/text.h"
#include "env/base/unicode.h"
#include "env/game/notation.h"
#include "env/io/game_file.h"

namespace boxilies {
namespace {

constexpr std::size_t kMaxRecordsBytes = std::size_t{1} << 30;
constexpr std::string_view kRecordStart = R"({"game":{"board":)";

// Printing or copying a value recurses, so a deep one is refused first.
void check_depth(const nlohmann::json& json, std::size_t depth = 0) {
  if (depth > kMaxDocumentDepth) throw InputError("this record is nested too deeply");
  if (!json.is_structured()) return;
  for (const auto& item : json) check_depth(item, depth + 1);
}

std::string moves_in(const nlohmann::json& moves) {
  if (moves.is_string()) return moves;
  if (!moves.is_array()) throw InputError("a record needs `moves`, such as \"4@b2 1@a1\"");
  std::string text;
  for (const auto& move : moves) {
    text += (move.is_string() ? move.get<std::string>() : move.dump()) + " ";
  }
  return text;
}

GameRecord read_record(const nlohmann::json& json, const Place& place) {
  GameRecord record = {.moves = moves_in(json.contains("moves") ? json["moves"] : nullptr),
                       .place = place};
  if (json.contains("game")) {
    const auto& game = json["game"];
    record.game = (game.is_string() ? load_game(game) : parse_game(game.dump(), "")).spec();
  }
  if (json.contains("players") && json["players"].size() == 2) {
    for (const auto& name : json["players"]) {
      record.players.push_back(name.is_string() ? name.get<std::string>() : name.dump());
      record.players.back() = printable(record.players.back());
    }
  }
  return record;
}

}  // namespace

RecordsFile::RecordsFile(std::filesystem::path path) : path_(std::move(path)) {
  if (path_.empty()) throw InputError("the records need a path");
  try {
    if (std::filesystem::is_regular_file(path_) && !std::filesystem::is_empty(path_)) {
      if (read_start(path_, kRecordStart.size()) != kRecordStart) {
        throw InputError("holds something other than records, and is never overwritten", {path_});
      }
      set_aside_ = unused_name(path_, kAsideSuffix);
      std::filesystem::rename(path_, set_aside_);
    }
    if (path_.has_parent_path()) std::filesystem::create_directories(path_.parent_path());
    append_file(path_, "");
  } catch (const std::system_error& error) {
    throw InputError("can't be written: " + error.code().message(), {path_});
  }
}

void RecordsFile::append(const Game& game, const std::string& player, const std::string& opponent,
                         const PlayedGame& played) const {
  using nlohmann::ordered_json;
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

Line GameRecord::replay(const Game& played, const State& start) const {
  try {
    return parse_line(played, start, moves);
  } catch (const InputError& error) {
    throw InputError(error.cause, place);
  }
}

std::vector<GameRecord> parse_records(std::string_view bytes, const std::string& source) {
  const std::string text = decode_text(bytes, source);
  if (!trimmed(text).starts_with('{') && !trimmed(text).starts_with('[')) {
    return {{.moves = text, .place = {source}}};
  }
  std::vector<GameRecord> records;
  std::istringstream stream(text);
  Place place = {source, 1};
  for (std::size_t counted = 0; !(stream >> std::ws).eof();) {
    const auto start = static_cast<std::size_t>(stream.tellg());
    place.line += static_cast<int>(std::count(&text[counted], &text[start], '\n'));
    counted = start;
    try {
      nlohmann::json json;
      stream >> json;
      check_depth(json);
      if (!json.is_array()) json = nlohmann::json::array({std::move(json)});
      for (const auto& item : json) records.push_back(read_record(item, place));
    } catch (const nlohmann::json::exception&) {
      throw InputError("this record is not valid JSON; it may have been cut short", place);
    } catch (const InputError& error) {
      throw InputError(error.what(), place);
    }
  }
  if (records.empty()) throw InputError("there is no game in it", {source});
  return records;
}

std::vector<GameRecord> load_records(const std::filesystem::path& path) {
  return parse_records(read_file(path, kMaxRecordsBytes), path.string());
}

}  // namespace boxilies
