#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <string_view>
#include <thread>

namespace mcr {

/// Standard error while a run lasts. On a terminal, it shows a progress line once a second has passed.
class Progress {
public:
  Progress();
  ~Progress();

  void begin(std::size_t functions) { total_ = functions; }
  void advance() { ++done_; }
  /// Writes whole lines above the progress line.
  void print(std::string_view text);

private:
  void showUntilStopped();
  void erase();

  std::atomic<std::size_t> done_ = 0, total_ = 0;
  std::mutex mutex_;
  std::condition_variable stopRequested_;
  bool stopping_ = false, showing_ = false;
  std::thread thread_;
};

} // namespace mcr
