#include "target/Features.h"

#include "ir/Error.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/TargetParser/Triple.h>

namespace mcr {
namespace {

/// The row for the triple's very sub-architecture, else the first for its architecture.
const TripleInfo* findTriple(const Description& description, std::string_view spelling) {
  const llvm::Triple triple{llvm::StringRef(spelling)};
  const TripleInfo* found = nullptr;
  for (const TripleInfo& row : description.triples)
    if (row.arch == triple.getArch() && (found == nullptr || row.subArch == triple.getSubArch()))
      found = &row;
  return found;
}

FeatureSet featuresOfCpu(const Description& description, const TargetSpec& spec) {
  const TripleInfo* triple = findTriple(description, spec.triple);
  if (!spec.cpu.empty() && spec.cpu != "generic") {
    if (const FeatureInfo* cpu = description.findCpu(spec.cpu))
      return triple != nullptr ? cpu->implied | triple->withAnyCpu : cpu->implied;
    if (!spec.ignoresUnknownNames)
      refuse(SourcePos::Unknown, "'" + spec.cpu + "' is not a CPU of " + spec.triple);
  }
  return triple != nullptr ? triple->withoutCpu : FeatureSet{};
}

void turnOff(const Description& description, Feature feature, FeatureSet& features) {
  for (const Feature other : IdRange<Feature>(description.features.size()))
    if (description.info(other).implied.contains(feature))
      features.erase(other);
}

} // namespace

bool describesTriple(const Description& description, std::string_view triple) {
  return findTriple(description, triple) != nullptr;
}

FeatureSet resolveFeatures(const Description& description, const TargetSpec& spec) {
  FeatureSet features = featuresOfCpu(description, spec);
  for (llvm::StringRef name : llvm::split(spec.features, ',')) {
    if (name.empty())
      continue;
    const bool off = name.consume_front("-");
    if (!off)
      name.consume_front("+");
    const std::optional<Feature> feature = description.findFeature(name.lower());
    if (feature && off)
      turnOff(description, *feature, features);
    else if (feature)
      features |= description.info(*feature).implied;
    else if (!spec.ignoresUnknownNames)
      refuse(SourcePos::Unknown, "'" + name.str() + "' is not a feature of " + spec.triple);
  }
  return features;
}

} // namespace mcr
