#include "x86/X87Stack.h"

#include "ir/Error.h"

#include <algorithm>

namespace mcr::x86 {

std::size_t X87Stack::depthOf(FlatReg name) const {
  return std::ranges::find(entries_, name) - entries_.begin();
}

void X87Stack::pushed(FlatReg name) {
  if (entries_.size() == kX87Depth)
    refuse(emit_.location.source, "the instruction needs more than eight x87 registers");
  if (holds(name))
    refuse(emit_.location.source, "the instruction reads the x87 register into which it loads");
  entries_.insert(entries_.begin(), name);
}

void X87Stack::pushZero(FlatReg name) {
  emit_(op::LD_F0);
  pushed(name);
}

FlatReg X87Stack::duplicate(FlatReg name) {
  FlatReg copy = kX87Depth;
  while (holds(copy))
    ++copy;
  emit_(op::LD_Frr, {operandFor(name)});
  pushed(copy);
  return copy;
}

void X87Stack::exchange(std::size_t depth) {
  if (depth == 0)
    return;
  emit_(op::XCH_F, {Operand::use(stackReg(depth))});
  std::swap(entries_.front(), entries_[depth]);
}

// Sending the top entry to its place settles one position for good. When the top has nowhere to go, the
// deepest misplaced entry is fetched.
void X87Stack::arrange(const FlatList& top) {
  for (std::size_t unsettled = top.size(); unsettled > 0;) {
    const std::size_t place = std::ranges::find(top, entries_.front()) - top.begin();
    if (place != 0 && place < top.size())
      exchange(place);
    else if (entries_[unsettled - 1] == top[unsettled - 1])
      --unsettled;
    else
      raise(top[unsettled - 1]);
  }
}

// Storing the top over an unwanted entry and popping removes that entry in one instruction.
void X87Stack::keepOnly(FlatSet wanted) {
  const auto isUnwanted = [&](FlatReg name) { return name >= kX87Depth || (wanted & bitOf(name)) == 0; };
  for (auto* at = std::ranges::find_if(entries_, isUnwanted); at != entries_.end();
       at = std::ranges::find_if(entries_, isUnwanted)) {
    emit_(op::ST_FPrr, {operandFor(*at)});
    *at = entries_.front();
    popped();
  }
}

} // namespace mcr::x86
