#include "Hooks.h"
#include "ir/Error.h"
#include "target/DescribedFrame.h"

#include <algorithm>

namespace mcr::alpha {
namespace {

constexpr PhysReg kFramePointer = reg::R15, kReturnAddress = reg::R26, kProcedureValue = reg::R27,
                  kScratch = reg::R28, kGlobalPointer = reg::R29, kStackPointer = reg::R30;

/// The parts for LDAH and for a displacement.
SplitOffset split(const Emitter& emit, std::int64_t offset) {
  if (!fitsSigned(SplitOffset(offset, 16).high, 16))
    refuse(emit.location.source,
           "the frame is too large: LDAH and LDA cannot form the offset " + std::to_string(offset));
  return {offset, 16};
}

void add(Emitter& emit, Opcode opcode, PhysReg to, std::int64_t amount, Operand base) {
  emit(opcode, {Operand::def(to), Operand::immediate(amount), base});
}

/// `code` holds the address of the first of the two instructions.
void loadGlobalPointer(Emitter& emit, Operand code) {
  add(emit, op::LDAHg, kGlobalPointer, 0, code);
  add(emit, op::LDAg, kGlobalPointer, 0, Operand::use(kGlobalPointer));
}

Operand* findReturnAddress(Instr& instr) {
  const std::span<Operand> operands = instr.operands();
  const auto found = std::ranges::find_if(operands, [&](const Operand& operand) {
    return operand.sameValue(Operand::use(kReturnAddress)) && operand.isDef() == (instr.opcode == op::JSR);
  });
  return found != operands.end() ? &*found : nullptr;
}

class AlphaFrame final : public DescribedFrame {
public:
  AlphaFrame(Function& fn, const DescribedTarget& target)
      : DescribedFrame(fn, target, {kStackPointer, kFramePointer, 16, 0}) {}

  void plan(const FrameUsage& usage) override {
    DescribedFrame::plan(usage);
    if (usage.written.containsAny(description.units(kReturnAddress)) && !savesReturnAddress())
      refuseMention(kReturnAddress, RegFlag::Def,
                    "holds the return address, so 'calleeSavedRegisters' must list it");
  }

  void emitPrologue(Emitter& emit, const UnitSet& live) override {
    loadGlobalPointer(emit, Operand::kill(kProcedureValue, diesWhenSaved(kProcedureValue, live)));
    DescribedFrame::emitPrologue(emit, live);
  }

  void emitEpilogue(Emitter& emit, Instr exit, const UnitSet& live) override {
    if (Operand* link = findReturnAddress(exit))
      link->set(RegFlag::Undef, false);
    else
      fn.appendOperands(exit, {Operand::implicitUse(kReturnAddress)});
    DescribedFrame::emitEpilogue(emit, exit, live);
  }

  void eliminate(Emitter& emit, Instr instr, std::size_t at, const FramePoint& point) override {
    auto [base, offset] = locate(instr[at].frame(), point);
    const SplitOffset parts = split(emit, offset);
    if (parts.high != 0) {
      add(emit, op::LDAH, borrow(kScratch), parts.high, Operand::use(base));
      base = kScratch;
    }
    instr[at] = Operand::immediate(parts.low);
    instr[at + 1] = Operand::use(base);
    emit.out.push_back(instr);
  }

  // LDAH may overshoot. It goes first on the way down and last on the way up, so that the stack pointer never
  // passes over the caller's frame, where a signal handler would then write.
  void stepStackPointer(Emitter& emit, std::int64_t bytes) override {
    const SplitOffset parts = split(emit, bytes);
    const auto step = [&](Opcode opcode, std::int64_t amount) {
      if (amount != 0)
        add(emit, opcode, kStackPointer, amount, Operand::use(kStackPointer));
    };
    step(op::LDAH, std::min<std::int64_t>(parts.high, 0));
    step(op::LDA, parts.low);
    step(op::LDAH, std::max<std::int64_t>(parts.high, 0));
  }

  void finish() override {
    DescribedFrame::finish();
    for (const BlockId block : fn.layout)
      if (fn.blocks[block].isLandingPad)
        enterLandingPad(block);
    addLiveIn(fn.entry(), kProcedureValue);
    addLiveIn(fn.entry(), kReturnAddress);
    if (!savesReturnAddress())
      keepLive(kReturnAddress);
  }

private:
  bool savesReturnAddress() const {
    return std::ranges::count(saves, kReturnAddress, &SavedRegister::reg) != 0;
  }

  /// The unwinder leaves the pad's own address in the return address's register.
  void enterLandingPad(BlockId id) {
    Block& pad = fn.blocks[id];
    std::vector<Instr> code;
    Emitter emit(fn, description, code, Location(pad.where, TextId::None));
    loadGlobalPointer(emit, Operand::use(kReturnAddress));
    const auto body =
        std::ranges::find_if(pad.instrs, [](const Instr& instr) { return instr.opcode != op::EH_LABEL; });
    pad.instrs.insert(body, code.begin(), code.end());
    addLiveIn(id, kReturnAddress);
  }

  // BSR reaches only code that has the same global pointer.
  void afterCall(Emitter& emit) override {
    if (emit.out.back().opcode != op::JSR)
      return;
    Operand& link = *findReturnAddress(emit.out.back());
    const bool dies = link.isDead();
    link.set(RegFlag::Last, false);
    loadGlobalPointer(emit, Operand::kill(kReturnAddress, dies));
  }
};

} // namespace

std::unique_ptr<FrameLowering> makeFrame(Function& fn, const DescribedTarget& target) {
  return std::make_unique<AlphaFrame>(fn, target);
}

} // namespace mcr::alpha
