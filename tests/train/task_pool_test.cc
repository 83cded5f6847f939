#include "train/task_pool.h"

#include <gmock/gmock.h>

#include <atomic>
#include <latch>
#include <stdexcept>

namespace boxilies {
namespace {

using Priority = TaskPool::Priority;

TEST(TaskPool, ThreadsRunEachTaskOfOverlappingJobsOnce) {
  for (const int threads : {1, 3, 12}) {
    TaskPool pool(threads);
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

TEST(TaskPool, AFreeThreadTakesTheMostUrgentAndThenTheOldest) {
  TaskPool pool(2);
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

TEST(TaskPool, BusyThreadsLendThemselvesToUrgentTasks) {
  constexpr int kThreads = 10;
  TaskPool pool(kThreads);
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
  EXPECT_FALSE(pool.is_done(slow));
  is_over = true;
  pool.finish(slow, never_cancelled);
}

TEST(TaskPool, AnExceptionOnAnyThreadEndsItsJobAlone) {
  TaskPool pool(3);
  std::atomic<int> done = 0;
  const auto failing =
      pool.start(Priority::kBulk, 50, [](int, int) { throw std::domain_error("no"); });
  pool.finish(pool.start(Priority::kBulk, 50, [&](int, int) { ++done; }), never_cancelled);
  EXPECT_THROW(pool.finish(failing, never_cancelled), std::domain_error);
  EXPECT_EQ(done, 50);
}

}  // namespace
}  // namespace boxilies
