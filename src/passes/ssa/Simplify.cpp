#include "passes/ssa/Simplify.h"

#include "analysis/DebugNumbers.h"
#include "ir/Error.h"
#include "passes/ssa/Part.h"

#include <algorithm>
#include <utility>

namespace mcr::ssa {
namespace {

/// Whether the instruction only moves lanes into the virtual register that is its first operand.
bool isMove(const Instr& instr) {
  if (instr.numOperands == 0 || !instr[0].isVirtual() || !instr[0].isDef())
    return false;
  const Opcode opcode = instr.opcode;
  return isPlainCopy(instr) || isVirtualImplicitDef(instr) || opcode == op::PHI ||
         opcode == op::REG_SEQUENCE || opcode == op::INSERT_SUBREG || opcode == op::EXTRACT_SUBREG ||
         (opcode == op::SUBREG_TO_REG && instr.numOperands == 4);
}

void requireWellFormedPhi(const Instr& phi, bool opensBlock) {
  bool valid = phi.numOperands % 2 == 1 && phi[0].isVirtual() && phi[0].isDef() && phi[0].qualifier == 0;
  for (std::size_t at = 1; valid && at < phi.numOperands; at += 2)
    valid = phi[at].isVirtual() && phi[at].isUse() && phi[at + 1].isBlock();
  if (!valid)
    refuse(phi.where(), "a PHI defines one virtual register from pairs of a virtual register and a block");
  if (!opensBlock)
    refuse(phi.where(), "a PHI must stand at the start of its block, outside any bundle");
}

class Simplifier {
public:
  Simplifier(Function& fn, const Target& target, const RegSet& reserved)
      : fn_(fn), description_(target.description), reserved_(reserved), values_(fn.vregs.size()) {}

  void run() {
    moveNumbersToDebugPhis(fn_, isMove);
    for (const BlockId block : fn_.layout)
      findDefinitions(fn_.blocks[block].instrs);
    for (const BlockId block : fn_.layout)
      rewriteReads(fn_.blocks[block].instrs);
    markWhatMovesNeed();
    removeUnneededMoves();
  }

private:
  struct Value {
    /// Its only definition, if that is a move outside bundles.
    const Instr* move = nullptr;
    std::uint32_t definitions = 0;
    /// For a copy of a reserved register, the `epoch_` during which the two are equal.
    std::uint32_t epoch = 0;
    bool isNeeded = false;
  };

  void findDefinitions(std::span<const Instr> instrs) {
    bool amongPhis = true;
    for (std::size_t at = 0; at < instrs.size(); ++at) {
      const Instr& instr = instrs[at];
      if (instr.opcode == op::PHI)
        requireWellFormedPhi(instr, amongPhis && !isInBundle(instrs, at));
      else
        amongPhis &= instr.isDebug();
      for (const Operand& operand : instr.operands()) {
        if (!operand.isVirtual())
          continue;
        if (fn_.vregs[operand.virt()].regClass == RegClassId::None && !instr.isDebug())
          refuse(instr.where(), "a virtual register has no register class");
        if (operand.isDef()) {
          Value& value = values_[operand.virt()];
          value.move =
              ++value.definitions == 1 && isMove(instr) && !isInBundle(instrs, at) ? &instr : nullptr;
        }
      }
    }
  }

  bool isRemovable(const Instr& instr) const {
    return isMove(instr) && values_[instr[0].virt()].move == &instr;
  }

  void rewriteReads(std::span<Instr> instrs) {
    ++epoch_;
    mirrored_ = {};
    for (Instr& instr : instrs) {
      if (instr.isDebug())
        continue;
      const bool removable = isRemovable(instr);
      for (Operand& operand : instr.operands()) {
        if (!operand.isVirtual() || operand.isDef())
          continue;
        if (values_[operand.virt()].move != nullptr)
          bypassMove(instr, operand);
        if (!removable && operand.isVirtual() && !operand.isUndef())
          need(operand.virt());
      }
      followReservedRegisters(instr, removable);
    }
  }

  void bypassMove(const Instr& reader, Operand& use) {
    const Value& value = values_[use.virt()];
    const Instr& move = *value.move;
    if (move.opcode == op::IMPLICIT_DEF || (move.isCopy() && move[1].isUndef())) {
      use.set(RegFlag::Undef);
      return;
    }
    if (!move.isCopy() || !move[1].isPhysical() || move[0].qualifier != 0)
      return;
    const PhysReg reg = move[1].phys();
    const bool holds =
        reserved_.contains(reg) && (description_.info(reg).isConstant || value.epoch == epoch_);
    const bool takesPhysical = reader.isCopy() || index(reader.opcode) >= index(op::Shared::Count);
    if (holds && takesPhysical && !use.isTied() && use.qualifier == 0 && !use.isImplicit() &&
        description_.contains(fn_.vregs[use.virt()].regClass, reg)) {
      use.setReg(reg);
      use.set(RegFlag::Last, false);
    }
  }

  /// Starts a new epoch where a reserved register that has been copied may change.
  void followReservedRegisters(const Instr& instr, bool removable) {
    if (removable && instr.isCopy() && instr[1].isPhysical() && reserved_.contains(instr[1].phys())) {
      values_[instr[0].virt()].epoch = epoch_;
      mirrored_.insertAll(description_.units(instr[1].phys()));
      anyMirrored_ = epoch_;
    }
    if (anyMirrored_ != epoch_)
      return;
    const auto changes = [&](const Operand& operand) {
      return operand.isMask() || (operand.isPhysical() && operand.isDef() &&
                                  mirrored_.containsAny(description_.units(operand.phys())));
    };
    if (instr.isInlineAsm() || description_.is(instr, OpcodeFlag::Call) ||
        std::ranges::any_of(instr.operands(), changes))
      ++epoch_;
  }

  void need(VReg reg) {
    Value& value = values_[reg];
    if (!std::exchange(value.isNeeded, true) && value.move != nullptr)
      work_.push_back(value.move);
  }

  void markWhatMovesNeed() {
    while (!work_.empty()) {
      const Instr& move = *work_.back();
      work_.pop_back();
      for (const Operand& operand : move.operands())
        if (operand.isVirtual() && operand.isUse() && !operand.isUndef())
          need(operand.virt());
    }
  }

  bool vanishes(VReg reg) const { return values_[reg].move != nullptr && !values_[reg].isNeeded; }

  /// Points a debug operand past the copies that are about to vanish, or at nothing.
  void salvage(Operand& operand) const {
    constexpr unsigned kLongestChain = 8;
    for (unsigned step = 0; operand.isVirtual() && vanishes(operand.virt()); ++step) {
      const Instr& move = *values_[operand.virt()].move;
      if (step < kLongestChain && isVirtualCopy(move) && move[0].qualifier == 0 &&
          values_[move[1].virt()].definitions == 1 && (operand.qualifier == 0 || move[1].qualifier == 0))
        operand.setReg(move[1].reg(), operand.qualifier == 0 ? move[1].sub() : operand.sub());
      else
        operand.setReg({});
    }
  }

  void removeUnneededMoves() {
    for (Block& block : fn_.blocks)
      for (Instr& instr : block.instrs)
        if (instr.isDebug())
          for (Operand& operand : instr.operands())
            salvage(operand);
    for (Block& block : fn_.blocks)
      std::erase_if(block.instrs,
                    [&](const Instr& instr) { return isMove(instr) && vanishes(instr[0].virt()); });
  }

  Function& fn_;
  const Description& description_;
  const RegSet& reserved_;
  IdVector<VReg, Value> values_;
  std::vector<const Instr*> work_;
  UnitSet mirrored_;
  std::uint32_t epoch_ = 0, anyMirrored_ = 0;
};

} // namespace

void simplify(Function& fn, const Target& target, const RegSet& reserved) {
  Simplifier(fn, target, reserved).run();
}

} // namespace mcr::ssa
