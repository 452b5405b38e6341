#include "ir/Error.h"
#include "x86/X86Target.h"

namespace mcr::x86 {

std::unique_ptr<FrameLowering> X86Target::frameLowering(Function& fn) const {
  refuse(fn.where, "x86 frames are not supported");
}

std::string_view X86Target::whyLlcCannotLowerFrame(const Function&) const { return {}; }

} // namespace mcr::x86
