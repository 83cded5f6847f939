#pragma once

#include <string>
#include <string_view>

#include "agents/engine/engine.h"

// A bot file whose metadata also holds the game and the options of an export.
namespace boxilies {

// An export's `endgame` is its bot's usual one, which a call for the bare network goes without.
void make_endgame_usual(PlayerOptions& options, int unless_given);

std::string serialize_shipped(const ShippedBot& bot);
// Any other bot file gives its own game and the usual options. Throws InputError.
ShippedBot parse_shipped(std::string_view bytes);

}  // namespace boxilies
