#pragma once

#include <functional>

namespace boxilies {

// Calls work(0) to work(threads - 1), each on a thread of its own, and passes on an exception. Core
// starts no thread itself, so it is given one of these.
using RunThreads = std::function<void(int threads, const std::function<void(int thread)>& work)>;

}  // namespace boxilies
