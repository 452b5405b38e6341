#include "hexagon/CloseReloads.h"

#include "hexagon/Tables.h"

namespace mcr::hexagon {
namespace {

/// In instructions. llc's scheduler seldom brings a store and a load together from farther apart.
constexpr std::size_t kCloseDistance = 32;
/// Reserved and read-only, so no code minds what is said to write it.
constexpr PhysReg kToken = reg::PKTCOUNTLO;

} // namespace

void separateCloseReloads(Function& fn, const Description& description) {
  struct Store {
    Instr* instr = nullptr;
    std::size_t position = 0;
  };
  IdVector<FrameId, Store> latest(fn.frame.objects.size());
  std::size_t position = kCloseDistance;
  for (const BlockId block : fn.layout) {
    for (Instr& instr : fn.blocks[block].instrs) {
      if (instr.isDebug())
        continue;
      position += description.is(instr, OpcodeFlag::Call) ? kCloseDistance : 1;
      const std::span<const MemOperand> memory = fn.memoryOf(instr);
      if (memory.size() != 1 || memory.front().base != MemBase::Frame ||
          instr.has(InstrFlag::FrameSetup | InstrFlag::Bundled) ||
          fn.frame.objects[memory.front().frame].kind != FrameObjectKind::SpillSlot)
        continue;
      Store& store = latest[memory.front().frame];
      if (memory.front().loads && position - store.position <= kCloseDistance) {
        fn.appendOnce(*store.instr, Operand::implicitDef(kToken));
        fn.appendOnce(instr, Operand::implicitUse(kToken));
      }
      if (memory.front().stores)
        store = {&instr, position};
    }
  }
}

} // namespace mcr::hexagon
