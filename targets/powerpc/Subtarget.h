// What the triple, the CPU and the features decide.
#pragma once

#include "powerpc/Tables.h"
#include "target/Backend.h"

namespace mcr::powerpc {

inline constexpr std::uint32_t kStackAlignment = 16;

/// The registers and instructions that work on addresses.
struct Words {
  /// The general register with this number.
  PhysReg reg(unsigned number) const { return static_cast<PhysReg>(index(first) + number); }
  PhysReg stackPointer() const { return reg(1); }

  std::uint32_t bytes;
  PhysReg first, zero, link;
  RegClassId anyClass;
  RegClassId baseClass; ///< Without r0, which reads as zero where an address starts.
  Opcode load, store, storeUpdate, storeUpdateIndexed;
  Opcode li, lis, ori, addi, addis, add, subtractFrom, bitOr, fromLink, toLink;
};

enum class Abi : std::uint8_t { SystemV32, ElfV1, ElfV2 };

struct Subtarget {
  explicit Subtarget(const TargetSpec& spec);

  bool has(Feature feature) const { return features.contains(feature); }
  bool is64Bit() const { return abi != Abi::SystemV32; }
  const Description& description() const { return is64Bit() ? mode::bits64 : mode::bits32; }
  const Words& words() const;

  /// The bottom of every frame: the back chain, and words that the callee and the linker write.
  std::uint32_t linkageBytes() const;
  /// Where in its caller's linkage area a function saves the link register.
  std::int64_t linkOffset() const { return is64Bit() ? 16 : 4; }
  std::uint32_t redZone(const Function& fn) const;

  FeatureSet features;
  Abi abi = Abi::SystemV32;
  /// Names a mode whose functions can only be read and printed.
  std::string_view unbuiltMode;
};

} // namespace mcr::powerpc
