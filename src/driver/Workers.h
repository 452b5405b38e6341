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

/// Gives each task to `work`, on up to `threads` threads of which the caller's is one, and then to `deliver`,
/// one call at a time and in the order of `tasks`. `order` lists every task after those that it waits for.
/// `work` gets the number of its thread, and one task or several that together have at most `batchBytes`.
/// The first exception from either stops the run and is thrown again.
void runTasks(const std::vector<Task>& tasks, const std::vector<std::uint32_t>& order, unsigned threads,
              std::size_t batchBytes, llvm::function_ref<void(std::span<const std::uint32_t>, unsigned)> work,
              llvm::function_ref<void(std::uint32_t)> deliver);

} // namespace mcr
