// The types of LLVM IR that are spelled as one word, integers aside.
#pragma once

#include <string_view>

namespace mcr {

bool isFloatType(std::string_view word);
bool isNamedType(std::string_view word);

} // namespace mcr
