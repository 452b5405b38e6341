#include "target/ConstantMemory.h"

#include <algorithm>

namespace mcr {

bool readsOnlyConstantMemory(const Function& fn, const Instr& instr) {
  const std::span<const MemOperand> memory = fn.memoryOf(instr);
  return !memory.empty() && std::ranges::all_of(memory, [&](const MemOperand& access) {
    if (access.stores || access.flags.isVolatile())
      return false;
    if (access.base == MemBase::Frame) {
      // A tail call overwrites the incoming arguments with its own.
      const FrameObject& object = fn.frame.objects[access.frame];
      return object.isFixed && object.isImmutable && !fn.frame.hasTailCall;
    }
    return access.base != MemBase::Other || (access.invariant && access.dereferenceable);
  });
}

} // namespace mcr
