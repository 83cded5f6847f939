#pragma once

#include <filesystem>
#include <string>

#include "env/game/line.h"
#include "evaluate/json_lines_file.h"
#include "evaluate/matches/match.h"

namespace boxilies {

// A file of games, each a line of JSON that holds all it takes to replay it.
class RecordsFile {
 public:
  // As JsonLinesFile's.
  RecordsFile(std::filesystem::path path, const Notice& notice);

  void append(const std::string& player, const std::string& opponent,
              const PlayedGame& played) const;

 private:
  JsonLinesFile file_;
};

}  // namespace boxilies
