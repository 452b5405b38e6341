#include "passes/fold/Window.h"

#include <algorithm>
#include <utility>

namespace mcr::fold {

void Window::append(const Instr& instr) {
  instrs_.push_back(instr);
  removed_.push_back(0);
  if (instr.isDebug()) {
    eraseStaleLocations(instrs_.back());
    return;
  }
  for (const Operand& operand : instr.operands())
    if (operand.isDef() && operand.isPhysical())
      stale_.eraseAll(description_.units(operand.phys()));
  if (description_.is(instr, OpcodeFlag::Call | OpcodeFlag::Terminator) || instr.has(InstrFlag::Bundled) ||
      instr.isInlineAsm() || instr.opcode == op::EH_LABEL || instr.opcode == op::GC_LABEL ||
      std::ranges::any_of(instr.operands(), &Operand::isMask))
    start_ = end();
}

std::vector<Instr> Window::finish() {
  std::vector<Instr> kept;
  kept.reserve(instrs_.size());
  for (Position at = 0; at < end(); ++at)
    if (removed_[at] == 0)
      kept.push_back(instrs_[at]);
  instrs_.clear();
  removed_.clear();
  start_ = 0;
  stale_ = {};
  return kept;
}

bool Window::touches(const Instr& instr, PhysReg reg) const {
  return std::ranges::any_of(instr.operands(),
                             [&](const Operand& operand) { return overlaps(operand, reg); });
}

bool Window::writes(const Instr& instr, PhysReg reg) const {
  return std::ranges::any_of(
      instr.operands(), [&](const Operand& operand) { return operand.isDef() && overlaps(operand, reg); });
}

bool Window::mentions(const Instr& instr, FrameId object) {
  return std::ranges::any_of(instr.operands(), [&](const Operand& operand) {
    return operand.isFrame() && operand.frame() == object;
  });
}

bool Window::isTouchedAfter(Position at, PhysReg reg) const {
  const std::optional<Position> last =
      findBefore(end(), [&](const Instr& instr) { return touches(instr, reg); });
  return !last || *last > at;
}

void Window::extendLife(Position at, PhysReg reg) {
  for (Instr& instr : std::span(instrs_).subspan(at))
    for (Operand& operand : instr.operands())
      if (overlaps(operand, reg))
        operand.set(RegFlag::Last, false);
}

void Window::forgetVariablesIn(Position at, PhysReg reg) {
  const UnitSet earlier = std::exchange(stale_, {});
  stale_.insertAll(description_.units(reg));
  for (Instr& instr : std::span(instrs_).subspan(at))
    if (instr.isDebug())
      eraseStaleLocations(instr);
  stale_ |= earlier;
}

void Window::eraseStaleLocations(Instr& debug) const {
  for (Operand& operand : debug.operands())
    if (operand.isPhysical() && stale_.containsAny(description_.units(operand.phys())))
      operand.setReg(Reg());
}

} // namespace mcr::fold
