#pragma once

#include <functional>

namespace boxilies {

// Calls task(0, thread) to task(tasks - 1, thread) on any threads, and returns when all have.
using ForEachTask =
    std::function<void(int tasks, const std::function<void(int task, int thread)>& task)>;

inline void on_this_thread(int tasks, const std::function<void(int task, int thread)>& task) {
  for (int number = 0; number < tasks; ++number) task(number, 0);
}

}  // namespace boxilies
