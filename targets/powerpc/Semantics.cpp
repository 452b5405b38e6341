// What frame code does, for the checker. Encodings are stated here a second time on purpose: a mistake in the
// code that emits these instructions must not also be made by the code that judges them.
#include "Semantics.h"

#include "FrameRules.h"

#include <algorithm>

namespace mcr::powerpc {
namespace {

PhysReg regAt(const Instr& instr, std::size_t at) {
  return at < instr.numOperands && instr[at].isPhysical() ? instr[at].phys() : PhysReg::None;
}

/// The RA field of an address or of `ADDI`, in which r0 reads as zero.
PhysReg baseAt(const Instr& instr, std::size_t at) {
  const PhysReg base = regAt(instr, at);
  return base == reg::R0 || base == reg::X0 || base == reg::ZERO || base == reg::ZERO8 ? PhysReg::None : base;
}

std::optional<std::int64_t> immAt(const Function& fn, const Instr& instr, std::size_t at) {
  if (at >= instr.numOperands || (!instr[at].isImm() && instr[at].kind != OperandKind::WideImmediate))
    return std::nullopt;
  return fn.immediateOf(instr[at]);
}

bool isOneOf(const Instr& instr, std::initializer_list<Opcode> opcodes) {
  return std::ranges::count(opcodes, instr.opcode) != 0;
}

bool isAddi(const Instr& instr) { return isOneOf(instr, {op::ADDI, op::ADDI8, op::PADDI8}); }

/// The bytes that the loads and stores of prologues, epilogues and the scavenger move.
std::uint32_t bytesMoved(const Instr& instr) {
  if (isOneOf(instr, {op::LWZ, op::STW, op::STWU, op::STWUX}))
    return 4;
  if (isOneOf(instr, {op::LD, op::STD, op::STDU, op::STDUX, op::LFD, op::STFD}))
    return 8;
  return isOneOf(instr, {op::LVX, op::STVX, op::LXV, op::STXV}) ? 16 : 0;
}

/// `displacement, RA` or `RA, RB`, from operand `at` on.
std::optional<Sum> addressAt(const Function& fn, const Instr& instr, std::size_t at) {
  if (at + 1 >= instr.numOperands || !instr[at + 1].isPhysical())
    return std::nullopt;
  if (const std::optional<std::int64_t> displacement = immAt(fn, instr, at))
    return Sum{baseAt(instr, at + 1), *displacement};
  if (instr[at].isPhysical())
    return Sum{baseAt(instr, at), 0, regAt(instr, at + 1)};
  return std::nullopt;
}

/// The effect of an instruction whose last operand is an immediate.
std::optional<Effect> withImmediate(const Function& fn, const Instr& instr, std::int64_t value) {
  const PhysReg to = regAt(instr, 0), from = regAt(instr, 1);
  const std::int64_t shifted = std::int64_t{static_cast<std::int16_t>(value)} * 65536;
  const std::optional<std::int64_t> rotation = immAt(fn, instr, 2);
  switch (index(instr.opcode)) {
  case index(op::LI):
  case index(op::LI8): return Effect::constant(to, value);
  case index(op::LIS):
  case index(op::LIS8): return Effect::constant(to, shifted);
  case index(op::ADDI):
  case index(op::ADDI8): return Effect::set(to, {baseAt(instr, 1), value});
  case index(op::ADDIS):
  case index(op::ADDIS8): return Effect::set(to, {baseAt(instr, 1), shifted});
  case index(op::ORI):
  case index(op::ORI8): return Effect::bitOr(to, from, value);
  case index(op::ORIS8): return Effect::bitOr(to, from, shifted & 0xffffffff);
  case index(op::RLWINM):
    if (rotation == 0 && immAt(fn, instr, 3) == 0)
      return Effect::bitAnd(to, from, -(std::int64_t{1} << (31 - (value & 31))));
    return std::nullopt;
  case index(op::RLDICR):
    if (rotation == 0)
      return Effect::bitAnd(to, from, static_cast<std::int64_t>(~std::uint64_t{0} << (63 - (value & 63))));
    return rotation == 63 - (value & 63) ? std::optional(Effect::shiftLeft(to, from, *rotation))
                                         : std::nullopt;
  // It replaces one condition bit, and the fields packed in its tied operand are otherwise kept.
  case index(op::RLWIMI): return Effect::set(to, {from});
  default: return std::nullopt;
  }
}

std::optional<Effect> withRegisters(const Instr& instr) {
  const PhysReg to = regAt(instr, 0), from = regAt(instr, 1), other = regAt(instr, 2);
  switch (index(instr.opcode)) {
  case index(op::OR):
  case index(op::OR8): return from == other ? std::optional(Effect::set(to, {from})) : std::nullopt;
  case index(op::ADD4):
  case index(op::ADD8): return Effect::set(to, {from, 0, other});
  case index(op::SUBF):
  case index(op::SUBF8): return Effect::subtract(to, other, from);
  case index(op::MFLR): return Effect::set(to, {reg::LR});
  case index(op::MFLR8): return Effect::set(to, {reg::LR8});
  case index(op::MTLR): return Effect::set(reg::LR, {to});
  case index(op::MTLR8): return Effect::set(reg::LR8, {to});
  case index(op::MFOCRF):
  case index(op::MTOCRF):
  case index(op::XXMFACC):
  case index(op::XXMTACC): return Effect::set(to, {from});
  default: return std::nullopt;
  }
}

class PowerPcSemantics final : public Semantics {
public:
  explicit PowerPcSemantics(const Subtarget& subtarget)
      : subtarget_(subtarget), description_(subtarget.description()) {}

  StackRules stackRules(const Function& fn) const override {
    return {.pointer = subtarget_.is64Bit() ? reg::X1 : reg::R1,
            .alignment = 16,
            .redZone = subtarget_.redZone(fn),
            .calleeArea = subtarget_.linkageBytes(),
            .renamed = FrameRules(fn, subtarget_).placeholders()};
  }

  void describe(const Function& fn, const Instr& instr, std::vector<Effect>& out) const override {
    if (const std::uint32_t bytes = bytesMoved(instr); bytes != 0) {
      describeAccess(fn, instr, bytes, out);
    } else if (instr.opcode == op::MFCR) {
      for (const Operand& field : instr.operands().subspan(1))
        if (field.isPhysical() && description_.contains(rc::CRRC, field.phys()))
          out.push_back(Effect::set(regAt(instr, 0), {field.phys()}));
    } else {
      const std::optional<std::int64_t> value =
          immAt(fn, instr, description_.operands(instr.opcode).size() - 1);
      if (const std::optional<Effect> effect =
              value ? withImmediate(fn, instr, *value) : withRegisters(instr))
        out.push_back(*effect);
    }
  }

  std::optional<std::int64_t> displacement(const Function& fn, const Instr& instr,
                                           std::size_t at) const override {
    if (isAddi(instr))
      return immAt(fn, instr, at + 1);
    if (accesses(instr) && index(instr.opcode) >= index(op::Shared::Count))
      return immAt(fn, instr, at - 1).value_or(0);
    return std::nullopt;
  }

  std::optional<Sum> address(const Function& fn, const Instr& instr, const Instr& original,
                             std::size_t at) const override {
    if (isAddi(original)) {
      const std::optional<std::int64_t> offset = isAddi(instr) ? immAt(fn, instr, 2) : std::nullopt;
      return offset ? std::optional(Sum{baseAt(instr, 1), *offset}) : std::nullopt;
    }
    if (!accesses(instr))
      return std::nullopt;
    return immAt(fn, original, at - 1) ? addressAt(fn, instr, at - 1) : Sum{baseAt(instr, at)};
  }

  bool isEncodable(const Function& fn, const Instr& instr) const override {
    const auto isWithin = [&](std::size_t at, std::int64_t lowest, std::int64_t step) {
      const std::optional<std::int64_t> value = immAt(fn, instr, at);
      return !value || (*value >= lowest && *value < lowest + 65536 && *value % step == 0);
    };
    if (isOneOf(instr, {op::LI, op::LI8, op::LIS, op::LIS8}))
      return isWithin(1, -32768, 1);
    if (isOneOf(instr, {op::ADDI, op::ADDI8, op::ADDIS, op::ADDIS8}))
      return isWithin(2, -32768, 1);
    if (isOneOf(instr, {op::ORI, op::ORI8, op::ORIS8}))
      return isWithin(2, 0, 1);
    const std::span<const OperandInfo> infos = description_.operands(instr.opcode);
    const auto field =
        std::ranges::find_if(infos, [](const OperandInfo& info) { return info.type == OperandType::Memory; });
    if (field == infos.end() || !accesses(instr))
      return true;
    const auto at = static_cast<std::size_t>(field - infos.begin());
    if (description_.operandClass(instr.opcode, at) != RegClassId::None)
      return instr[at].isReg();
    return isWithin(at, -32768, displacementStep(instr));
  }

private:
  bool accesses(const Instr& instr) const {
    return description_.is(instr, OpcodeFlag::MayLoad | OpcodeFlag::MayStore);
  }

  /// The DQ and DS forms use the low bits of the field for the opcode.
  std::int64_t displacementStep(const Instr& instr) const {
    const std::string_view name = description_.nameOf(instr.opcode);
    if (name.starts_with("LXV") || name.starts_with("STXV") || name == "LQ")
      return 16;
    const auto isPrefix = [&](std::string_view prefix) { return name.starts_with(prefix); };
    constexpr std::string_view kDsForms[] = {"LD", "STD", "LWA", "STQ", "LXS", "STXS", "DF", "SPILLTOVSR"};
    return std::ranges::any_of(kDsForms, isPrefix) ? 4 : 1;
  }

  void describeAccess(const Function& fn, const Instr& instr, std::uint32_t bytes,
                      std::vector<Effect>& out) const {
    const bool updates = isOneOf(instr, {op::STWU, op::STWUX, op::STDU, op::STDUX});
    const std::size_t value = updates ? 1 : 0;
    const std::optional<Sum> address = addressAt(fn, instr, value + 1);
    if (!address)
      return;
    out.push_back(description_.is(instr, OpcodeFlag::MayLoad)
                      ? Effect::load(regAt(instr, value), *address, bytes)
                      : Effect::store(regAt(instr, value), *address, bytes));
    if (updates)
      out.push_back(Effect::set(regAt(instr, 0), *address));
  }

  const Subtarget& subtarget_;
  const Description& description_;
};

} // namespace

std::unique_ptr<Semantics> makeSemantics(const Subtarget& subtarget) {
  return std::make_unique<PowerPcSemantics>(subtarget);
}

} // namespace mcr::powerpc
