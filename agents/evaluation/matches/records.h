#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "agents/evaluation/matches/match.h"
#include "env/game/line.h"

namespace boxilies {

// A file of games, each a line of JSON that holds all it takes to replay it.
class RecordsFile {
 public:
  // Earlier records are set aside. Throws InputError if the file holds anything else, or can't be
  // written.
  explicit RecordsFile(std::filesystem::path path);

  // Where the earlier records went; empty if there were none.
  const std::filesystem::path& set_aside() const { return set_aside_; }
  void append(const Game& game, const std::string& player, const std::string& opponent,
              const PlayedGame& played) const;

 private:
  std::filesystem::path path_;
  std::filesystem::path set_aside_;
};

struct GameRecord {
  std::optional<GameSpec> game;  // Absent if it doesn't say.
  std::string moves;
  std::vector<std::string> players;  // By seat; empty if it doesn't say.
  Place place;

  // Throws InputError, with the place.
  Line replay(const Game& played, const State& start) const;
};

// Records as JSON, one after another or in a list; else the moves of one game as text. Throws
// InputError.
std::vector<GameRecord> parse_records(std::string_view bytes, const std::string& source);
std::vector<GameRecord> load_records(const std::filesystem::path& path);

}  // namespace boxilies
