// Runs tasks on several threads, and hands over their results in a fixed order.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <cstdint>
#include <span>
#include <vector>

namespace mcr {

struct Task {
  std::size_t size = 0;                ///< Bytes of input, as a measure of the work and of the result.
  std::vector<std::uint32_t> waitsFor; ///< Tasks that must have finished before this one starts.
};

struct TaskSteps {
  /// Gets one task, or several that together have at most `batchBytes`, and the number of its thread.
  llvm::function_ref<void(std::span<const std::uint32_t>, unsigned)> work;
  /// Called for one task at a time, in their order.
  llvm::function_ref<void(std::uint32_t)> deliver = {};
  /// Comes before any delivery, while the other threads start to work.
  llvm::function_ref<void()> begin = {};
  std::size_t batchBytes = 0;
};

/// Uses up to `threads` threads, of which the caller's is one. `order` lists every task after those that it
/// waits for. The first exception from any step stops the run and is thrown again.
void runTasks(const std::vector<Task>& tasks, const std::vector<std::uint32_t>& order, unsigned threads,
              const TaskSteps& steps);

} // namespace mcr
