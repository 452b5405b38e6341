// From a triple, a CPU and a feature list to the features that are on.
#pragma once

#include "target/Backend.h"

namespace mcr {

/// Whether the description lists the triple's architecture.
bool describesTriple(const Description& description, std::string_view triple);

/// Starts from what the triple and the CPU imply, then applies the list from left to right: `+a` also turns
/// on what `a` implies, and `-a` also turns off what implies `a`. Refuses names that the description lacks.
FeatureSet resolveFeatures(const Description& description, const TargetSpec& spec);

} // namespace mcr
