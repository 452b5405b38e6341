#include "passes/frame/DebugAddresses.h"

#include "analysis/DebugExpression.h"

#include <algorithm>

namespace mcr::frame {
namespace {

std::string offsetSteps(std::int64_t offset) {
  if (offset >= 0)
    return offset == 0 ? "" : "DW_OP_plus_uconst, " + std::to_string(offset);
  return "DW_OP_constu, " + std::to_string(-offset) + ", DW_OP_minus";
}

/// With steps in front, a plain `DBG_VALUE` could mean something else: a value would become a location, or a
/// location the start of a computation. This keeps the meaning.
void keepMeaning(Instr& instr, debug::Words& words, std::string& steps, std::uint64_t objectSize) {
  const auto fragment = std::find(words.begin(), words.end(), "DW_OP_LLVM_fragment");
  if (!instr[1].isImm() && fragment == words.begin() && !steps.empty()) {
    words.insert(fragment, "DW_OP_stack_value");
  } else if (instr[1].isImm() && debug::computesValue(words)) {
    steps.append(steps.empty() ? "" : ", ").append("DW_OP_deref_size, " + std::to_string(objectSize));
    instr[1] = Operand::use({}, RegFlag::Debug);
  }
}

} // namespace

void resolveDebugAddresses(Instr& instr, const FrameLowering& hooks, const FramePoint& point,
                           std::int64_t bodyDepth) {
  // llc itself follows the slots that a DBG_PHI names.
  if (instr.opcode == op::DBG_PHI)
    return;
  const std::size_t variable = debug::variablePosition(instr);
  for (std::size_t at = 0; at < instr.numOperands; ++at) {
    if (!instr[at].isFrame())
      continue;
    const FrameId id = instr[at].frame();
    const FrameObject& object = hooks.fn.frame.objects[id];
    std::optional<debug::Words> words;
    if (instr.numOperands > variable + 1 && instr[variable + 1].hasText() && !object.isRemoved &&
        object.kind != FrameObjectKind::VariableSized && (variable == 0 ? at >= 2 : at == 0))
      words = debug::expressionOf(hooks.fn, instr);
    instr[at] = Operand::use({}, RegFlag::Debug);
    if (!words)
      continue;
    const FrameAddress address =
        hooks.locate(id, {.shift = point.shift, .depth = object.isFixed ? point.depth : bodyDepth});
    std::string steps = offsetSteps(address.offset);
    if (instr.opcode == op::DBG_VALUE)
      keepMeaning(instr, *words, steps, object.size);
    debug::insertSteps(hooks.fn, instr, *words, at, steps);
    instr[at].setReg(address.base);
  }
}

} // namespace mcr::frame
