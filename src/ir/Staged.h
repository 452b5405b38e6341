// The whole pipeline's code outgrows the processor's caches and its branch predictor; that of one stage does
// not. So long work pauses between its stages, and the driver takes several functions through each in turn.
#pragma once

#include <coroutine>
#include <exception>
#include <utility>

namespace mcr {

/// What a coroutine awaits to end a stage.
using NextStage = std::suspend_always;

/// Nothing runs until it is advanced.
class [[nodiscard]] Staged {
public:
  // NOLINTBEGIN(readability-identifier-naming, readability-convert-member-functions-to-static)
  struct promise_type {
    Staged get_return_object() { return Staged(*this); }
    NextStage initial_suspend() noexcept { return {}; }
    NextStage final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { failure = std::current_exception(); }

    std::exception_ptr failure;
  };
  // NOLINTEND(readability-identifier-naming, readability-convert-member-functions-to-static)

  Staged(Staged&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
  Staged& operator=(Staged&&) = delete;
  ~Staged() {
    if (handle_)
      handle_.destroy();
  }

  /// Runs one stage, and throws what that throws. False if it was the last.
  bool advance() {
    handle_.resume();
    if (handle_.promise().failure)
      std::rethrow_exception(handle_.promise().failure);
    return !handle_.done();
  }
  void finish() {
    while (advance()) {
    }
  }

private:
  using Handle = std::coroutine_handle<promise_type>;

  explicit Staged(promise_type& promise) : handle_(Handle::from_promise(promise)) {}

  Handle handle_;
};

} // namespace mcr
