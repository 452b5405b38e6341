// The register files. Each is a run of consecutive ids, so halves and pairs are found by arithmetic.
#pragma once

#include "hexagon/Tables.h"

namespace mcr::hexagon {

inline constexpr PhysReg kStackPointer = reg::R29;
inline constexpr PhysReg kFramePointer = reg::R30;
inline constexpr PhysReg kLinkRegister = reg::R31;

/// The bytes in which `allocframe` saves the frame pointer and the link register.
inline constexpr std::int64_t kLinkage = 8;

struct RegisterFile {
  constexpr bool contains(PhysReg reg) const { return numberOf(reg) < count; }
  constexpr std::uint32_t numberOf(PhysReg reg) const { return index(reg) - index(first); }
  constexpr PhysReg operator[](std::uint32_t number) const {
    return static_cast<PhysReg>(index(first) + number);
  }

  PhysReg first;
  std::uint32_t count;
};

inline constexpr RegisterFile kIntegers{reg::R0, 32};
inline constexpr RegisterFile kPairs{reg::D0, 16};
inline constexpr RegisterFile kPredicates{reg::P0, 4};
inline constexpr RegisterFile kModifiers{reg::M0, 2};
inline constexpr RegisterFile kVectors{reg::V0, 32};
inline constexpr RegisterFile kVectorPairs{reg::W0, 16};
inline constexpr RegisterFile kReversedVectorPairs{reg::WR0, 16};
inline constexpr RegisterFile kVectorQuads{reg::VQ0, 8};
inline constexpr RegisterFile kVectorPredicates{reg::Q0, 4};
static_assert(kIntegers[31] == reg::R31 && kPairs[15] == reg::D15 && kPredicates[3] == reg::P3 &&
              kModifiers[1] == reg::M1 && kVectors[31] == reg::V31 && kVectorPairs[15] == reg::W15 &&
              kReversedVectorPairs[15] == reg::WR15 && kVectorQuads[7] == reg::VQ7 &&
              kVectorPredicates[3] == reg::Q3);

/// The pair that holds an integer or a vector register.
constexpr PhysReg pairOf(PhysReg half) {
  return kIntegers.contains(half) ? kPairs[kIntegers.numberOf(half) / 2]
                                  : kVectorPairs[kVectors.numberOf(half) / 2];
}

/// The even register of an integer or a vector pair.
constexpr PhysReg lowHalf(PhysReg pair) {
  return kPairs.contains(pair) ? kIntegers[2 * kPairs.numberOf(pair)]
                               : kVectors[2 * kVectorPairs.numberOf(pair)];
}

constexpr PhysReg highHalf(PhysReg pair) { return static_cast<PhysReg>(index(lowHalf(pair)) + 1); }

/// Integer registers in the low 32 bits, vector registers above.
using RegBits = std::uint64_t;

constexpr RegBits bitsOf(PhysReg reg) {
  if (kIntegers.contains(reg))
    return RegBits{1} << kIntegers.numberOf(reg);
  if (kPairs.contains(reg))
    return RegBits{3} << (2 * kPairs.numberOf(reg));
  if (kVectors.contains(reg))
    return RegBits{1} << (32 + kVectors.numberOf(reg));
  for (const RegisterFile& pairs : {kVectorPairs, kReversedVectorPairs})
    if (pairs.contains(reg))
      return RegBits{3} << (32 + (2 * pairs.numberOf(reg)));
  return kVectorQuads.contains(reg) ? RegBits{15} << (32 + (4 * kVectorQuads.numberOf(reg))) : 0;
}

inline RegBits bitsOf(const Operand& operand) { return operand.isPhysical() ? bitsOf(operand.phys()) : 0; }

} // namespace mcr::hexagon
