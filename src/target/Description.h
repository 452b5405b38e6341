// The facts about an architecture that are plain data. The table generator writes them as constants; the
// rows hold offsets, not pointers, so that start-up relocates next to nothing.
#pragma once

#include "ir/IdSet.h"
#include "ir/Instr.h"

#include <optional>
#include <span>
#include <string_view>

namespace mcr {

/// A stretch of `Description::strings`.
struct Name {
  std::uint32_t offset : 24;
  std::uint32_t length : 8;
};

/// A stretch of one of the description's lists.
struct Slice {
  std::uint32_t first : 22;
  std::uint32_t count : 10;
};

enum class Feature : std::uint16_t {};
enum class NamedMaskId : std::uint16_t {};
using FeatureSet = IdSet<Feature, 384>;
using ClassSet = IdSet<RegClassId, 192>;

using OpcodeFlags = std::uint32_t;
namespace OpcodeFlag {
inline constexpr OpcodeFlags Variadic = 1U << 0;
inline constexpr OpcodeFlags Pseudo = 1U << 1;
/// Emits no code.
inline constexpr OpcodeFlags Meta = 1U << 2;
inline constexpr OpcodeFlags Return = 1U << 3;
inline constexpr OpcodeFlags Call = 1U << 4;
inline constexpr OpcodeFlags Barrier = 1U << 5;
inline constexpr OpcodeFlags Terminator = 1U << 6;
inline constexpr OpcodeFlags Branch = 1U << 7;
inline constexpr OpcodeFlags IndirectBranch = 1U << 8;
inline constexpr OpcodeFlags MayLoad = 1U << 9;
inline constexpr OpcodeFlags MayStore = 1U << 10;
inline constexpr OpcodeFlags SideEffects = 1U << 11;
inline constexpr OpcodeFlags MayRaiseFpException = 1U << 12;
inline constexpr OpcodeFlags Commutable = 1U << 13;
inline constexpr OpcodeFlags Rematerializable = 1U << 14;
inline constexpr OpcodeFlags CheapAsMove = 1U << 15;
inline constexpr OpcodeFlags MoveImmediate = 1U << 16;
inline constexpr OpcodeFlags MoveRegister = 1U << 17;
inline constexpr OpcodeFlags FoldableLoad = 1U << 18;
inline constexpr OpcodeFlags NotDuplicable = 1U << 19;
inline constexpr OpcodeFlags Predicable = 1U << 20;
/// Its registers obey rules that classes do not express, so later passes must not rename them.
inline constexpr OpcodeFlags ExtraAllocationRules = 1U << 21;
inline constexpr OpcodeFlags VariadicOperandsAreDefs = 1U << 22;
/// A GlobalISel opcode.
inline constexpr OpcodeFlags Generic = 1U << 23;
inline constexpr OpcodeFlags CallFrameSetup = 1U << 24;
inline constexpr OpcodeFlags CallFrameDestroy = 1U << 25;
} // namespace OpcodeFlag

enum class OperandType : std::uint8_t { Unknown, Register, Immediate, Memory, PcRelative };

struct OperandInfo {
  RegClassId regClass; ///< Read it through `Description::operandClass`.
  std::uint8_t tiedTo; ///< On the use only; else `Operand::kNotTied`.
  OperandType type : 3;
  bool isEarlyClobber : 1;
  bool isPredicate : 1;
  bool isOptionalDef : 1;
  /// `regClass` indexes `Description::modeClasses`: the class depends on the mode, as a pointer's does.
  bool classByMode : 1;
};

struct OpcodeInfo {
  bool has(OpcodeFlags any) const { return (flags & any) != 0; }

  std::uint64_t targetBits; ///< LLVM's TSFlags, which only the back end can read.
  Name name;
  OpcodeFlags flags;
  Slice operands;
  Slice implicitDefs, implicitUses;
  std::uint8_t numDefs;
  /// Two operands that can trade places with no other change; equal if there are none.
  std::uint8_t commuteFirst, commuteSecond;
};

struct SubRegister {
  SubRegIdx idx;
  PhysReg reg;
};

struct RegisterInfo {
  std::uint64_t unitBits; ///< With `unitWord`, as in `IdList`.
  Name name;
  Slice units;
  Slice subRegs;   ///< All of them, not only the direct ones.
  Slice superRegs; ///< Likewise, narrowest first.
  std::uint16_t encoding;
  std::int16_t dwarfNumber; ///< Negative if it has none.
  RegClassId minimalClass;  ///< The smallest class that holds it.
  std::uint8_t unitWord;
  bool isConstant : 1;       ///< Always reads the same, as a zero register does.
  bool isArtificial : 1;     ///< Exists only to give a part of a register a unit.
  bool isAllocatable : 1;    ///< In some allocatable class.
  bool coveredBySubRegs : 1; ///< Its sub-registers hold all of its bits.
};

struct RegClassInfo {
  Name name;
  Slice order; ///< Every member, in the default order of allocation.
  RegSet members;
  ClassSet subClasses; ///< Itself included. Among them, larger classes come first.
  Slice wholes;        ///< The classes whose registers have members of this one as parts.
  LaneMask lanes;
  std::uint16_t spillSize, spillAlignment; ///< In bytes.
  bool isAllocatable;
};

/// The classes in which every register's part `idx` belongs to some given class.
struct WholeClasses {
  ClassSet classes;
  SubRegIdx idx;
};

struct SubRegIdxInfo {
  static constexpr std::uint16_t kUnknown = 0xffff;

  Name name;
  std::uint16_t bitOffset, bitSize;
  LaneMask lanes;
  ClassSet classes; ///< Those in which every register has this part.
};

struct NamedMask {
  Name name;
  RegSet preserved;
  UnitSet clobberedUnits;
  Slice saveOrder; ///< The widest preserved registers, in the order in which a prologue saves them.
};

/// A feature or a CPU, with all the features that it implies.
struct FeatureInfo {
  Name name;
  FeatureSet implied;
};

/// What the first part of a triple implies.
struct TripleInfo {
  std::uint16_t arch, subArch; ///< As `llvm::Triple` numbers them.
  FeatureSet withoutCpu, withAnyCpu;
};

/// An open-addressed hash table of row numbers plus one; its size is a power of two.
using NameIndex = std::span<const std::uint16_t>;

struct Description {
  /// So many bytes can be read from the start of any name, which lets a printer copy most without a branch.
  static constexpr std::size_t kNameSlack = 16;

  std::string_view text(Name name) const { return {strings + name.offset, name.length}; }

  const OpcodeInfo& info(Opcode opcode) const { return opcodes[index(opcode)]; }
  const RegisterInfo& info(PhysReg reg) const { return registers[index(reg)]; }
  const RegClassInfo& info(RegClassId regClass) const { return classes[index(regClass)]; }
  const SubRegIdxInfo& info(SubRegIdx idx) const { return subRegIndices[index(idx)]; }
  const NamedMask& info(NamedMaskId mask) const { return masks[index(mask)]; }
  const FeatureInfo& info(Feature feature) const { return features[index(feature)]; }
  template <class Id>
  std::string_view nameOf(Id id) const {
    return text(info(id).name);
  }

  bool is(const Instr& instr, OpcodeFlags any) const { return info(instr.opcode).has(any); }
  std::span<const OperandInfo> operands(Opcode opcode) const {
    return cut(operandList, info(opcode).operands);
  }
  std::span<const PhysReg> implicitDefs(Opcode opcode) const {
    return cut(regList, info(opcode).implicitDefs);
  }
  std::span<const PhysReg> implicitUses(Opcode opcode) const {
    return cut(regList, info(opcode).implicitUses);
  }
  /// None where the opcode sets no class for that position.
  RegClassId operandClass(Opcode opcode, std::size_t at) const {
    const std::span<const OperandInfo> all = operands(opcode);
    if (at >= all.size())
      return RegClassId::None;
    return all[at].classByMode ? modeClasses[index(all[at].regClass)] : all[at].regClass;
  }

  UnitList units(PhysReg reg) const {
    return {cut(unitList, info(reg).units), info(reg).unitBits, info(reg).unitWord};
  }
  /// The lanes of `reg` that each of its units holds.
  std::span<const LaneMask> unitLanes(PhysReg reg) const { return cut(unitLaneList, info(reg).units); }
  std::span<const SubRegister> subRegs(PhysReg reg) const { return cut(subRegList, info(reg).subRegs); }
  std::span<const PhysReg> superRegs(PhysReg reg) const { return cut(regList, info(reg).superRegs); }
  /// `reg` itself for no index; none if it has no such part.
  PhysReg subReg(PhysReg reg, SubRegIdx idx) const {
    if (idx == SubRegIdx::None)
      return reg;
    for (const SubRegister& sub : subRegs(reg))
      if (sub.idx == idx)
        return sub.reg;
    return PhysReg::None;
  }
  /// The member of `regClass` whose part `idx` is `reg`, or none.
  PhysReg superReg(PhysReg reg, SubRegIdx idx, RegClassId regClass) const;
  bool overlap(PhysReg a, PhysReg b) const { return units(a).intersects(units(b)); }
  /// Whether `part` is `whole` or one of its sub-registers.
  bool covers(PhysReg whole, PhysReg part) const;
  /// Adds `reg` and every register that overlaps it.
  void insertWithAliases(RegSet& set, PhysReg reg) const;
  /// The units whose narrowest register a call with these preserved registers may change.
  UnitSet unitsClobbered(const RegSet& preserved) const;
  std::span<const PhysReg> saveOrder(NamedMaskId mask) const { return cut(regList, info(mask).saveOrder); }

  std::span<const PhysReg> order(RegClassId regClass) const { return cut(regList, info(regClass).order); }
  bool contains(RegClassId regClass, PhysReg reg) const { return info(regClass).members.contains(reg); }
  /// The lanes that an operand with this index touches in a register of this class.
  LaneMask lanes(RegClassId regClass, SubRegIdx idx) const {
    return idx == SubRegIdx::None ? info(regClass).lanes : info(idx).lanes;
  }
  /// Part `inner` of part `outer`; none if there is no such index.
  SubRegIdx compose(SubRegIdx outer, SubRegIdx inner) const;
  /// The largest class whose registers and values fit both, or none.
  RegClassId commonSubClass(RegClassId a, RegClassId b) const;
  /// The largest subclass of `whole` in which every register has a part `idx` that is in `part` (in any
  /// class, if `part` is none); or none.
  RegClassId classWithPartIn(RegClassId whole, SubRegIdx idx, RegClassId part) const;

  // Look-up by the name that MIR uses, without its sigil.
  std::optional<Opcode> findOpcode(std::string_view name) const;
  std::optional<PhysReg> findRegister(std::string_view name) const;
  std::optional<RegClassId> findClass(std::string_view name) const;
  std::optional<SubRegIdx> findSubRegIdx(std::string_view name) const;
  const NamedMask* findMask(std::string_view name) const;
  std::optional<Feature> findFeature(std::string_view name) const;
  const FeatureInfo* findCpu(std::string_view name) const;

  const char* strings;
  std::span<const OpcodeInfo> opcodes;
  std::span<const RegisterInfo> registers; ///< The first is `noreg`.
  std::span<const RegClassInfo> classes;
  std::span<const SubRegIdxInfo> subRegIndices; ///< The first stands for no index.
  std::span<const NamedMask> masks;
  std::span<const PhysReg> unitRoots;     ///< For each unit, the narrowest register that has it.
  std::span<const Name> operandFlagNames; ///< What may stand in `target-flags(...)`.
  std::span<const Name> memoryFlagNames;  ///< The quoted flags of memory operands.
  std::span<const RegClassId> modeClasses;
  std::span<const FeatureInfo> features, cpus;
  std::span<const TripleInfo> triples;
  NameIndex opcodeIndex, registerIndex, classIndex, subRegIndex, maskIndex, featureIndex, cpuIndex;
  const SubRegIdx* compositions; ///< A square, by outer and then inner index.
  const WholeClasses* wholeList;
  const OperandInfo* operandList;
  const PhysReg* regList;
  const RegUnit* unitList;
  const LaneMask* unitLaneList;
  const SubRegister* subRegList;

private:
  template <class T>
  static std::span<const T> cut(const T* list, Slice slice) {
    return {list + slice.first, slice.count};
  }
};

} // namespace mcr
