#pragma once

#include "ir/Function.h"

#include <memory>

namespace mcr {

struct KeptText;

/// A function together with the parts of its document that only the printer needs. Its views point into the
/// module, which must outlive it.
struct ParsedFunction {
  ParsedFunction();
  ParsedFunction(ParsedFunction&&) noexcept;
  ParsedFunction& operator=(ParsedFunction&&) noexcept;
  ~ParsedFunction();

  Function function;
  std::unique_ptr<KeptText> kept;
  /// Set once registers are allocated. It matters for a function that had no virtual registers to begin with,
  /// whose `noVRegs: false` is otherwise printed as it came.
  bool isAllocated = false;
};

} // namespace mcr
