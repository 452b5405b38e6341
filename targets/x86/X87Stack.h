// The x87 stack at one point of a block, and the instructions that rearrange it.
#pragma once

#include "x86/X87Operands.h"

namespace mcr::x86 {

/// Each entry is named by the flat register whose value it holds, or by a higher number while it is a copy
/// that the next instruction will consume.
class X87Stack {
public:
  /// `contents` is listed from the top down.
  X87Stack(Emitter& emit, FlatList contents) : emit_(emit), entries_(std::move(contents)) {}

  const FlatList& contents() const { return entries_; }
  bool holds(FlatReg name) const { return depthOf(name) < entries_.size(); }
  std::size_t depthOf(FlatReg name) const;
  Operand operandFor(FlatReg name) const { return Operand::use(stackReg(depthOf(name))); }

  // These record what some other instruction did.
  void pushed(FlatReg name);
  void popped() { entries_.erase(entries_.begin()); }
  void rename(FlatReg from, FlatReg to) { entries_[depthOf(from)] = to; }

  // These emit code, which leaves the integer flags alone.
  void pushZero(FlatReg name);
  /// Pushes a copy and returns its name.
  FlatReg duplicate(FlatReg name);
  void raise(FlatReg name) { exchange(depthOf(name)); }
  /// Puts these on top, in this order.
  void arrange(const FlatList& top);
  void keepOnly(FlatSet wanted);

private:
  void exchange(std::size_t depth);

  Emitter& emit_;
  FlatList entries_;
};

} // namespace mcr::x86
