// What llc loses between printing MIR and reading it back, where it would not say so itself.
#pragma once

#include "Translation.h"

namespace mcr::cc {

/// Why llc could not finish any file with these options correctly; empty if it can.
std::string findHazard(const Translation& translation);

/// The same for one file, from its MIR.
std::string findHazard(const Translation& translation, std::string_view mir);

/// Whether every function has the same target features. Only then can llc be given `-mattr`, which overrides
/// each function's own.
bool hasUniformFeatures(std::string_view mir);

} // namespace mcr::cc
