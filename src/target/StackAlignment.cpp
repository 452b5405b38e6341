#include "target/StackAlignment.h"

#include "ir/Error.h"

#include <bit>

namespace mcr {

void overrideStackAlignment(TargetSpec& spec, std::int64_t bytes) {
  constexpr std::int64_t kLargest = 1 << 16;
  if (bytes <= 0 || bytes > kLargest || !std::has_single_bit(static_cast<std::uint64_t>(bytes)))
    refuse(SourcePos::Unknown,
           "'" + std::string(kStackAlignmentFlag) + "' must be a power of two up to 65536");
  spec.switches.push_back(std::string(kStackAlignmentFlag) + "=" + std::to_string(bytes));
}

std::optional<std::uint32_t> stackAlignmentOverride(const TargetSpec& spec) {
  for (const std::string& given : spec.switches)
    if (given.starts_with(kStackAlignmentFlag))
      return std::stoul(given.substr(kStackAlignmentFlag.size() + 1));
  return std::nullopt;
}

} // namespace mcr
