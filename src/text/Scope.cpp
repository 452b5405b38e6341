#include "text/Scope.h"

#include "ir/Error.h"
#include "target/SameName.h"

namespace mcr {
namespace {

void define(NumberMap& map, std::string_view prefix, std::uint32_t number, std::size_t value,
            SourcePos where) {
  if (!map.insert(number, value))
    refuse(where, quote(std::string(prefix) + std::to_string(number)) + " is defined twice");
}

/// Stops inside the token, where a name may follow.
std::uint32_t takeDefined(Cursor& in, const NumberMap& map, std::string_view prefix, std::string_view what) {
  const char* start = in.at();
  if (!in.take(prefix))
    in.expected("a " + std::string(what));
  const std::uint32_t value = map.find(in.takeNumber("a number"));
  if (value == NumberMap::kAbsent)
    in.fail(start, "use of undefined " + std::string(what) + " " + quote({start, in.at()}));
  return value;
}

std::uint64_t readScalarType(Cursor& in) {
  const bool isPointer = in.take('p');
  if (!isPointer && !in.take('s'))
    in.expected("a type such as 's32', 'p0' or '<4 x s32>'");
  const std::uint64_t number = in.unsignedInteger("a size or an address space", UINT32_MAX);
  return isPointer ? 0 : number;
}

} // namespace

std::uint64_t readLowLevelType(Cursor& in) {
  if (!in.eat('<'))
    return readScalarType(in);
  const auto expectTimes = [&] {
    if (!in.eatWord("x"))
      in.expected("'x'");
  };
  const bool isScalable = in.eatWord("vscale");
  if (isScalable)
    expectTimes();
  const std::uint64_t count = in.unsignedInteger("the number of elements", UINT16_MAX);
  expectTimes();
  const std::uint64_t bits = readScalarType(in);
  in.expect('>');
  return isScalable ? 0 : count * bits;
}

Scope::Scope(const Module& module, const FunctionSource& source, const Description& description, Function& fn)
    : source(source), description(description), fn(fn), ir_(module.ir()), vregs_(source.text.size()),
      blocks_(source.text.size()), stack_(source.text.size()), fixedStack_(source.text.size()),
      constants_(source.text.size()), jumpTables_(source.text.size()), metadata_(source.text.size()) {}

PhysReg Scope::readPhysical(Cursor& in) const {
  const char* start = in.at();
  if (!in.take('$'))
    in.expected("a physical register");
  const std::string_view name = in.word(CharClass::Register);
  if (name == "noreg")
    return PhysReg::None;
  const std::optional<PhysReg> reg = description.findRegister(name);
  if (!reg)
    in.fail(start, "unknown register " + quote(in.since(start)) + hint(name, description.registers, "$"));
  return *reg;
}

PhysReg Scope::readNamedRegister(Cursor& in) const {
  const char* start = in.at();
  const PhysReg reg = readPhysical(in);
  if (reg == PhysReg::None)
    in.fail(start, "expected a physical register, found '$noreg'");
  return reg;
}

VReg Scope::takeVirtual(Cursor& in) {
  const SourcePos where = in.where();
  if (!in.take('%'))
    in.expected("a virtual register");
  if (isDigit(in.peek()))
    return numbered(in.takeNumber("a number"), where);
  const std::string_view name = in.takeWord(CharClass::Register);
  if (name.empty())
    in.expected("a number or a name after '%'");
  const auto known = namedVRegs_.find(name);
  return known != namedVRegs_.end() ? known->second : addNamed(name, where);
}

VReg Scope::addNumbered(std::uint32_t number, SourcePos where) {
  const VReg reg = fn.vregs.add({.number = number});
  fn.nextVRegNumber = std::max(fn.nextVRegNumber, number + 1);
  vregs_.insert(number, index(reg));
  firstMention_.push_back(where);
  return reg;
}

VReg Scope::addNamed(std::string_view name, SourcePos where) {
  const VReg reg = fn.vregs.add({.name = fn.texts.add(name)});
  namedVRegs_.try_emplace(name, reg);
  firstMention_.push_back(where);
  return reg;
}

std::string Scope::spell(VReg reg) const {
  const VRegInfo& info = fn.vregs[reg];
  return quote("%" +
               (info.name != TextId::None ? std::string(fn.texts[info.name]) : std::to_string(info.number)));
}

void Scope::setClass(VReg reg, std::string_view name, SourcePos where) {
  RegClassId& regClass = fn.vregs[reg].regClass;
  std::string_view previous;
  if (regClass != RegClassId::None)
    previous = description.nameOf(regClass);
  else if (const auto generic = generic_.find(reg); generic != generic_.end())
    previous = generic->second.bank;
  if (name.empty())
    refuse(where, "expected a register class");
  if (sameName(previous, name))
    return;
  const std::optional<RegClassId> found = description.findClass(name);
  if (!previous.empty() && !found && regClass != RegClassId::None)
    refuse(where, "unknown register class " + quote(name) + hint(name, description.classes));
  if (!previous.empty())
    refuse(where, spell(reg) + " was given the class " + quote(previous) + " before");
  if (found) {
    regClass = *found;
  } else {
    // Banks are not in the tables. `finishRegisters` tells them from mistyped classes.
    generic_[reg].bank = name;
    generic_[reg].bankWhere = where;
  }
}

void Scope::setType(VReg reg, std::string_view type, SourcePos where) {
  std::string_view& previous = generic_[reg].type;
  if (!previous.empty() && previous != type)
    refuse(where, spell(reg) + " was given the type " + quote(previous) + " before");
  previous = type;
}

SubRegIdx Scope::readSubRegIdx(Cursor& in) const {
  const std::string_view name = in.peekWord();
  if (name.empty())
    in.expected("a sub-register index");
  const std::optional<SubRegIdx> idx = description.findSubRegIdx(name);
  if (!idx)
    in.fail("unknown sub-register index " + quote(name) + hint(name, description.subRegIndices));
  in.pass(name);
  return *idx;
}

void Scope::finishRegisters(bool mayHaveBanks) {
  for (const auto& [reg, info] : generic_) {
    if (info.type.empty() && info.bank != "_" && !mayHaveBanks)
      refuse(info.bankWhere,
             "unknown register class " + quote(info.bank) + hint(info.bank, description.classes));
    std::string spelling(info.bank.empty() && fn.vregs[reg].regClass == RegClassId::None ? "_" : info.bank);
    if (!info.type.empty())
      spelling += "(" + std::string(info.type) + ")";
    fn.vregs[reg].generic = fn.texts.add(fn.keep(spelling));
  }
  for (const VReg reg : fn.vregs.ids()) {
    VRegInfo& info = fn.vregs[reg];
    if (info.regClass == RegClassId::None && info.generic == TextId::None) {
      const bool isPhysical = info.name != TextId::None && description.findRegister(fn.texts[info.name]);
      refuse(firstMention_[reg],
             spell(reg) + " has no register class" +
                 (isPhysical ? "; did you mean '$" + std::string(fn.texts[info.name]) + "'?" : ""));
    }
    if (info.name != TextId::None)
      info.number = fn.nextVRegNumber++;
  }
}

BlockId Scope::defineBlock(std::uint32_t number, SourcePos where) {
  define(blocks_, "bb.", number, fn.blocks.size(), where);
  fn.nextBlockNumber = std::max(fn.nextBlockNumber, number + 1);
  fn.layout.push_back(fn.blocks.add({.number = number, .where = where}));
  return fn.layout.back();
}

BlockId Scope::readBlockTicket(Cursor& in) {
  BlockUse use{.number = 0, .where = in.where()};
  if (!in.take("%bb."))
    in.expected("a block such as '%bb.1'");
  use.number = in.takeNumber("a number after '%bb.'");
  if (in.take('.'))
    use.name = in.takeName();
  in.endToken();
  return blockUses_.add(use);
}

BlockId Scope::resolve(BlockId ticket) const {
  const BlockUse& use = blockUses_[ticket];
  const auto block = static_cast<BlockId>(blocks_.find(use.number));
  if (block == BlockId::None)
    refuse(use.where, "use of undefined block '%bb." + std::to_string(use.number) + "'");
  if (!use.name.empty() && use.name != fn.blocks[block].name)
    refuse(use.where, "the name of 'bb." + std::to_string(use.number) + "' is not " + quote(use.name));
  return block;
}

FrameId Scope::defineFrameObject(const FrameObject& object) {
  Frame& frame = fn.frame;
  define(object.isFixed ? fixedStack_ : stack_, object.isFixed ? "%fixed-stack." : "%stack.", object.number,
         frame.objects.size(), object.where);
  std::uint32_t& next = object.isFixed ? frame.nextFixedNumber : frame.nextNumber;
  next = std::max(next, object.number + 1);
  return frame.objects.add(object);
}

FrameId Scope::readFrameObject(Cursor& in) const {
  const char* start = in.at();
  const auto object = static_cast<FrameId>(
      in.sees("%fixed-stack.") ? takeDefined(in, fixedStack_, "%fixed-stack.", "fixed stack object")
                               : takeDefined(in, stack_, "%stack.", "stack object"));
  const std::string_view reference{start, in.at()};
  if (in.take('.'))
    if (const std::string_view name = in.takeName(); name != fn.frame.objects[object].name)
      in.fail(start, "the name of " + quote(reference) + " is not " + quote(name));
  in.endToken();
  return object;
}

void Scope::defineConstant(std::uint32_t number, SourcePos where) {
  define(constants_, "%const.", number, 0, where);
  fn.firstAddedConstant = std::max(fn.firstAddedConstant, number + 1);
}

void Scope::readConstant(Cursor& in) const {
  takeDefined(in, constants_, "%const.", "constant");
  in.endToken();
}

void Scope::defineJumpTable(std::uint32_t number, SourcePos where) {
  define(jumpTables_, "%jump-table.", number, fn.jumpTables.size(), where);
  fn.jumpTables.push_back({.number = number});
}

std::uint32_t Scope::readJumpTable(Cursor& in) const {
  const std::uint32_t table = takeDefined(in, jumpTables_, "%jump-table.", "jump table");
  in.endToken();
  return table;
}

void Scope::defineMetadata(std::uint32_t number, SourcePos where) {
  define(metadata_, "!", number, 0, where);
}

const IrFunction* Scope::readGlobal(Cursor& in) const {
  const char* start = in.at();
  if (!in.take('@'))
    in.expected("a global value");
  std::string storage;
  const std::string_view name = unescapeName(in.name("a name after '@'"), storage);
  if (ir_ == nullptr)
    return nullptr;
  const IrFunction* function = ir_->function(name);
  if (function == nullptr)
    requireGlobal(name, in.where(start));
  return function;
}

void Scope::requireGlobal(std::string_view name, SourcePos where) const {
  if (ir_ != nullptr && !ir_->hasGlobal(name))
    refuse(where, "use of undefined global value " + quote("@" + std::string(name)) +
                      Suggestion(name).among(ir_->globalNames()).hint("@"));
}

IrLocals& Scope::localsOf(const IrFunction& function) {
  return locals_.try_emplace(&function, function).first->second;
}

IrLocals::Kind Scope::readLocal(Cursor& in, const IrFunction* function) {
  if (isDigit(in.peek())) {
    const std::uint32_t number = in.unsignedInteger("a number", UINT32_MAX);
    return function != nullptr ? localsOf(*function).find(number) : IrLocals::Kind::Unknown;
  }
  const std::string_view name = in.name("a name or a number");
  return function != nullptr ? localsOf(*function).find(name) : IrLocals::Kind::Unknown;
}

void Scope::readIrBlock(Cursor& in, const IrFunction* function) {
  const char* start = in.at();
  if (!in.take("%ir-block."))
    in.expected("an IR block such as '%ir-block.entry'");
  if (function == nullptr && ir_ != nullptr)
    in.fail(start, "only a function has blocks");
  const IrLocals::Kind kind = readLocal(in, function);
  if (kind != IrLocals::Kind::Block && kind != IrLocals::Kind::Unknown)
    in.fail(start, "use of undefined IR block " + quote(in.since(start)));
}

void Scope::readIrPointer(Cursor& in) {
  const char* start = in.at();
  in.take("%ir.");
  const IrLocals::Kind kind = readLocal(in, source.ir);
  if (kind == IrLocals::Kind::Missing || kind == IrLocals::Kind::Block)
    in.fail(start, "use of undefined IR value " + quote(in.since(start)));
  if (kind == IrLocals::Kind::NonPointer)
    in.fail(start, "the IR value " + quote(in.since(start)) + " is not a pointer");
}

void Scope::requireIrBlock(std::string_view name, SourcePos where) {
  if (source.ir == nullptr)
    return;
  const IrLocals::Kind kind = localsOf(*source.ir).find(name);
  if (kind != IrLocals::Kind::Block && kind != IrLocals::Kind::Unknown)
    refuse(where, "the IR of " + quote(fn.name) + " has no block " + quote(name));
}

void Scope::requireIrValue(std::string_view name, SourcePos where) {
  // Other names are escaped in the IR and not in YAML.
  if (source.ir != nullptr && isWord(name) && localsOf(*source.ir).find(name) == IrLocals::Kind::Missing)
    refuse(where, "the IR of " + quote(fn.name) + " has no value " + quote(name));
}

std::string_view Scope::readMetadata(Cursor& in, std::string_view kind) const {
  const char* start = in.at();
  if (!in.take('!'))
    in.expected("a metadata node");
  std::string_view node;
  if (in.sees("DI")) {
    in.word();
    in.bracketed('(', ')');
    node = in.since(start);
  } else {
    const std::uint32_t number = in.unsignedInteger("a number after '!'", UINT32_MAX);
    if (ir_ == nullptr)
      return in.since(start);
    node = ir_->metadata(number);
    if (node.empty() && !metadata_.contains(number))
      in.fail(start, "use of undefined metadata " + quote(in.since(start)));
  }
  if (!node.starts_with(kind))
    in.fail(start, quote(in.since(start)) + " is not a " + std::string(kind.substr(1)));
  return in.since(start);
}

} // namespace mcr
