#pragma once

#include <cstdint>

namespace boxilies {

// The calls of operator new so far.
std::int64_t allocations_on_this_thread();

}  // namespace boxilies
