#include <nlohmann/json.hpp>

#include "env/game/notation.h"
#include "env/game/position_text.h"
#include "env/io/embedded_file.h"
#include "env/io/game_file.h"
#include "env/io/text.h"
#include "evaluate/suite/suite.h"
#include "evaluate/truth/positions_file.h"

namespace boxilies {

std::span<const EmbeddedFile> suite_files();

namespace {

void add_suite_game(const nlohmann::ordered_json& json, Family& family) {
  const auto game = std::make_shared<const Game>(parse_game(json["game"].dump(), "the suite"));
  const auto line_of = [&](const std::string& text) {
    Line line = parse_position(*game, text);
    line.game = game;
    return line;
  };
  for (const auto& opening : json["openings"]) family.openings.push_back(line_of(opening));
  for (const auto& entry : json["positions"]) {
    const std::string moves = entry["moves"];
    family.positions.push_back({line_of(moves), entry["margin"]});
    for (const auto& move : entry["winning"]) {
      const Line won = line_of(moves + " " + move.get<std::string>());
      family.positions.back().winning.push_back(won.moves.back());
    }
  }
}

std::vector<Family> read_suite() {
  std::vector<Family> families;
  for (const std::string_view line : split_lines(suite_files().back().content)) {
    if (line.empty()) continue;
    const auto json = nlohmann::ordered_json::parse(line);
    const std::string name = json["family"];
    if (families.empty() || families.back().name != name) families.push_back({name});
    add_suite_game(json, families.back());
  }
  for (Family& family : families) family.games = games_of_lines(family.openings);
  return families;
}

}  // namespace

const std::vector<Family>& suite() {
  static const std::vector<Family> families = read_suite();
  return families;
}

std::string suite_text(const std::vector<Family>& families) {
  std::string text;
  for (const Family& family : families) {
    for (const std::shared_ptr<const Game>& game : family.games.spec().list) {
      nlohmann::ordered_json json = {
          {"family", family.name},
          {"game", nlohmann::ordered_json::parse(game_to_json(game->spec()))}};
      for (const Line& line : family.openings) {
        if (line.game == game) json["openings"].push_back(format_position(*game, line));
      }
      for (const auto& [line, margin, winning] : family.positions) {
        if (line.game != game) continue;
        nlohmann::ordered_json entry = {{"moves", format_position(*game, line)},
                                        {"margin", margin}};
        for (const Move move : winning) entry["winning"].push_back(format_move(*game, move));
        json["positions"].push_back(entry);
      }
      text += json.dump() + "\n";
    }
  }
  return text;
}

}  // namespace boxilies
