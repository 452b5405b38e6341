#include "text/OperandParser.h"

#include "text/IrTypes.h"
#include <llvm/ADT/STLExtras.h>

namespace mcr {
namespace {

struct RegFlagSpelling {
  std::string_view word;
  RegFlags flags;
};

/// The commonest first.
constexpr RegFlagSpelling kRegFlags[] = {
    {"implicit", RegFlag::Implicit},
    {"implicit-def", RegFlag::Implicit | RegFlag::Def},
    {"dead", RegFlag::Last},
    {"killed", RegFlag::Last},
    {"renamable", RegFlag::Renamable},
    {"undef", RegFlag::Undef},
    {"def", RegFlag::Def},
    {"internal", RegFlag::Internal},
    {"early-clobber", RegFlag::EarlyClobber},
    {"debug-use", RegFlag::Debug},
};

const RegFlagSpelling* registerFlagAt(const Cursor& in) {
  const std::string_view text = in.rest();
  if (text.empty() || text.front() < 'd' || text.front() > 'u')
    return nullptr;
#pragma GCC unroll 10
  for (const RegFlagSpelling& flag : kRegFlags)
    if (text.starts_with(flag.word) && !isIn(CharClass::Word, *(text.data() + flag.word.size())))
      return &flag;
  return nullptr;
}

struct CfiForm {
  std::string_view word;
  std::string_view arguments; ///< `r` for a register, `n` for a number.
};

constexpr CfiForm kCfiForms[] = {
    {"def_cfa_offset", "n"},
    {"offset", "rn"},
    {"def_cfa", "rn"},
    {"def_cfa_register", "r"},
    {"adjust_cfa_offset", "n"},
    {"restore", "r"},
    {"same_value", "r"},
    {"rel_offset", "rn"},
    {"val_offset", "rn"},
    {"undefined", "r"},
    {"register", "rr"},
    {"remember_state", ""},
    {"restore_state", ""},
    {"window_save", ""},
    {"negate_ra_sign_state", ""},
    {"negate_ra_sign_state_with_pc", ""},
    {"llvm_def_aspace_cfa", "rnn"},
};

/// Operands of the form `word(...)` that nothing looks into.
constexpr std::string_view kOpaqueForms[] = {"intrinsic", "intpred", "floatpred", "shufflemask", "lanemask"};

bool isIntegerType(std::string_view word) {
  return word.size() > 1 && word.front() == 'i' && llvm::all_of(word.substr(1), isDigit);
}

} // namespace

bool OperandParser::atRegister() const {
  const char c = in_.peek();
  return c == '%' || c == '$' || (c == '_' && in_.peekWord() == "_") || registerFlagAt(in_) != nullptr;
}

RegFlags OperandParser::readRegisterFlags(RegFlags implied) {
  const char* start = in_.at();
  RegFlags flags = 0;
  bool isKilled = false;
  while (const RegFlagSpelling* flag = registerFlagAt(in_)) {
    if ((flag->flags & ~flags) == 0)
      in_.fail("the flag " + quote(flag->word) + " repeats or contradicts an earlier one");
    flags |= flag->flags;
    isKilled |= flag->word.front() == 'k';
    in_.pass(flag->word);
  }
  flags |= implied;
  if ((flags & RegFlag::Last) != 0 && isKilled == ((flags & RegFlag::Def) != 0))
    in_.fail(start, isKilled ? "a definition cannot be 'killed'; did you mean 'dead'?"
                             : "a use cannot be 'dead'; did you mean 'killed'?");
  return flags;
}

Operand OperandParser::readRegister(RegFlags implied) {
  Operand operand{.flags = in_.peek() >= 'a' ? readRegisterFlags(implied) : implied};
  if (in_.peek() == '%') {
    const VReg reg = scope_.takeVirtual(in_);
    in_.endToken();
    operand.setReg(reg, in_.eat('.') ? scope_.readSubRegIdx(in_) : SubRegIdx::None);
    if (in_.peek() == ':' && in_.peekSecond() != ':') {
      in_.eat(':');
      const SourcePos where = in_.where();
      scope_.setClass(reg, in_.word(), where);
    }
  } else if (in_.peek() == '$') {
    operand.setReg(scope_.readPhysical(in_));
    if (in_.peek() == '.')
      in_.fail("only a virtual register can have a sub-register index");
    if (in_.peek() == ':' && in_.peekSecond() != ':')
      in_.fail("only a virtual register can have a class");
  } else if (!in_.eatWord("_")) {
    in_.expected("a register");
  }
  if (in_.eat('('))
    readRegisterSuffix(operand);
  return operand;
}

void OperandParser::readRegisterSuffix(Operand& operand) {
  const char* start = in_.at();
  if (in_.eatWord("tied-def")) {
    if (operand.isDef())
      in_.fail(start, "only a use can have 'tied-def'");
    operand.tiedTo = in_.unsignedInteger("an operand's position", Operand::kNotTied - 1);
  } else {
    if (!operand.isVirtual())
      in_.expected("'tied-def'");
    readLowLevelType(in_);
    scope_.setType(operand.virt(), in_.since(start), in_.where(start));
  }
  in_.expect(')');
  if (!operand.isTied() && in_.sees("(tied-def") && in_.eat('('))
    readRegisterSuffix(operand);
}

Operand OperandParser::read() {
  const char* start = in_.at();
  switch (const char first = in_.peek()) {
  case '$': return readRegister(0);
  case '%': return isDigit(in_.peekSecond()) ? readRegister(0) : readPercent();
  case '@': scope_.readGlobal(in_); return spelledWithOffset(OperandKind::Global, start);
  case '!': scope_.readMetadata(in_); return spelled(OperandKind::Metadata, start);
  case '<': readSymbol(); return spelledWithOffset(OperandKind::Other, start);
  case '&':
    in_.take('&');
    in_.name("a symbol after '&'");
    return spelledWithOffset(OperandKind::ExternalSymbol, start);
  default:
    if (first == '-' || isDigit(first))
      return readImmediate();
    // No other operand starts as `implicit` does, and it is by far the commonest.
    return in_.sees("implicit") || atRegister() ? readRegister(0) : readWord();
  }
}

Operand OperandParser::readImmediate() {
  const std::int64_t value = in_.peek() == '-' ? in_.signedInteger("a number")
                                               : static_cast<std::int64_t>(in_.unsignedInteger("a number"));
  return fn_.immediate(value);
}

Operand OperandParser::readPercent() {
  const char* start = in_.at();
  if (in_.sees("%bb."))
    return Operand::to(scope_.readBlockTicket(in_));
  if (in_.sees("%stack.") || in_.sees("%fixed-stack."))
    return Operand::to(scope_.readFrameObject(in_));
  if (in_.sees("%jump-table."))
    return Operand::of(OperandKind::JumpTable, scope_.readJumpTable(in_));
  if (in_.take("%subreg."))
    return Operand::of(OperandKind::SubRegIndex, index(scope_.readSubRegIdx(in_)));
  if (in_.sees("%ir.") || in_.sees("%ir-block."))
    in_.expected("an operand");
  if (!in_.sees("%const."))
    return readRegister(0);
  scope_.readConstant(in_);
  return spelledWithOffset(OperandKind::ConstantPool, start);
}

Operand OperandParser::readWord() {
  const char* start = in_.at();
  const std::string_view word = in_.peekWord();
  if (word.empty())
    in_.expected("an operand");
  in_.pass(word);
  if (const auto known = masks_.find(word); known != masks_.end())
    return Operand::of(OperandKind::CallMask, index(known->second));
  if (word == "target-flags")
    return readWithTargetFlags();
  if (word == "blockaddress")
    return readBlockAddress(start);
  return readOpaque(word) ? spelled(OperandKind::Other, start) : readMask(word);
}

bool OperandParser::readOpaque(std::string_view word) {
  if (word == "dbg-instr-ref") {
    in_.expect('(');
    in_.unsignedInteger("an instruction's number", UINT32_MAX);
    in_.expect(',');
    in_.unsignedInteger("an operand's position", UINT32_MAX);
    in_.expect(')');
  } else if (isIntegerType(word) || isFloatType(word)) {
    const std::string_view value = in_.takeWord();
    if (value.empty())
      in_.expected("a constant");
    if ((value.back() == 'e' || value.back() == 'E') && in_.take('+'))
      in_.takeWord();
    in_.endToken();
  } else if (word == "liveout") {
    readRegisterList();
  } else if (word == "target-index") {
    in_.bracketed('(', ')');
    in_.offset();
  } else if (llvm::is_contained(kOpaqueForms, word)) {
    in_.bracketed('(', ')');
  } else {
    return false;
  }
  return true;
}

Operand OperandParser::readWithTargetFlags() {
  const Description& description = scope_.description;
  in_.expect('(');
  const char* start = in_.at();
  do {
    // llc prints `<unknown>` for a flag that has no name. It cannot read that back, but the text can be kept.
    if (in_.sees("<unknown")) {
      in_.bracketed('<', '>');
      continue;
    }
    const std::string_view name = in_.peekWord();
    if (name.empty())
      in_.expected("the name of a target flag");
    if (llvm::none_of(description.operandFlagNames,
                      [&](Name known) { return description.text(known) == name; }))
      in_.fail("unknown target flag " + quote(name) + scope_.hint(name, description.operandFlagNames));
    in_.pass(name);
  } while (in_.eat(','));
  const TargetFlagsId flags = fn_.internTargetFlags(in_.since(start));
  in_.expect(')');

  start = in_.at();
  if (in_.sees("target-flags"))
    in_.expected("an operand");
  Operand operand = read();
  if (operand.isReg())
    in_.fail(start, "a register cannot have target flags");
  operand.qualifier = index(flags);
  return operand;
}

Operand OperandParser::readBlockAddress(const char* start) {
  in_.expect('(');
  const IrFunction* function = scope_.readGlobal(in_);
  in_.expect(',');
  scope_.readIrBlock(in_, function);
  in_.expect(')');
  return spelledWithOffset(OperandKind::BlockAddress, start);
}

RegSet OperandParser::readRegisterList() {
  RegSet registers;
  in_.expect('(');
  while (in_.peek() != ')') {
    registers.insert(scope_.readNamedRegister(in_));
    if (!in_.eat(','))
      break;
  }
  in_.expect(')');
  return registers;
}

Operand OperandParser::readMask(std::string_view name) {
  const Description& description = scope_.description;
  CallMask mask;
  if (name == "CustomRegMask") {
    mask.preserved = readRegisterList();
    mask.clobberedUnits = description.unitsClobbered(mask.preserved);
  } else if (const NamedMask* named = description.findMask(name)) {
    mask = {name, named->preserved, named->clobberedUnits};
  } else {
    Suggestion flag(name);
    for (const RegFlagSpelling& spelling : kRegFlags)
      flag.consider(spelling.word);
    std::string hint = flag.found() ? flag.hint() : scope_.hint(name, description.masks);
    if (description.findRegister(name))
      hint = "; did you mean '$" + std::string(name) + "'?";
    in_.fail(name.data(), "expected an operand, found " + quote(name) + hint);
  }
  return intern(mask, in_.since(name.data()));
}

Operand OperandParser::defaultMask() {
  const NamedMask& named = scope_.description.masks.front();
  const std::string_view name = scope_.description.text(named.name);
  return intern({name, named.preserved, named.clobberedUnits}, name);
}

Operand OperandParser::intern(const CallMask& mask, std::string_view spelling) {
  const auto [entry, isNew] = masks_.try_emplace(spelling);
  if (isNew)
    entry->second = fn_.masks.add(mask);
  return Operand::of(OperandKind::CallMask, index(entry->second));
}

Operand OperandParser::readCfi() {
  const char* start = in_.at();
  if (in_.eatWord("escape")) {
    do
      in_.unsignedInteger("a byte", UINT8_MAX);
    while (in_.peek() == ',' && isDigit(Cursor(in_.rest().substr(1), in_.where()).peek()) && in_.eat(','));
    return spelled(OperandKind::Cfi, start);
  }
  const std::string_view word = in_.peekWord();
  const auto* form = llvm::find_if(kCfiForms, [&](const CfiForm& known) { return known.word == word; });
  if (form == std::end(kCfiForms))
    in_.expected("a CFI directive such as 'def_cfa_offset'");
  in_.pass(word);
  for (const char& argument : form->arguments) {
    if (&argument != form->arguments.data())
      in_.expect(',');
    if (argument == 'r')
      scope_.readNamedRegister(in_);
    else
      in_.signedInteger("an offset", 32);
  }
  return spelled(OperandKind::Cfi, start);
}

void OperandParser::readSymbol() {
  if (!in_.sees("<mcsymbol "))
    in_.expected("a symbol such as '<mcsymbol .Ltmp0>'");
  in_.bracketed('<', '>');
}

Operand OperandParser::spelled(OperandKind kind, const char* start) {
  const std::string_view text = in_.since(start);
  const auto [entry, isNew] = texts_.try_emplace(text);
  if (isNew)
    entry->second = fn_.texts.add(text);
  return Operand::of(kind, index(entry->second));
}

Operand OperandParser::spelledWithOffset(OperandKind kind, const char* start) {
  in_.offset();
  return spelled(kind, start);
}

} // namespace mcr
