#include "env/system/thread_pool.h"

#include <gtest/gtest.h>

#include <latch>
#include <set>
#include <stdexcept>
#include <thread>

namespace boxilies {
namespace {

TEST(ThreadPool, RunsEveryTaskOnceInEveryRound) {
  for (const int threads : {1, 2, 5}) {
    ThreadPool pool(threads);
    EXPECT_EQ(pool.threads(), threads);
    for (int tasks = 0; tasks < 40; ++tasks) {
      std::vector<int> runs(tasks);
      pool.run(tasks, [&](int task, int /*thread*/) { ++runs[task]; });
      ASSERT_EQ(runs, std::vector<int>(tasks, 1));
    }
  }
}

TEST(ThreadPool, TasksRunAtOnceOnTheirOwnThreadsAndTheFirstOnTheCallers) {
  constexpr int kThreads = 3;
  ThreadPool pool(kThreads);
  std::latch all_started(kThreads);
  std::array<int, kThreads> numbers{};
  std::array<std::thread::id, kThreads> ids;
  pool.run(kThreads, [&](int task, int thread) {
    numbers[task] = thread;
    ids[task] = std::this_thread::get_id();
    all_started.arrive_and_wait();
  });
  EXPECT_EQ(std::set(numbers.begin(), numbers.end()), (std::set{0, 1, 2}));
  EXPECT_EQ(numbers[0], 0);
  EXPECT_EQ(ids[0], std::this_thread::get_id());
}

TEST(ThreadPool, PassesOnAnExceptionAndStaysUsable) {
  ThreadPool pool(3);
  for (const int failing : {0, 7}) {
    const auto fail = [&](int task, int /*thread*/) {
      if (task == failing) throw std::runtime_error("failed");
    };
    EXPECT_THROW(pool.run(20, fail), std::runtime_error);
    std::atomic<int> runs = 0;
    pool.run(20, [&](int /*task*/, int /*thread*/) { ++runs; });
    EXPECT_EQ(runs, 20);
  }
}

}  // namespace
}  // namespace boxilies
