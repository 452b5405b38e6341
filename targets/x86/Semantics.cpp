// What frame code does, for the checker.
#include "target/Semantics.h"

#include "x86/Address.h"
#include "x86/FrameRegisters.h"
#include "x86/Operands.h"
#include "x86/RareOpcodes.h"
#include "x86/X86Target.h"

#include <algorithm>

namespace mcr::x86 {
namespace {

PhysReg regOf(const Operand& operand) { return operand.isPhysical() ? operand.phys() : PhysReg::None; }
bool isLea(Opcode opcode) { return opcode == op::LEA64r || opcode == op::LEA32r || opcode == op::LEA64_32r; }

/// The address at `first`, without its index register unless `withIndex`.
std::optional<Sum> sumAt(const Function& fn, const Instr& instr, std::size_t first, bool withIndex = true) {
  if (instr.numOperands < first + AddressSize || !instr[first + Base].isPhysical() ||
      !isNumber(instr[first + Displacement]))
    return std::nullopt;
  const PhysReg index = withIndex ? regOf(instr[first + Index]) : PhysReg::None;
  if (index != PhysReg::None && instr[first + Scale].imm() != 1)
    return std::nullopt;
  return Sum{instr[first + Base].phys(), fn.immediateOf(instr[first + Displacement]), index};
}

/// The bytes that a plain load or store of a whole register moves, or 0.
std::uint32_t movedBytes(Opcode opcode, bool is64Bit) {
  switch (opcode) {
  case op::MOV32rm:
  case op::MOV32mr: return is64Bit ? 0 : 4;
  case op::MOV64rm:
  case op::MOV64mr:
  case op::KMOVQkm:
  case op::KMOVQmk: return 8;
  case op::KMOVWkm:
  case op::KMOVWmk: return 2;
  case op::MOVAPSrm:
  case op::MOVAPSmr:
  case op::MOVUPSrm:
  case op::MOVUPSmr:
  case op::VMOVAPSrm:
  case op::VMOVAPSmr:
  case op::VMOVUPSrm:
  case op::VMOVUPSmr:
  case op::VMOVAPSZ128rm:
  case op::VMOVAPSZ128mr:
  case op::VMOVUPSZ128rm:
  case op::VMOVUPSZ128mr: return 16;
  case op::VMOVAPSYrm:
  case op::VMOVAPSYmr:
  case op::VMOVUPSYrm:
  case op::VMOVUPSYmr:
  case op::VMOVAPSZ256rm:
  case op::VMOVAPSZ256mr:
  case op::VMOVUPSZ256rm:
  case op::VMOVUPSZ256mr: return 32;
  case op::VMOVAPSZrm:
  case op::VMOVAPSZmr:
  case op::VMOVUPSZrm:
  case op::VMOVUPSZmr: return 64;
  default: return 0;
  }
}

class X86Semantics final : public Semantics {
public:
  explicit X86Semantics(const X86Target& target)
      : target_(target), sp_(target.is64Bit ? reg::RSP : reg::ESP), word_(target.is64Bit ? 8 : 4) {}

  StackRules stackRules(const Function& fn) const override {
    const bool isWin64 = target_.is64Bit && target_.usesWin64Convention(fn);
    const bool hasRedZone = target_.is64Bit && !isWin64 && !fn.declaration.has("noredzone");
    return {.pointer = sp_,
            .alignment = target_.stackAlignment,
            .entryOffset = padsErrorCode(fn, target_) ? 0 : -word_,
            .redZone = hasRedZone ? kRedZone : 0};
  }

  void describe(const Function& fn, const Instr& instr, std::vector<Effect>& out) const override {
    if (const std::uint32_t bytes = movedBytes(instr.opcode, target_.is64Bit)) {
      const bool isLoad = instr[0].isDef();
      if (const auto address = sumAt(fn, instr, isLoad ? 1 : 0))
        out.push_back(isLoad ? Effect::load(regOf(instr[0]), *address, bytes)
                             : Effect::store(regOf(instr[AddressSize]), *address, bytes));
    } else if (const std::optional<Effect> effect = arithmetic(fn, instr)) {
      out.push_back(*effect);
    } else {
      describeStackOperation(instr, out);
    }
  }

  std::optional<std::int64_t> displacement(const Function& fn, const Instr& instr,
                                           std::size_t at) const override {
    if (instr.numOperands < at + AddressSize || !instr[at + Scale].isImm() || !instr[at + Index].isReg() ||
        !isNumber(instr[at + Displacement]) || !instr[at + Segment].isReg())
      return std::nullopt;
    const FrameObject& object = fn.frame.objects[instr[at].frame()];
    const bool isLower = object.isFixed && object.offset >= 0 && isInterruptHandler(fn);
    return fn.immediateOf(instr[at + Displacement]) - (isLower ? word_ : 0);
  }

  std::optional<Sum> address(const Function& fn, const Instr& instr, const Instr& original,
                             std::size_t at) const override {
    if (instr.opcode == original.opcode)
      return sumAt(fn, instr, at, isNoReg(original[at + Index]));
    if (isLea(original.opcode) && (instr.opcode == op::MOV64rr || instr.opcode == op::MOV32rr))
      return Sum{regOf(instr[1])};
    // A pseudo may become an instruction that has its address elsewhere.
    const std::optional<std::size_t> first = addressOperand(instr);
    return first ? sumAt(fn, instr, *first, isNoReg(original[at + Index])) : std::nullopt;
  }

  bool isEncodable(const Function&, const Instr& instr) const override {
    if (const std::optional<std::size_t> first = addressOperand(instr))
      return instr[*first + Displacement].kind != OperandKind::WideImmediate &&
             regOf(instr[*first + Index]) != sp_;
    const bool hasShortImmediate =
        instr.opcode == op::ADD64ri32 || instr.opcode == op::SUB64ri32 || instr.opcode == op::AND64ri32;
    return !hasShortImmediate || instr[2].kind != OperandKind::WideImmediate;
  }

private:
  std::optional<std::size_t> addressOperand(const Instr& instr) const {
    if (isLea(instr.opcode))
      return 1;
    const std::span<const OperandInfo> infos = target_.description.operands(instr.opcode);
    for (std::size_t at = 0; at + AddressSize <= infos.size(); ++at)
      if (infos[at].type == OperandType::Memory && infos[at + Segment].type == OperandType::Memory)
        return at;
    return std::nullopt;
  }

  std::optional<Effect> arithmetic(const Function& fn, const Instr& instr) const {
    if (instr.numOperands < 2 || !instr[0].isDef() || instr[0].isImplicit())
      return std::nullopt;
    const PhysReg result = regOf(instr[0]), left = regOf(instr[1]);
    if (isNumber(instr[1]))
      return constant(instr.opcode, result, fn.immediateOf(instr[1]));
    // With 64-bit pointers, a 32-bit operation keeps no address and no saved register.
    if (target_.isLp64 && !target_.description.contains(rc::GR64, result))
      return std::nullopt;
    if (instr.opcode == op::MOV64rr || instr.opcode == op::MOV32rr)
      return Effect::set(result, {left});
    if (isLea(instr.opcode)) {
      const std::optional<Sum> sum = sumAt(fn, instr, 1);
      return sum ? std::optional(Effect::set(result, *sum)) : std::nullopt;
    }
    if (instr.numOperands < 3 || (!isNumber(instr[2]) && !instr[2].isPhysical()))
      return std::nullopt;
    const std::int64_t amount = isNumber(instr[2]) ? fn.immediateOf(instr[2]) : 0;
    switch (instr.opcode) {
    case op::ADD64ri32:
    case op::ADD32ri: return Effect::set(result, {left, amount});
    case op::SUB64ri32:
    case op::SUB32ri: return Effect::set(result, {left, -amount});
    case op::AND64ri32:
    case op::AND32ri: return Effect::bitAnd(result, left, amount);
    case op::ADD64rr:
    case op::ADD32rr: return Effect::set(result, {left, 0, regOf(instr[2])});
    case op::SUB64rr:
    case op::SUB32rr: return Effect::subtract(result, left, regOf(instr[2]));
    default: return std::nullopt;
    }
  }

  static std::optional<Effect> constant(Opcode opcode, PhysReg result, std::int64_t value) {
    if (opcode == op::MOV64ri || opcode == op::MOV64ri32)
      return Effect::constant(result, value);
    if (opcode == op::MOV32ri || opcode == op::MOV32ri64)
      return Effect::constant(result, static_cast<std::uint32_t>(value));
    return std::nullopt;
  }

  void describeStackOperation(const Instr& instr, std::vector<Effect>& out) const {
    const auto push = [&](PhysReg reg) {
      out.push_back(Effect::store(reg, {sp_, -word_}, word_));
      out.push_back(Effect::set(sp_, {sp_, -word_}));
    };
    const auto pop = [&](PhysReg reg, PhysReg from) {
      out.push_back(Effect::load(reg, {from}, word_));
      out.push_back(Effect::set(sp_, {from, word_}));
    };
    switch (instr.opcode) {
    case op::PUSH64r:
    case op::PUSH32r: return push(instr[0].isUndef() ? PhysReg::None : regOf(instr[0]));
    case op::PUSH64i8:
    case op::PUSH64i32:
    case op::PUSH64rmm:
    case op::PUSH64rmr:
    case op::PUSH32i8:
    case op::PUSH32i:
    case op::PUSH32rmr:
    case op::PUSH32rmm: return push(PhysReg::None);
    case op::PUSHF64:
    case op::PUSHF32: return push(reg::EFLAGS);
    case op::POP64r:
    case op::POP32r: return pop(regOf(instr[0]), sp_);
    case op::POPF64:
    case op::POPF32: return pop(reg::EFLAGS, sp_);
    case op::LEAVE64: return pop(reg::RBP, reg::RBP);
    case op::LEAVE: return pop(reg::EBP, reg::EBP);
    case op::IRET:
      // Beside the error code, it drops the padding.
      if (target_.is64Bit && instr[0].imm() > word_)
        out.push_back(Effect::set(sp_, {sp_, instr[0].imm() - word_}));
      return;
    case op::ADJCALLSTACKUP64:
    case op::ADJCALLSTACKUP32:
      if (instr[1].isImm() && instr[1].imm() > 0)
        out.push_back(Effect::set(sp_, {sp_, instr[1].imm()}));
      return;
    default: return;
    }
  }

  const X86Target& target_;
  PhysReg sp_;
  std::int64_t word_;
};

} // namespace

std::unique_ptr<Semantics> makeSemantics(const X86Target& target) {
  return std::make_unique<X86Semantics>(target);
}

} // namespace mcr::x86
