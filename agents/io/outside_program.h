#pragma once

#include <string>

#include "agents/player.h"
#include "env/base/cancel.h"
#include "env/base/error.h"

namespace boxilies {

// The environment variable that tells an outside program its game, as JSON.
inline constexpr const char* kGameVariable = "BOXILIES_GAME";

struct ProgramLimits {
  double move_seconds = 30;
  double start_seconds = 30;  // Until it reads its first position. It is never the shorter one.
};

// An outside program failed. The message has its name, the position and the cause.
class ProgramError : public InputError {
 public:
  using InputError::InputError;
};

// Another program. It gets a position's text as a line of input, and answers with a line that holds
// its move, bare or as JSON. It is started when it is first asked, and again for each new deal and
// in a forked child. Throws InputError if `command` can't be read.
PlayerFactory program_player(const Game& game, const std::string& command, ProgramLimits limits,
                             const CancelCheck& check_cancelled = never_cancelled);

}  // namespace boxilies
