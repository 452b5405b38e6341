#include "target/FrameRequests.h"

#include "ir/Error.h"
#include "target/Attributes.h"

#include <algorithm>

namespace mcr {

bool asksForFramePointer(const Function& fn) {
  const std::string_view policy = framePointerPolicy(fn);
  return policy == "all" || (policy.starts_with("non-leaf") && fn.frame.hasCalls);
}

bool asksForRealignment(const Function& fn, std::uint32_t stackAlignment) {
  const Declaration& declaration = fn.declaration;
  return !declaration.has("no-realign-stack") &&
         (fn.frame.maxAlignment > stackAlignment || declaration.has("stackrealign") ||
          declaration.has("alignstack"));
}

std::uint64_t realignment(const Function& fn, std::uint32_t stackAlignment) {
  const std::uint16_t asked = numberAttribute<std::uint16_t>(fn, "alignstack").value_or(0);
  return std::max<std::uint64_t>({fn.frame.maxAlignment, stackAlignment, std::bit_floor(asked)});
}

std::int64_t largestCallFrame(const Function& fn, const Description& description) {
  std::int64_t largest = fn.frame.maxCallFrameSize.value_or(0);
  for (const Block& block : fn.blocks)
    for (const Instr& instr : block.instrs)
      if (description.is(instr, OpcodeFlag::CallFrameSetup) && instr.numOperands != 0 && instr[0].isImm())
        largest = std::max<std::int64_t>(largest, instr[0].imm());
  return largest;
}

void requireIntactPointer(const Function& fn, const Description& description, PhysReg pointer) {
  for (const Block& block : fn.blocks)
    for (const Instr& instr : block.instrs)
      for (const Operand& operand : instr.isInlineAsm() ? instr.operands() : std::span<const Operand>{})
        if (operand.isPhysical() && operand.isDef() && description.overlap(operand.phys(), pointer))
          refuse(instr.where(), "the inline assembly overwrites $" +
                                    std::string(description.nameOf(operand.phys())) +
                                    ", which points to this function's frame");
}

} // namespace mcr
