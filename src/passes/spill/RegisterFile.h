// The registers that one function's values can take, in a form that makes conflicts a matter of bit masks.
#pragma once

#include "target/Target.h"

#include <array>

namespace mcr::spill {

/// A group of register units that the function's classes never tell apart. Two registers conflict just if
/// they share a cell.
enum class Cell : std::uint8_t { None = 0xff };
using Cells = IdSet<Cell, 128>;

inline int count(const Cells& cells) { return cells.count(); }

struct Candidate {
  Cells cells;
  PhysReg reg;
};

struct ClassInfo {
  RegClassId id;
  /// Free to use first, callee-saved last.
  std::vector<Candidate> order;
  RegSet usable;
  Cells cells;
  int width = 1; ///< Cells per register.
  /// Competes with a class that has many more registers to choose from.
  bool isNarrow = false;
  bool hasSingleCells = true;
};

class RegisterFile {
public:
  /// Covers the given classes only.
  RegisterFile(const Function& fn, const Target& target, std::span<const RegClassId> classes);

  std::span<const ClassInfo> classes() const { return classes_; }
  std::uint32_t slotOf(RegClassId regClass) const { return slots_[regClass]; }

  Cells cells(PhysReg reg) const {
    const std::uint16_t known = knownAt_[index(reg)];
    return known != 0 ? known_[known - 1] : findCells(reg);
  }
  Cells cells(const UnitSet& units) const;
  const Cells& clobberedBy(MaskId mask) const { return clobbered_[mask]; }
  /// The callee-saved registers that values can take, in the order of allocation.
  std::span<const Candidate> calleeSaved() const { return calleeSaved_; }

  /// Whether two narrow values may lie in one register, which is best kept for where it is needed.
  bool sharesFootprints() const { return sharesFootprints_; }

  const RegSet reserved;

private:
  void assignCells(const Function& fn, const Target& target, const UnitSet& savedUnits);
  Cells findCells(PhysReg reg) const;
  UnitSet findLastResorts(const Function& fn) const;
  Cells findClobbered(const CallMask& mask) const;

  const Description& description_;
  std::vector<ClassInfo> classes_;
  IdVector<RegClassId, std::uint16_t> slots_;
  std::array<Cell, UnitSet::kCapacity> cellOf_;
  UnitSet unitsWithCells_;
  /// The cells of each register that has been asked for; positions count from 1.
  mutable std::array<std::uint16_t, RegSet::kCapacity> knownAt_{};
  mutable std::vector<Cells> known_;
  IdVector<MaskId, Cells> clobbered_;
  std::vector<Candidate> calleeSaved_;
  bool sharesFootprints_ = false;
};

} // namespace mcr::spill
