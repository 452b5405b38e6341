// Where each virtual register's value is in the allocated code. It is read off the code, so it holds for
// every allocator and costs none of them anything.
#pragma once

#include "report/Listing.h"
#include "target/Target.h"

#include <compare>

namespace mcr::report {

/// A register or a spill slot. Registers sort first.
struct Place {
  static Place of(PhysReg reg) { return {false, index(reg)}; }
  static Place of(FrameId slot) { return {true, index(slot)}; }
  PhysReg reg() const { return static_cast<PhysReg>(id); }
  FrameId slot() const { return static_cast<FrameId>(id); }
  auto operator<=>(const Place&) const = default;

  bool isSlot;
  std::uint32_t id;
};

/// Within one block, from the row that puts the value there to the last that needs it there.
struct Segment {
  VReg value;
  Place place;
  RowId first, last;
};

/// The value that a row moves, recomputes or uses in memory.
struct Subject {
  VReg value = VReg::None;
  FrameId slot = FrameId::None;
};

struct LiveRanges {
  std::vector<Segment> segments;
  IdVector<RowId, Subject> subjects;
};

/// The listing has followed `input` through allocation alone. `allocated` only lends its arena.
LiveRanges traceLiveRanges(const Function& input, Function& allocated, const Target& target,
                           const Listing& listing);

} // namespace mcr::report
