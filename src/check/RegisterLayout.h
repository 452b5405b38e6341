// Registers as strings of bits.
//
// Units and lanes cannot tell a register from a wider one that adds no unit, nor a scalar from the vector
// register that holds it, so they would miss a spill of the wrong width. The checker counts bits instead.
#pragma once

#include "target/Target.h"

namespace mcr::check {

/// Something that holds bits: a container of physical registers, a virtual register, a slot or a constant.
using Place = std::uint32_t;

/// `bits` bits at `offset` in a place, which are those from `position` in some operand.
struct Segment {
  Place place;
  std::uint16_t offset, position, bits;
};

/// The bits that an operand names.
struct Piece {
  static constexpr Place kOwnPlaces = 0xffffffff;

  static Piece whole(Place place, std::uint32_t offset, std::uint32_t bits) {
    return {{place, static_cast<std::uint16_t>(offset), 0, static_cast<std::uint16_t>(bits)},
            static_cast<std::uint16_t>(bits)};
  }
  template <class Visit>
  void forEach(Visit visit) const {
    if (count == 0)
      return visit(only);
    for (Segment segment : std::span(several, count)) {
      if (only.place != kOwnPlaces)
        segment.place = only.place;
      visit(segment);
    }
  }

  Segment only; ///< If there are several, just the place that they share, if any.
  /// How many bits a read sees. A write may change more: all of its last unit.
  std::uint16_t width;
  std::uint16_t count = 0;
  const Segment* several = nullptr;
};

/// Works out each register when it is first asked for. A register's container is the widest one that
/// overlaps it if those nest, and otherwise each of its smallest parts lies in the widest register that adds
/// no unit to it. A container's place is its number.
class RegisterLayout {
public:
  explicit RegisterLayout(const Description& description);

  const Piece& of(PhysReg reg) { return isListed_[reg] != 0 ? pieces_[reg] : addPhysical(reg); }
  /// A part of a virtual register, or all of it.
  Piece of(Place place, RegClassId regClass, SubRegIdx idx) {
    if (idx != SubRegIdx::None || wholeBits_[regClass] == 0)
      return partOf(place, regClass, idx);
    return Piece::whole(place, 0, wholeBits_[regClass]);
  }
  /// Those that the pieces given out since `forgetContainers` lie in.
  std::span<const PhysReg> containers() const { return containers_; }
  void forgetContainers();
  /// The bits of a container that a call changes.
  std::span<const Segment> clobbered(PhysReg container, const CallMask& mask, const RegSet& reserved);

private:
  struct Leaf {
    PhysReg reg;
    std::uint16_t position, bits;
  };
  struct Part {
    RegClassId regClass;
    SubRegIdx idx;
    Piece piece;
  };

  std::uint32_t ownBits(PhysReg reg) const;
  void appendLeaves(PhysReg reg, std::vector<Leaf>& leaves);
  std::span<const Leaf> leavesOf(PhysReg reg);
  PhysReg containerOf(PhysReg leaf) const;
  template <class WholeOf>
  Piece embed(PhysReg reg, WholeOf wholeOf);
  [[gnu::noinline]] const Piece& addPhysical(PhysReg reg);
  [[gnu::noinline]] Piece partOf(Place place, RegClassId regClass, SubRegIdx idx);
  Piece makePart(RegClassId regClass, SubRegIdx idx);

  const Description& description_;
  Arena arena_;
  IdVector<PhysReg, std::uint8_t> isListed_;
  IdVector<PhysReg, std::uint16_t> bits_;         ///< 0 until needed.
  IdVector<PhysReg, std::uint16_t> leafLists_;    ///< Likewise; indexes `leaves_`.
  IdVector<RegClassId, std::uint16_t> wholeBits_; ///< Likewise.
  IdVector<PhysReg, Piece> pieces_;               ///< Have no width until needed.
  std::vector<std::span<const Leaf>> leaves_;
  std::vector<Part> parts_;
  std::vector<PhysReg> containers_;
  std::vector<Leaf> newLeaves_;
  std::vector<Segment> newSegments_, clobbered_;
};

} // namespace mcr::check
