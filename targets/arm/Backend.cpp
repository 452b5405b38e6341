#include "ArmTarget.h"
#include "target/Features.h"

namespace mcr::arm {
namespace {

constexpr Architecture kArchitectures[] = {{"arm", "arm"}, {"thumb", "thumb"}};

bool ownsTriple(std::string_view triple) { return describesTriple(mode::arm, triple); }

std::unique_ptr<Target> makeTarget(const TargetSpec& spec) {
  return std::make_unique<ArmTarget>(Subtarget(spec));
}

} // namespace

extern const Backend backend;
constexpr Backend backend{
    .name = "arm", .architectures = kArchitectures, .ownsTriple = ownsTriple, .makeTarget = makeTarget};

} // namespace mcr::arm
