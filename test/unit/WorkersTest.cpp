#include "driver/Workers.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <latch>
#include <numeric>
#include <random>

namespace mcr {
namespace {

std::vector<std::uint32_t> upTo(std::size_t count) {
  std::vector<std::uint32_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

TEST(Workers, TasksStartAfterTheirInputsAndAreDeliveredInOrder) {
  std::mt19937 random(1);
  for (unsigned round = 0; round < 60; ++round) {
    std::vector<std::uint32_t> order = upTo(round);
    std::ranges::shuffle(order, random);
    std::vector<Task> tasks(order.size());
    for (std::size_t rank = 1; rank < order.size(); ++rank) {
      // Some are larger than the window.
      tasks[order[rank]].size = random() % (std::size_t{40} << 20);
      for (unsigned inputs = random() % 3; inputs > 0; --inputs)
        tasks[order[rank]].waitsFor.push_back(order[random() % rank]);
    }
    std::vector<std::atomic<int>> runs(tasks.size());
    std::vector<std::uint32_t> delivered;
    const std::size_t batchBytes = random() % (std::size_t{60} << 20);
    const unsigned threads = 1 + (round % 4);
    const auto work = [&](std::span<const std::uint32_t> batch, unsigned thread) {
      EXPECT_LT(thread, threads);
      std::size_t bytes = 0;
      for (const std::uint32_t task : batch) {
        bytes += tasks[task].size;
        for (const std::uint32_t input : tasks[task].waitsFor)
          EXPECT_EQ(runs[input], 1);
      }
      EXPECT_TRUE(batch.size() == 1 || bytes <= batchBytes);
      for (const std::uint32_t task : batch)
        ++runs[task];
    };
    bool hasBegun = false;
    const auto deliver = [&](std::uint32_t task) {
      EXPECT_TRUE(hasBegun);
      EXPECT_EQ(runs[task], 1);
      delivered.push_back(task);
    };
    runTasks(tasks, order, threads, {work, deliver, [&] { hasBegun = true; }, batchBytes});
    EXPECT_EQ(delivered, upTo(tasks.size()));
  }
}

TEST(Workers, IndependentTasksRunAtTheSameTime) {
  std::latch allStarted(3);
  unsigned delivered = 0;
  runTasks(std::vector<Task>(3, {.size = 1}), upTo(3), 3,
           {[&](auto, unsigned) { allStarted.arrive_and_wait(); }, [&](std::uint32_t) { ++delivered; }});
  EXPECT_EQ(delivered, 3U);
}

TEST(Workers, AnExceptionEndsDeliveryAndReachesTheCaller) {
  std::vector<std::uint32_t> delivered;
  const auto deliver = [&](std::uint32_t task) {
    delivered.push_back(task);
    if (task == 4)
      throw std::runtime_error("full");
  };
  const auto work = [](auto, unsigned) {};
  EXPECT_THROW(runTasks(std::vector<Task>(100, {.size = 1}), upTo(100), 4, {work, deliver}),
               std::runtime_error);
  EXPECT_EQ(delivered, upTo(5));
}

} // namespace
} // namespace mcr
