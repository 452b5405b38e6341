// Follows the stack pointer through call sequences: room for arguments, pushes, and callees that pop.
#include "ir/Error.h"
#include "x86/Frame.h"

#include <algorithm>

namespace mcr::x86 {
namespace {

constexpr OpcodeFlags kCallFrame = OpcodeFlag::CallFrameSetup | OpcodeFlag::CallFrameDestroy;

/// DW_CFA_GNU_args_size, by which the unwinder drops the arguments on the way to a landing pad.
std::string argumentsDirective(std::uint64_t bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text = "escape 0x2e";
  do {
    const unsigned byte = (bytes & 0x7f) | (bytes > 0x7f ? 0x80 : 0);
    text.append(", 0x").append({kDigits[byte / 16], kDigits[byte % 16]});
    bytes >>= 7;
  } while (bytes != 0);
  return text;
}

} // namespace

std::int64_t pushedBytes(Opcode opcode) {
  switch (opcode) {
  case op::PUSH32i:
  case op::PUSH32i8:
  case op::PUSH32r:
  case op::PUSH32rmm:
  case op::PUSHF32:
  case op::PUSH32rmr: return 4;
  case op::PUSH64i8:
  case op::PUSH64i32:
  case op::PUSH64r:
  case op::PUSH64rmm:
  case op::PUSHF64:
  case op::PUSH64rmr: return 8;
  case op::POP32r:
  case op::POPF32: return -4;
  case op::POP64r:
  case op::POPF64: return -8;
  default: return 0;
  }
}

// The input's directives for its pushes are relative, and would not survive the merging of steps.
bool X86Frame::expand(Emitter&, const Instr& instr, const FramePoint&) {
  return pushesArguments_ && instr.opcode == op::CFI_INSTRUCTION && instr.numOperands != 0 &&
         instr[0].hasText() && fn.textOf(instr[0]).starts_with("adjust_cfa_offset");
}

void X86Frame::shiftTo(Emitter& emit, std::int64_t shift, FramePoint& point) {
  if (shift == point.shift)
    return;
  stepStackPointer(emit, point.shift - shift);
  point.shift = shift;
  noteDepth(emit, point.depth + shift);
}

/// Whether used arguments can stay on the stack until the next call or the epilogue moves it anyway.
bool X86Frame::canLeaveArguments(std::span<const Instr> rest) const {
  if (reservesCallFrame() || registers_.isDynamic)
    return false;
  for (const Instr& instr : rest) {
    if (instr.isDebug())
      continue;
    if (description.is(instr, OpcodeFlag::CallFrameSetup))
      return true;
    if (description.is(instr, OpcodeFlag::Return))
      return description.is(instr, OpcodeFlag::Barrier);
    const auto namesStackPointer = [&](const Operand& operand) {
      return operand.reg() == reg::RSP || operand.reg() == reg::ESP;
    };
    if (description.is(instr, OpcodeFlag::Call | OpcodeFlag::Terminator) || instr.isInlineAsm() ||
        std::ranges::any_of(instr.operands(), [&](const Operand& operand) {
          return operand.isReg() && namesStackPointer(operand);
        }))
      return false;
  }
  return false;
}

void X86Frame::lowerCallFrame(Emitter& emit, const Instr& pseudo, FramePoint& point) {
  if (description.is(pseudo, OpcodeFlag::CallFrameDestroy)) {
    if (point.shift != 0 && !canLeaveArguments(point.rest))
      shiftTo(emit, 0, point);
    return;
  }
  if (reservesCallFrame())
    return;
  const std::int64_t bytes = alignUp(pseudo[0].imm(), stackAlignment);
  const std::int64_t pushed = pseudo.numOperands > 2 && pseudo[2].isImm() ? pseudo[2].imm() : 0;
  if (pushed < 0 || pushed > bytes)
    refuse(pseudo.where(), "the call sequence pushes more than its size");
  shiftTo(emit, bytes - pushed, point);
  if (hasLandingPads_)
    emit.cfi(argumentsDirective(bytes));
}

void X86Frame::afterArgument(Emitter& emit, const Instr& instr, FramePoint& point) {
  std::int64_t bytes = pushesArguments_ ? pushedBytes(instr.opcode) : 0;
  if (description.is(instr, OpcodeFlag::Call)) {
    const auto end = std::ranges::find_if(
        point.rest, [&](const Instr& next) { return description.is(next, kCallFrame | OpcodeFlag::Call); });
    if (end != point.rest.end() && description.is(*end, OpcodeFlag::CallFrameDestroy) && (*end)[1].isImm())
      bytes = -std::max((*end)[1].imm(), 0);
  }
  if (bytes != 0)
    noteDepth(emit, point.depth + (point.shift += bytes));
}

} // namespace mcr::x86
