#pragma once

#include <string>

#include "agents/player.h"
#include "env/base/cancel.h"
#include "env/base/error.h"

namespace boxilies {

// The environment variable that tells an engine its game, as JSON.
inline constexpr const char* kGameVariable = "BOXILIES_GAME";
inline constexpr double kEngineSeconds = 30;

// An engine failed. The message has its name, the position and the cause.
class EngineError : public InputError {
 public:
  using InputError::InputError;
};

// Another program. It gets a position's moves as a line of input, and has `seconds` to answer with
// a line that holds its move, bare or as JSON. It is started when it is first asked, and again for
// each new deal. Throws InputError if `command` can't be read.
PlayerFactory engine_player(const Game& game, const std::string& command, double seconds,
                            const CancelCheck& check_cancelled = never_cancelled);

}  // namespace boxilies
