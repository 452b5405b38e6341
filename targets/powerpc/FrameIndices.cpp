// Turns frame indices into a base register and a displacement. A far offset takes an `ADDIS` into a
// temporary, so no instruction ever changes its opcode.
#include "Arithmetic.h"
#include "Frame.h"

#include <algorithm>

namespace mcr::powerpc {
namespace {

/// Their displacements lack the low two bits, or four.
constexpr Opcode kWordStepped[] = {op::LD,         op::STD,           op::LWA,          op::LWA_32,
                                   op::STQ,        op::LXSD,          op::STXSD,        op::LXSSP,
                                   op::STXSSP,     op::DFLOADf32,     op::DFLOADf64,    op::DFSTOREf32,
                                   op::DFSTOREf64, op::SPILLTOVSR_LD, op::SPILLTOVSR_ST};
constexpr Opcode kQuadwordStepped[] = {op::LXV, op::STXV, op::LXVP, op::STXVP, op::LQ};

/// How an instruction takes the address at one of its operands.
struct Addressing {
  enum class Form : std::uint8_t {
    Displaced, ///< A register and a 16-bit displacement.
    Recorded,  ///< A register and any offset, for a stack map.
    Indexed,   ///< The second of two registers; the first is zero, or the text has a displacement there.
    Register,
  };

  Addressing(const Function& fn, const Description& description, const Instr& instr, std::size_t at) {
    const auto isNumber = [&](std::size_t other) {
      return other < instr.numOperands &&
             (instr[other].isImm() || instr[other].kind == OperandKind::WideImmediate);
    };
    const bool isRecorded =
        instr.opcode == op::STACKMAP || instr.opcode == op::PATCHPOINT || instr.opcode == op::STATEPOINT;
    const bool adds = instr.opcode == op::ADDI || instr.opcode == op::ADDI8 || instr.opcode == op::PADDI8;
    if ((isRecorded || adds) && isNumber(at + 1)) {
      form = isRecorded ? Form::Recorded : Form::Displaced;
      field = at + 1;
    } else if (description.is(instr, OpcodeFlag::MayLoad | OpcodeFlag::MayStore) && isNumber(at - 1)) {
      form = description.operandClass(instr.opcode, at - 1) == RegClassId::None ? Form::Displaced
                                                                                : Form::Indexed;
      field = at - 1;
    }
    if (form != Form::Register)
      displacement = fn.immediateOf(instr[field]);
    if (std::ranges::count(kWordStepped, instr.opcode) != 0)
      step = 4;
    else if (std::ranges::count(kQuadwordStepped, instr.opcode) != 0)
      step = 16;
  }

  Form form = Form::Register;
  std::size_t field = 0;
  std::int64_t displacement = 0, step = 1;
};

} // namespace

FrameAddress PowerPcFrame::locate(FrameId object, const FramePoint& point) const {
  const FrameObject& info = fn.frame.objects[object];
  if (sheltersInLink_ && hasAlloca_ && object == emergencySlots[1])
    return {words_.stackPointer(), subtarget_.linkOffset()};
  if (info.isFixed && rules_.realigns())
    return {rules_.basePointer, info.offset};
  return {rules_.framePointer != PhysReg::None ? rules_.framePointer : words_.stackPointer(),
          info.offset + point.depth};
}

std::optional<std::int64_t> PowerPcFrame::directDisplacement(const Instr& instr, std::size_t at) const {
  const Addressing addressing(fn, description, instr, at);
  const FrameObject& object = fn.frame.objects[instr[at].frame()];
  const std::int64_t aligned = object.isFixed ? object.offset : static_cast<std::int64_t>(object.alignment);
  const bool expands = description.is(instr, OpcodeFlag::SideEffects);
  if (addressing.form != Addressing::Form::Displaced || expands || !fitsSigned(addressing.displacement, 32) ||
      (aligned | addressing.displacement) % addressing.step != 0)
    return std::nullopt;
  return addressing.displacement;
}

void PowerPcFrame::eliminate(Emitter& emit, Instr instr, std::size_t at, const FramePoint& point) {
  if (sheltersInLink_ && instr[at].frame() == emergencySlots[0]) {
    emit(instr[0].isDef() ? words_.fromLink : words_.toLink, {instr[0]});
    return;
  }
  const Addressing addressing(fn, description, instr, at);
  auto [base, offset] = locate(instr[at].frame(), point);
  offset = static_cast<std::int64_t>(static_cast<std::uint64_t>(offset) + addressing.displacement);
  const Arithmetic arithmetic(emit, words_);
  if (addressing.form == Addressing::Form::Recorded) {
    instr[at] = Operand::use(base);
    instr[addressing.field] = fn.immediate(offset);
  } else if (addressing.form == Addressing::Form::Displaced) {
    const NearAddress near = arithmetic.approach(base, offset, addressing.step);
    instr[at] = Operand::use(near.base);
    instr[addressing.field] = Operand::immediate(near.offset);
  } else {
    const bool isIndexed = addressing.form == Addressing::Form::Indexed;
    const Reg address =
        emit.scratch(isIndexed && fitsSigned(offset, 16) ? words_.anyClass : words_.baseClass);
    arithmetic.add(Operand::def(address), base, offset, address);
    instr[at] = Operand::use(address);
    if (isIndexed)
      instr[addressing.field] = Operand::use(words_.zero);
  }
  // In 64 bits, a 32-bit addition names the low half of its base.
  if (Operand& whole = instr[at]; subtarget_.is64Bit() && instr.opcode == op::ADDI) {
    if (whole.isVirtual())
      whole.setReg(whole.reg(), sub::sub_32);
    else
      whole.setReg(description.subReg(whole.phys(), sub::sub_32));
  }
  emit.out.push_back(instr);
}

} // namespace mcr::powerpc
