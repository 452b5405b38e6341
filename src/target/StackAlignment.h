// A module may ask for another stack alignment than its system's, as clang's `-mstack-alignment` does.
#pragma once

#include "target/Backend.h"

namespace mcr {

inline constexpr std::string_view kStackAlignmentFlag = "override-stack-alignment";

/// Refuses a number of bytes that no stack can be aligned to.
void overrideStackAlignment(TargetSpec& spec, std::int64_t bytes);
std::optional<std::uint32_t> stackAlignmentOverride(const TargetSpec& spec);

} // namespace mcr
