#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "env/game/sets/games.h"
#include "evaluate/execution.h"

namespace boxilies {

enum class OpeningKind : std::uint8_t {
  kRandom,
  kBalanced,  // Of many candidates, those whose result is most in doubt. No player of the match has
              // a say.
  kGiven,     // The user's.
};

std::string word_of(OpeningKind kind);
// Of those that are drawn.
std::optional<OpeningKind> opening_kind_named(std::string_view word);
// As read_positions() does, but a bad line throws InputError.
std::vector<Line> read_openings(const std::filesystem::path& path, const Games& games);

// The moves in an opening, unless the user says otherwise.
int usual_opening_plies(const Game& game, OpeningKind kind);

// They repeat only when there are hardly any others.
std::vector<Line> draw_openings(const Game& game, OpeningKind kind, int number, int plies,
                                const ExecutionOptions& execution);

}  // namespace boxilies
