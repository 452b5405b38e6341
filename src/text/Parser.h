#pragma once

#include "target/Description.h"
#include "text/LinePatterns.h"
#include "text/Module.h"
#include "text/ParsedFunction.h"

namespace mcr {

/// Reads and validates one function. Any thread may call it, for the functions in any order. Throws
/// `InputError`.
ParsedFunction parseFunction(const Module& module, const FunctionSource& source,
                             const Description& description, LinePatterns& patterns);

} // namespace mcr
