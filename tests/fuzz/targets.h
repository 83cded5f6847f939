#pragma once

#include <map>
#include <string>
#include <string_view>

namespace boxilies {

// Feeds `input` to a parser and uses what comes out. Returns false if it is refused as bad input.
// Any other exception is a fault, as is a result that doesn't read back the same once it is
// written.
using FuzzTarget = bool (*)(std::string_view input);

// By the names of their folders in tests/data/fuzz/.
const std::map<std::string, FuzzTarget>& fuzz_targets();

}  // namespace boxilies
