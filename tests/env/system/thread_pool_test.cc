#include "env/system/thread_pool.h"

#include <gmock/gmock.h>

#include <atomic>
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

using Priority = ThreadPool::Priority;

TEST(ThreadPool, ThreadsRunEachTaskOfOverlappingJobsOnce) {
  for (const int threads : {1, 3, 12}) {
    ThreadPool pool(threads);
    std::vector<int> bulk(200);
    const auto slow = pool.start(Priority::kBulk, 200, [&](int task, int thread) {
      pool.yield(thread);
      ++bulk[task];
    });
    std::vector<int> urgent(7);
    for (int round = 0; round < 50; ++round) {
      pool.finish(pool.start(Priority::kUrgent, 7, [&](int task, int) { ++urgent[task]; }),
                  never_cancelled);
    }
    pool.finish(slow, never_cancelled);
    EXPECT_THAT(bulk, testing::Each(1));
    EXPECT_THAT(urgent, testing::Each(50));
  }
}

TEST(ThreadPool, AFreeThreadTakesTheMostUrgentAndThenTheOldest) {
  ThreadPool pool(2);
  std::latch busy(1);
  std::latch all_started(1);
  std::latch all_done(4);
  pool.start(Priority::kBulk, 1, [&](int, int) {
    busy.count_down();
    all_started.wait();
  });
  busy.wait();
  std::string order;
  for (const auto& [name, priority] : {std::pair('c', Priority::kBulk),
                                       {'b', Priority::kSoon},
                                       {'d', Priority::kBulk},
                                       {'a', Priority::kUrgent}}) {
    pool.start(priority, 1, [&, letter = name](int, int) {
      order += letter;
      all_done.count_down();
    });
  }
  all_started.count_down();
  all_done.wait();
  pool.abandon_all();
  EXPECT_EQ(order, "abcd");
}

TEST(ThreadPool, BusyThreadsLendThemselvesToUrgentTasks) {
  constexpr int kThreads = 10;
  ThreadPool pool(kThreads);
  std::latch all_busy(kThreads - 1);
  std::atomic<bool> is_over = false;
  const auto slow = pool.start(Priority::kBulk, kThreads - 1, [&](int, int thread) {
    all_busy.count_down();
    for (; !is_over; std::this_thread::yield()) pool.yield(thread);
  });
  all_busy.wait();
  // No thread can do two of these.
  std::latch side_by_side(3);
  const auto urgent =
      pool.start(Priority::kUrgent, 3, [&](int, int) { side_by_side.arrive_and_wait(); });
  pool.finish(urgent, never_cancelled);
  EXPECT_FALSE(ThreadPool::is_done(slow));
  is_over = true;
  pool.finish(slow, never_cancelled);
}

TEST(ThreadPool, AnExceptionOnAnyThreadEndsItsJobAlone) {
  ThreadPool pool(3);
  std::atomic<int> done = 0;
  const auto failing =
      pool.start(Priority::kBulk, 50, [](int, int) { throw std::domain_error("no"); });
  pool.finish(pool.start(Priority::kBulk, 50, [&](int, int) { ++done; }), never_cancelled);
  EXPECT_THROW(pool.finish(failing, never_cancelled), std::domain_error);
  EXPECT_EQ(done, 50);
}

TEST(ThreadPool, LoopsRunBesideAJobInTheBackground) {
  ThreadPool pool(3);
  std::latch busy(1);
  std::latch loops_done(1);
  const auto slow = pool.start(Priority::kBulk, 1, [&](int, int) {
    busy.count_down();
    loops_done.wait();
  });
  busy.wait();
  std::vector<int> runs(5);
  for (int round = 0; round < 1000; ++round) pool.run(5, [&](int task, int) { ++runs[task]; });
  loops_done.count_down();
  pool.finish(slow, never_cancelled);
  EXPECT_THAT(runs, testing::Each(1000));
}

}  // namespace
}  // namespace boxilies
