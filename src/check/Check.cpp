#include "check/Check.h"

namespace mcr {

void verifyInput(const Function&, const Target&) {}

Function beginRewrite(Function& fn) {
  std::uint32_t count = 0;
  for (const BlockId block : fn.layout)
    for (Instr& instr : fn.blocks[block].instrs) {
      instr.origin = static_cast<OriginId>(++count);
      instr.flags &= ~InstrFlag::Claims;
    }
  return fn.snapshot();
}

void checkRewrite(Rewrite, const Function&, Function&, const Target&) {}

} // namespace mcr
