#include "text/InstrParser.h"

#include "ir/Error.h"
#include "target/OperandField.h"
#include "text/Implied.h"
#include "text/Lines.h"
#include "text/MemoryParser.h"
#include "text/Spellings.h"

#include <llvm/ADT/STLExtras.h>

namespace mcr {
namespace {

/// Leaves room below what an `Instr` can hold for the operands that passes add.
constexpr std::size_t kMaxOperands = 60'000;

constexpr std::string_view kTrailerWords[] = {"debug-location",
                                              "debug-instr-number",
                                              "pre-instr-symbol",
                                              "post-instr-symbol",
                                              "heap-alloc-marker",
                                              "pcsections",
                                              "mmra",
                                              "cfi-type",
                                              "deactivation-symbol"};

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
  Instr instr(Opcode{}, {}, {in_.where(), TextId::None});
  if (const LinePatterns::Line line(in_.rest()); !recall(line, instr))
    readAfresh(line, instr);
  if (in_.peek() != '\n')
    readNotes(instr);
  return instr;
}

bool InstrParser::recall(const LinePatterns::Line& line, Instr& instr) {
  LinePatterns::Fillings fillings;
  const LinePatterns::Pattern* pattern =
      patterns_.find(line, fillings, [&](const LinePatterns::Pattern& candidate, const char* end) {
        in_.moveTo(end);
        return candidate.hasTrailer ? atTrailer() : atOperandsEnd();
      });
  if (pattern == nullptr)
    return false;
  const char* end = in_.at();
  instr = fn_.makeInstr(pattern->opcode, pattern->operands, instr.location);
  instr.flags = pattern->flags;
  const LinePatterns::Filling* filling = fillings.data();
  for (const LinePatterns::Hole& hole : pattern->holes)
    if (!fill(hole, *filling++, instr[hole.operand]))
      return false;
  in_.moveTo(end);
  return true;
}

inline bool InstrParser::fill(const LinePatterns::Hole& hole, const LinePatterns::Filling& filling,
                              Operand& operand) {
  using Kind = LinePatterns::Hole::Kind;
  if (hole.kind == Kind::Virtual) {
    const VReg reg = scope_.numbered(filling.number, in_.where(filling.start - 1));
    operand.payload = Reg(reg).bits();
    if ((hole.regClass != RegClassId::None) & (fn_.vregs[reg].regClass != hole.regClass)) {
      const std::string_view name = scope_.description.nameOf(hole.regClass);
      scope_.setClass(reg, name, in_.where(filling.end + hole.tail - name.size()));
    }
    return true;
  }
  if (hole.kind != Kind::Other) {
    operand.payload = hole.kind == Kind::Negative ? -filling.number : filling.number;
    return true;
  }
  in_.moveTo(filling.start - hole.lead);
  operand = operandParser_.read();
  if (operand.isBlock())
    blockOperands_.push_back(&operand);
  return endOf(in_.since(filling.start - hole.lead)) == filling.end + hole.tail;
}

void InstrParser::readAfresh(const LinePatterns::Line& line, Instr& instr) {
  in_.moveTo(line.start);
  operands_.clear();
  spellings_.clear();
  readDefinitions();
  InstrFlags flags = 0;
  const Opcode opcode = readOpcode(flags);
  readOperands(opcode);
  if (operands_.size() > kMaxOperands)
    refuse(instr.where(), "the instruction has more than " + std::to_string(kMaxOperands) + " operands");
  if (scope_.description.info(opcode).has(OpcodeFlag::ImpliesOperands))
    addImplicit(opcode);
  else
    requireImplicit(opcode, instr.where());

  instr = fn_.makeInstr(opcode, operands_, instr.location);
  instr.flags = flags;
  if (complete(instr) && spellings_.size() == operands_.size() && opcode != op::CFI_INSTRUCTION)
    patterns_.add(line, in_.at(), !atOperandsEnd(), fn_, instr, spellings_);
}

void InstrParser::readNotes(Instr& instr) {
  notes_ = {};
  debugLocation_ = TextId::None;
  for (; !atOperandsEnd(); expectSeparator())
    readTrailer();
  if (in_.take("::"))
    readMemory();
  instr.location.debug = debugLocation_;
  if (!notes_.memory.empty() || !notes_.attachments.empty() || notes_.debugNumber != 0)
    instr.notes = fn_.notes.add(notes_);
}

void InstrParser::resolveBlocks() {
  for (Operand* operand : blockOperands_)
    operand->payload = index(scope_.resolve(operand->block()));
}

bool InstrParser::atOperandsEnd() const {
  const char c = in_.peek();
  return c == '\n' || c == ';' || c == '{' || c == '}' || (c == ':' && in_.peekSecond() == ':');
}

bool InstrParser::atTrailer() const {
  return in_.sees("debug-location ") ||
         (in_.peek() >= 'a' && in_.peek() != 'i' && llvm::is_contained(kTrailerWords, in_.peekWord()));
}

template <class Read>
void InstrParser::addOperand(Read read) {
  const char* start = in_.at();
  operands_.push_back(read());
  spellings_.push_back(in_.since(start));
}

void InstrParser::readDefinitions() {
  if (!operandParser_.atRegister())
    return;
  do
    addOperand([&] { return operandParser_.readRegister(RegFlag::Def); });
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
  if (opcode == op::CFI_INSTRUCTION && !operands_.empty())
    refuse(in_.where(), "CFI_INSTRUCTION has no results");
  for (; !atOperandsEnd() && !atTrailer(); expectSeparator())
    addOperand([&] {
      return opcode == op::CFI_INSTRUCTION && operands_.empty() ? operandParser_.readCfi()
                                                                : operandParser_.read();
    });
}

void InstrParser::expectSeparator() {
  if (!in_.eat(',') && !atOperandsEnd())
    in_.expected("',' before the next operand");
}

void InstrParser::readTrailer() {
  const char* start = in_.at();
  if (in_.eatWord("debug-location")) {
    debugLocation_ = fn_.texts.add(scope_.readMetadata(in_, "!DILocation"));
    return;
  }
  if (in_.eatWord("debug-instr-number")) {
    notes_.debugNumber = in_.unsignedInteger("a number", kMaxNumber);
    return;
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
    in_.fail("operands must stand before symbols, markers and the debug location");
  if (debugLocation_ != TextId::None || notes_.debugNumber != 0)
    in_.fail(start, "symbols and markers must stand before 'debug-instr-number' and 'debug-location'");
  notes_.attachments = in_.since(notes_.attachments.empty() ? start : notes_.attachments.data());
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

bool InstrParser::complete(Instr& instr) {
  const std::span<Operand> operands = instr.operands();
  // As in llc, implicit operands go last wherever they were written.
  const bool isInOrder = instr.isInlineAsm() || std::ranges::is_partitioned(operands, isExplicit);
  if (!isInOrder)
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
  return isInOrder;
}

} // namespace mcr
