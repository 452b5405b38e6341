#pragma once

#include "ir/Arena.h"
#include "ir/Block.h"
#include "ir/Declaration.h"
#include "ir/Frame.h"
#include "ir/IdSet.h"

#include <initializer_list>

namespace mcr {

struct VRegInfo {
  RegClassId regClass = RegClassId::None; ///< None only for generic registers, which no pass accepts.
  std::uint32_t number = 0;               ///< The N of `%N`.
  Reg preferred;
  TextId name = TextId::None;    ///< Set for `%name`.
  TextId generic = TextId::None; ///< A generic register's bank and type, as spelled.
};

struct CallMask {
  std::string_view name; ///< Empty for `CustomRegMask(...)`.
  RegSet preserved;
  UnitSet clobberedUnits;
};

struct JumpTable {
  std::uint32_t number = 0;
  std::vector<BlockId> blocks;
};

struct FunctionLiveIn {
  PhysReg reg;
  VReg virt = VReg::None;
};

/// Tells `DBG_INSTR_REF` where a numbered operand went.
struct DebugSubstitution {
  std::uint32_t fromInstr, fromOperand, toInstr, toOperand, subReg;
};

/// A YAML key and its value as spelled.
struct KeyValue {
  std::string_view key, value;
};

/// All of a function but its storage, so that it can be copied member by member.
struct FunctionData {
  std::string_view name;
  SourcePos where = SourcePos::Unknown;
  Declaration declaration;
  bool tracksRegLiveness = false;
  bool isSsa = false;
  bool hasPhis = false;
  bool exposesReturnsTwice = false;
  bool callsEhReturn = false;
  bool callsUnwindInit = false;
  bool usesDebugInstrRef = false;

  IdVector<BlockId, Block> blocks;
  /// The order of the blocks in the text; the first is the entry.
  std::vector<BlockId> layout;
  /// Empty once registers are allocated.
  IdVector<VReg, VRegInfo> vregs;
  std::uint32_t nextBlockNumber = 0, nextVRegNumber = 0;
  std::vector<FunctionLiveIn> liveIns;
  /// `calleeSavedRegisters:`, which overrides the calling convention's list.
  std::optional<std::vector<PhysReg>> calleeSavedOverride;
  Frame frame;
  std::vector<JumpTable> jumpTables;
  /// One more than the highest N of the input's `%const.N`.
  std::uint32_t firstAddedConstant = 0;
  /// 32-bit words that passes append to the constant pool, numbered from `firstAddedConstant`.
  std::vector<std::int32_t> addedConstants;
  std::vector<DebugSubstitution> debugSubstitutions;
  /// The scalar entries of `machineFunctionInfo:`, which belong to the back end.
  std::vector<KeyValue> targetInfo;

  // Pools that operands and instructions index. Entries never change.
  IdVector<MaskId, CallMask> masks;
  IdVector<TextId, std::string_view> texts{std::string_view{}};
  IdVector<TargetFlagsId, std::string_view> targetFlags{std::string_view{}};
  IdVector<NotesId, InstrNotes> notes{InstrNotes{}};
  std::vector<std::int64_t> wideImmediates;
};

/// Views that it holds point into the input text or into its arena.
class Function : public FunctionData {
public:
  Function() = default;
  Function(Function&&) = default;
  Function& operator=(Function&&) = default;

  /// A copy with its own instructions and operands. It shares text with this function and must not outlive
  /// it.
  Function snapshot() const;

  BlockId entry() const { return layout.front(); }
  /// A numbered, empty block that the caller puts into `layout`. References to blocks become invalid.
  BlockId addBlock();
  VReg addVReg(RegClassId regClass);

  /// The raw constructor: `Emitter` also adds the implicit operands and ties that the opcode needs.
  Instr makeInstr(Opcode opcode, std::span<const Operand> operands, Location location) {
    return {opcode, arena.copy(operands), location};
  }
  Instr clone(const Instr& instr);
  void appendOperands(Instr& instr, std::initializer_list<Operand> more);
  /// Unless the instruction already reads the register, or writes it, as `extra` does.
  void appendOnce(Instr& instr, Operand extra);

  Operand immediate(std::int64_t value);
  /// The value of an `Immediate` or a `WideImmediate`.
  std::int64_t immediateOf(const Operand& operand) const {
    return operand.isImm() ? operand.imm() : wideImmediates[operand.payload];
  }
  /// Copies `text` into the arena.
  std::string_view keep(std::string_view text);
  Operand textOperand(OperandKind kind, std::string_view text);
  std::string_view textOf(const Operand& operand) const { return texts[operand.text()]; }
  /// `flags` is what stands between the parentheses of `target-flags(...)`.
  TargetFlagsId internTargetFlags(std::string_view flags);

  std::span<const MemOperand> memoryOf(const Instr& instr) const { return notes[instr.notes].memory; }
  void addMemOperand(Instr& instr, const MemOperand& access);
  /// Describes a load or store, or both, of `bytes` at `offset` into a frame object.
  MemOperand frameAccess(FrameId object, std::uint32_t bytes, std::int32_t offset, bool loads,
                         bool stores) const;

  Arena arena;
};

} // namespace mcr
