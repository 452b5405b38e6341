// Turns frame indices into a base register and a displacement.
#include "ir/Error.h"
#include "x86/Address.h"
#include "x86/Frame.h"
#include "x86/Operands.h"

#include <llvm/ADT/StringRef.h>

#include <utility>

namespace mcr::x86 {
namespace {

/// Takes the offset, if there is one, off the end of a symbol.
std::uint64_t takeOffset(llvm::StringRef& symbol) {
  llvm::StringRef head = symbol.take_front(symbol.find_last_not_of("0123456789abcdefABCDEFx") + 1);
  llvm::StringRef digits = symbol.drop_front(head.size());
  const unsigned base = digits.consume_front("0x") ? 16 : 10;
  head = head.rtrim();
  // A hyphen right after a name is part of that name.
  const bool isNegative =
      head.size() > 1 && head.back() == '-' && llvm::StringRef(" \t\")>+").contains(head.end()[-2]);
  head = isNegative ? head.drop_back().rtrim() : head;
  std::uint64_t offset = 0;
  if ((!head.consume_back("+") && !isNegative) || digits.getAsInteger(base, offset))
    return 0;
  symbol = head.rtrim();
  return isNegative ? -offset : offset;
}

/// `@g + 4` with 8 more is `@g + 12`.
std::string withOffset(llvm::StringRef symbol, std::int64_t more) {
  const std::uint64_t offset = takeOffset(symbol) + more;
  const bool isNegative = static_cast<std::int64_t>(offset) < 0;
  return symbol.str() + (isNegative ? " - " : " + ") + std::to_string(isNegative ? -offset : offset);
}

bool startsAddress(const Instr& instr, std::size_t at) {
  return at + AddressSize <= instr.numOperands && instr[at + Scale].isImm() && instr[at + Index].isReg() &&
         (isNumber(instr[at + Displacement]) || instr[at + Displacement].hasText()) &&
         instr[at + Segment].isReg();
}

} // namespace

FrameAddress X86Frame::locate(FrameId id, const FramePoint& point) const {
  const FrameObject& object = fn.frame.objects[id];
  const std::int64_t offset =
      object.offset - (object.isFixed && object.offset >= 0 && isInterruptHandler(fn) ? words_.size : 0);
  if (isLinked(point.depth) && (object.isFixed || !registers_.realigns))
    return {words_.fp, offset + linkedDepth_};
  if (registers_.basePointer != PhysReg::None && !object.isFixed)
    return {registers_.basePointer, offset + bodyDepth_};
  return {words_.sp, offset + point.depth + point.shift};
}

void X86Frame::eliminate(Emitter& emit, Instr instr, std::size_t at, const FramePoint& point) {
  const FrameObject& object = fn.frame.objects[instr[at].frame()];
  if (object.kind == FrameObjectKind::VariableSized)
    refuse(instr.where(), "a variable-sized object has no fixed address");
  if (description.is(instr, OpcodeFlag::Return) && !object.isFixed && point.depth != bodyDepth_)
    refuse(instr.where(), "a tail call cannot read a local, as the frame has gone");
  auto [base, offset] = locate(instr[at].frame(), point);
  // Collectors walk the stack by frame sizes, and expect offsets from the stack pointer.
  if (instr.opcode == op::STATEPOINT && !registers_.isDynamic && !registers_.realigns) {
    base = words_.sp;
    offset = object.offset + point.depth + point.shift;
  }
  if (instr.opcode == op::LOCAL_ESCAPE) {
    instr[at] = fn.immediate(offset);
    emit.out.push_back(instr);
    return;
  }
  if (x86_.is64Bit && !x86_.isLp64 && instr.opcode != op::LEA64_32r && instr.opcode != op::LEA64r)
    base = description.subReg(base, sub::sub_32bit);
  instr[at] = Operand::use(base);

  if (instr.opcode == op::STACKMAP || instr.opcode == op::PATCHPOINT || instr.opcode == op::STATEPOINT) {
    if (at + 1 == instr.numOperands || !instr[at + 1].isImm())
      refuse(instr.where(), "a frame index in a stack map needs an offset after it");
    instr[at + 1] = fn.immediate(offset + instr[at + 1].imm());
  } else if (startsAddress(instr, at)) {
    setDisplacement(emit, instr, at, offset);
  } else {
    refuse(instr.where(), "a frame index must be the base of an address");
  }

  const bool onlyCopies = instr.opcode == words_.lea && instr.numOperands == 1 + AddressSize &&
                          isNoReg(instr[1 + Index]) && isNoReg(instr[1 + Segment]) &&
                          instr[1 + Displacement].sameValue(Operand::immediate(0));
  if (onlyCopies)
    emit(words_.move, {instr[0], instr[1]}).notes = instr.notes;
  else
    emit.out.push_back(instr);
}

void X86Frame::setDisplacement(Emitter& emit, Instr& instr, std::size_t first, std::int64_t offset) const {
  Operand& displacement = instr[first + Displacement];
  if (isNumber(displacement))
    offset = static_cast<std::int64_t>(static_cast<std::uint64_t>(offset) + fn.immediateOf(displacement));
  if (!x86_.isLp64)
    offset = static_cast<std::int32_t>(offset);
  if (!fitsSigned(offset, 32)) {
    const Reg far = emit.scratch(rc::GR64_NOREX_NOSP);
    emit(op::MOV64ri, {Operand::def(far), fn.immediate(std::exchange(offset, 0))});
    if (isNoReg(instr[first + Index])) {
      instr[first + Scale] = Operand::immediate(1);
      instr[first + Index] = Operand::kill(far);
    } else {
      emit(op::LEA64r, {Operand::def(far), instr[first + x86::Base], Operand::immediate(1),
                        Operand::kill(far), Operand::immediate(0), Operand::noReg()});
      instr[first + x86::Base] = Operand::kill(far);
    }
  }
  if (isNumber(displacement))
    displacement = Operand::immediate(offset);
  else if (offset != 0)
    displacement.payload =
        fn.textOperand(displacement.kind, withOffset(fn.textOf(displacement), offset)).payload;
}

} // namespace mcr::x86
