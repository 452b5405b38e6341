#include "check/Check.h"

#include "check/FlagCheck.h"
#include "check/FrameCheck.h"
#include "check/Shapes.h"
#include "check/TransferCheck.h"
#include "check/ValueCheck.h"
#include "ir/BlockWalk.h"
#include "ir/Error.h"

namespace mcr {
namespace {

/// Virtual registers that remain must suit their instructions as those of an input do. One that was only ever
/// copied from itself may have lost its definition.
void verifyOutput(const Function& fn, const Target& target) {
  try {
    verifyShapes(fn, target);
  } catch (const InputError& error) {
    bug(error.where, "the result is malformed: " + error.message);
  }
}

void compare(Rewrite rewrite, check::Comparison& comparison) {
  const check::BlockMatch blocks(comparison);
  switch (rewrite) {
  case Rewrite::SsaLowering:
    verifyOutput(comparison.after, comparison.target);
    check::checkValues(comparison, blocks, false);
    return;
  case Rewrite::Allocation: check::checkValues(comparison, blocks, true); break;
  case Rewrite::Frame: check::checkFrame(comparison, blocks); break;
  case Rewrite::Transfers: check::checkTransfers(comparison, blocks); break;
  }
  check::checkLivenessFlags(comparison, blocks);
}

} // namespace

Function beginRewrite(Function& fn) {
  std::uint32_t count = 0;
  for (const BlockId block : prefetching(fn, fn.layout))
    for (Instr& instr : fn.blocks[block].instrs) {
      instr.origin = static_cast<OriginId>(++count);
      instr.flags &= ~InstrFlag::Claims;
    }
  return fn.snapshot();
}

void checkRewrite(Rewrite rewrite, const Function& before, Function& after, const Target& target,
                  check::RegisterLayout& layout) {
  if (before.layout.empty() && after.layout.empty())
    return;
  if (before.layout.empty() || after.layout.empty())
    bug(before.where, "the function has gained or lost its body");
  check::Comparison comparison(before, after, target, layout);
  try {
    compare(rewrite, comparison);
  } catch (const InternalError&) {
    check::refuseFalseFlags(before, target.description, comparison.reserved, false);
    throw;
  }
}

} // namespace mcr
