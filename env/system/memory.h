#pragma once

#include <string>

namespace boxilies {

// The least of the machine's memory, its container's and this process's limits, in bytes.
double memory_available();
// Throws InputError, which names `what`, if it needs more.
void check_room(double bytes, const std::string& what);

}  // namespace boxilies
