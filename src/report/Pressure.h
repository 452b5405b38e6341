// How many registers the code wants at each instruction, and how many there are.
#pragma once

#include "report/Listing.h"
#include "target/Target.h"

namespace mcr::report {

/// The classes of a function whose registers overlap, counted in the registers of one of them.
struct RegisterFile {
  /// The positions in `registers` of those that overlap `reg`.
  std::vector<std::uint32_t> overlapping(const Description& description, PhysReg reg) const;

  RegClassId unitClass;
  std::vector<PhysReg> registers; ///< Usable and disjoint.
  /// What is live after each row that has an instruction of the input, or enters the block of a label.
  IdVector<RowId, std::uint32_t> pressure;
};

/// `input` is the listing's own, and has no PHIs.
std::vector<RegisterFile> measurePressure(const Function& input, const Target& target,
                                          const Listing& listing);

} // namespace mcr::report
