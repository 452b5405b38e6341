// What the generator must know about one mode of a target beyond its description.
#pragma once

#include "Pattern.h"
#include "target/Backend.h"

#include <map>

namespace mcr::generate {

/// The patterns of one line. A line is chosen first, so that one with few patterns is not drowned out.
using Group = std::vector<Pattern>;
using Groups = std::vector<Group>;

/// The registers that pass values of one class, in order.
struct Channel {
  RegClassId regClass;
  std::vector<PhysReg> registers;
};

struct Profile {
  /// Throws `ProfileError`.
  explicit Profile(const std::string& path);

  const Description& description() const { return target->description; }
  /// Whether functions must terminate and read only defined values.
  bool isExecutable() const { return !latches.empty(); }

  TargetSpec spec;
  std::unique_ptr<Target> target;
  Defaults defaults;
  /// Values may also have any allocatable subclass of these.
  std::vector<RegClassId> classes;
  /// Registers that an instruction of the profile can turn into reserved ones.
  RegSet avoided;
  /// As the caller sees them, and as the callee does where that differs.
  std::vector<Channel> arguments, results, parameters, returned;
  std::optional<std::int64_t> firstStackArgument;
  /// Where the fixed object lies that `allocas` name, if they do.
  std::optional<std::int64_t> allocaObject;
  std::int64_t largestObject = 1 << 17, largestAlignment = 64, largestAlignmentWithAlloca = 64;

  Groups operations, loads, stores, allocas, calls, returns, jumps, branches, indirectJumps, switches,
      allocaOpenings, fuels, latches;
  /// For classes that inline assembly cannot take: what makes a value and what reads one.
  std::map<RegClassId, Group> sources, sinks;
};

} // namespace mcr::generate
