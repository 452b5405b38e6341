// What back ends share in making and recognising the instructions that access a slot.
#pragma once

#include "target/Target.h"

namespace mcr {

/// Gives `made` the flags, notes and origin of the instruction that it replaces.
void inherit(Instr& made, const Instr& replaced);

/// Adds the memory operand of a plain load or store.
void noteSlotAccess(Function& fn, Instr& instr, SlotRef slot, std::uint32_t bytes, bool loads);

/// The instruction that does the work of `instr` on a slot, given all its operands.
Instr makeFolded(Function& fn, const Instr& instr, FoldForm form, SlotRef slot,
                 std::span<const Operand> operands);

/// Where the three operands of a store or a load stand.
struct SlotOperands {
  std::uint8_t value, slot, offset;
};

/// For targets whose stores and loads take just a value, a frame index and an offset in bytes.
struct SlotSyntax {
  /// Loads `value` if it is a definition, and else stores it.
  void emit(Emitter& emit, Opcode opcode, Operand value, SlotRef slot, std::uint32_t bytes) const;
  std::optional<SlotAccess> read(const Instr& instr, bool isStore, std::uint32_t bytes) const;

  /// Each row of the table has the opcodes `store` and `load`, and their `bytes`.
  template <class Table>
  std::optional<SlotAccess> match(const Instr& instr, const Table& table) const {
    if (instr.numOperands < 3 || !(instr[store.slot].isFrame() || instr[load.slot].isFrame()))
      return std::nullopt;
    for (const auto& row : table)
      if (instr.opcode == row.store || instr.opcode == row.load)
        return read(instr, instr.opcode == row.store, row.bytes);
    return std::nullopt;
  }

  SlotOperands store, load;
};

} // namespace mcr
