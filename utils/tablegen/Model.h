// A target as a reader states it. Rows refer to each other by position. Whatever follows from these facts
// (super-registers, subclasses, compositions, hash tables) is left to the writer.
#pragma once

#include "target/Description.h"
#include "target/FoldRule.h"

#include <string>
#include <vector>

namespace mcr::tablegen {

struct OpcodeModel {
  std::string name;
  OpcodeFlags flags = 0;
  std::uint64_t targetBits = 0;
  unsigned numDefs = 0;
  std::vector<OperandInfo> operands;
  std::vector<PhysReg> implicitDefs, implicitUses;
  unsigned commuteFirst = 0, commuteSecond = 0;
};

struct RegisterModel {
  std::string name; ///< As its constant is spelled; MIR has it in lower case. Likewise classes and masks.
  std::vector<RegUnit> units;
  std::vector<LaneMask> unitLanes;
  std::vector<SubRegister> subRegs;
  unsigned encoding = 0;
  bool isConstant = false, isArtificial = false, coveredBySubRegs = false;
};

struct ClassModel {
  std::string name;
  std::vector<PhysReg> order;
  LaneMask lanes = 1;
  bool isAllocatable = true;
};

struct SubRegIdxModel {
  std::string name;
  LaneMask lanes = kAllLanes;
};

struct MaskModel {
  std::string name;
  RegSet preserved;
  std::vector<PhysReg> saveOrder; ///< If empty, the widest preserved registers in ascending order.
};

/// Registers that the back end's code refers to by one name.
struct ListModel {
  std::string name;
  std::vector<PhysReg> registers;
};

struct FeatureModel {
  std::string name;
  FeatureSet implied; ///< Directly.
};

/// The facts that differ between a target's modes. Each mode becomes one `Description`.
struct ModeModel {
  struct Spill {
    unsigned size, alignment;
  };
  struct Bits {
    unsigned offset, size;
  };

  std::string name;
  std::vector<int> dwarfNumbers; ///< By register.
  std::vector<Spill> spills;     ///< By class.
  std::vector<Bits> subRegBits;  ///< By sub-register index.
  std::vector<RegClassId> modeClasses;
  /// By index, classes that lack the part in this mode although their registers have it.
  std::vector<ClassSet> classesWithoutPart;
};

struct Model {
  std::string name;                          ///< Of the folder and the namespace.
  std::vector<OpcodeModel> opcodes;          ///< Starts with the shared ones.
  std::vector<RegisterModel> registers;      ///< Starts with `noreg`.
  std::vector<ClassModel> classes;           ///< A class comes before its subclasses.
  std::vector<SubRegIdxModel> subRegIndices; ///< Starts with an unnamed one.
  std::vector<MaskModel> masks;
  std::vector<ListModel> lists;
  std::vector<std::string> operandFlagNames, memoryFlagNames;
  std::vector<FeatureModel> features, cpus;
  std::vector<TripleInfo> triples;
  std::vector<ModeModel> modes;
  /// The constants of opcodes that start with this get a header of their own, as most files need none of
  /// them.
  std::string rareOpcodePrefix;
  std::vector<FoldRule> folds; ///< In the order of `FoldTable::byResult`.
};

} // namespace mcr::tablegen
