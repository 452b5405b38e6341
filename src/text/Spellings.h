// The words that the parser and the printer share.
#pragma once

#include "ir/Frame.h"
#include "ir/Instr.h"

namespace mcr {

struct InstrFlagSpelling {
  std::string_view word;
  InstrFlags flag;
};

constexpr InstrFlags spelledFlag(unsigned position) { return InstrFlag::FirstSpelled << position; }

/// In the order in which they are printed.
inline constexpr InstrFlagSpelling kInstrFlags[] = {
    {"frame-setup", InstrFlag::FrameSetup},
    {"frame-destroy", InstrFlag::FrameDestroy},
    {"nnan", spelledFlag(0)},
    {"ninf", spelledFlag(1)},
    {"nsz", spelledFlag(2)},
    {"arcp", spelledFlag(3)},
    {"contract", spelledFlag(4)},
    {"afn", spelledFlag(5)},
    {"reassoc", spelledFlag(6)},
    {"nuw", spelledFlag(7)},
    {"nsw", spelledFlag(8)},
    {"exact", spelledFlag(9)},
    {"nofpexcept", InstrFlag::NoFpExcept},
    {"nomerge", spelledFlag(10)},
    {"unpredictable", spelledFlag(11)},
    {"noconvergent", spelledFlag(12)},
    {"nneg", spelledFlag(13)},
    {"disjoint", spelledFlag(14)},
    {"nusw", spelledFlag(15)},
    {"samesign", spelledFlag(16)},
    {"inbounds", spelledFlag(17)},
    {"lr-split", spelledFlag(18)},
};

/// By `FrameObjectKind`.
inline constexpr std::string_view kFrameObjectKinds[] = {"default", "spill-slot", "variable-sized"};

struct FrameFlagSpelling {
  std::string_view key;
  bool Frame::* member;
};

/// The flags of `frameInfo:`, in the three runs in which llc prints them.
inline constexpr FrameFlagSpelling kFrameUseFlags[] = {
    {"isFrameAddressTaken", &Frame::isFrameAddressTaken},
    {"isReturnAddressTaken", &Frame::isReturnAddressTaken},
    {"hasStackMap", &Frame::hasStackMap},
    {"hasPatchPoint", &Frame::hasPatchPoint},
};
inline constexpr FrameFlagSpelling kFrameCallFlags[] = {
    {"adjustsStack", &Frame::adjustsStack},
    {"hasCalls", &Frame::hasCalls},
};
inline constexpr FrameFlagSpelling kFrameStateFlags[] = {
    {"hasOpaqueSPAdjustment", &Frame::hasOpaqueSPAdjustment},     {"hasVAStart", &Frame::hasVAStart},
    {"hasMustTailInVarArgFunc", &Frame::hasMustTailInVarArgFunc}, {"hasTailCall", &Frame::hasTailCall},
    {"isCalleeSavedInfoValid", &Frame::isCalleeSavedInfoValid},
};

/// How `maxCallFrameSize:` says that it is not known yet.
inline constexpr std::uint32_t kUnknownCallFrameSize = 0xffffffff;

} // namespace mcr
