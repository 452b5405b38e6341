#include "target/Features.h"
#include "x86/Statepoints.h"
#include "x86/X86Target.h"
#include "x86/X87.h"

namespace mcr::x86 {
namespace {

constexpr std::string_view kPassNames[] = {kStatepointPassName, kX87PassName};

constexpr Architecture kArchitectures[] = {{"x86", "i686"}, {"x86-64", "x86_64"}};

bool ownsTriple(std::string_view triple) { return describesTriple(mode::bits64, triple); }

std::unique_ptr<Target> makeTarget(const TargetSpec& spec) {
  return std::make_unique<X86Target>(spec, resolveFeatures(mode::bits64, spec));
}

} // namespace

extern const Backend backend;
constexpr Backend backend{.name = "x86",
                          .architectures = kArchitectures,
                          .passNames = kPassNames,
                          .ownsTriple = ownsTriple,
                          .makeTarget = makeTarget};

} // namespace mcr::x86
