// Beside its frame in memory, a function has one on the register stack, which ALLOC sizes. The registers that
// a call overwrites and the function must keep (ar.pfs, rp and the global pointer) wait in general registers
// that the body leaves alone, or in memory if allocation has left none.
#include "Hooks.h"
#include "target/DescribedFrame.h"
#include "target/SlotCode.h"

#include <algorithm>

namespace mcr::ia64 {
namespace {

constexpr PhysReg kGlobalPointer = reg::R1, kValueScratch = reg::R2, kFramePointer = reg::R5,
                  kStackPointer = reg::R12, kAddressScratch = reg::R22;

class Ia64Frame final : public DescribedFrame {
public:
  Ia64Frame(Function& fn, const DescribedTarget& target)
      : DescribedFrame(fn, target, {kStackPointer, kFramePointer, 16, 16}), outputs_(countOutputs(fn)) {}

  void plan(const FrameUsage& usage) override {
    const RegSet reserved = target.reservedRegisters(fn);
    const auto isWritten = [&](PhysReg reg) { return usage.written.containsAny(description.units(reg)); };
    for (const PhysReg reg : {reg::AR_PFS, reg::RP, kGlobalPointer}) {
      if (reg != reg::AR_PFS && !isWritten(reg))
        continue;
      const auto* home = std::ranges::find_if(list::generalOrder, [&](PhysReg other) {
        return !named.contains(other) && !reserved.contains(other) && !isWritten(other);
      });
      if (home != std::end(list::generalOrder)) {
        named.insert(*home);
        kept_.push_back({reg, *home});
      } else {
        kept_.push_back({reg, PhysReg::None, fn.frame.addSpillSlot(8, 8)});
        fn.frame.objects[kept_.back().slot].calleeSaved = reg;
      }
    }
    sizeRegisterFrame();
    DescribedFrame::plan(usage);
  }

  void emitPrologue(Emitter& emit, const UnitSet& live) override {
    emit(op::ALLOC,
         {Operand::def(carrierOf(kept_.front())), count(0), count(locals_), count(outputs_), count(0)});
    DescribedFrame::emitPrologue(emit, live);
    for (const Kept& kept : std::span(kept_).subspan(1))
      keep(emit, kept);
  }

  void emitEpilogue(Emitter& emit, Instr exit, const UnitSet& live) override {
    for (auto kept = kept_.rbegin(); kept != kept_.rend(); ++kept)
      if (kept->reg != kGlobalPointer || assigned.contains(kGlobalPointer))
        restore(emit, *kept);
    DescribedFrame::emitEpilogue(emit, exit, live);
  }

  bool expand(Emitter& emit, const Instr& instr, const FramePoint&) override {
    return expandPredicateAccess(emit, instr);
  }

  void eliminate(Emitter& emit, Instr instr, std::size_t at, const FramePoint& point) override {
    if (expandPredicateAccess(emit, instr))
      return;
    const auto [base, offset] = locate(instr[at].frame(), point);
    if (instr.opcode == op::ADDS || instr.opcode == op::ADDIMM22) {
      add(emit, instr[0].phys(), base, offset + instr[2].imm());
      emit.out.back()[0] = instr[0];
      emit.out.back().notes = instr.notes;
      for (const Operand& implicit : instr.operands().subspan(3))
        fn.appendOperands(emit.out.back(), {implicit});
      return;
    }
    add(emit, borrow(kAddressScratch), base, offset);
    instr[at] = Operand::use(kAddressScratch);
    emit.out.push_back(instr);
  }

  void stepStackPointer(Emitter& emit, std::int64_t bytes) override {
    add(emit, kStackPointer, kStackPointer, bytes);
  }

  void finish() override {
    DescribedFrame::finish();
    for (const Kept& kept : kept_)
      if (kept.home != PhysReg::None)
        keepLive(kept.home);
  }

private:
  struct Kept {
    PhysReg reg, home;
    FrameId slot = FrameId::None; ///< If it has no home.
  };

  static Operand count(std::size_t registers) {
    return Operand::immediate(static_cast<std::int64_t>(registers));
  }

  void sizeRegisterFrame() {
    const std::span<const PhysReg> stacked = list::stacked;
    locals_ = stacked.size();
    while (locals_ > 0 && !named.contains(stacked[locals_ - 1]))
      --locals_;
    if (locals_ + outputs_ > stacked.size())
      refuseMention(stacked[locals_ - 1], 0,
                    "leaves no room on the register stack for " + std::to_string(outputs_) + " outputs");
  }

  // Saving a predicate needs the register that may hold the result of ALLOC, so that is stored at once.
  void openFrame(Emitter& emit, const UnitSet&) override {
    stepStackPointer(emit, -frameSize());
    if (const Kept& state = kept_.front(); state.home == PhysReg::None)
      access(emit, op::ST8, state, kStackPointer);
  }

  void afterCall(Emitter& emit) override {
    restore(emit, *std::ranges::find(kept_, kGlobalPointer, &Kept::reg));
  }

  void add(Emitter& emit, PhysReg to, PhysReg base, std::int64_t amount) const {
    if (fitsSigned(amount, 14)) {
      emit(op::ADDIMM22, {Operand::def(to), Operand::use(base), Operand::immediate(amount)});
      return;
    }
    emit(op::MOVLIMM64, {Operand::def(borrow(kAddressScratch)), fn.immediate(amount)});
    emit(op::ADD, {Operand::def(to), Operand::use(base), Operand::use(kAddressScratch)});
  }

  /// Its home, or else what is stored and loaded in its stead.
  PhysReg carrierOf(const Kept& kept) const {
    if (kept.home != PhysReg::None)
      return kept.home;
    return description.contains(rc::GR, kept.reg) ? kept.reg : borrow(kValueScratch);
  }

  void access(Emitter& emit, Opcode opcode, const Kept& kept, PhysReg base) const {
    add(emit, borrow(kAddressScratch), base, locate(kept.slot, {}).offset);
    const bool stores = opcode == op::ST8;
    const Operand address = Operand::use(kAddressScratch);
    Instr& made = stores ? emit(opcode, {address, Operand::use(carrierOf(kept))})
                         : emit(opcode, {Operand::def(carrierOf(kept)), address});
    noteSlotAccess(fn, made, {kept.slot}, 8, !stores);
  }

  void keep(Emitter& emit, const Kept& kept) const {
    if (carrierOf(kept) != kept.reg)
      move(emit, carrierOf(kept), kept.reg);
    if (kept.home == PhysReg::None)
      access(emit, op::ST8, kept, kStackPointer);
  }

  void restore(Emitter& emit, const Kept& kept) const {
    if (kept.home == PhysReg::None)
      access(emit, op::LD8, kept, locate(kept.slot, {}).base);
    if (carrierOf(kept) != kept.reg)
      move(emit, kept.reg, carrierOf(kept));
  }

  /// In memory, a predicate is a doubleword that holds 0 or 1.
  bool expandPredicateAccess(Emitter& emit, const Instr& instr) const {
    if (instr.opcode != op::SPILL_PR && instr.opcode != op::FILL_PR)
      return false;
    const Operand result = Operand::def(borrow(kValueScratch)), value = Operand::use(kValueScratch);
    if (instr.opcode == op::SPILL_PR) {
      move(emit, kValueScratch, reg::R0);
      emit(op::CADDIMM22, {result, value, Operand::immediate(1), instr[1]});
      emit(op::ST8, {instr[0], Operand::kill(kValueScratch)}).notes = instr.notes;
    } else {
      emit(op::LD8, {result, instr[1]}).notes = instr.notes;
      emit(op::CMPNE, {instr[0], Operand::kill(kValueScratch), Operand::use(reg::R0)});
    }
    return true;
  }

  std::size_t locals_ = 0;
  const std::size_t outputs_;
  std::vector<Kept> kept_; ///< The first is ar.pfs.
};

} // namespace

std::unique_ptr<FrameLowering> makeFrame(Function& fn, const DescribedTarget& target) {
  return std::make_unique<Ia64Frame>(fn, target);
}

} // namespace mcr::ia64
