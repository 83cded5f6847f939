#pragma once

#include <string>
#include <string_view>

#include "agents/players/shipped.h"

// A bot file whose metadata also holds the game and the options of an export.
namespace boxilies {

std::string serialize_shipped(const ShippedBot& bot);
// Any other bot file gives its own game and the usual options. Throws InputError.
ShippedBot parse_shipped(std::string_view bytes);

}  // namespace boxilies
