#include "text/InstrParser.h"

#include "ir/Error.h"
#include "target/OperandField.h"
#include "text/Implied.h"
#include "text/MemoryParser.h"
#include "text/Spellings.h"

#include <llvm/ADT/STLExtras.h>

namespace mcr {
namespace {

/// Leaves room below what an `Instr` can hold for the operands that passes add.
constexpr std::size_t kMaxOperands = 60'000;

bool isExplicit(const Operand& operand) { return !operand.isImplicit(); }

void tie(Instr& instr, std::size_t use, std::size_t def) {
  const auto refuseTie = [&](const std::string& why) {
    refuse(instr.where(), "operand " + std::to_string(use) + " cannot be tied to operand " +
                              std::to_string(def) + ": " + why);
  };
  if (use >= Operand::kNotTied)
    refuseTie("only the first 255 operands can be tied");
  if (def >= instr.numOperands)
    refuseTie("the instruction has " + std::to_string(instr.numOperands) + " operands");
  if (!instr[def].isDef())
    refuseTie("that is not a definition");
  if (instr[def].isTied())
    refuseTie("that is tied already");
  instr[def].tiedTo = use;
  instr[use].tiedTo = def;
}

} // namespace

Instr InstrParser::read() {
  const SourcePos where = in_.where();
  operands_.clear();
  notes_ = {};
  debugLocation_ = TextId::None;

  readDefinitions();
  InstrFlags flags = 0;
  const Opcode opcode = readOpcode(flags);
  readOperands(opcode);
  if (in_.take("::"))
    readMemory();
  if (operands_.size() > kMaxOperands)
    refuse(where, "the instruction has more than " + std::to_string(kMaxOperands) + " operands");
  if (scope_.description.info(opcode).has(OpcodeFlag::ImpliesOperands))
    addImplicit(opcode);
  else
    requireImplicit(opcode, where);

  Instr instr = fn_.makeInstr(opcode, operands_, {where, debugLocation_});
  instr.flags = flags;
  if (!notes_.memory.empty() || !notes_.attachments.empty() || notes_.debugNumber != 0)
    instr.notes = fn_.notes.add(notes_);
  complete(instr);
  return instr;
}

void InstrParser::resolveBlocks() {
  for (Operand* operand : blockOperands_)
    operand->payload = index(scope_.resolve(operand->block()));
}

bool InstrParser::atOperandsEnd() const {
  const char c = in_.peek();
  return c == '\n' || c == ';' || c == '{' || c == '}' || (c == ':' && in_.peekSecond() == ':');
}

void InstrParser::readDefinitions() {
  if (!operandParser_.atRegister())
    return;
  do
    operands_.push_back(operandParser_.readRegister(RegFlag::Def));
  while (in_.eat(','));
  in_.expect('=');
}

Opcode InstrParser::readOpcode(InstrFlags& flags) {
  const Description& description = scope_.description;
  for (;;) {
    const std::string_view word = in_.peekWord();
    if (word.empty())
      in_.expected("an instruction");
    if (const std::optional<Opcode> opcode = description.findOpcode(word)) {
      in_.pass(word);
      return *opcode;
    }
    const auto* flag = llvm::find_if(kInstrFlags, [&](const auto& known) { return known.word == word; });
    if (flag == std::end(kInstrFlags)) {
      if (word == "successors" || word == "liveins")
        in_.fail(quote(word) + " must stand before the block's instructions, with a colon");
      in_.fail("unknown instruction " + quote(word) + scope_.hint(word, description.opcodes));
    }
    flags |= flag->flag;
    in_.pass(word);
  }
}

void InstrParser::readOperands(Opcode opcode) {
  for (bool inTrailer = false;;) {
    if (!inTrailer && opcode != op::CFI_INSTRUCTION && in_.peek() <= '9')
      operandParser_.readBare(operands_);
    if (atOperandsEnd())
      return;
    if (const char first = in_.peek(); first >= 'a' && first != 'i' && readTrailer())
      inTrailer = true;
    else if (inTrailer)
      in_.fail("operands must stand before symbols, markers and the debug location");
    else if (opcode == op::CFI_INSTRUCTION && operands_.empty())
      operands_.push_back(operandParser_.readCfi());
    else if (in_.sees("implicit"))
      readImplicitRun(opcode);
    else
      operands_.push_back(operandParser_.read());
    if (!in_.eat(',') && !atOperandsEnd())
      in_.expected("',' before the next operand");
  }
}

// Implicit operands are a third of a body's text, and an opcode nearly always has the same ones.
void InstrParser::readImplicitRun(Opcode opcode) {
  std::array<ImplicitRun, 2>& known = runs_[index(opcode) % runs_.size()];
  for (const ImplicitRun& run : known) {
    if (run.count == 0 || !in_.sees(run.text))
      continue;
    // Nothing that follows may belong to the last operand.
    const std::string_view next = in_.rest().substr(run.text.size());
    if (next.starts_with('\n') || next.starts_with(',') || next.starts_with(" ::")) {
      for (const Operand& operand : std::span(run.operands, run.count))
        operands_.push_back(operand);
      in_.pass(run.text);
      return;
    }
  }
  const char* start = in_.at();
  const std::size_t first = operands_.size();
  do
    operands_.push_back(operandParser_.read());
  while (operands_.back().isPhysical() && in_.sees(", implicit") && in_.eat(','));
  if (operands_.back().isPhysical()) {
    const std::span<const Operand> run = fn_.arena.copy(std::span<const Operand>(operands_).subspan(first));
    known = {{{in_.since(start), run.data(), run.size()}, known[0]}};
  }
}

bool InstrParser::readTrailer() {
  const char* start = in_.at();
  if (in_.eatWord("debug-location")) {
    debugLocation_ = fn_.texts.add(scope_.readMetadata(in_, "!DILocation"));
    return true;
  }
  if (in_.eatWord("debug-instr-number")) {
    notes_.debugNumber = in_.unsignedInteger("a number", kMaxNumber);
    return true;
  }
  if (in_.eatWord("pre-instr-symbol") || in_.eatWord("post-instr-symbol"))
    operandParser_.readSymbol();
  else if (in_.eatWord("heap-alloc-marker") || in_.eatWord("pcsections") || in_.eatWord("mmra"))
    scope_.readMetadata(in_);
  else if (in_.eatWord("cfi-type"))
    in_.unsignedInteger("a number", UINT32_MAX);
  else if (in_.eatWord("deactivation-symbol"))
    scope_.readGlobal(in_);
  else
    return false;
  if (debugLocation_ != TextId::None || notes_.debugNumber != 0)
    in_.fail(start, "symbols and markers must stand before 'debug-instr-number' and 'debug-location'");
  notes_.attachments = in_.since(notes_.attachments.empty() ? start : notes_.attachments.data());
  return true;
}

void InstrParser::readMemory() {
  in_.endToken();
  memory_.clear();
  do
    memory_.push_back(readMemOperand(in_, scope_));
  while (in_.eat(',') && !atOperandsEnd());
  if (!atOperandsEnd() || in_.peek() == ':')
    in_.expected("',' before the next memory operand");
  notes_.memory = fn_.arena.copy<MemOperand>(memory_);
}

void InstrParser::addImplicit(Opcode opcode) {
  const Description& description = scope_.description;
  if (description.info(opcode).has(OpcodeFlag::Call) && std::ranges::none_of(operands_, &Operand::isMask))
    operands_.push_back(operandParser_.defaultMask());
  for (const PhysReg reg : description.implicitDefs(opcode))
    if (!mentions(operands_, reg, true))
      operands_.push_back(Operand::implicitDef(reg));
  for (const PhysReg reg : description.implicitUses(opcode))
    if (!mentions(operands_, reg, false))
      operands_.push_back(Operand::implicitUse(reg));
}

void InstrParser::requireImplicit(Opcode opcode, SourcePos where) {
  const Description& description = scope_.description;
  // A call's implicit operands follow its convention, whatever the opcode says.
  if (description.info(opcode).has(OpcodeFlag::Call))
    return;
  const auto refuseMissing = [&](std::string_view flag, PhysReg reg) {
    refuse(where, std::string(description.nameOf(opcode)) + " needs the operand '" + std::string(flag) +
                      " $" + std::string(description.nameOf(reg)) + "'");
  };
  for (const PhysReg reg : description.implicitDefs(opcode))
    if (!mentions(operands_, reg, true) && !hasOptionalDef(opcode, description))
      refuseMissing("implicit-def", reg);
  for (const PhysReg reg : description.implicitUses(opcode))
    if (!mentions(operands_, reg, false))
      refuseMissing("implicit", reg);
}

void InstrParser::complete(Instr& instr) {
  const std::span<Operand> operands = instr.operands();
  // As in llc, implicit operands go last wherever they were written.
  if (!instr.isInlineAsm() && !std::ranges::is_partitioned(operands, isExplicit))
    std::ranges::remove_copy_if(operands_, std::ranges::copy_if(operands_, operands.begin(), isExplicit).out,
                                isExplicit);

  const std::span<const OperandInfo> infos = scope_.description.operands(instr.opcode);
  const bool isDebug = instr.isDebug();
  for (std::size_t at = 0; at < operands.size(); ++at) {
    Operand& operand = operands[at];
    if (operand.isBlock())
      blockOperands_.push_back(&operand);
    if (!operand.isReg())
      continue;
    const bool isDescribed = at < infos.size() && !operand.isImplicit();
    operand.set(RegFlag::Debug, isDebug);
    if (isDescribed && infos[at].isEarlyClobber && operand.isDef())
      operand.set(RegFlag::EarlyClobber);
    if (operand.isDef())
      continue;
    if (isDescribed && infos[at].tiedTo != Operand::kNotTied)
      tie(instr, at, infos[at].tiedTo);
    else if (operand.isTied())
      tie(instr, at, operand.tiedTo);
  }
}

} // namespace mcr
