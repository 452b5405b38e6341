// What to save, and where everything goes.
#include "Frame.h"

#include "Arithmetic.h"
#include "analysis/UnitLiveness.h"
#include "ir/Error.h"
#include "target/FramePlanning.h"
#include "target/FrameRequests.h"
#include "target/StackProbes.h"

#include <algorithm>

namespace mcr::powerpc {
namespace {

constexpr std::int64_t kConditionOffset64 = 8;
/// What a displacement reaches, less the caller's linkage area and some padding.
constexpr std::int64_t kNearBytes = 32768 - 64;
/// A restored condition bit needs two, and so does a condition register in a far slot.
constexpr int kEmergencySlots = 2;

} // namespace

PowerPcFrame::PowerPcFrame(Function& fn, const PowerPcTarget& target)
    : FrameLowering(fn, target, kStackAlignment), powerPc_(target), subtarget_(target.subtarget),
      words_(subtarget_.words()), rules_(fn, subtarget_), hasAlloca_(fn.frame.hasVariableSizedObjects()),
      alignment_(rules_.realigns() ? realignment(fn, kStackAlignment) : kStackAlignment) {}

void PowerPcFrame::plan(const FrameUsage& usage) {
  scanBody();
  if (fn.declaration.has("naked")) {
    if (estimateLocals() != 0)
      refuse(fn.where, "a naked function cannot have stack objects");
    return;
  }
  savesLink_ = usage.written.containsAny(description.units(words_.link)) || fn.frame.isReturnAddressTaken;
  tocSave_ = powerPc_.missingTocSave(fn);
  if (tocSave_ && hasAlloca_)
    refuse(fn.where, "after a dynamic allocation, each indirect call must store the TOC pointer itself");
  const std::int64_t savesDepth = placeSaves(usage);
  placeBody(savesDepth, usage);
  if (needsTemporaries_ || depth_ + farthestReach_ > kNearBytes) {
    isPinned_ |= depth_ + farthestReach_ > kNearBytes;
    for (int count = 0; count < kEmergencySlots; ++count)
      addEmergencySlot(words_.anyClass);
    placeBody(savesDepth, usage);
  }
  if (!subtarget_.is64Bit())
    requireFrameUnder2GiB(fn, depth_);
  planProbes();
  for (const PhysReg pointer : {rules_.framePointer, rules_.basePointer})
    if (pointer != PhysReg::None)
      requireIntactPointer(fn, description, pointer);
}

void PowerPcFrame::scanBody() {
  const auto placeholders = rules_.placeholders();
  for (Block& block : fn.blocks) {
    bool writesLink = false, calls = false;
    for (Instr& instr : block.instrs) {
      calls |= description.is(instr, OpcodeFlag::CallFrameSetup) ||
               (description.is(instr, OpcodeFlag::Call) && !description.is(instr, OpcodeFlag::Return));
      for (std::size_t at = 0; at < instr.numOperands; ++at) {
        Operand& operand = instr[at];
        if (operand.isFrame() && !instr.isDebug()) {
          const FrameObject& object = fn.frame.objects[operand.frame()];
          const std::optional<std::int64_t> displacement = directDisplacement(instr, at);
          needsTemporaries_ |= !displacement;
          isPinned_ |= !displacement && object.isFixed;
          farthestReach_ = std::max(farthestReach_, std::abs(displacement.value_or(0)) +
                                                        (object.isFixed ? std::abs(object.offset) : 0));
        } else if (operand.isPhysical() && !description.info(operand.phys()).isAllocatable) {
          writesLink |= operand.isDef() && description.overlap(operand.phys(), reg::LR);
        } else if (operand.isPhysical()) {
          if (operand.isUse() && description.units(operand.phys()).size() > 1)
            readAsParts_.insertAll(description.units(operand.phys()));
          for (const auto& [placeholder, actual] : placeholders) {
            isPinned_ |= operand.phys() == placeholder;
            if (operand.phys() == placeholder)
              operand.setReg(actual);
          }
        }
      }
    }
    isPinned_ |= writesLink && !calls;
  }
}

std::int64_t PowerPcFrame::placeSaves(const FrameUsage& usage) {
  std::vector<PhysReg> written = writtenCalleeSaved(usage);
  std::erase_if(written, [&](PhysReg reg) {
    return description.overlap(reg, reg::LR) || reg == rules_.framePointer || reg == rules_.basePointer;
  });
  if (rules_.realigns())
    written.push_back(rules_.basePointer);

  // Dynamic allocations name the frame pointer's slot as a fixed object.
  std::int64_t depth = 0;
  if (rules_.framePointer != PhysReg::None)
    addSave(rules_.framePointer, -(depth += words_.bytes), words_.bytes);
  for (const FrameObject& object : fn.frame.objects)
    if (object.isFixed && !object.isRemoved)
      depth = std::max(depth, -object.offset);
  if (depth > kNearBytes / 2)
    refuse(fn.where, "a fixed object lies too far below the caller's stack pointer");

  std::size_t placed = 0;
  for (const RegClassId regClass : {rc::F8RC, words_.anyClass, rc::CRRC, rc::VRRC}) {
    const std::uint32_t bytes = description.info(regClass).spillSize;
    // All fields of the condition register share a word.
    std::optional<std::int64_t> shared;
    if (regClass == rc::CRRC && subtarget_.is64Bit())
      shared = kConditionOffset64;
    for (auto reg = written.rbegin(); reg != written.rend(); ++reg) {
      if (!description.contains(regClass, *reg))
        continue;
      if (!shared)
        depth = alignUp(depth + bytes, bytes);
      addSave(*reg, shared.value_or(-depth), bytes);
      if (regClass == rc::CRRC)
        shared = shared.value_or(-depth);
      ++placed;
    }
  }
  if (placed != written.size())
    refuse(fn.where,
           "only whole general, floating-point, vector and condition registers can be callee-saved");
  return depth;
}

void PowerPcFrame::placeBody(std::int64_t savesDepth, const FrameUsage& usage) {
  const Frame& frame = fn.frame;
  const std::int64_t localsDepth = placeLocals(savesDepth, usage, Base::Below);
  const bool needsFrame = savesLink_ || frame.hasCalls || frame.adjustsStack || frame.isFrameAddressTaken ||
                          rules_.framePointer != PhysReg::None || rules_.realigns() ||
                          localsDepth > subtarget_.redZone(fn);
  if (!needsFrame)
    return;
  outgoingBytes_ = std::max(frame.maxCallFrameSize.value_or(0), subtarget_.linkageBytes());
  if (hasAlloca_)
    outgoingBytes_ = alignUp(outgoingBytes_, alignment_);
  depth_ = alignUp(localsDepth + outgoingBytes_, alignment_);

  // Behind large arguments the emergency slots would be out of reach. Between calls the link register is
  // free, and so is the word in which a callee saves it.
  sheltersInLink_ = savesLink_ && !emergencySlots.empty() &&
                    outgoingBytes_ + static_cast<std::int64_t>(alignment_) > kNearBytes;
  if (sheltersInLink_ && !hasAlloca_)
    fn.frame.objects[emergencySlots[1]].offset = subtarget_.linkOffset() - depth_;
}

void PowerPcFrame::planProbes() {
  if (fn.declaration.attribute("probe-stack") != "inline-asm")
    return;
  // Realigning makes one step longer, by less than the alignment.
  const auto slack = static_cast<std::int64_t>(alignment_ - kStackAlignment);
  const std::int64_t interval = std::min(stackProbeInterval(fn), kNearBytes) - slack;
  if (depth_ <= interval)
    return;
  requireUnrolledProbes(fn, depth_, interval);
  probeInterval_ = interval;
}

bool PowerPcFrame::isPlain() const {
  return depth_ <= kNearBytes && !rules_.realigns() && probeInterval_ == 0;
}

bool PowerPcFrame::savesPerPath() const {
  return !isPinned_ && isPlain() && saves.size() <= FrameState::kMostSaves &&
         !fn.frame.isReturnAddressTaken && !fn.frame.isFrameAddressTaken && !fn.callsUnwindInit;
}

// llc orders PowerPC's blocks without repairing their unwind rules, so all that have a frame need the same.
std::optional<StagingRules> PowerPcFrame::staging() const {
  return StagingRules{.stackPointer = words_.stackPointer(),
                      .entryDepth = 0,
                      .linkedDepth = depth_,
                      .bodyDepth = depth_,
                      .leanBodyDepth = depth_,
                      .redZone = 0,
                      .pushable = 0,
                      .isAllOrNothing = true};
}

void PowerPcFrame::stepStackPointer(Emitter& emit, std::int64_t bytes) {
  Arithmetic(emit, words_).add(Operand::def(words_.stackPointer()), words_.stackPointer(), bytes);
}

void PowerPcFrame::lowerCallFrame(Emitter&, const Instr& pseudo, FramePoint&) {
  if (description.is(pseudo, OpcodeFlag::CallFrameDestroy) && !pseudo[1].sameValue(Operand::immediate(0)))
    refuse(pseudo.where(), "callees that pop their arguments (-tailcallopt) are not supported on PowerPC");
}

// A save must not kill what is read later, even if only because it is the undefined part of something.
void PowerPcFrame::finish() {
  if (std::ranges::any_of(saves, [&](const SavedRegister& save) {
        return readAsParts_.containsAny(description.units(save.reg));
      }))
    deriveLiveness(fn, target);
}

} // namespace mcr::powerpc
