// Where the code of a function has been seen to keep things on the stack.
#pragma once

#include "check/FrameState.h"

#include <map>

namespace mcr::check {

/// Objects are where their references lead, whatever offsets the frame records for them.
class StackMap {
public:
  StackMap(const Comparison& comparison, const StackRules& rules)
      : c_(comparison), rules_(rules), objects_(comparison.before.frame.objects.size()) {}

  /// Fails if the object is then misaligned, or somewhere else than before.
  void noteObject(const Instr& instr, FrameId object, const StackAddress& start);
  /// Fails if the object lies below the stack.
  void noteAccess(const Instr& instr, FrameId object, const StackAddress& address, const StackAddress& top);
  void noteSave(const Instr& instr, const Fact& save);
  /// `top` is the stack pointer before the arguments are placed. The callee owns all below `top + bytes`.
  void noteCall(const Instr& call, const StackAddress& top, std::int64_t bytes);
  /// Fails if an object may share a byte with another, with a saved register or with a callee.
  void checkOverlaps() const;

private:
  struct Extent {
    StackAddress start;
    std::int64_t bytes = 0;
    FrameId object = FrameId::None; ///< None for a saved register.
    const Instr* instr = nullptr;
  };
  /// What happens while the stack pointer has one value.
  struct Level {
    Extent lowest, call;
  };

  bool isLocal(const Extent& extent) const;
  std::string nameOf(const Extent& extent) const;
  void checkDisjoint(std::vector<Extent>& extents) const;

  const Comparison& c_;
  const StackRules& rules_;
  IdVector<FrameId, Extent> objects_;
  std::map<StackAddress, Extent> saves_;
  std::map<StackAddress, Level> levels_;
};

} // namespace mcr::check
