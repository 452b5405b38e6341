// Where the code of a function has been seen to keep things on the stack.
#pragma once

#include "check/FrameState.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <map>

namespace mcr::check {

/// Objects are where their references lead, whatever offsets the frame records for them.
class StackMap {
public:
  StackMap(const Comparison& comparison, const StackRules& rules)
      : c_(comparison), rules_(rules), objects_(comparison.before.frame.objects.size()),
        blocks_(comparison.after.blocks.size()) {}

  /// What is noted next happens in this block.
  void enter(BlockId block) { block_ = block; }
  /// Fails if the object is then misaligned, or somewhere else than before.
  void noteObject(const Instr& instr, FrameId object, const StackAddress& start, bool takesAddress);
  /// Fails if the object lies below the stack.
  void checkAccess(const Instr& instr, FrameId object, const StackAddress& address,
                   const StackAddress& top) const;
  void noteSave(const Instr& instr, const Fact& save);
  bool holdsSave(const StackAddress& start, std::uint64_t bytes) const;
  /// The callee owns all below `limit`.
  void noteCall(const Instr& call, const StackAddress& limit);
  /// Fails if an object may share a byte with another, with a saved register or with a callee.
  void checkOverlaps() const;

private:
  struct Extent {
    StackAddress start;
    std::int64_t bytes = 0;
    FrameId object = FrameId::None; ///< None for a saved register.
    const Instr* instr = nullptr;
  };
  struct BlockUse {
    bool namesLocal = false, exposesLocal = false;
    const Instr* call = nullptr; ///< The one whose callee owns the most.
    StackAddress limit;
  };
  /// For each block, one that leads to it, or none.
  using Sources = IdVector<BlockId, BlockId>;

  bool isLocal(const Extent& extent) const;
  std::string nameOf(const Extent& extent) const;
  void checkDisjoint(std::vector<Extent>& extents) const;
  void checkCalls() const;
  Sources reachedFrom(llvm::function_ref<bool(BlockId)> isSource) const;

  const Comparison& c_;
  const StackRules& rules_;
  IdVector<FrameId, Extent> objects_;
  std::map<StackAddress, Extent> saves_;
  IdVector<BlockId, BlockUse> blocks_;
  BlockId block_ = BlockId::None;
};

} // namespace mcr::check
