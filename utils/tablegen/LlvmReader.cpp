#include "LlvmReader.h"

#include "Probe.h"
#include "X86Folds.h"

#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/YAMLTraits.h>

namespace mcr::tablegen {
namespace {

struct ModeRecipe {
  std::string name, triple, cpu, features;
};

struct ArchitectureRecipe {
  std::string name;
  std::string cpu; ///< The default, where llc's is not that of LLVM's assembler.
};

struct Recipe {
  std::vector<ModeRecipe> modes;
  std::vector<ArchitectureRecipe> architectures;
  std::vector<std::string> subArchitectures; ///< Suffixes that each architecture may have.
  std::string rareOpcodePrefix;
  std::string emptyRegisterPrefix;
  bool probesFolds = false;
};

} // namespace
} // namespace mcr::tablegen

LLVM_YAML_IS_SEQUENCE_VECTOR(mcr::tablegen::ModeRecipe)
LLVM_YAML_IS_SEQUENCE_VECTOR(mcr::tablegen::ArchitectureRecipe)

template <>
struct llvm::yaml::MappingTraits<mcr::tablegen::ModeRecipe> {
  static void mapping(IO& io, mcr::tablegen::ModeRecipe& mode) {
    io.mapRequired("name", mode.name);
    io.mapRequired("triple", mode.triple);
    io.mapOptional("cpu", mode.cpu);
    io.mapOptional("features", mode.features);
  }
};

template <>
struct llvm::yaml::MappingTraits<mcr::tablegen::ArchitectureRecipe> {
  static void mapping(IO& io, mcr::tablegen::ArchitectureRecipe& architecture) {
    io.mapRequired("name", architecture.name);
    io.mapOptional("cpu", architecture.cpu);
  }
};

template <>
struct llvm::yaml::MappingTraits<mcr::tablegen::Recipe> {
  static void mapping(IO& io, mcr::tablegen::Recipe& recipe) {
    io.mapRequired("modes", recipe.modes);
    io.mapRequired("architectures", recipe.architectures);
    io.mapOptional("sub-architectures", recipe.subArchitectures);
    io.mapOptional("rare-opcode-prefix", recipe.rareOpcodePrefix);
    io.mapOptional("empty-register-prefix", recipe.emptyRegisterPrefix);
    io.mapOptional("x86-folds", recipe.probesFolds);
  }
};

namespace mcr::tablegen {
namespace {

template <class Registers>
std::vector<PhysReg> toRegisters(const Registers& registers) {
  std::vector<PhysReg> result;
  for (const llvm::MCPhysReg reg : registers)
    result.push_back(PhysReg{reg});
  return result;
}

// Opcodes

OpcodeFlags flagsOf(const llvm::MCInstrDesc& desc) {
  const std::pair<bool, OpcodeFlags> meanings[] = {
      {desc.isVariadic(), OpcodeFlag::Variadic},
      {desc.isPseudo(), OpcodeFlag::Pseudo},
      {desc.isMetaInstruction(), OpcodeFlag::Meta},
      {desc.isReturn(), OpcodeFlag::Return},
      {desc.isCall(), OpcodeFlag::Call},
      {desc.isBarrier(), OpcodeFlag::Barrier},
      {desc.isTerminator(), OpcodeFlag::Terminator},
      {desc.isBranch(), OpcodeFlag::Branch},
      {desc.isIndirectBranch(), OpcodeFlag::IndirectBranch},
      {desc.mayLoad(), OpcodeFlag::MayLoad},
      {desc.mayStore(), OpcodeFlag::MayStore},
      {desc.hasUnmodeledSideEffects(), OpcodeFlag::SideEffects},
      {desc.mayRaiseFPException(), OpcodeFlag::MayRaiseFpException},
      {desc.isCommutable(), OpcodeFlag::Commutable},
      {desc.isRematerializable(), OpcodeFlag::Rematerializable},
      {desc.isAsCheapAsAMove(), OpcodeFlag::CheapAsMove},
      {desc.isMoveImmediate(), OpcodeFlag::MoveImmediate},
      {desc.isMoveReg(), OpcodeFlag::MoveRegister},
      {desc.canFoldAsLoad(), OpcodeFlag::FoldableLoad},
      {desc.isNotDuplicable(), OpcodeFlag::NotDuplicable},
      {desc.isPredicable(), OpcodeFlag::Predicable},
      {desc.hasExtraSrcRegAllocReq() || desc.hasExtraDefRegAllocReq(), OpcodeFlag::ExtraAllocationRules},
      {desc.variadicOpsAreDefs(), OpcodeFlag::VariadicOperandsAreDefs},
      {desc.isPreISelOpcode(), OpcodeFlag::Generic},
  };
  OpcodeFlags flags = 0;
  for (const auto& [applies, flag] : meanings)
    flags |= applies ? flag : 0;
  return flags;
}

OperandType typeOf(const llvm::MCOperandInfo& info) {
  switch (info.OperandType) {
  case llvm::MCOI::OPERAND_REGISTER: return OperandType::Register;
  case llvm::MCOI::OPERAND_IMMEDIATE: return OperandType::Immediate;
  case llvm::MCOI::OPERAND_MEMORY: return OperandType::Memory;
  case llvm::MCOI::OPERAND_PCREL: return OperandType::PcRelative;
  default: return OperandType::Unknown;
  }
}

OperandInfo readOperand(const llvm::MCInstrDesc& desc, unsigned at) {
  const llvm::MCOperandInfo& info = desc.operands()[at];
  OperandInfo operand{};
  operand.regClass = static_cast<RegClassId>(info.RegClass);
  operand.tiedTo = static_cast<std::uint8_t>(desc.getOperandConstraint(at, llvm::MCOI::TIED_TO));
  operand.type = typeOf(info);
  operand.isEarlyClobber = desc.getOperandConstraint(at, llvm::MCOI::EARLY_CLOBBER) != -1;
  operand.isPredicate = info.isPredicate();
  operand.isOptionalDef = info.isOptionalDef();
  operand.classByMode = info.isLookupRegClassByHwMode();
  return operand;
}

bool commutesPlainly(Probe& probe, unsigned opcode, unsigned first, unsigned second) {
  llvm::MachineInstr& instr = probe.sample(opcode);
  if (!instr.getOperand(first).isReg() || !instr.getOperand(second).isReg() ||
      !probe.instrs().findCommutedOpIndices(instr, first, second))
    return false;
  std::vector<llvm::MachineOperand> expected(instr.operands_begin(), instr.operands_end());
  std::swap(expected[first], expected[second]);
  return probe.instrs().commuteInstruction(instr, false, first, second) == &instr &&
         instr.getOpcode() == opcode &&
         llvm::equal(expected, instr.operands(),
                     [](const auto& a, const auto& b) { return a.isIdenticalTo(b); });
}

void readCommutation(Probe& probe, unsigned opcode, OpcodeModel& model) {
  // An immediate may decide whether the operands commute, as a comparison's condition does.
  const bool hasImmediate = llvm::any_of(model.operands, [](const OperandInfo& operand) {
    return operand.regClass == RegClassId::None && !operand.isPredicate &&
           operand.type != OperandType::Memory;
  });
  if ((model.flags & OpcodeFlag::Commutable) == 0 || (model.flags & OpcodeFlag::Generic) != 0 || hasImmediate)
    return;
  const auto isValue = [&](unsigned at) {
    return model.operands[at].type != OperandType::Memory && !model.operands[at].isPredicate &&
           !model.operands[at].isOptionalDef;
  };
  for (unsigned first = model.numDefs; first < model.operands.size(); ++first)
    for (unsigned second = first + 1; second < model.operands.size(); ++second)
      if (isValue(first) && isValue(second) && commutesPlainly(probe, opcode, first, second)) {
        model.commuteFirst = first;
        model.commuteSecond = second;
        return;
      }
}

void readOpcodes(Probe& probe, Model& model) {
  const llvm::TargetInstrInfo& instrs = probe.instrs();
  for (unsigned opcode = 0; opcode < instrs.getNumOpcodes(); ++opcode) {
    const llvm::MCInstrDesc& desc = instrs.get(opcode);
    OpcodeModel& row =
        model.opcodes.emplace_back(OpcodeModel{.name = instrs.getName(opcode).str(),
                                               .flags = flagsOf(desc),
                                               .targetBits = desc.TSFlags,
                                               .numDefs = desc.getNumDefs(),
                                               .implicitDefs = toRegisters(desc.implicit_defs()),
                                               .implicitUses = toRegisters(desc.implicit_uses())});
    for (unsigned at = 0; at < desc.getNumOperands(); ++at)
      row.operands.push_back(readOperand(desc, at));
    readCommutation(probe, opcode, row);
  }
  for (const auto& flag : instrs.getSerializableDirectMachineOperandTargetFlags())
    model.operandFlagNames.emplace_back(flag.second);
  for (const auto& flag : instrs.getSerializableBitmaskMachineOperandTargetFlags())
    model.operandFlagNames.emplace_back(flag.second);
  for (const auto& flag : instrs.getSerializableMachineMemOperandTargetFlags())
    model.memoryFlagNames.emplace_back(flag.second);
}

/// Each mode may have its own pair.
void markCallFramePseudos(const llvm::TargetInstrInfo& instrs, Model& model) {
  model.opcodes.at(instrs.getCallFrameSetupOpcode()).flags |= OpcodeFlag::CallFrameSetup;
  model.opcodes.at(instrs.getCallFrameDestroyOpcode()).flags |= OpcodeFlag::CallFrameDestroy;
}

// Registers

RegisterModel readRegister(const llvm::TargetRegisterInfo& registers, llvm::MCRegister reg) {
  RegisterModel row{.name = registers.getName(reg),
                    .encoding = registers.getEncodingValue(reg),
                    .isConstant = registers.isConstantPhysReg(reg),
                    .isArtificial = registers.isArtificial(reg)};
  for (llvm::MCRegUnitMaskIterator unit(reg, &registers); unit.isValid(); ++unit) {
    row.units.push_back(static_cast<RegUnit>((*unit).first));
    row.unitLanes.push_back((*unit).second.getAsInteger());
  }
  for (llvm::MCSubRegIndexIterator sub(reg, &registers); sub.isValid(); ++sub)
    row.subRegs.push_back(
        {static_cast<SubRegIdx>(sub.getSubRegIndex()), static_cast<PhysReg>(sub.getSubReg().id())});
  // LLVM keeps this per class: it holds for a class if it holds for every member.
  row.coveredBySubRegs = llvm::any_of(registers.regclasses(), [&](const llvm::TargetRegisterClass* regClass) {
    return regClass->CoveredBySubRegs && regClass->contains(reg);
  });
  return row;
}

void readRegisters(const llvm::TargetRegisterInfo& registers, Model& model) {
  model.registers.push_back({.name = "noreg"});
  for (unsigned reg = 1; reg < registers.getNumRegs(); ++reg)
    model.registers.push_back(readRegister(registers, reg));
  for (const llvm::TargetRegisterClass* regClass : registers.regclasses())
    model.classes.push_back({registers.getRegClassName(regClass), toRegisters(*regClass),
                             regClass->getLaneMask().getAsInteger(), regClass->isAllocatable()});
  model.subRegIndices.emplace_back();
  for (unsigned idx = 1; idx < registers.getNumSubRegIndices(); ++idx)
    model.subRegIndices.push_back(
        {registers.getSubRegIndexName(idx), registers.getSubRegIndexLaneMask(idx).getAsInteger()});
  for (const auto [name, words] : llvm::zip(registers.getRegMaskNames(), registers.getRegMasks())) {
    MaskModel& mask = model.masks.emplace_back(MaskModel{.name = name});
    for (unsigned reg = 1; reg < std::min<std::size_t>(registers.getNumRegs(), RegSet::kCapacity); ++reg)
      if (!llvm::MachineOperand::clobbersPhysReg(words, reg))
        mask.preserved.insert(static_cast<PhysReg>(reg));
  }
}

/// LLVM tells some registers with the same parts apart by one more part, which holds no bits. With it,
/// writing all of the real parts would not write the register.
void detachEmptyRegisters(std::string_view prefix, Model& model) {
  const auto isEmpty = [&](const SubRegister& part) {
    return !prefix.empty() && model.registers[index(part.reg)].name.starts_with(prefix);
  };
  for (RegisterModel& row : model.registers) {
    for (const SubRegister& part : llvm::make_filter_range(row.subRegs, isEmpty)) {
      const auto unit = llvm::find(row.units, model.registers[index(part.reg)].units.at(0));
      row.unitLanes.erase(row.unitLanes.begin() + (unit - row.units.begin()));
      row.units.erase(unit);
    }
    std::erase_if(row.subRegs, isEmpty);
  }
}

/// LLVM names its masks but not its lists of saved registers. A calling convention leads to one of each.
void readSaveOrders(const Probe& probe, Model& model) {
  const llvm::TargetRegisterInfo& registers = probe.registers();
  llvm::MachineFunction& function = probe.function();
  for (llvm::CallingConv::ID convention = 0; convention <= llvm::CallingConv::X86_RegCall; ++convention) {
    function.getFunction().setCallingConv(convention);
    const llvm::ArrayRef<const std::uint32_t*> masks = registers.getRegMasks();
    const auto* found = llvm::find(masks, registers.getCallPreservedMask(function, convention));
    if (found == masks.end())
      continue;
    std::vector<PhysReg> order;
    for (const llvm::MCPhysReg* reg = registers.getCalleeSavedRegs(&function); *reg != 0; ++reg)
      order.push_back(PhysReg{*reg});
    MaskModel& mask = model.masks[found - masks.begin()];
    if (mask.saveOrder.size() < order.size() && mask.preserved.containsAll(order))
      mask.saveOrder = order;
  }
  function.getFunction().setCallingConv(llvm::CallingConv::C);
}

ModeModel::Spill spillOf(const llvm::TargetRegisterInfo& registers,
                         const llvm::TargetRegisterClass& regClass) {
  // The public accessor cannot express the alignment of classes that declare less than a byte.
  struct Access : llvm::TargetRegisterInfo {
    using TargetRegisterInfo::getRegClassInfo;
  };
  const auto& bits = (registers.*&Access::getRegClassInfo)(regClass);
  return {bits.SpillSize / 8, std::max(bits.SpillAlignment / 8, 1U)};
}

/// Huge numbers are placeholders, for registers that unwind tables never name.
int dwarfNumberOf(const llvm::TargetRegisterInfo& registers, llvm::MCRegister reg) {
  const std::int64_t number = registers.getDwarfRegNum(reg, true);
  return llvm::isUInt<15>(number) ? static_cast<int>(number) : -1;
}

ModeModel readMode(const Probe& probe, const std::string& name) {
  const llvm::TargetRegisterInfo& registers = probe.registers();
  ModeModel mode{.name = name, .dwarfNumbers = {-1}, .subRegBits = {{0, SubRegIdxInfo::kUnknown}}};
  for (unsigned reg = 1; reg < registers.getNumRegs(); ++reg)
    mode.dwarfNumbers.push_back(dwarfNumberOf(registers, reg));
  for (const llvm::TargetRegisterClass* regClass : registers.regclasses())
    mode.spills.push_back(spillOf(registers, *regClass));
  for (unsigned idx = 1; idx < registers.getNumSubRegIndices(); ++idx)
    mode.subRegBits.push_back({std::min<unsigned>(registers.getSubRegIdxOffset(idx), SubRegIdxInfo::kUnknown),
                               std::min<unsigned>(registers.getSubRegIdxSize(idx), SubRegIdxInfo::kUnknown)});
  for (unsigned opcode = 0; opcode < probe.instrs().getNumOpcodes(); ++opcode)
    for (const llvm::MCOperandInfo& info : probe.instrs().get(opcode).operands())
      if (info.isLookupRegClassByHwMode()) {
        mode.modeClasses.resize(std::max<std::size_t>(mode.modeClasses.size(), info.RegClass + 1),
                                RegClassId::None);
        mode.modeClasses[info.RegClass] = static_cast<RegClassId>(probe.instrs().getOpRegClassID(info));
      }
  mode.classesWithoutPart.resize(registers.getNumSubRegIndices());
  for (unsigned idx = 1; idx < registers.getNumSubRegIndices(); ++idx)
    for (const llvm::TargetRegisterClass* regClass : registers.regclasses())
      if (registers.getSubClassWithSubReg(regClass, idx) != regClass)
        mode.classesWithoutPart[idx].insert(static_cast<RegClassId>(regClass->getID()));
  return mode;
}

// Features

FeatureSet toFeatures(const llvm::FeatureBitset& bits) {
  FeatureSet features;
  for (unsigned at = 0; at < std::min(bits.size(), FeatureSet::kCapacity); ++at)
    if (bits[at])
      features.insert(static_cast<Feature>(at));
  return features;
}

void readFeatures(const llvm::MCSubtargetInfo& subtarget, Model& model) {
  for (const llvm::SubtargetFeatureKV& feature : subtarget.getAllProcessorFeatures()) {
    model.features.resize(std::max<std::size_t>(model.features.size(), feature.Value + 1));
    model.features[feature.Value] = {feature.Key, toFeatures(feature.Implies.getAsBitset())};
  }
  // Not a feature to LLVM, but it tells a back end that llc may rename registers after allocation.
  const auto schedulesLate = static_cast<Feature>(model.features.size());
  model.features.push_back({"post-ra-scheduler"});
  for (const llvm::SubtargetSubTypeKV& cpu : subtarget.getAllProcessorDescriptions()) {
    model.cpus.push_back({cpu.Key, toFeatures(cpu.Implies.getAsBitset())});
    if (cpu.SchedModel->PostRAScheduler)
      model.cpus.back().implied.insert(schedulesLate);
  }
}

void readTriples(const Recipe& recipe, Model& model) {
  std::vector<std::string> suffixes{""};
  llvm::append_range(suffixes, recipe.subArchitectures);
  for (const ArchitectureRecipe& architecture : recipe.architectures) {
    const llvm::Target& target = findLlvmTarget(llvm::Triple(architecture.name));
    const auto featuresOf = [&](const llvm::Triple& triple, const std::string& cpu) {
      const std::unique_ptr<llvm::MCSubtargetInfo> subtarget(target.createMCSubtargetInfo(triple, cpu, ""));
      return toFeatures(subtarget->getFeatureBits());
    };
    const llvm::Triple plain(architecture.name);
    FeatureSet withAnyCpu = featuresOf(plain, architecture.cpu);
    for (const FeatureModel& cpu : model.cpus)
      withAnyCpu &= featuresOf(plain, cpu.name);
    for (const std::string& suffix : suffixes) {
      const llvm::Triple triple(architecture.name + suffix);
      if (triple.getArch() != llvm::Triple::UnknownArch)
        model.triples.push_back({static_cast<std::uint16_t>(triple.getArch()),
                                 static_cast<std::uint16_t>(triple.getSubArch()),
                                 featuresOf(triple, architecture.cpu), withAnyCpu});
    }
  }
}

} // namespace

std::vector<OpcodeModel> readSharedOpcodes() {
  // Any back end has them, and this one is small.
  Probe probe("sparc-linux-gnu", "", "");
  Model model;
  readOpcodes(probe, model);
  model.opcodes.resize(index(op::Shared::Count));
  for (OpcodeModel& opcode : model.opcodes) {
    for (OperandInfo& operand : opcode.operands) {
      operand.regClass = RegClassId::None;
      operand.classByMode = false;
    }
  }
  return std::move(model.opcodes);
}

llvm::Expected<Model> readFromLlvm(llvm::MemoryBufferRef recipeText) {
  Recipe recipe;
  llvm::yaml::Input input(recipeText);
  input >> recipe;
  if (input.error() || recipe.modes.empty())
    return llvm::createStringError("expected a recipe with at least one mode");

  Model model{.rareOpcodePrefix = recipe.rareOpcodePrefix};
  for (const ModeRecipe& mode : recipe.modes) {
    Probe probe(mode.triple, mode.cpu, mode.features);
    if (model.modes.empty()) {
      readOpcodes(probe, model);
      readRegisters(probe.registers(), model);
      detachEmptyRegisters(recipe.emptyRegisterPrefix, model);
      readFeatures(probe.subtarget(), model);
      if (recipe.probesFolds)
        model.folds = probeX86Folds(probe);
    }
    readSaveOrders(probe, model);
    markCallFramePseudos(probe.instrs(), model);
    model.modes.push_back(readMode(probe, mode.name));
  }
  readTriples(recipe, model);
  return model;
}

} // namespace mcr::tablegen
