// What a back end must answer that its tables cannot.
#pragma once

#include "ir/Function.h"
#include "target/Description.h"
#include "target/Emitter.h"

#include <memory>

namespace mcr {

class FrameLowering;
class Semantics;
class Target;

struct SlotShape {
  std::uint32_t size, alignment;
};

struct SlotRef {
  FrameId object;
  std::int32_t offset = 0;
};

/// A plain move between a register and a frame object: no extension, predicate or side effect.
struct SlotAccess {
  SlotRef slot;
  std::uint32_t bytes;
  std::uint8_t valueOperand;
  bool isStore;
};

struct CopyOperands {
  std::uint8_t to, from;
};

/// A set of operand positions, as bits.
using OperandMask = std::uint32_t;

/// How an instruction would look with memory in place of some register operands.
struct FoldForm {
  Opcode opcode;
  std::uint32_t bytes;
  bool loads, stores;
};

/// An instruction with its memory operand taken out.
struct Unfolded {
  Instr operation;      ///< Names the stand-in register where the memory was.
  OperandMask operands; ///< Where that is.
  std::span<const Operand> address;
  std::optional<SlotRef> slot; ///< Set if the address is just a frame object and an offset.
  RegClassId regClass;         ///< What the stand-in must belong to.
  std::uint32_t bytes;
  bool loads, stores;
};

/// Another instruction that gives the same result from the same registers. One with a tie keeps the
/// original's implicit operands; one without drops them, and is offered only where they are dead.
struct Variant {
  static constexpr std::uint8_t kNew = 0xff;
  static constexpr std::size_t kMostOperands = 8;

  /// Appends the original's operand `at`.
  void keep(const Instr& original, std::size_t at) {
    from.at(count) = static_cast<std::uint8_t>(at);
    operands.at(count++) = original[at];
  }
  void add(Operand operand) {
    from.at(count) = kNew;
    operands.at(count++) = operand;
  }

  Opcode opcode;
  /// If set, each register that it reads is a wider one, of which only this part matters.
  SubRegIdx widened = SubRegIdx::None;
  std::uint8_t count = 0;
  std::array<Operand, kMostOperands> operands{};
  std::array<std::uint8_t, kMostOperands> from{};
};

/// A pass that belongs to one back end.
struct TargetPass {
  enum class Stage : std::uint8_t { BeforeSpill, BeforeFrame, AfterFrame };

  std::string_view name;
  Stage stage;
  void (*run)(Function&, const Target&);
  /// It only merges and moves register transfers, which the checker can follow. Other passes check
  /// themselves.
  bool movesTransfers = false;
};

/// One back end, set to one triple, CPU and feature list. It never changes, so workers share it.
class Target {
public:
  explicit Target(const Description& description) : description(description) {}
  virtual ~Target() = default;

  /// Refuses, by name and location, a mode or an instruction that the passes would get wrong.
  virtual void requireSupported(const Function&) const {}
  virtual std::span<const TargetPass> passes() const { return {}; }
  /// The frame hooks for one function.
  virtual std::unique_ptr<FrameLowering> frameLowering(Function& fn) const = 0;
  /// What the checker needs to know about frame code and register transfers.
  virtual const Semantics* semantics() const { return nullptr; }
  /// MIR text drops some facts about frames. If llc would therefore lower this one wrongly, the cause, as
  /// in "it passes arguments with pushes".
  virtual std::string_view whyLlcCannotLowerFrame(const Function&) const { return {}; }
  /// Runs last on a function that a pass has changed. Where llc, reading the text, would take other registers
  /// to be reserved, this amends live-ins, flags and implicit operands to suit it.
  virtual void annotateForLlc(Function&) const {}
  /// Steers llc's later passes. It runs on a function that has its frame, unless passes were picked one by
  /// one.
  virtual void prepareForLlc(Function&) const {}

  // Registers

  /// Registers that are never allocated and whose liveness is not tracked, with all that overlap them; also
  /// those that the mode or the features lack. Allocation must not change the answer.
  virtual RegSet reservedRegisters(const Function& fn) const = 0;
  /// What the function must save before it writes them, link register included.
  std::span<const PhysReg> calleeSaved(const Function& fn) const {
    return fn.calleeSavedOverride ? *fn.calleeSavedOverride : conventionCalleeSaved(fn);
  }
  /// The class's members, best first. Reserved ones may be included.
  virtual std::span<const PhysReg> allocationOrder(RegClassId regClass) const {
    return description.order(regClass);
  }
  /// The register that a value in `reg` keeps from all others, where sharing it would be slow.
  virtual PhysReg footprint(PhysReg reg) const { return reg; }
  /// Whether llc follows the lanes of a register apart. If not, operands that name a part of a value get
  /// implicit operands for the whole.
  virtual bool tracksLanes() const { return false; }
  /// What a call to `callee` may change though its final instructions do not: llc's later passes and the
  /// linker's stubs write registers too. No answer keeps the convention's mask.
  virtual std::optional<UnitSet> hiddenClobbers(const Function& /*callee*/) const { return std::nullopt; }

  // Spill code. It may use `Emitter::scratch` or pseudos, and must leave all other registers as they are,
  // condition flags too. Registers are physical.

  /// Never asks for more alignment than the frame can give with the registers that are reserved.
  virtual SlotShape slotShape(const Function&, RegClassId regClass) const {
    return {description.info(regClass).spillSize, description.info(regClass).spillAlignment};
  }
  /// False, with nothing emitted, if the class cannot be stored.
  [[nodiscard]] virtual bool storeToSlot(Emitter& emit, PhysReg reg, bool kill, RegClassId regClass,
                                         SlotRef slot) const = 0;
  [[nodiscard]] virtual bool loadFromSlot(Emitter& emit, PhysReg reg, RegClassId regClass,
                                          SlotRef slot) const = 0;
  /// Recognises at least what the two hooks above emit.
  virtual std::optional<SlotAccess> slotAccess(const Function& fn, const Instr& instr) const = 0;
  /// Where a part of a stored register lies in its slot, if it can be loaded from there alone.
  virtual std::optional<std::int32_t> partOffset(RegClassId, SubRegIdx) const { return std::nullopt; }
  /// Recognises the target's own instructions that do no more than `COPY`.
  virtual std::optional<CopyOperands> moveOperands(const Instr&) const { return std::nullopt; }
  std::optional<CopyOperands> copyOperands(const Instr& instr) const {
    return instr.isCopy() ? CopyOperands{0, 1} : moveOperands(instr);
  }

  /// For an instruction with one tie, appends the forms that tie another source or none. Plain commuting is
  /// in the description.
  virtual void variants(const Instr&, std::vector<Variant>& /*out*/) const {}

  // Rematerialisation

  /// Whether the instruction gives operand 0 the same value wherever in the function it runs, as long as the
  /// one virtual register that it may read is unchanged. Dead definitions of physical registers are allowed.
  /// The default goes by the opcode's flags, the operands and the memory operands (invariant loads only).
  virtual bool isRematerializable(const Function& fn, const Instr& instr) const;
  /// For a rematerialisable instruction that also writes physical registers, one that gives the same value
  /// and writes none.
  virtual std::optional<Instr> withoutClobbers(Function&, const Instr&) const { return std::nullopt; }

  // Folding. Copies need none of this: they become loads and stores.

  /// Changes nothing. The operands name one register, virtual or physical, whose bits (those of the
  /// sub-register, if they have an index) start a piece of memory of the given shape. A form never reaches
  /// past it, and one that stores writes all of it.
  virtual std::optional<FoldForm> foldForm(const Function&, const Instr&, OperandMask, SlotShape) const {
    return std::nullopt;
  }
  /// Builds a form that `foldForm` gave, with the location, flags, notes and origin of `instr`.
  virtual Instr foldSlot(Function& fn, const Instr& instr, OperandMask operands, FoldForm form,
                         SlotRef slot) const;
  /// The memory that a plain load reads, if its address can be folded.
  virtual std::optional<SlotShape> foldableLoad(const Function&, const Instr&) const { return std::nullopt; }
  /// Like `foldSlot`, with the address of such a load.
  virtual Instr foldLoad(Function& fn, const Instr& instr, OperandMask operands, FoldForm form,
                         const Instr& load) const;
  virtual std::optional<Unfolded> unfold(Function&, const Instr&, Reg /*standIn*/) const {
    return std::nullopt;
  }

  /// Like `unfold`, where several register forms share a memory form and the caller knows which it was.
  virtual std::optional<Unfolded> unfoldTo(Function& fn, const Instr& instr, Reg standIn, Opcode form) const;

  // Control flow

  virtual void emitJump(Emitter& emit, BlockId to) const = 0;
  /// False where a block put on the edge would break what the terminator means, as in a hardware loop.
  virtual bool canRedirect(const Instr& /*terminator*/) const { return true; }
  /// Whether the instruction runs only under a condition, and so may leave its results unwritten or, if it
  /// is a barrier, fall through.
  virtual bool isPredicated(const Instr&) const { return false; }

  const Description& description;

protected:
  virtual std::span<const PhysReg> conventionCalleeSaved(const Function& fn) const = 0;
};

} // namespace mcr
