// The two ways in which work on a function ends early. The driver turns both into diagnostics.
#pragma once

#include "ir/Location.h"

#include <string>

namespace mcr {

/// The input is malformed, or cannot be rewritten correctly.
struct InputError {
  SourcePos where; ///< If unknown, the diagnostic points at the function.
  std::string message;
};

/// A mistake of ours, such as a result that the checker rejects.
struct InternalError {
  SourcePos where;
  std::string message;
};

[[noreturn]] void refuse(SourcePos where, std::string message);
[[noreturn]] void bug(SourcePos where, std::string message);

} // namespace mcr
