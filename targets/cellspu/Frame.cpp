#include "Hooks.h"
#include "ir/Error.h"
#include "target/DescribedFrame.h"
#include "target/OperandField.h"

#include <algorithm>

namespace mcr::cellspu {
namespace {

constexpr PhysReg kLink = reg::R0, kStackPointer = reg::R1;
/// The first register that carries neither arguments nor results.
constexpr PhysReg kFrameSize = reg::R75;
constexpr std::int32_t kQuadword = 16;
/// A frame starts with the back chain and then a slot in which a callee saves its link register.
constexpr std::int32_t kLinkSlot = kQuadword, kLinkageBytes = 2 * kQuadword;

/// The form that adds two registers, for a load or a store that has an offset.
Opcode indexedForm(Opcode opcode) {
  // The description lists LQD, STQD, LQX and STQX in a row, each for every class.
  static_assert(index(op::LQXr128) - index(op::LQDr128) == index(op::STQXv16i8) - index(op::STQDv16i8));
  return static_cast<Opcode>(index(opcode) + index(op::LQXr128) - index(op::LQDr128));
}

void loadConstant(Emitter& emit, Reg to, std::int64_t value) {
  if (!fitsSigned(value, 32))
    refuse(emit.location.source,
           "the frame is too large: the offset " + std::to_string(value) + " does not fit in 32 bits");
  if (fitsSigned(value, 16)) {
    emit(op::ILr32, {Operand::def(to), Operand::immediate(value)});
    return;
  }
  emit(op::ILHUr32, {Operand::def(to), Operand::immediate((value >> 16) & 0xffff)});
  emit(op::IOHLr32, {Operand::def(to), Operand::use(to), Operand::immediate(value & 0xffff)});
}

class SpuFrame final : public DescribedFrame {
public:
  SpuFrame(Function& fn, const DescribedTarget& target)
      : DescribedFrame(fn, target, {kStackPointer, PhysReg::None, kQuadword, kLinkageBytes}) {}

  void plan(const FrameUsage& usage) override {
    // A store writes a whole quadword, so no two objects may share one.
    for (FrameObject& object : fn.frame.objects) {
      if (object.isFixed)
        continue;
      object.alignment = std::max<std::uint64_t>(object.alignment, kQuadword);
      object.localOffset.reset();
    }
    DescribedFrame::plan(usage);
    layOut(usage, usage.written.containsAny(description.units(kLink)));
    // Between calls, the slot for a callee's link register is free, and it is always within reach.
    if (named.containsAll(list::scratch))
      emergencySlots.push_back(fn.frame.add({.kind = FrameObjectKind::SpillSlot,
                                             .isFixed = true,
                                             .offset = kLinkSlot - frameSize(),
                                             .size = kQuadword,
                                             .alignment = kQuadword}));
  }

  void eliminate(Emitter& emit, Instr instr, std::size_t at, const FramePoint& point) override {
    const std::size_t field = instr.opcode == op::AIr32 ? 2 : 1;
    const std::int64_t offset = locate(instr[at].frame(), point).offset + instr[field].imm();
    if (fieldOf(description.info(instr.opcode), field).holds(offset)) {
      instr[at] = Operand::use(kStackPointer);
      instr[field] = Operand::immediate(offset);
    } else {
      const bool lendsResult = instr[0].isDef() && std::ranges::count(list::reserved, instr[0].phys()) == 0;
      const Reg temporary = lendsResult ? instr[0].reg() : emit.scratch(rc::R32C);
      loadConstant(emit, temporary, offset);
      instr.opcode = instr.opcode == op::AIr32 ? op::Ar32 : indexedForm(instr.opcode);
      instr[1] = Operand::kill(temporary);
      instr[2] = Operand::use(kStackPointer);
    }
    emit.out.push_back(instr);
  }

  void stepStackPointer(Emitter& emit, std::int64_t bytes) override {
    const Operand stack = Operand::use(kStackPointer);
    const bool isNear = fitsSigned(bytes, 10);
    if (!isNear)
      loadConstant(emit, kFrameSize, bytes);
    // The back chain is in place before the stack pointer points at it.
    if (bytes < 0)
      emit(isNear ? op::STQDr32 : op::STQXr32,
           {stack, isNear ? Operand::immediate(bytes) : Operand::use(kFrameSize), stack});
    emit(isNear ? op::AIr32 : op::Ar32, {Operand::def(kStackPointer), stack,
                                         isNear ? Operand::immediate(bytes) : Operand::kill(kFrameSize)});
  }

private:
  void openFrame(Emitter& emit, const UnitSet& live) override {
    requireFreeSizeRegister(emit, live, -frameSize());
    emit(op::STQDr32, {Operand::use(kLink), Operand::immediate(kLinkSlot), Operand::use(kStackPointer)});
    stepStackPointer(emit, -frameSize());
  }

  void closeFrame(Emitter& emit, const UnitSet& live) override {
    requireFreeSizeRegister(emit, live, frameSize());
    stepStackPointer(emit, frameSize());
    emit(op::LQDr32, {Operand::def(kLink), Operand::immediate(kLinkSlot), Operand::use(kStackPointer)});
  }

  void requireFreeSizeRegister(const Emitter& emit, const UnitSet& live, std::int64_t step) const {
    if (!fitsSigned(step, 10) && live.containsAny(description.units(kFrameSize)))
      refuse(emit.location.source, "'$r75' cannot carry an argument or a result, as a large frame needs it");
  }
};

} // namespace

std::unique_ptr<FrameLowering> makeFrame(Function& fn, const DescribedTarget& target) {
  return std::make_unique<SpuFrame>(fn, target);
}

} // namespace mcr::cellspu
