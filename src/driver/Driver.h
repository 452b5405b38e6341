// The core's front door: MIR text in, MIR text or a diagnostic out. It opens no file and keeps no state.
#pragma once

#include "driver/Options.h"
#include "driver/Result.h"
#include "target/Backend.h"

namespace mcr {

/// Receives the output piece by piece, in source order, from one thread at a time. What its methods throw
/// ends the run and reaches the caller.
class Consumer {
public:
  virtual ~Consumer() = default;
  /// `preamble` is the text before the first function.
  virtual void begin(std::string_view preamble, std::size_t functions) = 0;
  /// The last call may be for a function that failed.
  virtual void take(const FunctionResult& result) = 0;
  /// This much more of the input has been dealt with. Unlike the others, it is called by any thread at any
  /// time.
  virtual void noteRead(std::size_t /*bytes*/) {}
};

/// A zero byte must follow `input`. Returns the first error in source order, if there is one; what the
/// consumer has received is then incomplete. Throws `UsageError`.
std::optional<Diagnostic> rewriteModule(std::string_view input, const Options& options,
                                        std::span<const Backend* const> backends, Consumer& consumer);

/// A consumer for callers that want the whole text at once.
class TextConsumer : public Consumer {
public:
  void begin(std::string_view preamble, std::size_t) override { text = preamble; }
  void take(const FunctionResult& result) override { text += result.text; }

  std::string text;
};

} // namespace mcr
