#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "evaluate/execution.h"

namespace boxilies {

enum class OpeningKind : std::uint8_t {
  kRandom,
  kBalanced,  // Of many candidates, those whose result is most in doubt. No player of the match has
              // a say.
};

std::string word_of(OpeningKind kind);
// Throws InputError.
OpeningKind opening_kind_named(std::string_view word);

// The moves in an opening, unless the user says otherwise.
int usual_opening_plies(const Game& game, OpeningKind kind);

// They repeat only when there are hardly any others.
std::vector<Line> draw_openings(const Game& game, OpeningKind kind, int number, int plies,
                                const ExecutionOptions& execution);

}  // namespace boxilies
