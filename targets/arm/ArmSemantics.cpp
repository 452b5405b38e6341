// What frame code does, for the checker. Ranges and encodings are stated here a second time on purpose: a
// mistake in the code that emits these instructions must not also be made by the code that judges them.
#include "ArmSemantics.h"

#include "Operands.h"

#include <algorithm>
#include <charconv>

namespace mcr::arm {
namespace {

PhysReg regAt(const Instr& instr, std::size_t at) {
  return at < instr.numOperands && instr[at].isPhysical() ? instr[at].phys() : PhysReg::None;
}

std::optional<std::int64_t> immAt(const Function& fn, const Instr& instr, std::size_t at) {
  if (at >= instr.numOperands || (!instr[at].isImm() && instr[at].kind != OperandKind::WideImmediate))
    return std::nullopt;
  return static_cast<std::int32_t>(fn.immediateOf(instr[at]));
}

// Additions

enum class Range : std::uint8_t { ArmRotated, Thumb2Shifted, Bits3, Bits7, Bits8, Bits12, Any };

/// `operand 0 = operand source + scale * the next operand`
struct Addition {
  Opcode opcode;
  std::uint8_t source;
  std::int8_t scale;
  Range range;
};

constexpr Addition kAdditions[] = {
    {op::ADDri, 1, 1, Range::ArmRotated},
    {op::SUBri, 1, -1, Range::ArmRotated},
    {op::t2ADDri, 1, 1, Range::Thumb2Shifted},
    {op::t2SUBri, 1, -1, Range::Thumb2Shifted},
    {op::t2ADDspImm, 1, 1, Range::Thumb2Shifted},
    {op::t2SUBspImm, 1, -1, Range::Thumb2Shifted},
    {op::t2ADDri12, 1, 1, Range::Bits12},
    {op::t2SUBri12, 1, -1, Range::Bits12},
    {op::t2ADDspImm12, 1, 1, Range::Bits12},
    {op::t2SUBspImm12, 1, -1, Range::Bits12},
    {op::tADDspi, 1, 4, Range::Bits7},
    {op::tSUBspi, 1, -4, Range::Bits7},
    {op::tADDi3, 2, 1, Range::Bits3},
    {op::tSUBi3, 2, -1, Range::Bits3},
    {op::tADDi8, 2, 1, Range::Bits8},
    {op::tSUBi8, 2, -1, Range::Bits8},
    {op::tADDrSPi, 1, 4, Range::Bits8},
    {op::tADDframe, 1, 1, Range::Any},
};

const Addition* findAddition(Opcode opcode) {
  const Addition* found = std::ranges::find(kAdditions, opcode, &Addition::opcode);
  return found != std::end(kAdditions) ? found : nullptr;
}

bool isInRange(std::uint32_t value, Range range) {
  switch (range) {
  case Range::ArmRotated:
    for (int rotation = 0; rotation < 32; rotation += 2)
      if (std::rotl(value, rotation) < 256)
        return true;
    return false;
  case Range::Thumb2Shifted: {
    const std::uint32_t half = value & 0xffff;
    const bool repeats = value == half * 0x10001 && (half < 256 || half % 256 == 0 || half % 257 == 0);
    return repeats || value < 256 || value >> std::countr_zero(value) < 256;
  }
  case Range::Bits3: return value < 8;
  case Range::Bits7: return value < 128;
  case Range::Bits8: return value < 256;
  case Range::Bits12: return value < 4096;
  case Range::Any: break;
  }
  return true;
}

/// What a move or an addition puts into operand 0, if it runs.
std::optional<Sum> sumOf(const Function& fn, const Instr& instr) {
  if (const Addition* addition = findAddition(instr.opcode)) {
    const std::optional<std::int64_t> amount = immAt(fn, instr, addition->source + 1);
    if (!amount)
      return std::nullopt;
    return Sum{regAt(instr, addition->source), *amount * addition->scale};
  }
  switch (index(instr.opcode)) {
  case index(op::MOVr):
  case index(op::tMOVr):
  case index(op::t2MOVr): return Sum{regAt(instr, 1)};
  case index(op::tADDhirr): return Sum{regAt(instr, 1), 0, regAt(instr, 2)};
  case index(op::tADDrr): return Sum{regAt(instr, 2), 0, regAt(instr, 3)};
  default: return std::nullopt;
  }
}

/// The word that a load from the constant pool reads, if a pass put it there.
std::optional<std::int64_t> pooledWord(const Function& fn, const Operand& entry) {
  if (entry.kind != OperandKind::ConstantPool)
    return std::nullopt;
  const std::string_view text = fn.textOf(entry);
  const char* end = text.data() + text.size();
  std::uint32_t number = 0;
  if (std::from_chars(text.data() + text.find('.') + 1, end, number).ptr != end ||
      number < fn.firstAddedConstant || number - fn.firstAddedConstant >= fn.addedConstants.size())
    return std::nullopt;
  return fn.addedConstants[number - fn.firstAddedConstant];
}

/// The effect of an instruction that combines a register, or nothing, with a constant.
std::optional<Effect> bitEffect(const Function& fn, const Instr& instr) {
  const auto with = [&](std::size_t at, auto make) -> std::optional<Effect> {
    const std::optional<std::int64_t> value = immAt(fn, instr, at);
    return value ? std::optional(make(regAt(instr, 0), regAt(instr, at - 1), *value)) : std::nullopt;
  };
  const auto constant = [](PhysReg to, PhysReg, std::int64_t value) { return Effect::constant(to, value); };
  switch (index(instr.opcode)) {
  case index(op::tMOVi8): return with(2, constant);
  case index(op::tMOVi32imm):
  case index(op::t2MOVi32imm): return with(1, constant);
  case index(op::tLDRpci):
    if (const std::optional<std::int64_t> word = pooledWord(fn, instr[1]))
      return Effect::constant(regAt(instr, 0), *word);
    return std::nullopt;
  case index(op::BICri):
    return with(2,
                [](PhysReg to, PhysReg from, std::int64_t bits) { return Effect::bitAnd(to, from, ~bits); });
  case index(op::t2BFC):
    return with(2,
                [](PhysReg to, PhysReg from, std::int64_t kept) { return Effect::bitAnd(to, from, kept); });
  case index(op::tLSLri): return with(3, Effect::shiftLeft);
  case index(op::tLSRri):
    return with(
        3, [](PhysReg to, PhysReg from, std::int64_t count) { return Effect::shiftLeft(to, from, -count); });
  default: return std::nullopt;
  }
}

// Loads and stores

struct Displacement {
  std::int64_t bytes = 0;
  bool isEncodable = true;
};

/// What an access adds to its base at operand `base`, index register aside.
Displacement displacementOf(const Function& fn, const Description& description, const Instr& instr,
                            std::size_t base) {
  const auto plain = [&](std::int64_t lowest, std::int64_t highest, std::int64_t scale,
                         std::int64_t step = 1) {
    const std::int64_t value = immAt(fn, instr, base + 1).value_or(0);
    return Displacement{value * scale, value >= lowest && value <= highest && value % step == 0};
  };
  const auto signAndMagnitude = [&](std::size_t at, std::int64_t scale) {
    const std::int64_t value = immAt(fn, instr, at).value_or(0);
    return Displacement{(value & 255) * ((value & 256) != 0 ? -scale : scale), value >= 0 && value < 512};
  };
  // The addressing mode, as LLVM numbers them.
  switch (description.info(instr.opcode).targetBits & 31) {
  case 3: return regAt(instr, base + 1) == PhysReg::None ? signAndMagnitude(base + 2, 1) : Displacement{};
  case 5: return signAndMagnitude(base + 1, 4);
  case 9: return plain(0, 31, 4);
  case 10:
  case 20: return plain(0, 255, 4);
  case 11: return plain(0, 4095, 1);
  case 13: return plain(0, 255, 1);
  case 14: return plain(-255, 0, 1);
  case 17: return plain(-1020, 1020, 1, 4);
  case 18: return plain(-4095, 4095, 1);
  case 19: return signAndMagnitude(base + 1, 2);
  default: return {};
  }
}

std::uint32_t singleAccessBytes(Opcode opcode) {
  constexpr Opcode kWords[] = {op::LDRi12,  op::STRi12,  op::t2LDRi12, op::t2STRi12, op::t2LDRi8,
                               op::t2STRi8, op::tLDRspi, op::tSTRspi,  op::tLDRi,    op::tSTRi,
                               op::tLDRr,   op::tSTRr,   op::VLDRS,    op::VSTRS};
  if (opcode == op::VLDRD || opcode == op::VSTRD)
    return 8;
  return std::ranges::count(kWords, opcode) != 0 ? kWordBytes : 0;
}

/// Registers that go below the stack pointer or come from above it, the lowest at the lowest address.
struct StackList {
  Opcode opcode;
  bool isPush;
  std::uint8_t first, bytesEach;
  bool isSingle = false;
};

constexpr StackList kStackLists[] = {
    {op::STMDB_UPD, true, 4, 4},
    {op::t2STMDB_UPD, true, 4, 4},
    {op::LDMIA_UPD, false, 4, 4},
    {op::t2LDMIA_UPD, false, 4, 4},
    {op::LDMIA_RET, false, 4, 4},
    {op::t2LDMIA_RET, false, 4, 4},
    {op::VSTMDDB_UPD, true, 4, 8},
    {op::VLDMDIA_UPD, false, 4, 8},
    {op::tPUSH, true, 2, 4},
    {op::tPOP, false, 2, 4},
    {op::tPOP_RET, false, 2, 4},
    {op::STR_PRE_IMM, true, 1, 4, true},
    {op::t2STR_PRE, true, 1, 4, true},
    {op::LDR_POST_IMM, false, 0, 4, true},
    {op::t2LDR_POST, false, 0, 4, true},
};

const StackList* findStackList(const Instr& instr) {
  const StackList* list = std::ranges::find(kStackLists, instr.opcode, &StackList::opcode);
  if (list == std::end(kStackLists))
    return nullptr;
  if (!list->isSingle)
    return list->first == 2 || regAt(instr, 1) == reg::SP ? list : nullptr;
  const Operand step = Operand::immediate(list->isPush ? -kWordBytes : kWordBytes);
  const bool stepsOneWord = instr[instr.opcode == op::LDR_POST_IMM ? 4 : 3].sameValue(step);
  return regAt(instr, 2) == reg::SP && stepsOneWord ? list : nullptr;
}

std::span<const Operand> listedRegisters(const Instr& instr, const StackList& list) {
  const std::span<const Operand> rest = instr.operands().subspan(list.first);
  return rest.first(list.isSingle ? 1 : std::ranges::find_if(rest, [](const Operand& operand) {
                                          return !operand.isPhysical() || operand.isImplicit();
                                        }) - rest.begin());
}

void describeList(const Instr& instr, const StackList& list, std::vector<Effect>& out) {
  const std::span<const Operand> listed = listedRegisters(instr, list);
  const auto total = static_cast<std::int64_t>(listed.size() * list.bytesEach);
  std::int64_t offset = list.isPush ? -total : 0;
  for (const Operand& operand : listed) {
    const PhysReg reg = operand.phys() == reg::PC ? reg::LR : operand.phys();
    out.push_back(list.isPush ? Effect::store(reg, {reg::SP, offset}, list.bytesEach)
                              : Effect::load(reg, {reg::SP, offset}, list.bytesEach));
    offset += list.bytesEach;
  }
  out.push_back(Effect::set(reg::SP, {reg::SP, list.isPush ? -total : total}));
}

class ArmSemantics final : public Semantics {
public:
  ArmSemantics(const Description& description, const Subtarget& subtarget)
      : description_(description), subtarget_(subtarget) {}

  StackRules stackRules(const Function&) const override {
    return {.pointer = reg::SP, .alignment = subtarget_.stackAlignment};
  }

  void describe(const Function& fn, const Instr& instr, std::vector<Effect>& out) const override {
    if (hasCondition(description_, instr))
      return;
    if (const std::uint32_t bytes = singleAccessBytes(instr.opcode)) {
      if (regAt(instr, 1) != PhysReg::None)
        out.push_back(description_.is(instr, OpcodeFlag::MayStore)
                          ? Effect::store(regAt(instr, 0), accessed(fn, instr, 1), bytes)
                          : Effect::load(regAt(instr, 0), accessed(fn, instr, 1), bytes));
    } else if (const std::optional<Sum> sum = sumOf(fn, instr)) {
      out.push_back(Effect::set(regAt(instr, 0), *sum));
    } else if (const std::optional<Effect> effect = bitEffect(fn, instr)) {
      out.push_back(*effect);
    } else if (const StackList* list = findStackList(instr)) {
      describeList(instr, *list, out);
    } else if (description_.is(instr, OpcodeFlag::CallFrameDestroy)) {
      // ARM and Thumb-2 write -1 where the callee pops nothing.
      out.push_back(
          Effect::set(reg::SP, {reg::SP, std::max<std::int64_t>(immAt(fn, instr, 1).value_or(0), 0)}));
    } else if (instr.opcode == op::t2MRS_M && instr.operands().back().sameValue(Operand::use(reg::CPSR))) {
      out.push_back(Effect::set(regAt(instr, 0), {reg::CPSR}));
    } else if (instr.opcode == op::t2MSR_M) {
      out.push_back(Effect::set(reg::CPSR, {regAt(instr, 1)}));
    }
  }

  std::optional<std::int64_t> displacement(const Function& fn, const Instr& instr,
                                           std::size_t at) const override {
    if (const std::optional<Sum> sum = sumOf(fn, instr))
      return sum->offset;
    return displacementOf(fn, description_, instr, at).bytes;
  }

  std::optional<Sum> address(const Function& fn, const Instr& instr, const Instr& original,
                             std::size_t at) const override {
    if (findAddition(original.opcode) != nullptr)
      return sumOf(fn, instr);
    if (regAt(instr, at) == PhysReg::None)
      return std::nullopt;
    Sum sum = accessed(fn, instr, at);
    if (instr.opcode == original.opcode)
      sum.index = PhysReg::None;
    return sum;
  }

  bool isEncodable(const Function& fn, const Instr& instr) const override {
    if (const Addition* addition = findAddition(instr.opcode))
      return isInRange(immAt(fn, instr, addition->source + 1).value_or(0), addition->range);
    if (const StackList* list = findStackList(instr))
      return isEncodable(*list, listedRegisters(instr, *list));
    if (instr.opcode == op::BICri)
      return isInRange(immAt(fn, instr, 2).value_or(0), Range::ArmRotated);
    if (instr.opcode == op::tMOVi8)
      return isInRange(immAt(fn, instr, 2).value_or(0), Range::Bits8);
    const std::span<const OperandInfo> infos = description_.operands(instr.opcode);
    const auto base =
        std::ranges::find_if(infos, [](const OperandInfo& info) { return info.type == OperandType::Memory; });
    return base == infos.end() || displacementOf(fn, description_, instr, base - infos.begin()).isEncodable;
  }

private:
  Sum accessed(const Function& fn, const Instr& instr, std::size_t base) const {
    const bool isIndexed = instr.opcode == op::tLDRr || instr.opcode == op::tSTRr;
    return {regAt(instr, base), displacementOf(fn, description_, instr, base).bytes,
            isIndexed ? regAt(instr, base + 1) : PhysReg::None};
  }

  /// The hardware takes a set of registers, or a run of D registers, so the text's order must be the set's.
  bool isEncodable(const StackList& list, std::span<const Operand> listed) const {
    const bool isShort = list.first == 2;
    const bool needsTwo = subtarget_.instrSet == InstrSet::Thumb2 && list.first == 4 && list.bytesEach == 4;
    int previous = -1;
    for (const Operand& operand : listed) {
      const int number = description_.info(operand.phys()).encoding;
      if (number <= previous || (list.bytesEach == 8 && previous >= 0 && number != previous + 1))
        return false;
      if (isShort && !isLow(operand.phys()) && operand.phys() != (list.isPush ? reg::LR : reg::PC))
        return false;
      previous = number;
    }
    return listed.size() >= (needsTwo ? 2U : 1U) && listed.size() <= 16;
  }

  const Description& description_;
  const Subtarget& subtarget_;
};

} // namespace

std::unique_ptr<Semantics> makeSemantics(const Description& description, const Subtarget& subtarget) {
  return std::make_unique<ArmSemantics>(description, subtarget);
}

} // namespace mcr::arm
