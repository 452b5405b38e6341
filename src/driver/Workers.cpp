// Each thread takes the earliest tasks that are ready. Whichever finishes the task that is next to be
// delivered also delivers, so there is no thread for output and nobody waits for one. Threads stay within a
// window behind the earliest unfinished task, which bounds the results that pile up behind a slow one.
#include "driver/Workers.h"

#include <condition_variable>
#include <mutex>
#include <queue>
#include <thread>

namespace mcr {
namespace {

constexpr std::size_t kWindowBytes = std::size_t{32} << 20;
/// A batch that reached further for tasks would leave more results waiting to be delivered.
constexpr std::size_t kBatchesAhead = 4;
/// However small its input, each task holds some memory.
constexpr std::size_t kMostTasksInBatch = 32;

class Scheduler {
public:
  Scheduler(const std::vector<Task>& tasks, const std::vector<std::uint32_t>& order, const TaskSteps& steps)
      : tasks_(tasks), order_(order), steps_(steps), states_(tasks.size()) {
    std::size_t bytes = 0;
    for (std::uint32_t rank = 0; rank < order.size(); ++rank) {
      const Task& task = tasks[order[rank]];
      State& state = states_[order[rank]];
      state.rank = rank;
      state.bytesBefore = bytes;
      state.unfinishedInputs = task.waitsFor.size();
      bytes += task.size;
      for (const std::uint32_t input : task.waitsFor)
        states_[input].waiting.push_back(order[rank]);
      if (task.waitsFor.empty())
        readyRanks_.push(rank);
    }
  }

  void serve(unsigned thread) {
    std::unique_lock lock(mutex_);
    try {
      if (thread == 0) {
        if (steps_.begin)
          callUnlocked(lock, steps_.begin);
        delivering_ = false;
        deliverFinished(lock);
      }
      for (;;) {
        changed_.wait(lock, [&] { return isOver() || canStart(); });
        if (isOver())
          return;
        const std::vector<std::uint32_t> batch = takeBatch();
        callUnlocked(lock, steps_.work, std::span(batch), thread);
        for (const std::uint32_t task : batch)
          finish(task);
        deliverFinished(lock);
      }
    } catch (...) {
      if (!lock)
        lock.lock();
      if (!failure_)
        failure_ = std::current_exception();
      changed_.notify_all();
    }
  }

  void rethrow() const {
    if (failure_)
      std::rethrow_exception(failure_);
  }

private:
  struct State {
    std::vector<std::uint32_t> waiting;
    std::size_t bytesBefore = 0, unfinishedInputs = 0;
    std::uint32_t rank = 0;
    bool finished = false;
  };

  static void callUnlocked(std::unique_lock<std::mutex>& lock, auto step, auto... arguments) {
    lock.unlock();
    step(arguments...);
    lock.lock();
  }

  const State& atRank(std::size_t rank) const { return states_[order_[rank]]; }
  bool isOver() const { return failure_ || firstUnfinishedRank_ == order_.size(); }
  bool isWithin(std::size_t rank, std::size_t bytes) const {
    return atRank(rank).bytesBefore - atRank(firstUnfinishedRank_).bytesBefore < bytes;
  }
  bool canStart() const { return !readyRanks_.empty() && isWithin(readyRanks_.top(), kWindowBytes); }

  std::vector<std::uint32_t> takeBatch() {
    std::vector<std::uint32_t> batch;
    for (std::size_t bytes = 0; canStart() && batch.size() < kMostTasksInBatch; readyRanks_.pop()) {
      const std::uint32_t task = order_[readyRanks_.top()];
      bytes += tasks_[task].size;
      if ((bytes > steps_.batchBytes || !isWithin(readyRanks_.top(), kBatchesAhead * steps_.batchBytes)) &&
          !batch.empty())
        break;
      batch.push_back(task);
    }
    return batch;
  }

  void finish(std::uint32_t task) {
    states_[task].finished = true;
    for (const std::uint32_t waiting : states_[task].waiting)
      if (--states_[waiting].unfinishedInputs == 0)
        readyRanks_.push(states_[waiting].rank);
    while (firstUnfinishedRank_ < order_.size() && atRank(firstUnfinishedRank_).finished)
      ++firstUnfinishedRank_;
    changed_.notify_all();
  }

  void deliverFinished(std::unique_lock<std::mutex>& lock) {
    if (delivering_ || !steps_.deliver)
      return;
    delivering_ = true;
    while (!failure_ && nextToDeliver_ < states_.size() && states_[nextToDeliver_].finished)
      callUnlocked(lock, steps_.deliver, nextToDeliver_++);
    delivering_ = false;
  }

  const std::vector<Task>& tasks_;
  const std::vector<std::uint32_t>& order_;
  const TaskSteps& steps_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<State> states_;
  std::priority_queue<std::uint32_t, std::vector<std::uint32_t>, std::greater<>> readyRanks_;
  std::size_t firstUnfinishedRank_ = 0;
  std::uint32_t nextToDeliver_ = 0;
  bool delivering_ = true; ///< Or not yet begun.
  std::exception_ptr failure_;
};

} // namespace

void runTasks(const std::vector<Task>& tasks, const std::vector<std::uint32_t>& order, unsigned threads,
              const TaskSteps& steps) {
  Scheduler scheduler(tasks, order, steps);
  {
    std::vector<std::jthread> helpers;
    try {
      while (helpers.size() + 1 < threads)
        helpers.emplace_back([&, thread = helpers.size() + 1] { scheduler.serve(thread); });
    } catch (const std::system_error&) {
      // The system grants no more threads; those that it did grant do all the work.
    }
    scheduler.serve(0);
  }
  scheduler.rethrow();
}

} // namespace mcr
