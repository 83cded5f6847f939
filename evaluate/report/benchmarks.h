#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "evaluate/exploit/exploit.h"
#include "evaluate/suite/suite.h"

// What `eval --exploit` and `eval --suite` print, with --json and without.
namespace boxilies {

nlohmann::ordered_json json_of(const Exploit& exploit);
// The lines name their games unless `is_one_game`.
std::string text_of(const Exploit& exploit, bool is_one_game);

nlohmann::ordered_json json_of(const SuiteResult& result);
std::string text_of(const SuiteResult& result);

}  // namespace boxilies
