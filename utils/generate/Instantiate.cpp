#include "Instantiate.h"

#include "Statements.h"

#include <llvm/ADT/STLExtras.h>

namespace mcr::generate {
namespace {

using Kind = Hole::Kind;

class Instance {
public:
  Instance(Builder& builder, const Pattern& pattern, const Bindings& bindings)
      : b_(builder), description_(builder.description), random_(builder.random), pattern_(pattern),
        bindings_(bindings) {}

  void run() {
    for (const Step& step : pattern_.steps) {
      if (!step.isGap)
        emit(step);
      else
        for (std::size_t count = random_.skewed(6); count > 0; --count)
          addFiller(b_);
    }
    for (const Held& output : outputs_)
      if (random_.percent(75))
        b_.copy(b_.write(output.regClass), Operand::use(output.reg));
  }

private:
  void emit(const Step& step) {
    Line line{step.opcode, std::vector<Term>(step.holes.size(), Operand::noReg())};
    for (const auto [hole, term] : llvm::zip(step.holes, line.terms))
      if (!isVirtualDef(hole))
        term = fillInput(hole, line);
    for (const auto [hole, term] : llvm::zip(step.holes, line.terms))
      if (isVirtualDef(hole))
        term = fillOutput(hole, line);
    for (const auto [hole, term] : llvm::zip(step.holes, line.terms)) {
      term.flags |= hole.flags;
      term.tiedTo = hole.tiedTo;
    }
    connectFixedRegisters(line, &step == &pattern_.steps.back());
    const OpcodeInfo& info = description_.info(step.opcode);
    if (bindings_.signature != nullptr && info.has(OpcodeFlag::Call | OpcodeFlag::Return))
      connectSignature(line, info);
    b_.emit(std::move(line));
  }

  static bool isVirtualDef(const Hole& hole) { return hole.isVirtual() && (hole.flags & RegFlag::Def) != 0; }

  Term fillInput(const Hole& hole, Line& line) {
    switch (hole.kind) {
    case Kind::Value: return readValue(hole);
    case Kind::Private: return readPrivate(hole);
    case Kind::Fuel: return Operand::use(b_.scope.fuel);
    case Kind::Physical: return Operand::use(hole.reg);
    case Kind::Number: return Term(pickNumber(hole));
    case Kind::Object: return nameObject(line);
    case Kind::Offset: return Term(bindings_.cell->offset / hole.step);
    case Kind::Block: return blockTerm(bindings_.block);
    case Kind::Table: return Term("%jump-table." + std::to_string(bindings_.block));
    case Kind::Callee: return Term(bindings_.signature->callee);
    case Kind::Text: break;
    }
    if (const NamedMask* mask = description_.findMask(hole.text))
      line.mask = mask;
    return Term(hole.text);
  }

  Operand readValue(const Hole& hole) {
    if (bindings_.source != VReg::None)
      return Operand::use(bindings_.source);
    Operand use = b_.read(hole.regClass);
    use.set(RegFlag::Undef, !b_.profile.isExecutable() &&
                                b_.classes.isOrdinary(b_.draft.classes[use.virt()]) && random_.percent(2));
    return use;
  }

  Operand readPrivate(const Hole& hole) {
    const auto known = named_.find(hole.text);
    return known != named_.end() ? known->second : named_[hole.text] = b_.read(hole.regClass);
  }

  Operand fillOutput(const Hole& hole, Line& line) {
    VReg value = VReg::None;
    if (hole.kind == Kind::Fuel) {
      if (b_.scope.fuel == VReg::None || b_.draft.isSsa)
        b_.scope.fuel = b_.newValue(hole.regClass, true);
      value = b_.scope.fuel;
    } else if (hole.kind == Kind::Private) {
      value = b_.newValue(b_.classWithin(hole.regClass), true);
      named_[hole.text] = Operand::use(value);
    } else if (bindings_.result != VReg::None && &hole == pattern_.result()) {
      value = bindings_.result;
    }
    if (hole.tiedTo != Operand::kNotTied)
      return b_.writeTied(hole.regClass, line.terms[hole.tiedTo], value);
    return value != VReg::None ? Operand::def(value) : b_.write(hole.regClass);
  }

  /// The ends of a range are where encodings give out.
  std::int64_t pickNumber(const Hole& hole) {
    const std::int64_t steps = (hole.last - hole.first) / hole.step;
    const std::int64_t picked =
        random_.percent(25) ? steps * random_.between(0, 1) : random_.between(0, steps);
    return hole.first + (picked * hole.step);
  }

  Term nameObject(Line& line) {
    const Cell& cell = *bindings_.cell;
    const std::string name = (b_.draft.objects[cell.object].fixedOffset ? "%fixed-stack." : "%stack.") +
                             std::to_string(cell.object);
    const OpcodeInfo& info = description_.info(line.opcode);
    const bool loads = info.has(OpcodeFlag::MayLoad);
    if (loads != info.has(OpcodeFlag::MayStore) && random_.percent(85))
      line.memory = std::string(loads ? " :: (load (s" : " :: (store (s") +
                    std::to_string(8 * pattern_.bytes) + (loads ? ") from " : ") into ") + name +
                    (cell.offset == 0 ? "" : " + " + std::to_string(cell.offset)) + ")";
    return Term(name);
  }

  void connectFixedRegisters(const Line& line, bool isLast) {
    const auto classOf = [&](const Term& term) {
      return term.isPhysical() && !b_.draft.reserved.contains(term.phys()) ? b_.classes.holding(term.phys())
                                                                           : RegClassId::None;
    };
    for (const Term& term : line.terms)
      if (classOf(term) != RegClassId::None && term.readsReg() &&
          !written_.containsAll(description_.units(term.phys())))
        b_.copy(Operand::def(term.phys()), b_.read(classOf(term)));
    const bool isOrdinary = !description_.info(line.opcode).has(OpcodeFlag::Call | OpcodeFlag::Terminator);
    for (const Term& term : line.terms) {
      if (classOf(term) == RegClassId::None || !term.isDef())
        continue;
      written_.insertAll(description_.units(term.phys()));
      if (isLast && isOrdinary && bindings_.signature == nullptr)
        outputs_.push_back({term.phys(), classOf(term)});
    }
  }

  void connectSignature(Line& line, const OpcodeInfo& info) {
    const Profile& profile = b_.profile;
    const Signature& signature = *bindings_.signature;
    const bool isCall = info.has(OpcodeFlag::Call);
    for (const Held& input : isCall ? registersOf(profile.arguments, signature.arguments)
                                    : registersOf(profile.returned, signature.results)) {
      b_.copy(Operand::def(input.reg), b_.read(input.regClass));
      line.terms.emplace_back(Operand::implicitUse(input.reg));
    }
    if (info.has(OpcodeFlag::Return))
      return;
    outputs_ = registersOf(profile.results, signature.results);
    for (const Held& output : outputs_)
      line.terms.emplace_back(Operand::implicitDef(output.reg));
  }

  Builder& b_;
  const Description& description_;
  Random& random_;
  const Pattern& pattern_;
  const Bindings& bindings_;
  std::map<std::string, Operand> named_;
  UnitSet written_;
  std::vector<Held> outputs_;
};

} // namespace

void instantiate(Builder& builder, const Pattern& pattern, const Bindings& bindings) {
  Instance(builder, pattern, bindings).run();
}

} // namespace mcr::generate
