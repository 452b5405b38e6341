// A call clobbers what its convention allows and its callee really changes. The masks are set before the
// first pass, so the allocator and the checker see the same ones, and a function's own set is read off its
// checked, final code.
//
// Sets hold registers rather than units: a convention may keep the low half of a vector register whose high
// half has no unit of its own.
//
// Only blocks from which the function can return count. Control also comes back to a caller by unwinding or
// by `longjmp`, with any register changed, so calls that have a landing pad and all calls of a function that
// returns twice keep their convention's mask.
#include "driver/Clobbers.h"

#include "analysis/Buckets.h"
#include "analysis/UnitLiveness.h"

#include <algorithm>
#include <map>

namespace mcr {
namespace {

/// Attributes under which code runs in a function that its instructions do not show.
constexpr std::string_view kHidingAttributes[] = {"naked",
                                                  "patchable-function",
                                                  "patchable-function-entry",
                                                  "fentry-call",
                                                  "function-instrument",
                                                  "xray-instruction-threshold",
                                                  "fn_ret_thunk_extern",
                                                  "split-stack",
                                                  "zero-call-used-regs",
                                                  "speculative_load_hardening"};

bool showsAllItsCode(const Function& fn) {
  return !fn.exposesReturnsTwice && !fn.callsEhReturn && fn.frame.isCalleeSavedInfoValid &&
         !fn.layout.empty() && std::ranges::none_of(kHidingAttributes, [&](std::string_view name) {
           return fn.declaration.has(name);
         });
}

bool unwindsLocally(const Function& fn, const Block& block) {
  return std::ranges::any_of(block.successors,
                             [&](Successor to) { return fn.blocks[to.block].isLandingPad; });
}

bool mayLeave(const Block& block, const Description& description) {
  const OpcodeFlags exits = OpcodeFlag::Return | (block.successors.empty() ? OpcodeFlag::Branch : 0);
  return std::ranges::any_of(block.instrs, [&](const Instr& instr) { return description.is(instr, exits); });
}

std::vector<BlockId> blocksThatCanReturn(const Function& fn, const Description& description) {
  std::vector<std::pair<BlockId, BlockId>> edges;
  edges.reserve(2 * fn.layout.size());
  for (const BlockId block : fn.layout)
    for (const Successor& successor : fn.blocks[block].successors)
      edges.emplace_back(successor.block, block);
  const Buckets<BlockId, BlockId> predecessors(fn.blocks.size(), edges);
  IdVector<BlockId, std::uint8_t> seen(fn.blocks.size());
  std::vector<BlockId> found;
  const auto add = [&](BlockId block) {
    if (std::exchange(seen[block], 1) == 0)
      found.push_back(block);
  };
  for (const BlockId block : fn.layout)
    if (mayLeave(fn.blocks[block], description))
      add(block);
  for (std::size_t next = 0; next < found.size(); ++next)
    for (const BlockId from : predecessors[found[next]])
      add(from);
  return found;
}

RegSet allRegisters(const Description& description) {
  RegSet all;
  const std::size_t count = description.registers.size();
  std::fill_n(all.words.begin(), count / 64, ~std::uint64_t{0});
  if (count % 64 != 0)
    all.words[count / 64] = (std::uint64_t{1} << (count % 64)) - 1;
  all.erase(PhysReg::None);
  return all;
}

RegSet registersTouching(const UnitSet& units, const Description& description) {
  RegSet touching;
  units.forEach(
      [&](RegUnit unit) { description.insertWithAliases(touching, description.unitRoots[index(unit)]); });
  return touching;
}

/// The registers that touch the units, with all their parts: a mask that keeps a register keeps those too.
RegSet wholeRegisters(const UnitSet& units, const Description& description) {
  const RegSet touching = registersTouching(units, description);
  RegSet whole = touching;
  touching.forEach([&](PhysReg reg) {
    for (const SubRegister& part : description.subRegs(reg))
      whole.insert(part.reg);
  });
  return whole;
}

/// The registers in which values may live, and their parts.
RegSet valueRegisters(const Function& fn, const Target& target) {
  const Description& description = target.description;
  RegSet usable;
  (allRegisters(description) - target.reservedRegisters(fn)).forEach([&](PhysReg reg) {
    if (!description.info(reg).isAllocatable)
      return;
    usable.insert(reg);
    for (const SubRegister& part : description.subRegs(reg))
      usable.insert(part.reg);
  });
  return usable;
}

/// Makes each mask of a function once.
class MaskPool {
public:
  MaskPool(Function& fn, const Description& description) : fn_(fn), description_(description) {}

  /// The mask that preserves `more` on top of `convention`.
  MaskId with(MaskId convention, const RegSet& more) {
    RegSet preserved = fn_.masks[convention].preserved | more;
    if (preserved == fn_.masks[convention].preserved)
      return convention;
    const auto [entry, isNew] = known_.try_emplace({convention, preserved.words});
    if (isNew) {
      addTuples(preserved, more);
      entry->second =
          fn_.masks.add({.preserved = preserved, .clobberedUnits = description_.unitsClobbered(preserved)});
    }
    return entry->second;
  }

private:
  /// A pair may owe one half to the convention and the other to `more`.
  void addTuples(RegSet& preserved, const RegSet& more) const {
    const auto isKept = [&](const SubRegister& part) {
      return preserved.contains(part.reg) || description_.info(part.reg).coveredBySubRegs;
    };
    more.forEach([&](PhysReg reg) {
      for (const PhysReg whole : description_.superRegs(reg))
        if (!preserved.contains(whole) && description_.info(whole).coveredBySubRegs &&
            std::ranges::all_of(description_.subRegs(whole), isKept))
          preserved.insert(whole);
    });
  }

  Function& fn_;
  const Description& description_;
  std::map<std::pair<MaskId, decltype(RegSet::words)>, MaskId> known_;
};

} // namespace

const RegSet* CallClobbers::clobbersOfCallee(const Function& fn, const Instr& call) const {
  if (index(call.opcode) < index(op::Shared::Count))
    return nullptr;
  const auto isGlobal = [](const Operand& operand) { return operand.kind == OperandKind::Global; };
  const std::span<const OperandInfo> declared = target_.description.operands(call.opcode);
  const std::size_t at = std::ranges::find_if(call.operands(), isGlobal) - call.operands().begin();
  // A flag on the name may send the call through a stub or a table.
  if (std::ranges::count_if(call.operands(), isGlobal) != 1 || at >= declared.size() ||
      declared[at].type == OperandType::Memory || call[at].targetFlags() != TargetFlagsId::None)
    return nullptr;
  const std::optional<std::size_t> callee = module_.functionNamedBy(fn.textOf(call[at]));
  if (!callee || !std::ranges::binary_search(finished_, *callee) || !sets_[*callee])
    return nullptr;
  return &*sets_[*callee];
}

void CallClobbers::widenMasks(Function& fn) {
  firstWidened_ = fn.masks.size();
  const auto isKnown = [&](std::uint32_t callee) { return sets_[callee].has_value(); };
  if (fn.exposesReturnsTwice || fn.frame.isCalleeSavedInfoValid || std::ranges::none_of(finished_, isKnown))
    return;
  const Description& description = target_.description;
  const RegSet usable = valueRegisters(fn, target_);
  MaskPool pool(fn, description);
  for (Block& block : fn.blocks) {
    if (unwindsLocally(fn, block))
      continue;
    for (Instr& instr : block.instrs) {
      const bool comesBack =
          description.is(instr, OpcodeFlag::Call) && !description.is(instr, OpcodeFlag::Return);
      const RegSet* clobbers =
          comesBack && !instr.has(InstrFlag::Bundled) ? clobbersOfCallee(fn, instr) : nullptr;
      if (clobbers == nullptr)
        continue;
      for (Operand& operand : instr.operands()) {
        if (!operand.isMask())
          continue;
        const MaskId convention = operand.mask();
        operand.payload = index(pool.with(convention, usable - *clobbers));
        conventions_.resize(fn.masks.size() - firstWidened_, convention);
      }
    }
  }
}

/// False if the instruction may write anything.
bool CallClobbers::addWrites(const Function& fn, const Instr& instr, RegSet& defined, RegSet& kept) const {
  // Assembly that omits a clobber works as long as its function is a black box, so it must stay one.
  if (instr.isInlineAsm())
    return false;
  const Description& description = target_.description;
  const bool isCall = description.is(instr, OpcodeFlag::Call);
  const RegSet* callee =
      isCall && description.is(instr, OpcodeFlag::Return) ? clobbersOfCallee(fn, instr) : nullptr;
  if (callee != nullptr)
    kept -= *callee;
  bool hasMask = false;
  for (const Operand& operand : instr.operands()) {
    if (operand.isPhysical() && operand.isDef()) {
      defined.insert(operand.phys());
    } else if (operand.isMask() && callee == nullptr) {
      kept &= fn.masks[operand.mask()].preserved;
      hasMask = true;
    }
  }
  return !isCall || hasMask || callee != nullptr;
}

std::optional<RegSet> CallClobbers::summarise(const Function& fn) const {
  if (!fn.declaration.isFinal || !showsAllItsCode(fn))
    return std::nullopt;
  const std::optional<UnitSet> hidden = target_.hiddenClobbers(fn);
  if (!hidden)
    return std::nullopt;
  const Description& description = target_.description;
  const RegSet all = allRegisters(description);
  RegSet defined, kept = all;
  for (const BlockId block : blocksThatCanReturn(fn, description))
    for (const Instr& instr : fn.blocks[block].instrs)
      if (!addWrites(fn, instr, defined, kept))
        return std::nullopt;
  RegSet clobbers = (all - kept) | registersTouching(*hidden, description);
  defined.forEach([&](PhysReg reg) { description.insertWithAliases(clobbers, reg); });
  return clobbers;
}

void CallClobbers::trimMasks(Function& fn) const {
  if (conventions_.empty())
    return;
  const Description& description = target_.description;
  const auto isWidened = [&](const Operand& operand) {
    return operand.isMask() && operand.payload - firstWidened_ < conventions_.size();
  };
  const auto hasWidenedMask = [&](const Instr& instr) {
    return description.is(instr, OpcodeFlag::Call) && std::ranges::any_of(instr.operands(), isWidened);
  };
  // No live-in list shows the values that the function keeps for its own caller by leaving them alone.
  UnitSet inherited;
  for (const PhysReg reg : target_.calleeSaved(fn))
    inherited.insertAll(description.units(reg));
  const RegSet reserved = target_.reservedRegisters(fn);
  MaskPool pool(fn, description);
  for (Block& block : fn.blocks) {
    const auto first = std::ranges::find_if(block.instrs, hasWidenedMask);
    if (first == block.instrs.end())
      continue;
    LiveUnits live(fn, description, reserved);
    live.addLiveOuts(block);
    for (auto instr = block.instrs.end(); instr != first;) {
      UnitSet across = live.units;
      live.stepBackward(*--instr);
      if (!hasWidenedMask(*instr))
        continue;
      for (const Operand& operand : instr->operands())
        if (operand.isPhysical() && operand.isDef() && !target_.isPredicated(*instr))
          across.eraseAll(description.units(operand.phys()));
      for (Operand& operand : instr->operands()) {
        if (!isWidened(operand))
          continue;
        const MaskId convention = conventions_[operand.payload - firstWidened_];
        const UnitSet needed = (across | inherited) & fn.masks[convention].clobberedUnits;
        operand.payload = index(
            pool.with(convention, wholeRegisters(needed, description) & fn.masks[operand.mask()].preserved));
      }
    }
  }
}

} // namespace mcr
