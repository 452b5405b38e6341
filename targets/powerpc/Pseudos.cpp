// The pseudos that name a frame object: spills that take several instructions, and dynamic allocation.
//
// A slot holds a condition field or bit at the top of its word, so any other can be restored from it. The
// kill that a spill asks for goes on the last instruction that reads its source.
#include "Arithmetic.h"
#include "Conditions.h"
#include "Frame.h"
#include "ir/Error.h"

namespace mcr::powerpc {
namespace {

/// Expands `value, offset, slot`.
class SlotPseudo {
public:
  SlotPseudo(Emitter& emit, const Subtarget& subtarget, const Instr& pseudo)
      : emit_(emit), description_(emit.description), subtarget_(subtarget), pseudo_(pseudo),
        value_(pseudo[0]), number_(description_.info(value_.phys()).encoding) {
    if (!pseudo[1].isImm() || !pseudo[2].isFrame())
      refuse(pseudo.where(), "expected an offset and a stack object");
    value_.set(RegFlag::Renamable, false);
  }

  void spillField() const {
    const Reg word = scratch();
    read(word, value_);
    rotate(word, 4 * number_, 31);
    access(op::STW, use(word), 0, 4);
  }

  void restoreField() const {
    const Reg word = scratch();
    access(op::LWZ, def(word), 0, 4);
    rotate(word, (32 - (4 * number_)) % 32, 31);
    emit_(op::MTOCRF, {value_, use(word)});
  }

  void spillBit() const {
    const Reg word = scratch();
    const Operand field = Operand::use(fieldOfBit(), RegFlag::Undef);
    emit_.fn.appendOperands(read(word, field), {Operand::implicitUse(value_.reg(), value_.flags)});
    rotate(word, number_, 0);
    access(op::STW, use(word), 0, 4);
  }

  /// This reads and writes the three bits beside it, whose flags the frame pass then derives afresh.
  void restoreBit() const {
    const Reg word = scratch(), merged = scratch();
    const Operand field = Operand::use(fieldOfBit());
    access(op::LWZ, def(word), 0, 4);
    read(merged, field);
    emit_(op::RLWIMI,
          {def(merged), use(merged), use(word), imm((32 - number_) % 32), imm(number_), imm(number_)});
    emit_(op::MTOCRF, {Operand::def(field.reg()), use(merged)});
  }

  /// Moves a tuple by its halves.
  void moveHalves(Opcode opcode, SubRegIdx first, SubRegIdx second, std::uint32_t bytes) const {
    for (const SubRegIdx half : {second, first})
      access(opcode, Operand::use(description_.subReg(value_.phys(), half), value_.flags),
             half == first ? 0 : bytes, bytes);
  }

  /// An accumulator's value is in its vector registers only between `XXMFACC` and `XXMTACC`.
  void moveAccumulator(bool isPrimed) const {
    const auto convert = [&](Opcode opcode) {
      emit_(opcode, {Operand::def(value_.reg()), Operand::use(value_.reg(), value_.flags & RegFlag::Undef)});
    };
    if (isPrimed && value_.isUse())
      convert(op::XXMFACC);
    moveHalves(value_.isUse() ? op::STXVP : op::LXVP, sub::sub_pair0, sub::sub_pair1, 32);
    if (isPrimed && !value_.has(RegFlag::Last))
      convert(op::XXMTACC);
  }

private:
  // A temporary is a whole register, so that one which is borrowed is saved whole. Its low word does the
  // work.
  Reg scratch() const { return emit_.scratch(subtarget_.words().anyClass); }
  Operand use(Reg word, RegFlags flags = 0) const {
    Operand operand = Operand::use(word, flags);
    operand.setReg(word, subtarget_.is64Bit() ? sub::sub_32 : SubRegIdx::None);
    return operand;
  }
  Operand def(Reg word) const { return use(word, RegFlag::Def); }

  PhysReg fieldOfBit() const { return description_.superRegs(value_.phys()).front(); }

  Instr& read(Reg word, const Operand& field) const {
    return readConditions(emit_, def(word), {&field, 1}, subtarget_.has(feature::mfocrf));
  }

  /// Rotates left, and clears the bits after `lastKept`.
  void rotate(Reg word, int count, int lastKept) const {
    if (count != 0 || lastKept != 31)
      emit_(op::RLWINM, {def(word), use(word), imm(count), imm(0), imm(lastKept)});
  }

  void access(Opcode opcode, Operand value, std::int64_t past, std::uint32_t bytes) const {
    Function& fn = emit_.fn;
    const std::int64_t offset = pseudo_[1].imm() + past;
    fn.addMemOperand(emit_(opcode, {value, fn.immediate(offset), pseudo_[2]}),
                     fn.frameAccess(pseudo_[2].frame(), bytes, static_cast<std::int32_t>(offset),
                                    value.isDef(), value.isUse()));
  }

  Emitter& emit_;
  const Description& description_;
  const Subtarget& subtarget_;
  const Instr& pseudo_;
  Operand value_;
  int number_;
};

} // namespace

bool PowerPcFrame::expand(Emitter& emit, const Instr& instr, const FramePoint&) {
  const auto slot = [&] { return SlotPseudo(emit, subtarget_, instr); };
  switch (index(instr.opcode)) {
  case index(op::SPILL_CR): slot().spillField(); break;
  case index(op::RESTORE_CR): slot().restoreField(); break;
  case index(op::SPILL_CRBIT): slot().spillBit(); break;
  case index(op::RESTORE_CRBIT): slot().restoreBit(); break;
  case index(op::SPILL_QUADWORD): slot().moveHalves(op::STD, sub::sub_gp8_x0, sub::sub_gp8_x1, 8); break;
  case index(op::RESTORE_QUADWORD): slot().moveHalves(op::LD, sub::sub_gp8_x0, sub::sub_gp8_x1, 8); break;
  case index(op::SPILL_ACC):
  case index(op::RESTORE_ACC): slot().moveAccumulator(true); break;
  case index(op::SPILL_UACC):
  case index(op::RESTORE_UACC): slot().moveAccumulator(false); break;
  case index(op::DYNALLOC):
  case index(op::DYNALLOC8): allocate(emit, instr); break;
  case index(op::DYNAREAOFFSET):
  case index(op::DYNAREAOFFSET8): Arithmetic(emit, words_).constant(instr[0].reg(), outgoingBytes_); break;
  case index(op::PREPARE_PROBED_ALLOCA_32):
  case index(op::PREPARE_PROBED_ALLOCA_64):
  case index(op::PREPARE_PROBED_ALLOCA_NEGSIZE_SAME_REG_32):
  case index(op::PREPARE_PROBED_ALLOCA_NEGSIZE_SAME_REG_64):
    // The loop that follows needs the aligned size, and the back chain to store at each step.
    Arithmetic(emit, words_).alignDown(instr[1].reg(), instr[2], alignment_);
    loadBackChain(emit, instr[0]);
    break;
  case index(op::SPILL_WACC):
  case index(op::RESTORE_WACC):
  case index(op::SPILL_DMR):
  case index(op::RESTORE_DMR):
  case index(op::SPILL_DMRP):
  case index(op::RESTORE_DMRP): refuse(instr.where(), "dense math registers are not supported");
  default: return false;
  }
  return true;
}

void PowerPcFrame::loadBackChain(Emitter& emit, Operand to) const {
  if (rules_.framePointer == PhysReg::None)
    refuse(emit.location.source, "a dynamic allocation needs a stack object of the type 'variable-sized'");
  if (rules_.realigns())
    Arithmetic(emit, words_).move(to.reg(), rules_.basePointer);
  else
    Arithmetic(emit, words_).add(to, rules_.framePointer, depth_);
}

// The new block takes the place of the outgoing arguments and the linkage area, which move down.
void PowerPcFrame::allocate(Emitter& emit, const Instr& pseudo) const {
  const Arithmetic arithmetic(emit, words_);
  const PhysReg sp = words_.stackPointer();
  const Reg chain = emit.scratch(words_.anyClass);
  Operand negatedSize = pseudo[1];
  if (rules_.realigns()) {
    const Reg aligned = emit.scratch(words_.anyClass);
    arithmetic.alignDown(aligned, negatedSize, alignment_);
    negatedSize = Operand::use(aligned);
  }
  loadBackChain(emit, Operand::def(chain));
  emit(words_.storeUpdateIndexed, {Operand::def(sp), Operand::use(chain), Operand::use(sp), negatedSize});
  arithmetic.add(pseudo[0], sp, outgoingBytes_);
}

} // namespace mcr::powerpc
