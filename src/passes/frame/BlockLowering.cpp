#include "passes/frame/BlockLowering.h"

#include "analysis/EdgeCode.h"
#include "analysis/UnitLiveness.h"
#include "ir/Error.h"
#include "passes/frame/DebugAddresses.h"

#include <algorithm>

namespace mcr::frame {
namespace {

std::optional<std::size_t> frameOperand(const Instr& instr) {
  for (std::size_t at = 0; at < instr.numOperands; ++at)
    if (instr[at].isFrame())
      return at;
  return std::nullopt;
}

} // namespace

BlockLowering::BlockLowering(FrameLowering& hooks, const RegSet& reserved, const Survey& survey,
                             const Stages* stages)
    : hooks_(hooks), fn_(hooks.fn), description_(hooks.description), reserved_(reserved), survey_(survey),
      stages_(stages), entryShifts_(fn_.blocks.size()) {}

Emitter BlockLowering::emitter(std::vector<Instr>& list, const Instr& at) const {
  list.clear();
  return {fn_, description_, list, at.location};
}

void BlockLowering::run(BlockId id) {
  Block& block = fn_.blocks[id];
  block.callFrameSize = 0;
  if (!survey_.blocks[id].needsLowering && id != fn_.entry() && !hooks_.expandsCopies)
    return;
  state_ = stages_ != nullptr ? stages_->states[id] : FrameState{};
  point_ = {.shift = entryShifts_[id], .depth = state_.depth};
  inCallSequence_ = survey_.blocks[id].startsInCallSequence;
  out_.clear();
  shifts_.assign(1, {0, point_.shift});
  const std::size_t temporaries = fn_.vregs.size();

  if (id == fn_.entry())
    enter(block);
  lowerInstrs(block);
  block.instrs.assign(out_.begin(), out_.end());
  if (fn_.vregs.size() != temporaries)
    scavenge(block);
  for (const Successor& successor : block.successors)
    if (inCallSequence_ && !fn_.blocks[successor.block].isLandingPad)
      entryShifts_[successor.block] = point_.shift;
}

void BlockLowering::lowerInstrs(const Block& block) {
  const std::span<const Instr> instrs = block.instrs;
  for (std::size_t at = 0, end = 0; at < instrs.size(); at = end) {
    end = endOfBundle(instrs, at);
    point_.rest = instrs.subspan(end);
    const std::span<const Instr> bundle = instrs.subspan(at, end - at);
    const auto isExit = [&](const Instr& instr) { return description_.is(instr, OpcodeFlag::Return); };
    if (bundle.size() == 1) {
      if (isExit(instrs[at]))
        leave(block, instrs[at]);
      else
        lower(instrs[at]);
      continue;
    }
    for (const Instr& member : bundle) {
      const std::size_t position = out_.size();
      if (isExit(member))
        leave(block, member);
      else
        lower(member);
      if (out_.size() != position + 1)
        refuse(member.where(), "the frame needs more instructions here, which a bundle cannot take");
      out_.back().flags |= member.flags & InstrFlag::Bundled;
    }
  }
}

void BlockLowering::lower(const Instr& instr) {
  const OpcodeInfo& info = description_.info(instr.opcode);
  const bool namesObject = frameOperand(instr).has_value();
  if (instr.isDebug()) {
    out_.push_back(instr);
    if (namesObject)
      resolveDebugAddresses(out_.back(), hooks_, point_, stages_ != nullptr ? stages_->bodyDepth : 0);
    return;
  }
  if (namesObject && info.has(OpcodeFlag::Meta))
    return;

  Emitter emit = emitter(made_, instr);
  if (info.has(OpcodeFlag::CallFrameSetup | OpcodeFlag::CallFrameDestroy)) {
    inCallSequence_ = info.has(OpcodeFlag::CallFrameSetup);
    hooks_.lowerCallFrame(emit, instr, point_);
    append(made_, instr.origin);
    noteShift();
    return;
  }
  const bool isOffered = namesObject || (instr.isCopy() ? hooks_.expandsCopies
                                                        : info.has(OpcodeFlag::Pseudo | OpcodeFlag::Call));
  if (isOffered && hooks_.expand(emit, instr, point_))
    append(made_, instr.origin);
  else if (namesObject)
    append(instr);
  else
    out_.push_back(instr);
  if (inCallSequence_) {
    made_.clear();
    hooks_.afterArgument(emit, instr, point_);
    append(made_, OriginId::None);
    noteShift();
  }
}

void BlockLowering::noteShift() {
  if (shifts_.back().second != point_.shift)
    shifts_.emplace_back(out_.size(), point_.shift);
}

void BlockLowering::append(std::span<const Instr> made, OriginId origin) {
  for (Instr instr : made) {
    if (instr.opcode != op::CFI_INSTRUCTION)
      instr.origin = origin;
    append(instr);
  }
}

void BlockLowering::append(const Instr& instr) {
  const std::optional<std::size_t> at = frameOperand(instr);
  if (!at) {
    out_.push_back(instr);
    return;
  }
  const std::size_t first = out_.size();
  Emitter emit(fn_, description_, out_, instr.location,
               instr.flags & (InstrFlag::FrameSetup | InstrFlag::FrameDestroy));
  hooks_.eliminate(emit, instr, *at, point_);
  const std::span<Instr> made = std::span(out_).subspan(first);
  bool namesMore = false;
  for (Instr& part : made) {
    part.origin = instr.origin;
    namesMore |= frameOperand(part).has_value();
  }
  if (namesMore) {
    const std::vector<Instr> again(made.begin(), made.end());
    out_.erase(out_.begin() + static_cast<std::ptrdiff_t>(first), out_.end());
    append(again, instr.origin);
  }
}

void BlockLowering::enter(const Block& block) {
  LiveUnits live(fn_, description_, reserved_);
  live.addLiveIns(block);
  made_.clear();
  Emitter emit(fn_, description_, made_, Location(block.where, TextId::None), InstrFlag::FrameSetup);
  if (stages_ != nullptr)
    hooks_.emitTransition(emit, stages_->outside, state_, live.units);
  else
    hooks_.emitPrologue(emit, live.units);
  append(made_, OriginId::None);
}

void BlockLowering::leave(const Block& block, const Instr& exit) {
  LiveUnits live(fn_, description_, reserved_);
  const bool isConditional = !description_.is(exit, OpcodeFlag::Barrier) || hooks_.target.isPredicated(exit);
  if (isConditional)
    for (const Successor& successor : block.successors)
      live.addLiveIns(fn_.blocks[successor.block]);
  live.stepBackward(exit);
  Emitter emit = emitter(made_, exit);
  emit.flags = InstrFlag::FrameDestroy;
  const FramePoint body = point_;
  if (stages_ != nullptr) {
    hooks_.emitTransition(emit, {state_.saved, state_.depth + point_.shift}, stages_->outside, live.units);
    point_ = {.depth = stages_->outside.depth};
  }
  hooks_.emitEpilogue(emit, exit, live.units);

  const bool followsBranch = !out_.empty() && description_.is(out_.back(), OpcodeFlag::Terminator);
  const bool goesOn = !block.successors.empty() || !std::ranges::all_of(body.rest, &Instr::isDebug);
  if (made_.size() > 1 && (followsBranch || (isConditional && goesOn)))
    refuse(exit.where(), "a conditional return or tail call cannot take the frame down");
  if (!made_.empty())
    made_.back().origin = exit.origin;
  // The caller goes on to use a restored register, even one that the return reads.
  for (Operand& operand : made_.empty() ? std::span<Operand>{} : made_.back().operands())
    if (operand.isPhysical() && operand.isKill() &&
        std::ranges::any_of(hooks_.saves, [&](const SavedRegister& save) {
          return fn_.frame.objects[save.slot].calleeSavedRestored &&
                 description_.overlap(save.reg, operand.phys());
        }))
      operand.set(RegFlag::Last, false);
  for (const Instr& instr : made_)
    append(instr);
  point_ = body;
}

void BlockLowering::scavenge(Block& block) {
  if (!scavenger_)
    scavenger_.emplace(fn_, hooks_.target);
  scavenger_->run(block, *this);
}

void BlockLowering::moveBorrowed(Emitter& emit, const Loan& loan, bool saves) {
  const auto whole = [&](const Instr& instr) {
    return !instr.has(InstrFlag::FrameSetup | InstrFlag::FrameDestroy);
  };
  if (!whole(out_[saves ? loan.position : loan.position - 1]))
    refuse(emit.location.source, "no register is free for building or taking down the frame");
  if (loan.slot >= hooks_.emergencySlots.size() ||
      fn_.frame.objects[hooks_.emergencySlots[loan.slot]].size < description_.info(loan.regClass).spillSize)
    refuse(emit.location.source, "no register is free for a temporary, and the frame has no emergency slot");

  const SlotRef slot{hooks_.emergencySlots[loan.slot]};
  made_.clear();
  Emitter access(fn_, description_, made_, emit.location);
  if (!(saves ? hooks_.target.storeToSlot(access, loan.reg, true, loan.regClass, slot)
              : hooks_.target.loadFromSlot(access, loan.reg, loan.regClass, slot)))
    refuse(emit.location.source, "no register is free for a temporary, and none of its class can be stored");
  const auto next =
      std::ranges::upper_bound(shifts_, loan.position, {}, [](const auto& s) { return s.first; });
  const FramePoint point{.shift = std::prev(next)->second, .depth = state_.depth};
  for (const Instr& instr : made_) {
    if (const std::optional<std::size_t> at = frameOperand(instr))
      hooks_.eliminate(emit, instr, *at, point);
    else
      emit.out.push_back(instr);
  }
}

} // namespace mcr::frame
