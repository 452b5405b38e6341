#include "hexagon/BodySurvey.h"

#include "hexagon/StackAccess.h"

namespace mcr::hexagon {
namespace {

constexpr OpcodeFlags kUsesLinkageByConvention =
    OpcodeFlag::CallFrameSetup | OpcodeFlag::CallFrameDestroy | OpcodeFlag::Call | OpcodeFlag::Return;

/// Whether an extender takes the access anywhere that its object may be put.
bool reachesEverywhere(const Function& fn, const Description& description, const Instr& instr,
                       std::size_t at) {
  const Field field = reachOf(description, instr, at);
  const FrameObject& object = fn.frame.objects[instr[at].frame()];
  const std::int64_t granule = object.isFixed ? object.offset : static_cast<std::int64_t>(object.alignment);
  return field.isExtendable && granule % field.scale == 0 && fn.immediateOf(instr[at + 1]) % field.scale == 0;
}

} // namespace

BodySurvey::BodySurvey(const Function& fn, const Description& description, bool usesExtenders) {
  for (const BlockId block : fn.layout) {
    for (const LiveIn& liveIn : fn.blocks[block].liveIns)
      named |= bitsOf(liveIn.reg);
    for (const Instr& instr : fn.blocks[block].instrs) {
      if (instr.isDebug())
        continue;
      RegBits read = 0, written = 0;
      for (std::size_t at = 0; at < instr.numOperands; ++at) {
        (instr[at].isDef() ? written : read) |= bitsOf(instr[at]);
        if (!instr[at].isFrame())
          continue;
        needsScratchVector |= expansionOf(instr.opcode) == Expansion::VectorPredicate;
        mayNeedScratchInteger |= expansionOf(instr.opcode) == Expansion::ThroughInteger || !usesExtenders ||
                                 !reachesEverywhere(fn, description, instr, at);
      }
      named |= read | written;
      hasIndirectCopy |= isIndirectCopy(description, instr);
      if (!description.is(instr, kUsesLinkageByConvention) && instr.opcode != op::PS_aligna)
        namesLinkage |= ((read & bitsOf(kFramePointer)) | (written & bitsOf(reg::D15))) != 0;
    }
  }
  mayNeedScratchInteger |= hasIndirectCopy;
}

bool isIndirectCopy(const Description& description, const Instr& instr) {
  if (!instr.isCopy() || !instr[0].isPhysical() || !instr[1].isPhysical())
    return false;
  const PhysReg to = instr[0].phys(), from = instr[1].phys();
  const auto isControl = [&](PhysReg reg) { return description.contains(rc::CtrRegs, reg); };
  return to != from && (isControl(to) ? isControl(from) || kPredicates.contains(from)
                                      : kPredicates.contains(to) && isControl(from));
}

} // namespace mcr::hexagon
