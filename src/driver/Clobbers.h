// Call masks that say what a callee really writes.
#pragma once

#include "target/Target.h"
#include "text/Module.h"

namespace mcr {

/// For each function of a module, the registers that may differ when it returns; nothing if unknown.
using ClobberSets = std::vector<std::optional<RegSet>>;

/// One function's view of the clobber sets.
class CallClobbers {
public:
  /// `finished` lists, in ascending order, the only entries of `sets` that may be read.
  CallClobbers(const Module& module, const Target& target, const ClobberSets& sets,
               std::span<const std::uint32_t> finished)
      : module_(module), target_(target), sets_(sets), finished_(finished) {}

  /// Before any pass: lets each call to a finished function also preserve what that one never writes.
  void widenMasks(Function& fn);
  /// After the last pass: the function's own clobber set.
  std::optional<RegSet> summarise(const Function& fn) const;
  /// After that: takes back the additions that no value uses, which would only lengthen the text.
  void trimMasks(Function& fn) const;

private:
  const RegSet* clobbersOfCallee(const Function& fn, const Instr& call) const;
  bool addWrites(const Function& fn, const Instr& instr, RegSet& defined, RegSet& kept) const;

  const Module& module_;
  const Target& target_;
  const ClobberSets& sets_;
  std::span<const std::uint32_t> finished_;
  /// The masks that `widenMasks` made start here; for each, the mask that it stands in for.
  std::uint32_t firstWidened_ = 0;
  std::vector<MaskId> conventions_;
};

} // namespace mcr
