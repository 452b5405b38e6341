#pragma once

#include "x86/X86Target.h"

namespace mcr::x86 {

/// The bytes below the stack pointer that a leaf may use.
constexpr std::uint32_t kRedZone = 128;

/// The registers that a function's frame takes from the allocator. Allocation does not change them, and llc
/// comes to the same answers when it reads the output.
struct FrameRegisters {
  bool realigns = false;
  /// The body moves the stack pointer by amounts that are not known here.
  bool isDynamic = false;
  /// Whether it is kept from allocation, as a leaf's may be without being set up.
  bool reservesFramePointer = false;
  /// Reaches the locals where neither the stack pointer nor the frame pointer can.
  PhysReg basePointer = PhysReg::None;
};

FrameRegisters frameRegisters(const Function& fn, const X86Target& target);

/// An interrupt handler has no return address, so its arguments lie a word lower than their offsets say.
bool isInterruptHandler(const Function& fn);
/// Whether it is a 64-bit one that gets an error code. That leaves the stack aligned on entry, and the return
/// expects a word of padding.
bool padsErrorCode(const Function& fn, const X86Target& target);

/// Needs `Frame::hasCalls` to be right.
bool setsUpFramePointer(const Function& fn, const FrameRegisters& registers);

} // namespace mcr::x86
