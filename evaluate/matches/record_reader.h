#pragma once

#include <filesystem>
#include <functional>
#include <istream>
#include <optional>
#include <string>
#include <vector>

#include "env/game/position_text.h"

namespace boxilies {

struct GameRecord {
  std::optional<GameSpec> game;  // Absent if it doesn't say.
  std::string moves;             // A position's text.
  std::optional<std::uint32_t> deal;
  std::vector<std::string> players;  // By seat; empty if it doesn't say.
  Place place;

  // Throws InputError, with the place.
  Line replay(const Game& played, const DealOptions& options = {}) const;
};

// Returns whether it wants the next one too.
using RecordVisitor = std::function<bool(const GameRecord&)>;

// Records as JSON, one after another or in a list; else one game as text. No more is read than
// `visit` asks for. A last record that a kill cut short is left out, and `notice` is told. Throws
// InputError. A stream is UTF-8, and a file may also be UTF-16.
void read_records(std::istream& input, const std::string& source, const RecordVisitor& visit,
                  const Notice& notice);
void read_records(const std::filesystem::path& path, const RecordVisitor& visit,
                  const Notice& notice);

}  // namespace boxilies
