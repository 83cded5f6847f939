#pragma once

#include <string>

#include "agents/io/names.h"

namespace boxilies {

// As a command makes it from what the user typed.
inline PlayerFactory named_player(const std::string& text, const Game& game,
                                  const PlayerOptions& options = {}) {
  return load_player(parse_player(text, options), game);
}

}  // namespace boxilies
