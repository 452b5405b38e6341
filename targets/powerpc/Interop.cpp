// What llc keeps about a function outside its MIR, and so has forgotten when it reads the text back.
#include "FrameRules.h"
#include "PowerPcTarget.h"

#include <algorithm>

namespace mcr::powerpc {
namespace {

bool isToc(const Operand& operand) {
  return operand.isPhysical() && (operand.phys() == reg::X2 || operand.phys() == reg::R2);
}

bool namesToc(const Block& block) {
  return std::ranges::any_of(block.instrs, [](const Instr& instr) {
    return !instr.isDebug() && std::ranges::any_of(instr.operands(), isToc);
  });
}

void addLiveIn(Block& block, PhysReg reg) {
  if (std::ranges::count(block.liveIns, reg, &LiveIn::reg) == 0)
    block.liveIns.push_back({reg});
}

/// llc takes the TOC pointer for an ordinary register, which must be seen to hold a value everywhere.
void showTocAsLive(Function& fn, Block& block, const Description& description) {
  addLiveIn(block, reg::X2);
  for (Instr& instr : block.instrs) {
    bool isClobbered = false, isDefined = false;
    for (Operand& operand : instr.operands()) {
      isClobbered |= operand.isMask();
      if (isToc(operand)) {
        operand.set(RegFlag::Last | RegFlag::Renamable, false);
        isDefined |= operand.isDef();
      }
    }
    if (isClobbered && !isDefined && !description.is(instr, OpcodeFlag::Return))
      fn.appendOperands(instr, {Operand::implicitDef(reg::X2)});
  }
}

/// In position-independent code, which the text does not mark, llc reserves r30 in every function, and r29 as
/// the base pointer. It rejects a reserved register that is renamable.
void pinPicRegisters(Function& fn, bool realigns) {
  for (Block& block : fn.blocks)
    for (Instr& instr : block.instrs)
      for (Operand& operand : instr.operands())
        if (operand.isPhysical() && (operand.phys() == reg::R30 || (realigns && operand.phys() == reg::R29)))
          operand.set(RegFlag::Renamable, false);
}

} // namespace

void PowerPcTarget::annotateForLlc(Function& fn) const {
  if (!subtarget.is64Bit()) {
    const FrameRules rules(fn, subtarget);
    pinPicRegisters(fn, rules.realigns());
    if (rules.picBase != PhysReg::None)
      addLiveIn(fn.blocks[fn.entry()], rules.picBase);
    return;
  }
  if (std::ranges::none_of(fn.blocks, namesToc))
    return;
  for (const BlockId block : fn.layout)
    showTocAsLive(fn, fn.blocks[block], description);
  // If llc lowers the frame, it saves the register, and kills it there unless it is an argument.
  if (std::ranges::count(fn.liveIns, reg::X2, &FunctionLiveIn::reg) == 0)
    fn.liveIns.push_back({reg::X2});
}

// llc removes all the stores when it means to put one into the prologue.
std::optional<std::int64_t> PowerPcTarget::missingTocSave(const Function& fn) const {
  if (!subtarget.is64Bit())
    return std::nullopt;
  const auto isOnStack = [](const Instr& instr, std::size_t at) {
    return instr[at].isImm() && instr[at + 1].sameValue(Operand::use(reg::X1));
  };
  std::optional<std::int64_t> reloaded;
  for (const Block& block : fn.blocks) {
    for (const Instr& instr : block.instrs) {
      if (instr.opcode == op::STD && isToc(instr[0]) && isOnStack(instr, 1))
        return std::nullopt;
      if ((instr.opcode == op::BCTRL8_LDinto_toc || instr.opcode == op::BCTRL8_LDinto_toc_RM) &&
          isOnStack(instr, 0))
        reloaded = instr[0].imm();
    }
  }
  return reloaded;
}

std::string_view PowerPcTarget::whyLlcCannotLowerFrame(const Function& fn) const {
  if (fn.frame.hasVariableSizedObjects())
    return "it allocates on the stack dynamically";
  if (missingTocSave(fn))
    return "its prologue must save the TOC pointer";
  if (FrameRules(fn, subtarget).picBase != PhysReg::None)
    return "it keeps the PIC base in $r30";
  return fn.frame.isReturnAddressTaken ? "it reads its return address from the stack" : "";
}

} // namespace mcr::powerpc
