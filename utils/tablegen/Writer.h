// Turns a model into C++.
#pragma once

#include "Model.h"

namespace mcr::tablegen {

inline constexpr std::string_view kBanner = "// Written by mcr-tablegen. Do not edit.\n// NOLINTBEGIN\n";
inline constexpr std::string_view kTrailer = "// NOLINTEND\n";

/// Names what does not fit the description's types; empty if all does.
std::string findExceededLimit(const Model& model);
/// A header with a named constant for each row, and each mode's description.
std::string writeConstants(const Model& model);
std::string writeRareOpcodes(const Model& model);
std::string writeTables(const Model& model);

} // namespace mcr::tablegen
