#include "Progress.h"

#include <llvm/Support/Process.h>

#include <cstdio>

namespace mcr {

Progress::Progress() {
  if (llvm::sys::Process::StandardErrIsDisplayed())
    thread_ = std::thread(&Progress::showUntilStopped, this);
}

Progress::~Progress() {
  if (!thread_.joinable())
    return;
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
    erase();
  }
  stopRequested_.notify_one();
  thread_.join();
}

void Progress::print(std::string_view text) {
  if (text.empty())
    return;
  const std::scoped_lock lock(mutex_);
  erase();
  std::fwrite(text.data(), 1, text.size(), stderr);
}

void Progress::showUntilStopped() {
  using namespace std::chrono_literals;
  std::unique_lock lock(mutex_);
  for (auto delay = 1000ms; !stopRequested_.wait_for(lock, delay, [&] { return stopping_; }); delay = 200ms) {
    std::fprintf(stderr, "\rmcrewrite: %zu of %zu functions", done_.load(), total_.load());
    showing_ = true;
  }
}

void Progress::erase() {
  if (showing_)
    std::fputs("\r\33[K", stderr);
  showing_ = false;
}

} // namespace mcr
