// A back end for a load/store machine with a hand-written description. The forms of its opcodes say where
// values, offsets and frame indices stand, so spill code, moves and folds need only the opcodes' names.
#pragma once

#include "target/Target.h"

namespace mcr {

/// The store and the load that move a whole register of a class.
struct SpillOpcodes {
  RegClassId regClass;
  Opcode store, load;
};

struct Conventions {
  std::span<const PhysReg> reserved, calleeSaved;
  /// Fills the register operands that a move or a slot access has no use for.
  PhysReg zero = PhysReg::None;
  std::span<const SpillOpcodes> spills;
  /// Opcodes that copy when all sources of the result's class are one register. `COPY` becomes the first that
  /// fits.
  std::span<const Opcode> moves;
  Opcode jump;
};

class DescribedTarget : public Target {
public:
  DescribedTarget(const Description& description, const Conventions& conventions)
      : Target(description), conventions_(conventions) {}

  void requireSupported(const Function& fn) const override;
  RegSet reservedRegisters(const Function& fn) const override;

  bool storeToSlot(Emitter& emit, PhysReg reg, bool kill, RegClassId regClass, SlotRef slot) const override;
  bool loadFromSlot(Emitter& emit, PhysReg reg, RegClassId regClass, SlotRef slot) const override;
  std::optional<SlotAccess> slotAccess(const Function& fn, const Instr& instr) const override;
  std::optional<CopyOperands> moveOperands(const Instr& instr) const override;

  /// Only moves fold: into a store of their source or a load of their result.
  std::optional<FoldForm> foldForm(const Function& fn, const Instr& instr, OperandMask operands,
                                   SlotShape shape) const override;
  Instr foldSlot(Function& fn, const Instr& instr, OperandMask operands, FoldForm form,
                 SlotRef slot) const override;

  void emitJump(Emitter& emit, BlockId to) const override;
  /// The machine's own instruction for a copy between two physical registers.
  Instr& emitMove(Emitter& emit, Operand to, Operand from) const;

protected:
  std::span<const PhysReg> conventionCalleeSaved(const Function&) const override {
    return conventions_.calleeSaved;
  }
  /// Refuses an instruction that no machine could run or that the frame pass could not finish.
  virtual void requireValid(const Function& fn, const Instr& instr) const;

private:
  const SpillOpcodes* findSpill(RegClassId regClass) const;
  std::optional<Opcode> findMove(PhysReg to, PhysReg from) const;
  void requireMove(const Function& fn, const Instr& copy) const;
  void requireAddress(const Function& fn, const Instr& instr, std::size_t at) const;
  void emitAccess(Emitter& emit, Opcode opcode, Operand value, SlotRef slot, std::uint32_t bytes) const;

  Conventions conventions_;
};

/// Whether the triple starts with this architecture, which LLVM need not know.
inline bool hasArchitecture(std::string_view triple, std::string_view architecture) {
  return triple.substr(0, triple.find('-')) == architecture;
}

} // namespace mcr
