#pragma once

#include <string>

#include "env/base/error.h"

namespace boxilies {

// The message of the InputError that `attempt` throws, or "(accepted)".
template <typename Attempt>
std::string refusal_of(const Attempt& attempt) {
  try {
    attempt();
  } catch (const InputError& error) {
    return error.what();
  }
  return "(accepted)";
}

}  // namespace boxilies
