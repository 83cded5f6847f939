#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string_view>

namespace boxilies {

// Each WebAssembly module defines this. What it throws reaches JavaScript as an error.
nlohmann::json answer_input(std::string_view input);

}  // namespace boxilies
