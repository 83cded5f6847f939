#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "env/game/line.h"
#include "env/game/sets/games.h"

namespace boxilies {

struct FilePositions {
  std::vector<Line> lines;         // Unfinished, each with its game.
  std::vector<int> numbers;        // Of their lines in the file, from 1.
  std::vector<InputError> errors;  // One for each bad line, with its place.
};

// A line holds a position's text, or JSON with that as `moves` and perhaps a `game`. Empty lines
// and # comments are passed over. A position without a game is of `games`, which must then be one.
// `check` may refuse one with an InputError. Throws InputError if the file holds no line at all.
FilePositions read_positions(const std::filesystem::path& path, const Games& games,
                             const std::function<void(const Line&)>& check);

// The least set that has all their games, or else the one game.
Games games_of_lines(const std::vector<Line>& lines);

}  // namespace boxilies
