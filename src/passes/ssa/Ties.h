// The ways to give an instruction's tied operands one register.
#pragma once

#include "passes/ssa/Part.h"
#include "target/Target.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace mcr::ssa {

/// Whether a tie joins different registers, one of them virtual.
bool hasOpenTie(const Instr& instr);

using Overlap = llvm::function_ref<bool(const Operand&, const Operand&)>;

/// Appends the instruction with its ties closed by copies. Where a copy into the result would overwrite
/// another source, a fresh register does the work.
void emitWithTieCopies(Function& fn, const Description& description, Instr instr, std::vector<Instr>& out,
                       Overlap overlap);

/// The forms of an instruction whose only tie is to its first operand.
class TieForms {
public:
  explicit TieForms(const Target& target) : target_(target) {}

  /// False if the instruction has no form but its own.
  bool load(const Instr& instr);
  /// The positions of the virtual sources that some form ties.
  std::span<const std::uint8_t> sources() const { return sources_; }
  /// A form with no tie, or null.
  const Variant* untied() const;
  /// Rewrites the loaded instruction to tie what is now at `source`.
  void tie(Function& fn, Instr& instr, std::uint8_t source) const;
  /// Rewrites the loaded instruction to its form with no tie, given with the registers that it is to name.
  void untie(Function& fn, Instr& instr, const Variant& filled) const { adopt(fn, instr, *untied(), filled); }

private:
  void adopt(Function& fn, Instr& instr, const Variant& offered, const Variant& variant) const;
  /// Where the original has the source that the form ties; `Variant::kNew` if it ties none.
  std::uint8_t tiedSource(const Variant& variant) const;

  const Target& target_;
  std::vector<Variant> variants_;
  std::vector<std::uint8_t> sources_;
  std::uint8_t commuted_ = 0; ///< The source that plain commuting ties, else the one tied now.
};

} // namespace mcr::ssa
