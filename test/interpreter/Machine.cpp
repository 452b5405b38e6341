// Control flow, operands and memory.
#include "Machine.h"

#include <algorithm>
#include <utility>

namespace mcr::interpreter {
namespace {

constexpr std::uint64_t kMostSteps = 2'000'000, kDeepestCall = 100, kFreeIndirectJumps = 20;

} // namespace

Machine::Machine(const Program& program, std::uint64_t seed)
    : program_(program), description_(program.description()), registers_(description_.registers.size()),
      hash_(seed) {}

std::vector<Observation> Machine::run(const Function& fn) {
  setUpCaller();
  activate(fn);
  return std::move(observations_);
}

void Machine::fail(const std::string& message) const {
  throw Fault{current_->instr != nullptr ? current_->instr->where() : current_->fn.where, message};
}

void Machine::requireDefined(const char* what) const {
  if (isTainted_)
    fail(std::string(what) + " is undefined");
}

// Control flow

void Machine::activate(const Function& fn) {
  Activation activation{.fn = fn, .onEntry = registers_, .block = fn.entry()};
  activation.values.resize(fn.vregs.size());
  Activation* caller = std::exchange(current_, &activation);
  if (++depth_ > kDeepestCall)
    fail("calls nest too deeply");
  placeObjects();
  if (hasFrame()) {
    limitWindow(0, 0);
    for (const LiveIn& liveIn : fn.blocks[fn.entry()].liveIns)
      if (std::ranges::count(program_.arguments, liveIn.reg) != 0)
        activation.missing.erase(liveIn.reg);
  }
  for (BlockId previous = BlockId::None; !activation.hasReturned;) {
    runBlock(previous);
    previous = std::exchange(activation.block, activation.next);
  }
  --depth_;
  current_ = caller;
}

void Machine::placeObjects() {
  for (const FrameObject& object : current_->fn.frame.objects) {
    if (object.isFixed) {
      current_->addresses.add(addressIn(registers_[program_.stackPointer]) + object.offset);
      continue;
    }
    const std::uint64_t alignment = std::max<std::uint64_t>(object.alignment, 16);
    nextObject_ = (nextObject_ + alignment - 1) & -alignment;
    current_->addresses.add(nextObject_);
    nextObject_ += hasFrame() ? 0 : object.size;
  }
}

void Machine::runBlock(BlockId previous) {
  Activation& active = *current_;
  std::span<const Instr> instrs = active.fn.blocks[active.block].instrs;
  std::vector<std::pair<VReg, Value>> joined;
  for (; !instrs.empty() && instrs.front().opcode == op::PHI; instrs = instrs.subspan(1))
    for (std::size_t at = 2; at < instrs.front().numOperands; at += 2)
      if (instrs.front()[at].block() == previous)
        joined.emplace_back(instrs.front()[0].virt(), valueOf(instrs.front()[at - 1]));
  for (const auto& [result, value] : joined)
    active.values[result] = value;

  active.next = BlockId::None;
  for (const Instr& instr : instrs) {
    active.instr = &instr;
    execute();
    if (active.hasReturned || active.next != BlockId::None)
      return;
  }
  const auto next = std::ranges::find(active.fn.layout, active.block) + 1;
  if (next == active.fn.layout.end())
    fail("control runs off the end of the function");
  active.next = *next;
}

void Machine::execute() {
  const Instr& instr = *current_->instr;
  if (++steps_ > kMostSteps)
    fail("the function does not end");
  for (const Operand& tied : instr.operands())
    if (tied.isPhysical() && tied.isTied() && !tied.sameValue(instr[tied.tiedTo]))
      fail("tied operands name different registers");
  isTainted_ = false;
  if (const Operation* operation = program_.operations[instr.opcode])
    (*operation)(*this);
  else
    executeShared();
}

void Machine::executeShared() {
  const Instr& instr = *current_->instr;
  const std::string name(description_.nameOf(instr.opcode));
  if (instr.isCopy()) {
    if (instr[0].isPhysical())
      requireFile(1, fileOf(instr[0].phys()));
    place(instr[0]) = valueOf(instr[1]);
  } else if (instr.opcode == op::IMPLICIT_DEF) {
    place(instr[0]).reset();
  } else if (instr.isInlineAsm()) {
    runAssembly();
  } else if (instr.opcode != op::KILL && instr.opcode != op::CFI_INSTRUCTION &&
             instr.opcode != op::EH_LABEL && !instr.isDebug() &&
             (hasFrame() || !name.starts_with("ADJCALLSTACK"))) {
    fail("the machine has no instruction " + name);
  }
}

void Machine::branchIf(bool isTaken, std::size_t at) {
  requireDefined("the condition");
  if (!operand(at).isBlock())
    fail("a branch needs a block");
  if (isTaken)
    current_->next = operand(at).block();
}

void Machine::jumpIndirectly(std::uint64_t number) {
  observe(number);
  const std::span<const Successor> successors = current_->fn.blocks[current_->block].successors;
  if (successors.empty())
    fail("the jump has no successor");
  current_->next = successors[++indirectJumps_ > kFreeIndirectJumps ? 0 : number % successors.size()].block;
}

// Operands

const Operand& Machine::operand(std::size_t at) const {
  if (at >= current_->instr->numOperands)
    fail("an operand is missing");
  return (*current_->instr)[at];
}

Machine::Value& Machine::place(const Operand& operand) {
  if (operand.isVirtual())
    return current_->values[operand.virt()];
  if (!operand.isPhysical())
    fail("an operand must be a register");
  if (current_->missing.contains(operand.phys()))
    fail(nameOf(operand.phys()) + " lies outside the allocated register window");
  return registers_[operand.phys()];
}

Machine::Value Machine::valueOf(const Operand& operand) {
  if (operand.isFrame()) {
    if (hasFrame())
      fail("a frame index is left");
    return pointerTo(current_->addresses[operand.frame()]);
  }
  if (operand.isPhysical())
    if (const auto constant = program_.constants.find(operand.phys()); constant != program_.constants.end())
      return constant->second;
  return place(operand);
}

Bits Machine::use(const Value& value) {
  isTainted_ |= !value;
  return value.value_or(0);
}

void Machine::requireFile(std::size_t at, char file) const {
  if (operand(at).isPhysical() && fileOf(operand(at).phys()) != file)
    fail(nameOf(operand(at).phys()) + " is of the wrong register file");
}

Bits Machine::read(std::size_t at, char file) {
  requireFile(at, file);
  return use(valueOf(operand(at)));
}

void Machine::write(std::size_t at, char file, Bits value) {
  requireFile(at, file);
  place(operand(at)) = isTainted_ ? std::nullopt : Value(value);
}

Bits Machine::read(std::string_view reg) { return use(registers_[description_.findRegister(reg).value()]); }

std::optional<Bits> Machine::valueOnEntry(std::string_view reg) const {
  return current_->onEntry[description_.findRegister(reg).value()];
}

std::string_view Machine::registerName(std::size_t at) const {
  return operand(at).isPhysical() ? description_.nameOf(operand(at).phys()) : std::string_view{};
}

std::int64_t Machine::immediate(std::size_t at, std::int64_t least, std::int64_t most,
                                std::int64_t step) const {
  if (!operand(at).isImm() && operand(at).kind != OperandKind::WideImmediate)
    fail("an operand must be an immediate");
  const std::int64_t value = current_->fn.immediateOf(operand(at));
  if (value < least || value > most || value % step != 0)
    fail("the immediate " + std::to_string(value) + " does not fit its field");
  return value;
}

std::int64_t Machine::signedField(std::size_t at, unsigned bits) const {
  const auto most = static_cast<std::int64_t>((std::uint64_t{1} << (bits - 1)) - 1);
  return immediate(at, -most - 1, most);
}

std::int64_t Machine::unsignedField(std::size_t at, unsigned bits) const {
  return immediate(at, 0, (std::int64_t{1} << bits) - 1);
}

void Machine::limitWindow(std::size_t locals, std::size_t outputs) {
  if (locals + outputs > program_.window.size() || outputs > program_.outputs.size())
    fail("the register window is too large");
  current_->missing = {};
  current_->missing.insertAll(std::span(program_.window).subspan(locals));
  current_->missing.insertAll(std::span(program_.outputs).subspan(outputs));
}

// Memory

Bits Machine::pointerTo(std::uint64_t address) const {
  return program_.isa.hasWordAddresses ? address * (~Bits{0} / 0xffffffff) : address;
}

std::uint64_t Machine::addressIn(const Value& pointer) const {
  if (!pointer)
    fail("the stack pointer is undefined");
  return static_cast<std::uint64_t>(program_.isa.hasWordAddresses ? *pointer >> 96 : *pointer);
}

void Machine::checkAccess(std::uint64_t address, unsigned bytes) const {
  requireDefined("the address");
  if (address % bytes != 0)
    fail("the address is not aligned");
  if (!program_.isa.mayReachBelowStackPointer && address < addressIn(registers_[program_.stackPointer]))
    fail("the address lies below the stack pointer");
}

Bits Machine::load(std::uint64_t address, unsigned bytes) {
  checkAccess(address, bytes);
  return use(memory_.load(address, bytes));
}

void Machine::store(std::uint64_t address, unsigned bytes, const std::function<Bits()>& value) {
  checkAccess(address, bytes);
  const std::uint64_t top = addressIn(current_->onEntry[program_.stackPointer]);
  const bool isScratch =
      address >= top + program_.isa.firstScratchByte && address < top + program_.isa.endOfScratch;
  if (hasFrame() && address >= top && !isScratch)
    fail("the store overwrites the caller's frame");
  const Bits bits = value();
  memory_.store(address, bytes, isTainted_ ? std::nullopt : Value(bits));
}

} // namespace mcr::interpreter
