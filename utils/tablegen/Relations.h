// What follows from a model's registers and classes.
#pragma once

#include "Model.h"

namespace mcr::tablegen {

class Relations {
public:
  explicit Relations(const Model& model);

  /// Narrowest first.
  std::vector<PhysReg> superRegs(PhysReg reg) const;
  RegClassId minimalClass(PhysReg reg) const;
  bool isAllocatable(PhysReg reg) const;
  /// The classes in which every register has a part `idx`, and that part is in `parts` if that is given.
  ClassSet classesWithPart(SubRegIdx idx, const RegSet* parts) const;
  std::vector<SubRegIdx> compositions() const;
  std::vector<PhysReg> saveOrder(const MaskModel& mask) const;
  UnitSet clobberedUnits(const MaskModel& mask) const;
  /// Adds what the features imply, however indirectly.
  FeatureSet closure(FeatureSet features) const;

  std::vector<RegSet> members;
  std::vector<ClassSet> subClasses;
  std::vector<PhysReg> unitRoots;

private:
  const std::vector<SubRegister>& subRegs(PhysReg reg) const { return model_.registers[index(reg)].subRegs; }
  void findSubClasses();
  void findUnitRoots();
  void findParts();

  const Model& model_;
  /// By index and class, the parts of the class's registers; none unless all of them have that part.
  std::vector<std::vector<std::optional<RegSet>>> parts_;
};

} // namespace mcr::tablegen
