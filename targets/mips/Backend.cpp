#include "MipsTarget.h"
#include "target/Features.h"
#include "target/StackAlignment.h"
#include "target/TextOnlyTarget.h"

#include <llvm/TargetParser/Triple.h>

namespace mcr::mips {
namespace {

constexpr Architecture kArchitectures[] = {{"mips", "mips"}, {"mipsel", "mipsel"}};

bool ownsTriple(std::string_view triple) { return describesTriple(mode::bits32, triple); }

std::unique_ptr<Target> makeTarget(const TargetSpec& spec) {
  const FeatureSet features = resolveFeatures(mode::bits32, spec);
  const llvm::Triple triple(spec.triple);
  if (triple.isArch64Bit())
    return std::make_unique<TextOnlyTarget>(mode::bits64, "MIPS64");
  return std::make_unique<MipsTarget>(features, !triple.isLittleEndian(),
                                      stackAlignmentOverride(spec).value_or(kStackAlignment));
}

} // namespace

extern const Backend backend;
constexpr Backend backend{
    .name = "mips", .architectures = kArchitectures, .ownsTriple = ownsTriple, .makeTarget = makeTarget};

} // namespace mcr::mips
