// What the embedded LLVM IR says about a function.
#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace mcr {

struct Attribute {
  std::string_view name;  ///< Without quotes: `optsize`, `frame-pointer`.
  std::string_view value; ///< Without quotes or parentheses; may be empty.
};

/// The default stands for a function that the IR does not mention.
struct Declaration {
  std::optional<std::string_view> attribute(std::string_view name) const {
    for (const Attribute& attribute : attributes)
      if (attribute.name == name)
        return attribute.value;
    return std::nullopt;
  }
  bool has(std::string_view name) const { return attribute(name).has_value(); }
  bool optimizesForSize() const { return has("optsize") || has("minsize"); }
  bool needsUnwindInfo() const {
    return has("uwtable") || !has("nounwind") || hasPersonality || hasDebugInfo;
  }

  std::string_view callingConvention; ///< As spelled (`fastcc`, `cc 10`); empty for C.
  /// The text between the parameter list's parentheses, for attributes such as `nest` and `swifterror`.
  std::string_view parameters;
  std::span<const Attribute> attributes;
  bool isDefinition = false;
  /// Calls reach this very body: neither the linker nor the loader can put another in its place.
  bool isFinal = false;
  bool isVariadic = false;
  bool hasPersonality = false;
  bool hasDebugInfo = false;
};

} // namespace mcr
