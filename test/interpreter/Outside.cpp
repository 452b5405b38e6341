// What lies outside the function: its caller, its callees and inline assembly.
#include "Machine.h"

#include <llvm/ADT/STLExtras.h>

namespace mcr::interpreter {
namespace {

constexpr std::uint64_t kStackAlignment = 16, kStackArgumentBytes = 256;

std::uint64_t mix(std::uint64_t bits) {
  bits = (bits ^ (bits >> 33)) * 0xff51afd7ed558ccd;
  bits = (bits ^ (bits >> 33)) * 0xc4ceb9fe1a85ec53;
  return (bits ^ (bits >> 33)) + 1;
}

/// A fixed result must survive a copy to any class that has its register.
RegClassId narrowestClassOf(PhysReg reg, const Description& description) {
  RegClassId narrowest = description.info(reg).minimalClass;
  for (const RegClassId regClass : IdRange<RegClassId>(description.classes.size()))
    if (description.contains(regClass, reg) &&
        description.info(regClass).spillSize < description.info(narrowest).spillSize)
      narrowest = regClass;
  return narrowest;
}

/// The word before each operand of inline assembly.
struct OperandWord {
  static constexpr std::int64_t kInput = 1, kOutput = 2, kEarlyOutput = 3, kClobber = 4;

  std::int64_t role() const { return bits & 7; }
  std::int64_t classPlusOne() const { return (bits >> 16) & 0x3fff; }

  std::int64_t bits;
};

} // namespace

void Machine::observe(Bits value) {
  requireDefined("an observed value");
  observations_.push_back({value, current_->instr->where()});
  hash_ = mix(mix(hash_ ^ static_cast<std::uint64_t>(value)) ^ static_cast<std::uint64_t>(value >> 64));
}

Bits Machine::answer() {
  const Bits high = hash_ = mix(hash_);
  hash_ = mix(hash_);
  return (high << 64) | hash_;
}

Bits Machine::answerFor(PhysReg reg) { return program_.isa.valueOf(answer(), fileOf(reg), {}); }

void Machine::setUpCaller() {
  for (const PhysReg reg :
       llvm::concat<const PhysReg>(program_.arguments, program_.preserved, program_.restored))
    registers_[reg] = answerFor(reg);
  registers_[program_.stackPointer] = pointerTo(kStackTop);
  for (std::uint64_t offset = program_.isa.endOfScratch; offset < kStackArgumentBytes; offset += 16)
    memory_.store(kStackTop + offset, 16, answer());
}

void Machine::leave() {
  for (const Operand& operand : current_->instr->operands())
    if (operand.isPhysical() && operand.isUse() && llvm::is_contained(program_.results, operand.phys()) &&
        depth_ == 1)
      observe(use(valueOf(operand)));
  current_->hasReturned = true;
  if (!hasFrame())
    return;
  if (addressIn(registers_[program_.stackPointer]) != addressIn(current_->onEntry[program_.stackPointer]))
    fail("the stack pointer is not restored");
  for (const PhysReg reg : llvm::concat<const PhysReg>(program_.preserved, program_.restored))
    if (registers_[reg] != current_->onEntry[reg])
      fail(nameOf(reg) + " is not restored");
}

void Machine::call() {
  const Instr& instr = *current_->instr;
  const std::uint64_t stack = addressIn(registers_[program_.stackPointer]);
  if (stack % kStackAlignment != 0)
    fail("the stack pointer is not aligned at a call");
  const Function* callee = nullptr;
  const CallMask* mask = nullptr;
  for (const Operand& operand : instr.operands()) {
    if (operand.kind == OperandKind::Global)
      callee = program_.find(current_->fn.textOf(operand).substr(1));
    if (operand.isMask())
      mask = &current_->fn.masks[operand.mask()];
    if (operand.isPhysical() && operand.isUse() &&
        (llvm::is_contained(program_.outputs, operand.phys()) ||
         llvm::is_contained(program_.arguments, operand.phys())))
      observe(use(valueOf(operand)));
  }

  Registers after = callee != nullptr ? runCallee(*callee) : runExternal();
  // A callee with no frame yet saves nothing itself.
  if (callee == nullptr || !callee->frame.isCalleeSavedInfoValid)
    for (const PhysReg reg : program_.preserved)
      after[reg] = registers_[reg];
  for (const PhysReg reg : llvm::concat<const PhysReg>(program_.window, std::span(&program_.stackPointer, 1)))
    after[reg] = registers_[reg];
  RegSet kept = mask != nullptr ? mask->preserved : RegSet{};
  kept.insertAll(program_.preserved);
  kept.insertAll(program_.window);
  kept.insert(program_.stackPointer);
  kept.eraseAll(program_.restored);
  for (const Operand& operand : instr.operands())
    if (operand.isPhysical() && operand.isDef() && llvm::is_contained(program_.results, operand.phys()))
      kept.insert(operand.phys());
  for (const PhysReg reg : registers_.ids())
    registers_[reg] = kept.contains(reg) ? after[reg] : std::nullopt;
  memory_.forget(0, stack);
  memory_.forget(stack + program_.isa.firstScratchByte, stack + program_.isa.endOfScratch);
  mayThrow();
}

Machine::Registers Machine::runExternal() {
  Registers after(registers_.size());
  for (const PhysReg reg : program_.results)
    after[reg] = answerFor(reg);
  return after;
}

Machine::Registers Machine::runCallee(const Function& callee) {
  Registers saved = registers_;
  for (const PhysReg reg : program_.window)
    registers_[reg].reset();
  for (const auto [output, input] : llvm::zip(program_.outputs, program_.window))
    registers_[input] = std::exchange(registers_[output], std::nullopt);
  for (const PhysReg reg : program_.restored)
    registers_[reg] = answerFor(reg);
  activate(callee);
  return std::exchange(registers_, std::move(saved));
}

/// The last call of a block with a landing pad goes there half of the time.
void Machine::mayThrow() {
  const Block& block = current_->fn.blocks[current_->block];
  if (std::any_of(current_->instr + 1, block.instrs.data() + block.instrs.size(),
                  [&](const Instr& later) { return description_.is(later, OpcodeFlag::Call); }))
    return;
  for (const Successor& successor : block.successors)
    if (current_->fn.blocks[successor.block].isLandingPad && (answer() & 1) != 0)
      current_->next = successor.block;
  if (current_->next != BlockId::None)
    for (const PhysReg reg : program_.setByUnwinder)
      registers_[reg] = current_->onEntry[reg];
}

/// Does the worst that the constraints allow: it spoils clobbers and early outputs before it reads.
void Machine::runAssembly() {
  const Instr& instr = *current_->instr;
  const auto forEachOperand = [&](auto visit) {
    for (std::size_t at = 2; at + 1 < instr.numOperands && !instr[at].isReg(); at += 2)
      visit(OperandWord{current_->fn.immediateOf(instr[at])}, instr[at + 1]);
  };
  forEachOperand([&](OperandWord word, const Operand& operand) {
    if (word.role() == OperandWord::kClobber ||
        (word.role() == OperandWord::kEarlyOutput && operand.isPhysical() && !operand.isTied()))
      place(operand).reset();
  });
  forEachOperand([&](OperandWord word, const Operand& operand) {
    if (word.role() == OperandWord::kInput)
      observe(use(valueOf(operand)));
  });
  forEachOperand([&](OperandWord word, const Operand& operand) {
    if (operand.isBlock() && (answer() & 1) != 0)
      current_->next = operand.block();
    if (word.role() != OperandWord::kOutput && word.role() != OperandWord::kEarlyOutput)
      return;
    const RegClassId regClass = word.classPlusOne() != 0 ? static_cast<RegClassId>(word.classPlusOne() - 1)
                                : operand.isVirtual()    ? current_->fn.vregs[operand.virt()].regClass
                                                         : narrowestClassOf(operand.phys(), description_);
    if (operand.isPhysical() && !description_.contains(regClass, operand.phys()))
      fail(nameOf(operand.phys()) + " is outside its operand's class");
    place(operand) = program_.isa.valueOf(answer(), fileOf(description_.order(regClass).front()),
                                          description_.nameOf(regClass));
  });
}

} // namespace mcr::interpreter
