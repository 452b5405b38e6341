// What every check of a rewrite starts from.
#pragma once

#include "check/RegisterLayout.h"

#include <string>

namespace mcr::check {

inline bool namesRegister(const Operand& operand) { return operand.isReg() && !operand.reg().isNone(); }

class Comparison {
public:
  Comparison(const Function& before, Function& after, const Target& target, RegisterLayout& layout);

  /// The input instruction that `instr` claims to stand for, or null.
  const Instr* originOf(const Instr& instr) const {
    if (index(instr.origin) >= originals.size())
      fail(instr, "claims to stand for an instruction that the input lacks");
    return originals[index(instr.origin)];
  }
  /// Equal but for flags, in either function.
  bool sameOperand(const Operand& a, const Operand& b) const {
    return a.sameValue(b) || (a.kind == b.kind && a.qualifier == b.qualifier && samePooled(a, b));
  }

  /// `instr` may be in either function; `what` continues a sentence whose subject it is.
  [[noreturn]] void fail(const Instr& instr, const std::string& what) const;
  [[noreturn]] void fail(BlockId block, const std::string& what) const;
  std::string nameOf(const Instr& instr) const;
  std::string nameOf(BlockId block) const;
  std::string nameOf(PhysReg reg) const;
  std::string nameOf(FrameId object) const;

  const Function& before;
  Function& after;
  const Target& target;
  const Description& description;
  RegisterLayout& layout;
  RegSet reserved;
  /// By origin; the first is null.
  std::vector<const Instr*> originals;

private:
  bool samePooled(const Operand& a, const Operand& b) const;
};

/// `$eax` or `%3.sub_8bit`.
std::string registerName(const Function& fn, const Description& description, const Operand& operand);

} // namespace mcr::check
