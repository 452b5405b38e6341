#include "x86/Scrubbing.h"

#include "x86/RareOpcodes.h"

#include <algorithm>

namespace mcr::x86 {
namespace {

constexpr std::ptrdiff_t kX87Registers = 8;

/// `skip`, or `used` or `all` followed by `-gpr`, `-arg`, both or neither.
std::string_view scrubbingPolicy(const Function& fn) {
  return fn.declaration.attribute("zero-call-used-regs").value_or("skip");
}

UnitSet namedUnits(const Function& fn, const Description& description) {
  UnitSet named;
  for (const BlockId block : fn.layout)
    for (const Instr& instr : fn.blocks[block].instrs)
      for (const Operand& operand : instr.operands())
        if (operand.isPhysical() && !instr.isDebug())
          named.insertAll(description.units(operand.phys()));
  return named;
}

bool passesArguments(PhysReg reg, bool is64Bit) {
  constexpr PhysReg kGeneral[] = {reg::RAX, reg::RCX, reg::RDX, reg::RSI, reg::RDI,
                                  reg::R8,  reg::R9,  reg::EAX, reg::ECX, reg::EDX};
  return std::ranges::count(kGeneral, reg) != 0 || (is64Bit && reg >= reg::XMM0 && reg <= reg::XMM7);
}

void scrubX87(Emitter& emit, const Instr& exit) {
  const std::ptrdiff_t free =
      kX87Registers - std::ranges::count_if(exit.operands(), [&](const Operand& operand) {
        return operand.isPhysical() && emit.description.contains(rc::RST, operand.phys());
      });
  for (std::ptrdiff_t at = 0; at < free; ++at)
    emit(op::LD_F0);
  for (std::ptrdiff_t at = 0; at < free; ++at)
    emit(op::ST_FPrr, {Operand::use(reg::ST0)});
}

} // namespace

bool asksForScrubbing(const Function& fn) { return scrubbingPolicy(fn) != "skip"; }

std::vector<PhysReg> registersToScrub(const Function& fn, const X86Target& target) {
  if (!asksForScrubbing(fn))
    return {};
  const Description& description = target.description;
  const auto says = [&](std::string_view word) {
    return scrubbingPolicy(fn).find(word) != std::string_view::npos;
  };
  std::vector<PhysReg> regs;
  const auto offer = [&](RegClassId regClass) {
    std::ranges::copy(description.order(regClass), std::back_inserter(regs));
  };
  offer(target.is64Bit ? rc::GR64 : rc::GR32);
  if (!says("gpr") && target.has(feature::sse))
    offer(rc::VR128X);
  if (!says("gpr") && target.has(feature::avx512f))
    offer(rc::VK16);

  UnitSet kept;
  for (const PhysReg reg : target.calleeSaved(fn))
    kept.insertAll(description.units(reg));
  const RegSet reserved = target.reservedRegisters(fn);
  const UnitSet named = namedUnits(fn, description);
  std::erase_if(regs, [&](PhysReg reg) {
    return reserved.contains(reg) || kept.containsAny(description.units(reg)) ||
           (says("used") && !named.containsAny(description.units(reg))) ||
           (says("arg") && !passesArguments(reg, target.is64Bit));
  });
  if (!says("gpr") && !says("arg") && target.has(feature::x87) &&
      (!says("used") || named.containsAny(description.units(reg::FPSW))))
    regs.push_back(reg::ST0);
  return regs;
}

void emitScrubbing(Emitter& emit, std::span<const PhysReg> regs, const Instr& exit, const UnitSet& live) {
  const Description& description = emit.description;
  for (const PhysReg reg : regs) {
    if (reg == reg::ST0) {
      scrubX87(emit, exit);
    } else if (live.containsAny(description.units(reg))) {
      continue;
    } else if (description.contains(rc::VK16, reg)) {
      emit(op::KSET0W, {Operand::def(reg)});
    } else if (description.contains(rc::VR128X, reg)) {
      emit(description.contains(rc::VR128, reg) ? op::V_SET0 : op::AVX512_128_SET0, {Operand::def(reg)});
    } else {
      const Operand low =
          Operand::def(description.contains(rc::GR32, reg) ? reg : description.subReg(reg, sub::sub_32bit));
      if (live.containsAny(description.units(reg::EFLAGS)))
        emit(op::MOV32ri, {low, Operand::immediate(0)});
      else
        emit(op::MOV32r0, {low});
    }
  }
}

} // namespace mcr::x86
