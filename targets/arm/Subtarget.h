// What a triple, a CPU and a feature list mean for registers and frames.
#pragma once

#include "arm/Tables.h"
#include "target/Backend.h"

namespace mcr::arm {

enum class InstrSet : std::uint8_t { Arm, Thumb2, Thumb1 };

struct Subtarget {
  explicit Subtarget(const TargetSpec& spec);

  bool has(Feature feature) const { return features.contains(feature); }
  bool isThumb1() const { return instrSet == InstrSet::Thumb1; }
  /// Picks by instruction set.
  template <class T>
  T select(T arm, T thumb2, T thumb1) const {
    if (instrSet == InstrSet::Arm)
      return arm;
    return isThumb1() ? thumb1 : thumb2;
  }

  FeatureSet features;
  InstrSet instrSet = InstrSet::Arm;
  PhysReg framePointer = reg::R11;
  std::uint32_t stackAlignment = 8;
  bool isBigEndian = false;
  bool isDarwin = false;
  bool isWindows = false;
  bool reservesR9 = false;
};

} // namespace mcr::arm
