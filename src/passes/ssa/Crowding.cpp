#include "passes/ssa/Crowding.h"

#include "analysis/UnitLiveness.h"

#include <llvm/ADT/STLExtras.h>

namespace mcr::ssa {
namespace {

std::uint32_t countRegisters(const UnitSet& units, const Target& target) {
  const Description& description = target.description;
  std::uint32_t count = 0;
  UnitSet counted;
  units.forEach([&](RegUnit unit) {
    const PhysReg whole = target.footprint(description.unitRoots[index(unit)]);
    count += description.info(whole).isAllocatable && !counted.contains(unit) ? 1 : 0;
    counted.insertAll(description.units(whole));
  });
  return count;
}

} // namespace

IdVector<VReg, Crowding> measureCrowding(const Function& fn, const Target& target, const RegSet& reserved) {
  IdVector<VReg, Crowding> crowding(fn.vregs.size());
  for (const BlockId id : fn.layout) {
    LiveUnits live(fn, target.description, reserved);
    live.addLiveOuts(fn.blocks[id]);
    for (const Instr& instr : llvm::reverse(fn.blocks[id].instrs)) {
      if (instr.isDebug())
        continue;
      const auto isRead = [](const Operand& operand) {
        return !operand.isDef() || operand.isTied() || operand.qualifier != 0 ||
               operand.has(RegFlag::EarlyClobber);
      };
      Crowding reading, writing{.fixed = live.units};
      live.stepBackward(instr);
      reading.fixed = live.units;
      for (const Operand& operand : instr.operands()) {
        if (operand.isVirtual()) {
          reading.values += isRead(operand) && !(operand.isDef() && operand.isTied()) ? 1 : 0;
          writing.bytes = reading.bytes +=
              target.description.info(fn.vregs[operand.virt()].regClass).spillSize;
          writing.values += operand.isDef() ? 1 : 0;
        } else if (operand.isPhysical() && operand.isDef() && !reserved.contains(operand.phys())) {
          writing.fixed.insertAll(target.description.units(operand.phys()));
          if (operand.has(RegFlag::EarlyClobber))
            reading.fixed.insertAll(target.description.units(operand.phys()));
        }
      }
      for (Crowding* phase : {&reading, &writing})
        phase->valuesAndFixed = phase->values == 0 ? 0 : phase->values + countRegisters(phase->fixed, target);
      for (const Operand& operand : instr.operands()) {
        if (operand.isVirtual() && isRead(operand))
          crowding[operand.virt()].add(reading);
        if (operand.isVirtual() && (operand.isDef() || operand.isTied()))
          crowding[operand.virt()].add(writing);
      }
    }
  }
  return crowding;
}

} // namespace mcr::ssa
