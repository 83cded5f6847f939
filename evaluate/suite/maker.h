#pragma once

#include <vector>

#include "evaluate/suite/suite.h"

namespace boxilies {

// A suite with so many games in each family, from the seed alone. No network has a say.
std::vector<Family> make_suite(int games, const ExecutionOptions& execution);

}  // namespace boxilies
