#include "Statements.h"

#include "Instantiate.h"

#include <llvm/ADT/STLExtras.h>

namespace mcr::generate {
namespace {

/// Inline assembly with no text. Each operand follows a word that tells its role and class.
class Assembly {
public:
  Assembly(Builder& builder, Opcode opcode)
      : b_(builder), line_{opcode, {Term("&\"\""), Term(kHasSideEffects)}} {}

  /// Returns the number of its group.
  std::size_t output(Operand def) {
    return add((def.has(RegFlag::EarlyClobber) ? kEarlyOutput : kOutput) | classBits(def), def);
  }
  void input(Operand use) { add(kInput | classBits(use), use); }
  void tiedInput(Operand use, std::size_t group) {
    use.tiedTo = static_cast<std::uint8_t>(positionOf(group));
    const std::size_t own = add(kInput | kIsTied | static_cast<std::int64_t>(group << 16), use);
    line_.terms[use.tiedTo].tiedTo = static_cast<std::uint8_t>(positionOf(own));
  }
  void clobber(PhysReg reg) { add(kClobber, Operand::implicitDef(reg, RegFlag::EarlyClobber)); }
  void label(std::size_t block) { add(kImmediate, blockTerm(block)); }
  void emit() { b_.emit(std::move(line_)); }

private:
  static constexpr std::int64_t kHasSideEffects = 1, kInput = 1, kOutput = 2, kEarlyOutput = 3, kClobber = 4,
                                kImmediate = 5, kOneOperand = 8, kIsTied = std::int64_t{1} << 31;

  static std::size_t positionOf(std::size_t group) { return 3 + (2 * group); }
  std::size_t add(std::int64_t word, Term term) {
    line_.terms.emplace_back(word | kOneOperand);
    line_.terms.push_back(std::move(term));
    return (line_.terms.size() - 4) / 2;
  }
  std::int64_t classBits(const Operand& operand) const {
    if (!operand.isVirtual())
      return 0;
    RegClassId regClass = b_.draft.classes[operand.virt()];
    if (operand.sub() != SubRegIdx::None) {
      const std::vector<Part>& parts = b_.classes[regClass].parts;
      const auto part = std::ranges::find(parts, operand.sub(), &Part::idx);
      if (part == parts.end())
        return 0;
      regClass = part->regClass;
    }
    return std::int64_t{index(regClass) + 1} << 16;
  }

  Builder& b_;
  Line line_;
};

RegClassId ordinaryClass(Builder& b) {
  const RegClassId regClass = b.anyClass();
  return b.classes.isOrdinary(regClass) ? regClass : b.classWithin(b.profile.classes.front());
}

/// Distinct registers that no value of the function's frame needs; there may be fewer than asked for.
std::vector<Held> pickRegisters(Builder& b, RegClassId regClass, std::size_t count, const RegSet& allowed,
                                UnitSet& taken) {
  const std::span<const PhysReg> order = b.profile.target->allocationOrder(regClass);
  std::vector<PhysReg> candidates(order.begin(), order.end());
  if (b.random.percent(70))
    b.random.shuffle(candidates);
  std::vector<Held> picked;
  for (const PhysReg reg : candidates) {
    if (picked.size() == count || b.isSpecial(reg) || !allowed.contains(reg) ||
        taken.containsAny(b.description.units(reg)))
      continue;
    taken.insertAll(b.description.units(reg));
    picked.push_back({reg, regClass});
  }
  return picked;
}

UnitSet heldUnits(const Builder& b) {
  UnitSet units;
  for (const Held& held : b.scope.held)
    units.insertAll(b.description.units(held.reg));
  return units;
}

Term subRegTerm(const Builder& b, SubRegIdx idx) {
  return Term("%subreg." + std::string(b.description.nameOf(idx)));
}

/// Builds the value from parts that do not overlap.
void assemble(Builder& b, VReg value) {
  std::vector<Part> parts = b.classes[b.draft.classes[value]].parts;
  b.random.shuffle(parts);
  LaneMask covered = 0;
  Line sequence{op::REG_SEQUENCE, {Operand::def(value)}};
  for (const Part& part : parts) {
    const LaneMask lanes = b.description.info(part.idx).lanes;
    if ((lanes & covered) != 0)
      continue;
    const Operand source = b.read(part.regClass);
    if (b.draft.isSsa) {
      sequence.terms.insert(sequence.terms.end(), {source, subRegTerm(b, part.idx)});
    } else {
      Operand def = Operand::def({}, covered == 0 ? RegFlag::Undef : 0);
      def.setReg(value, part.idx);
      b.copy(def, source);
    }
    covered |= lanes;
  }
  if (b.draft.isSsa)
    b.emit(std::move(sequence));
}

/// Defines the value as another with one part replaced, or as one part with the rest taken to be zero.
void insertPart(Builder& b, VReg value) {
  const RegClassId regClass = b.draft.classes[value];
  const Part& part = b.random.oneOf(b.classes[regClass].parts);
  const Operand source = b.read(part.regClass);
  if (b.description.info(part.idx).bitOffset == 0 && b.random.percent(40))
    return b.emit({op::SUBREG_TO_REG, {Operand::def(value), Term(0), source, subRegTerm(b, part.idx)}});
  b.emit({op::INSERT_SUBREG, {Operand::def(value), b.read(regClass), source, subRegTerm(b, part.idx)}});
}

} // namespace

std::vector<Held> registersOf(std::span<const Channel> channels, std::span<const std::size_t> counts) {
  std::vector<Held> registers;
  for (const auto [channel, count] : llvm::zip(channels, counts))
    for (const PhysReg reg : std::span(channel.registers).first(count))
      registers.push_back({reg, channel.regClass});
  return registers;
}

void addFiller(Builder& b) {
  const std::size_t roll = b.random.below(100);
  const RegClassId regClass = b.anyClass();
  const ClassFacts& facts = b.classes[regClass];
  if (roll < 30) {
    instantiate(b, *b.random.oneOf(b.random.oneOf(b.classes.operations)));
  } else if (roll < 60 && !facts.producers.empty()) {
    instantiate(b, *b.random.oneOf(b.random.oneOf(facts.producers)));
  } else if (roll < 72) {
    produce(b, b.newValue(regClass));
  } else if (roll < 86) {
    const Operand source = b.read(facts.family);
    b.copy(b.write(regClass), source);
  } else {
    addAssembly(b);
  }
}

void produce(Builder& b, VReg value) {
  const ClassFacts& facts = b.classes[b.draft.classes[value]];
  const std::size_t roll = b.random.below(100);
  if (roll < 25 && !facts.parts.empty() && !b.profile.isExecutable())
    b.draft.isSsa&& b.random.percent(50) ? insertPart(b, value) : assemble(b, value);
  else if (roll < 65 && !facts.producers.empty())
    instantiate(b, *b.random.oneOf(b.random.oneOf(facts.producers)), {.result = value});
  else if (roll < 80)
    b.copy(Operand::def(value), b.read(facts.family));
  else if (roll < 84 && !b.profile.isExecutable())
    b.emit({op::IMPLICIT_DEF, {Operand::def(value)}});
  else
    b.conjure(value);
}

void consume(Builder& b, std::span<const VReg> values) {
  Assembly assembly(b, op::INLINEASM);
  for (const VReg value : values) {
    const RegClassId regClass = b.draft.classes[value];
    if (b.classes.isOrdinary(regClass))
      assembly.input(Operand::use(value));
    else
      instantiate(b, b.random.oneOf(b.profile.sinks.at(b.classes[regClass].family)), {.source = value});
  }
  assembly.emit();
}

void defineByAssembly(Builder& b, std::span<const VReg> values) {
  Assembly assembly(b, op::INLINEASM);
  for (const VReg value : values)
    assembly.output(Operand::def(value));
  assembly.emit();
}

void addAssembly(Builder& b, std::optional<std::size_t> target) {
  Random& random = b.random;
  Assembly assembly(b, target ? op::INLINEASM_BR : op::INLINEASM);
  UnitSet taken = heldUnits(b);
  const auto fixedRegisters = [&](std::size_t chance, std::size_t most) {
    const RegClassId regClass = ordinaryClass(b);
    const std::size_t count = random.percent(chance) ? 1 + random.skewed(most - 1) : 0;
    return pickRegisters(b, regClass, count, b.description.info(regClass).members, taken);
  };
  const std::vector<Held> fixedOutputs = fixedRegisters(target ? 0 : 20, 2);
  const std::vector<Held> fixedInputs = fixedRegisters(20, 3);

  std::vector<Operand> inputs(random.skewed(6));
  for (Operand& input : inputs)
    input = b.read(ordinaryClass(b));
  for (const Held& input : fixedInputs) {
    b.copy(Operand::def(input.reg), b.read(input.regClass));
    inputs.push_back(Operand::use(input.reg));
  }
  struct Output {
    RegClassId regClass;
    Operand def;
    std::optional<Operand> tied;
  };
  std::vector<Output> outputs(random.skewed(4));
  for (Output& output : outputs) {
    output.regClass = ordinaryClass(b);
    if (random.percent(35))
      output.tied = b.read(output.regClass);
  }
  for (Output& output : outputs) {
    output.def = output.tied ? b.writeTied(output.regClass, *output.tied) : b.write(output.regClass);
    output.def.set(RegFlag::EarlyClobber, random.percent(35));
    assembly.output(output.def);
  }
  for (const Held& output : fixedOutputs)
    assembly.output(Operand::implicitDef(output.reg));
  for (const Operand& input : inputs)
    assembly.input(input);
  for (const auto [group, output] : llvm::enumerate(outputs))
    if (output.tied)
      assembly.tiedInput(*output.tied, group);
  if (target)
    assembly.label(*target);
  for (const Held& clobbered : fixedRegisters(20, 40))
    assembly.clobber(clobbered.reg);
  assembly.emit();
  for (const Held& output : fixedOutputs)
    b.copy(b.write(output.regClass), Operand::use(output.reg));
}

void holdRegisters(Builder& b, const RegSet& allowed) {
  const RegClassId regClass = ordinaryClass(b);
  const std::size_t size = b.profile.target->allocationOrder(regClass).size();
  UnitSet taken = heldUnits(b);
  const std::vector<Held> picked = pickRegisters(b, regClass, size - b.random.skewed(size), allowed, taken);
  Assembly assembly(b, op::INLINEASM);
  for (const Held& held : picked) {
    if (b.random.below(picked.size()) < 3)
      b.copy(Operand::def(held.reg), b.read(regClass));
    else
      assembly.output(Operand::implicitDef(held.reg));
    b.scope.held.push_back(held);
  }
  assembly.emit();
}

void releaseRegisters(Builder& b, std::size_t keep) {
  std::vector<Held>& held = b.scope.held;
  if (held.size() > keep && b.random.percent(60)) {
    b.copy(b.write(held.back().regClass), Operand::use(held.back().reg));
    return held.pop_back();
  }
  Assembly assembly(b, op::INLINEASM);
  for (; held.size() > keep; held.pop_back())
    assembly.input(Operand::use(held.back().reg));
  assembly.emit();
}

} // namespace mcr::generate
