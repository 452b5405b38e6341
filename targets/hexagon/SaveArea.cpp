// The highest fixed object marks the first unnamed stack argument, and the area is the object that ends
// there. But if the parameters take every register, there is no area, and that object is the last parameter.
#include "hexagon/SaveArea.h"

#include "hexagon/Registers.h"
#include "ir/Error.h"
#include "target/Attributes.h"

namespace mcr::hexagon {
namespace {

constexpr unsigned kArgumentRegisters = 6;

/// The size of the type that `text` starts with, or 0 if it is not a simple one.
std::uint64_t typeBits(std::string_view text) {
  std::uint64_t lanes = 1;
  if (const std::size_t times = text.find(" x "); text.starts_with('<') && times != std::string_view::npos) {
    lanes = leadingNumber<std::uint32_t>(text.substr(1)).value_or(0);
    text.remove_prefix(times + 3);
  }
  if (text.starts_with('i'))
    return lanes * leadingNumber<std::uint32_t>(text.substr(1)).value_or(0);
  if (text.starts_with("ptr") || text.starts_with("float"))
    return lanes * 32;
  if (text.starts_with("half"))
    return lanes * 16;
  return text.starts_with("double") ? lanes * 64 : 0;
}

bool parametersTakeLastRegister(const Function& fn) {
  unsigned next = 0;
  for (std::string_view list = fn.declaration.parameters; !list.empty() && next < kArgumentRegisters;) {
    const std::string_view parameter = takeParameter(list);
    const std::uint64_t bits = typeBits(parameter);
    const bool isHvxVector = parameter.starts_with('<') && bits >= 512;
    if (parameter.starts_with("...") || parameter.find(" byval(") != std::string_view::npos || isHvxVector)
      continue;
    if (bits == 0 || bits > 64)
      refuse(fn.where, "cannot tell which registers the parameter '" + std::string(parameter) +
                           "' of this variadic function takes");
    // A pair starts at an even register. One that no longer fits leaves r5 to nobody.
    if (bits > 32 && next == kArgumentRegisters - 1)
      return false;
    next += bits > 32 ? 2 + (next % 2) : 1;
  }
  return next == kArgumentRegisters;
}

} // namespace

std::optional<SaveArea> findSaveArea(const Function& fn) {
  if (!fn.declaration.isVariadic || !fn.frame.hasVAStart)
    return std::nullopt;
  std::int64_t unnamed = 0;
  for (const FrameObject& object : fn.frame.objects)
    if (object.isFixed)
      unnamed = std::max(unnamed, object.offset);
  for (const FrameObject& object : fn.frame.objects) {
    const auto bytes = static_cast<std::int64_t>(object.size);
    if (object.isFixed && (bytes == 8 || bytes == 16 || bytes == 24) && object.offset == unnamed - bytes &&
        object.offset >= kLinkage && !parametersTakeLastRegister(fn))
      return SaveArea{.namedBytes = object.offset - kLinkage, .bytes = bytes};
  }
  return std::nullopt;
}

} // namespace mcr::hexagon
