#include "tests/support/cases.h"

#include <cstdlib>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "env/game/notation.h"
#include "env/io/game_file.h"
#include "env/io/text.h"
#include "env/system/disk.h"

namespace boxilies {
namespace {

std::vector<nlohmann::json> read_case_lines(const std::string& name) {
  const char* const chosen = std::getenv("BOXILIES_CASES");
  const std::filesystem::path folder =
      chosen != nullptr ? chosen : BOXILIES_SOURCE_DIR "/tests/data/cases";
  const std::string text = read_file(folder / (name + ".jsonl"), std::size_t{1} << 30);
  std::vector<nlohmann::json> lines;
  for (const std::string_view line : split_lines(text)) {
    lines.push_back(nlohmann::json::parse(line));
  }
  return lines;
}

}  // namespace

std::vector<CaseGame> read_cases(const std::string& name) {
  std::vector<CaseGame> cases;
  for (const nlohmann::json& line : read_case_lines(name)) {
    const Game game = parse_game(line.at("game").dump(), name);
    std::vector<CasePosition> positions;
    for (const nlohmann::json& entry : line.at("positions")) {
      CasePosition position{.moves = entry.at("moves")};
      position.state = parse_line(game, game.start(), position.moves).state;
      for (const auto& [move, margin] : entry.at("margins").items()) {
        position.margins.push_back({parse_move(game, position.state, move), margin});
      }
      positions.push_back(std::move(position));
    }
    cases.push_back({game, std::move(positions)});
  }
  return cases;
}

std::vector<PerftCase> read_perft_cases() {
  std::vector<PerftCase> cases;
  for (const nlohmann::json& line : read_case_lines("perft")) {
    cases.push_back(
        {parse_game(line.at("game").dump(), "perft"), line.at("sequences"), line.at("captures")});
  }
  return cases;
}

}  // namespace boxilies
