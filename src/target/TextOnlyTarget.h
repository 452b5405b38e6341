#pragma once

#include "ir/Error.h"
#include "target/Target.h"

namespace mcr {

/// A mode whose functions can be read and printed but not rewritten.
class TextOnlyTarget final : public Target {
public:
  TextOnlyTarget(const Description& description, std::string_view mode) : Target(description), mode_(mode) {}

  void requireSupported(const Function& fn) const override { unsupported(fn.where); }
  std::unique_ptr<FrameLowering> frameLowering(Function& fn) const override { unsupported(fn.where); }
  RegSet reservedRegisters(const Function&) const override { return {}; }
  bool storeToSlot(Emitter&, PhysReg, bool, RegClassId, SlotRef) const override { return false; }
  bool loadFromSlot(Emitter&, PhysReg, RegClassId, SlotRef) const override { return false; }
  std::optional<SlotAccess> slotAccess(const Function&, const Instr&) const override { return std::nullopt; }
  void emitJump(Emitter& emit, BlockId) const override { unsupported(emit.location.source); }

private:
  std::span<const PhysReg> conventionCalleeSaved(const Function&) const override { return {}; }
  [[noreturn]] void unsupported(SourcePos where) const {
    refuse(where, std::string(mode_) + " is not supported");
  }

  std::string_view mode_;
};

} // namespace mcr
