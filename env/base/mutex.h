#pragma once

#include <condition_variable>
#include <mutex>

namespace boxilies {

// MinGW's "win32" flavour has neither before GCC 13. Only the C export is built with it, and that
// searches on one thread.
#if defined(__GLIBCXX__) && !defined(_GLIBCXX_HAS_GTHREADS)
struct Mutex {
  void lock() {}
  bool try_lock() { return true; }
  void unlock() {}
};
struct Condition {
  void notify_all() {}
  void wait_for(auto& /*lock*/, auto /*duration*/) {}
};
#else
using Mutex = std::mutex;
using Condition = std::condition_variable;
#endif

}  // namespace boxilies
