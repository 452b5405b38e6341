#include "Pattern.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/GlobPattern.h>

#include <algorithm>

namespace mcr::generate {
namespace {

using llvm::StringRef;
using Kind = Hole::Kind;

template <class T>
T known(std::optional<T> found, const char* what, StringRef name) {
  if (!found)
    throw ProfileError(std::string("unknown ") + what + " '" + name.str() + "'");
  return *found;
}

void parsePlaceholder(StringRef text, Hole& hole) {
  constexpr std::pair<std::string_view, Kind> kPlain[] = {{"fuel", Kind::Fuel},
                                                          {"object", Kind::Object},
                                                          {"block", Kind::Block},
                                                          {"table", Kind::Table},
                                                          {"callee", Kind::Callee}};
  for (const auto& [name, kind] : kPlain) {
    if (std::string_view(text) == name) {
      hole.kind = kind;
      return;
    }
  }
  auto [range, step] = text.split('/');
  hole.step = step.empty() ? 1 : parseNumber(step);
  hole.kind = range.consume_front("offset") ? Kind::Offset : Kind::Number;
  if (hole.kind == Kind::Number) {
    hole.first = parseNumber(range.split("..").first);
    range = range.split("..").second;
  }
  hole.last = parseNumber(range);
  if (hole.step <= 0 || hole.last < hole.first)
    throw ProfileError("the range '" + text.str() + "' is empty");
}

Hole parseHole(StringRef text, RegFlags flags, const Description& description) {
  constexpr std::pair<std::string_view, RegFlags> kFlags[] = {
      {"implicit ", RegFlag::Implicit},
      {"implicit-def ", RegFlag::Implicit | RegFlag::Def},
      {"def ", RegFlag::Def},
      {"undef ", RegFlag::Undef}};
  text = text.trim();
  for (const auto& [word, flag] : kFlags)
    if (text.consume_front(word))
      flags |= flag;
  Hole hole{.flags = flags, .text = text.str()};
  if (text.consume_front("<") && text.consume_back(">")) {
    parsePlaceholder(text, hole);
  } else if (text.starts_with("_") || (text.starts_with("%") && !text.contains('.'))) {
    const auto [name, regClass] = text.split(':');
    hole.kind = name == "_" ? Kind::Value : Kind::Private;
    hole.text = name;
    if (!regClass.empty())
      hole.regClass = parseClass(regClass, description);
  } else if (text != "$noreg" && text.consume_front("$")) {
    hole.kind = Kind::Physical;
    hole.reg = parseRegister(text, description);
  }
  return hole;
}

void addOmittedOperands(Step& step, const Description& description, const Defaults& defaults) {
  const std::span<const OperandInfo> infos = description.operands(step.opcode);
  const std::size_t given = std::ranges::count_if(
      step.holes, [](const Hole& hole) { return (hole.flags & RegFlag::Implicit) == 0; });
  std::size_t predicates = 0;
  for (std::size_t at = given; at < infos.size(); ++at) {
    const bool isResult = at < description.info(step.opcode).numDefs;
    std::string text = description.operandClass(step.opcode, at) == RegClassId::None ? "<0..1>" : "_";
    if (infos[at].isOptionalDef)
      text = isResult ? "$" + std::string(description.nameOf(defaults.optionalDef)) : "$noreg";
    else if (infos[at].isPredicate && !defaults.predicate.empty())
      text = defaults.predicate[predicates++ % defaults.predicate.size()];
    step.holes.insert(step.holes.begin() + static_cast<std::ptrdiff_t>(at),
                      parseHole(text, isResult ? RegFlag::Def : 0, description));
  }
}

/// Gives the holes the classes, ties and early clobbers of the opcode, and adds its implicit operands.
void applyDescription(Step& step, const Description& description) {
  const std::span<const OperandInfo> infos = description.operands(step.opcode);
  for (std::size_t at = 0; at < infos.size(); ++at) {
    Hole& hole = step.holes[at];
    if (hole.regClass == RegClassId::None)
      hole.regClass = description.operandClass(step.opcode, at);
    if (infos[at].isEarlyClobber)
      hole.flags |= RegFlag::EarlyClobber;
    if (infos[at].tiedTo != Operand::kNotTied && hole.isVirtual()) {
      Hole& def = step.holes[infos[at].tiedTo];
      hole.tiedTo = infos[at].tiedTo;
      def.tiedTo = static_cast<std::uint8_t>(at);
      if (hole.regClass != RegClassId::None && def.regClass != RegClassId::None)
        hole.regClass = def.regClass = description.commonSubClass(hole.regClass, def.regClass);
    }
  }
  const auto addImplicit = [&](PhysReg reg, RegFlags flags) {
    if (std::ranges::none_of(step.holes, [&](const Hole& hole) {
          return hole.reg == reg && (hole.flags & (RegFlag::Def | RegFlag::Implicit)) == flags;
        }))
      step.holes.push_back({.kind = Kind::Physical, .flags = flags, .reg = reg});
  };
  for (const PhysReg reg : description.implicitDefs(step.opcode))
    addImplicit(reg, RegFlag::Implicit | RegFlag::Def);
  for (const PhysReg reg : description.implicitUses(step.opcode))
    addImplicit(reg, RegFlag::Implicit);
}

Step parseStep(StringRef text, const Description& description, const Defaults& defaults) {
  if (text == "...")
    return {.isGap = true};
  Step step;
  const auto addHoles = [&](StringRef list, RegFlags flags) {
    if (!list.empty())
      for (const StringRef operand : llvm::split(list, ", "))
        step.holes.push_back(parseHole(operand, flags, description));
  };
  if (text.contains(" = ")) {
    addHoles(text.split(" = ").first, RegFlag::Def);
    text = text.split(" = ").second;
  }
  const auto [name, operands] = text.split(' ');
  step.opcode = known(description.findOpcode(name), "opcode", name);
  addHoles(operands, 0);
  addOmittedOperands(step, description, defaults);
  applyDescription(step, description);
  return step;
}

bool isPlain(Opcode opcode, const Description& description) {
  using namespace OpcodeFlag;
  return index(opcode) >= static_cast<std::uint32_t>(op::Shared::Count) &&
         !description.info(opcode).has(Variadic | Call | Terminator | MayLoad | MayStore | CallFrameSetup |
                                       CallFrameDestroy) &&
         std::ranges::none_of(description.operands(opcode), [](const OperandInfo& info) {
           return info.type == OperandType::Memory || info.type == OperandType::PcRelative;
         });
}

} // namespace

const Hole* Pattern::result() const {
  const Hole* found = nullptr;
  for (const Step& step : steps)
    for (const Hole& hole : step.holes)
      if (hole.kind == Kind::Value && (hole.flags & RegFlag::Def) != 0)
        found = &hole;
  return found;
}

std::int64_t Pattern::largestOffset() const {
  for (const Step& step : steps)
    for (const Hole& hole : step.holes)
      if (hole.kind == Kind::Offset)
        return hole.last;
  return 0;
}

std::vector<Pattern> parsePatterns(StringRef text, const Description& description, const Defaults& defaults) {
  std::vector<Pattern> patterns;
  if (text.contains('{')) {
    const auto [before, rest] = text.split('{');
    const auto [choices, after] = rest.split('}');
    for (const StringRef choice : llvm::split(choices, '|'))
      std::ranges::move(parsePatterns((before + choice + after).str(), description, defaults),
                        std::back_inserter(patterns));
    return patterns;
  }
  Pattern& pattern = patterns.emplace_back();
  for (const StringRef step : llvm::split(text, ';'))
    pattern.steps.push_back(parseStep(step.trim(), description, defaults));
  return patterns;
}

std::vector<Pattern> patternsOfOpcodes(StringRef glob, const Description& description,
                                       const Defaults& defaults) {
  llvm::Expected<llvm::GlobPattern> matcher = llvm::GlobPattern::create(glob, 1024);
  if (!matcher)
    throw ProfileError(llvm::toString(matcher.takeError()));
  std::vector<Pattern> patterns;
  for (const Opcode opcode : IdRange<Opcode>(description.opcodes.size()))
    if (matcher->match(description.nameOf(opcode)) && isPlain(opcode, description))
      patterns.push_back({{parseStep(description.nameOf(opcode), description, defaults)}});
  if (patterns.empty())
    throw ProfileError("no opcode on registers alone matches '" + glob.str() + "'");
  return patterns;
}

RegClassId parseClass(StringRef name, const Description& description) {
  return known(description.findClass(name), "class", name);
}

PhysReg parseRegister(StringRef name, const Description& description) {
  return known(description.findRegister(name), "register", name);
}

std::int64_t parseNumber(StringRef text) {
  std::int64_t number = 0;
  if (text.trim().getAsInteger(10, number))
    throw ProfileError("'" + text.str() + "' is not a number");
  return number;
}

} // namespace mcr::generate
