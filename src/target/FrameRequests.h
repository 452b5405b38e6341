// What a function asks of its frame, as far as every architecture reads it alike. Allocation changes none of
// the answers, so they can decide which registers are reserved.
#pragma once

#include "ir/Function.h"
#include "target/Description.h"

namespace mcr {

/// Whether the `frame-pointer` attribute wants one set up in this function.
bool asksForFramePointer(const Function& fn);
/// Whether objects or attributes want more than `stackAlignment`, and nothing forbids it.
bool asksForRealignment(const Function& fn, std::uint32_t stackAlignment);
/// What a realigned frame is aligned to.
std::uint64_t realignment(const Function& fn, std::uint32_t stackAlignment);
/// The most bytes of outgoing arguments that a call needs.
std::int64_t largestCallFrame(const Function& fn, const Description& description);

/// Refuses inline assembly that overwrites `pointer`, by which the function finds its frame.
void requireIntactPointer(const Function& fn, const Description& description, PhysReg pointer);

} // namespace mcr
