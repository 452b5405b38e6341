// llc copies its table of all metadata for each `!DIExpression(...)` that it reads in a function's body. That
// takes minutes on a large file with debug information, whereas a reference by number costs nothing.
#pragma once

#include <string>

namespace mcr::cc {

/// The same MIR, with each expression defined once in the embedded IR and named by its number.
std::string numberDebugExpressions(std::string_view mir);

} // namespace mcr::cc
