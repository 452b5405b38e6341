// Runs each changed block twice on symbolic values, once as it was and once as it is, and compares what the
// instructions that are not transfers get to see.
#include "check/TransferCheck.h"

#include "target/Semantics.h"

#include <algorithm>

namespace mcr::check {
namespace {

struct Value {
  enum class Kind : std::uint8_t { OnEntry, Result, Number, Symbol, Undefined };

  Kind kind;
  std::uint32_t part;      ///< The unit, or for a constant which of its register's units.
  std::int64_t number = 0; ///< The constant, or the origin of the instruction whose result this is.
  Operand symbol = Operand::noReg();
};

/// An instruction sees a value in a unit. There is one with no unit for the instruction itself.
struct Sighting {
  const Instr* instr;
  std::optional<RegUnit> unit;
  Value value;
};

class Run {
public:
  Run(const Comparison& comparison, const Function& fn)
      : c_(comparison), fn_(fn), values_(c_.description.unitRoots.size()) {}

  void over(BlockId id, std::span<const Instr> instrs) {
    sightings.clear();
    written = {};
    bool hasEnded = false;
    for (std::size_t at = 0; at < instrs.size(); ++at) {
      const Instr& instr = instrs[at];
      if (instr.isDebug())
        continue;
      const bool isBundled =
          instr.has(InstrFlag::Bundled) || (at + 1 < instrs.size() && instrs[at + 1].has(InstrFlag::Bundled));
      hasEnded |= c_.description.is(instr, OpcodeFlag::Terminator);
      if (hasEnded || isBundled || !transfer(instr))
        execute(c_.after.blocks[id], instr);
    }
  }

  Value valueOf(RegUnit unit) const {
    return written.contains(unit) ? values_[unit] : Value{Value::Kind::OnEntry, index(unit)};
  }

  std::vector<Sighting> sightings;
  UnitSet written;

private:
  void write(RegUnit unit, const Value& value) {
    written.insert(unit);
    values_[unit] = value;
  }

  bool isTransfer(const Effect& effect) const {
    const Sum& from = effect.operands;
    return effect.kind == Effect::Kind::Symbol ||
           (effect.kind == Effect::Kind::Set && from.index == PhysReg::None &&
            (from.base == PhysReg::None ||
             (from.offset == 0 &&
              c_.description.units(from.base).size() == c_.description.units(effect.reg).size())));
  }

  Value sourceOf(const Instr& instr, const Effect& effect, std::uint32_t part) const {
    const PhysReg from = effect.operands.base;
    if (effect.kind == Effect::Kind::Symbol)
      return {Value::Kind::Symbol, part, 0, effect.symbol};
    if (from == PhysReg::None)
      return {Value::Kind::Number, part, effect.operands.offset};
    const bool isRead = std::ranges::any_of(instr.operands(), [&](const Operand& operand) {
      return operand.isPhysical() && !operand.has(RegFlag::Def | RegFlag::Undef | RegFlag::Implicit) &&
             c_.description.covers(operand.phys(), from);
    });
    return isRead ? valueOf(c_.description.units(from)[part]) : Value{Value::Kind::Undefined, 0};
  }

  bool transfer(const Instr& instr) {
    effects_.clear();
    if (instr.isCopy() && instr[1].isPhysical())
      effects_.push_back(Effect::set(instr[0].phys(), {instr[1].phys()}));
    else if (std::ranges::none_of(instr.operands(), &Operand::isFrame))
      c_.target.semantics()->describe(fn_, instr, effects_);
    if (effects_.empty() || c_.description.is(instr, OpcodeFlag::Call) ||
        !std::ranges::all_of(effects_, [&](const Effect& effect) { return isTransfer(effect); }))
      return false;
    results_.clear();
    for (const Effect& effect : effects_) {
      const UnitList units = c_.description.units(effect.reg);
      for (std::uint32_t part = 0; part < units.size(); ++part)
        results_.emplace_back(units[part], sourceOf(instr, effect, part));
    }
    for (const auto& [unit, value] : results_)
      write(unit, value);
    return true;
  }

  void see(const Instr& instr, PhysReg reg) {
    for (const RegUnit unit : c_.description.units(reg))
      sightings.push_back({&instr, unit, valueOf(unit)});
  }

  void execute(const Block& block, const Instr& instr) {
    sightings.push_back({&instr, std::nullopt, {Value::Kind::Undefined, 0}});
    // An added implicit use only carries a kill flag.
    const Instr* original = c_.originOf(instr);
    const std::size_t count =
        std::min(instr.numOperands, (original != nullptr ? *original : instr).numOperands);
    for (const Operand& operand : instr.operands().first(count))
      if (operand.isPhysical() && operand.readsReg())
        see(instr, operand.phys());
    const auto define = [&](RegUnit unit) {
      write(unit, {Value::Kind::Result, index(unit), index(instr.origin)});
    };
    for (const Operand& operand : instr.operands()) {
      if (operand.isMask())
        fn_.masks[operand.mask()].clobberedUnits.forEach(define);
      else if (operand.isPhysical() && operand.isDef())
        std::ranges::for_each(c_.description.units(operand.phys()), define);
    }
    if (instr.opcode == op::INLINEASM_BR || c_.description.is(instr, OpcodeFlag::Call))
      for (const Successor& successor : block.successors)
        if (const Block& to = fn_.blocks[successor.block]; to.isLandingPad || to.isAsmGotoTarget)
          for (const LiveIn& liveIn : to.liveIns)
            see(instr, liveIn.reg);
  }

  const Comparison& c_;
  const Function& fn_;
  IdVector<RegUnit, Value> values_;
  std::vector<Effect> effects_;
  std::vector<std::pair<RegUnit, Value>> results_;
};

class TransferCheck {
public:
  TransferCheck(const Comparison& comparison, const BlockMatch& blocks)
      : c_(comparison), blocks_(blocks), was_(comparison, comparison.before),
        is_(comparison, comparison.after) {}

  void check(BlockId block) {
    const std::span<const Instr> input = blocks_.input(block), output = c_.after.blocks[block].instrs;
    if (std::ranges::equal(input, output,
                           [&](const Instr& a, const Instr& b) { return blocks_.sameInstr(a, b); }))
      return;
    was_.over(block, input);
    is_.over(block, output);
    for (std::size_t at = 0; at < std::max(was_.sightings.size(), is_.sightings.size()); ++at) {
      if (at == is_.sightings.size())
        c_.fail(*was_.sightings[at].instr, "has been lost");
      const Sighting& now = is_.sightings[at];
      if (at == was_.sightings.size() || was_.sightings[at].unit != now.unit ||
          (!now.unit && !blocks_.sameInstr(*was_.sightings[at].instr, *now.instr)))
        c_.fail(*now.instr, "is no transfer, and has been added, changed or moved");
      if (now.unit && !serves(was_.sightings[at].value, now.value))
        c_.fail(*now.instr, "finds another value in " + nameOf(*now.unit));
    }
    (was_.written | is_.written).forEach([&](RegUnit unit) {
      if (!serves(was_.valueOf(unit), is_.valueOf(unit)))
        c_.fail(block, "ends with another value in " + nameOf(unit));
    });
  }

private:
  std::string nameOf(RegUnit unit) const { return c_.nameOf(c_.description.unitRoots[index(unit)]); }

  bool serves(const Value& old, const Value& now) const {
    return old.kind == Value::Kind::Undefined ||
           (old.kind == now.kind && old.part == now.part && old.number == now.number &&
            c_.sameOperand(old.symbol, now.symbol));
  }

  const Comparison& c_;
  const BlockMatch& blocks_;
  Run was_, is_;
};

} // namespace

void checkTransfers(const Comparison& comparison, const BlockMatch& blocks) {
  if (comparison.target.semantics() == nullptr)
    return;
  TransferCheck check(comparison, blocks);
  for (const BlockId block : blocks.postorder())
    check.check(block);
}

} // namespace mcr::check
