// The names that one function's text may use. Each `read` function takes a reference from the cursor and
// refuses one that names nothing.
#pragma once

#include "ir/Function.h"
#include "target/Description.h"
#include "text/IrLocals.h"
#include "text/Module.h"
#include "text/Suggest.h"

#include <map>

namespace mcr {

class Scope {
public:
  Scope(const Module& module, const FunctionSource& source, const Description& description, Function& fn);

  // Registers

  /// `$name`; none for `$noreg`.
  PhysReg readPhysical(Cursor& in) const;
  /// Like `readPhysical`, but it must be a register.
  PhysReg readNamedRegister(Cursor& in) const;
  /// `%N` or `%name`. It stops inside the token, where a sub-register may follow.
  VReg takeVirtual(Cursor& in);
  static_assert(NumberMap::kAbsent == index(VReg::None));
  VReg numbered(std::uint32_t number, SourcePos where) {
    const auto reg = static_cast<VReg>(vregs_.find(number));
    return reg != VReg::None ? reg : addNumbered(number, where);
  }
  /// A class, a generic register's bank, or `_`.
  void setClass(VReg reg, std::string_view name, SourcePos where);
  void setType(VReg reg, std::string_view type, SourcePos where);
  SubRegIdx readSubRegIdx(Cursor& in) const;
  /// Requires every virtual register to have a class or a type by now.
  void finishRegisters(bool mayHaveBanks);

  // Blocks. They may be named before they are defined, so a reference is a ticket until `resolve`.

  BlockId defineBlock(std::uint32_t number, SourcePos where);
  BlockId readBlockTicket(Cursor& in);
  BlockId resolve(BlockId ticket) const;

  // What the keys define

  FrameId defineFrameObject(const FrameObject& object);
  /// `%stack.N` or `%fixed-stack.N`.
  FrameId readFrameObject(Cursor& in) const;
  void defineConstant(std::uint32_t number, SourcePos where);
  void readConstant(Cursor& in) const;
  void defineJumpTable(std::uint32_t number, SourcePos where);
  std::uint32_t readJumpTable(Cursor& in) const;
  void defineMetadata(std::uint32_t number, SourcePos where);

  // What the LLVM IR defines. In a file that has none, any name will do.

  /// Null unless it is a function.
  const IrFunction* readGlobal(Cursor& in) const;
  void readIrBlock(Cursor& in, const IrFunction* function);
  void readIrPointer(Cursor& in);
  void requireGlobal(std::string_view name, SourcePos where) const;
  void requireIrBlock(std::string_view name, SourcePos where);
  void requireIrValue(std::string_view name, SourcePos where);
  /// `!N` or a node such as `!DIExpression()`. If `kind` is given, it must be such a node.
  std::string_view readMetadata(Cursor& in, std::string_view kind = {}) const;

  /// A suggestion among a table's names.
  template <class Row>
  std::string hint(std::string_view word, std::span<const Row> rows, std::string_view sigil = {}) const;

  const FunctionSource& source;
  const Description& description;
  Function& fn;

private:
  struct BlockUse {
    std::uint32_t number;
    SourcePos where;
    std::string_view name;
  };
  struct GenericInfo {
    std::string_view bank, type;
    SourcePos bankWhere = SourcePos::Unknown;
  };

  VReg addNumbered(std::uint32_t number, SourcePos where);
  VReg addNamed(std::string_view name, SourcePos where);
  std::string spell(VReg reg) const;
  IrLocals& localsOf(const IrFunction& function);
  IrLocals::Kind readLocal(Cursor& in, const IrFunction* function);

  const EmbeddedIr* ir_;
  NumberMap vregs_, blocks_, stack_, fixedStack_, constants_, jumpTables_, metadata_;
  llvm::DenseMap<llvm::StringRef, VReg> namedVRegs_;
  IdVector<VReg, SourcePos> firstMention_;
  std::map<VReg, GenericInfo> generic_;
  IdVector<BlockId, BlockUse> blockUses_;
  std::map<const IrFunction*, IrLocals> locals_;
};

template <class Row>
std::string Scope::hint(std::string_view word, std::span<const Row> rows, std::string_view sigil) const {
  Suggestion suggestion(word);
  for (const Row& row : rows) {
    if constexpr (std::is_same_v<Row, Name>)
      suggestion.consider(description.text(row));
    else
      suggestion.consider(description.text(row.name));
  }
  return suggestion.hint(sigil);
}

/// `s32`, `p0` or `<4 x s32>`; gives its size in bits, or 0 if that depends on the machine.
std::uint64_t readLowLevelType(Cursor& in);

} // namespace mcr
