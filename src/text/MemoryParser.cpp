#include "text/MemoryParser.h"

#include <llvm/ADT/STLExtras.h>

#include <bit>

namespace mcr {
namespace {

constexpr std::string_view kFlags[] = {"volatile", "non-temporal", "dereferenceable", "invariant"};
constexpr std::string_view kOrderings[] = {"unordered", "monotonic", "acquire",
                                           "release",   "acq_rel",   "seq_cst"};
constexpr std::string_view kMetadataKinds[] = {"tbaa", "alias.scope", "noalias", "range",
                                               "noalias.addrspace"};

class MemoryReader {
public:
  MemoryReader(Cursor& in, Scope& scope) : in_(in), scope_(scope) {}

  MemOperand read() {
    in_.expect('(');
    const char* start = in_.at();
    readOperation();
    readOrdering();
    readSize();
    if (in_.peek() != ',' && in_.peek() != ')')
      readAddress();
    while (in_.eat(','))
      readProperty();
    access_.text = in_.since(start);
    in_.expect(')');

    const std::uint64_t misalignment = baseAlignment_ | static_cast<std::uint64_t>(offset_);
    access_.flags = MemFlags(misalignment & -misalignment).withVolatile(isVolatile_);
    access_.offset = static_cast<std::int32_t>(offset_);
    if (access_.offset != offset_)
      access_.base = MemBase::Other;
    return access_;
  }

private:
  void readOperation() {
    for (unsigned seen = 0;;) {
      access_.loads = in_.eatWord("load");
      access_.stores = in_.eatWord("store");
      if (access_.loads || access_.stores)
        return;
      if (in_.peek() == '"')
        readTargetFlag();
      else
        readFlag(seen);
    }
  }

  void readFlag(unsigned& seen) {
    const std::string_view word = in_.peekWord();
    const auto* flag = llvm::find(kFlags, word);
    if (flag == std::end(kFlags))
      in_.expected("'load' or 'store'");
    const unsigned bit = 1U << (flag - kFlags);
    if ((seen & bit) != 0)
      in_.fail("the flag " + quote(word) + " is given twice");
    seen |= bit;
    isVolatile_ |= word == "volatile";
    access_.dereferenceable |= word == "dereferenceable";
    access_.invariant |= word == "invariant";
    in_.pass(word);
  }

  void readTargetFlag() {
    const char* start = in_.at();
    const std::string_view name = in_.name("a flag");
    const Description& description = scope_.description;
    if (llvm::none_of(description.memoryFlagNames,
                      [&](Name known) { return description.text(known) == name; }))
      in_.fail(start, "unknown memory flag " + quote(name) + scope_.hint(name, description.memoryFlagNames));
  }

  void readOrdering() {
    if (in_.peek() == '(')
      return;
    if (in_.eatWord("syncscope"))
      in_.bracketed('(', ')');
    // A compare-and-exchange has a second ordering, for when it fails.
    for (int count = 0; count < 2 && llvm::is_contained(kOrderings, in_.peekWord()); ++count) {
      in_.word();
      isVolatile_ = true;
    }
  }

  void readSize() {
    std::uint64_t bytes = 0;
    if (in_.eat('(')) {
      bytes = (readLowLevelType(in_) + 7) / 8;
      in_.expect(')');
    } else if (!in_.eatWord("unknown-size")) {
      bytes = in_.unsignedInteger("a size such as '(s32)' or 'unknown-size'");
    }
    if (bytes <= UINT32_MAX) {
      access_.bytes = bytes;
      baseAlignment_ = std::bit_ceil(bytes);
    }
  }

  void readAddress() {
    std::string_view preposition = access_.loads ? "from" : "into";
    if (access_.loads && access_.stores)
      preposition = "on";
    if (!in_.eatWord(preposition))
      in_.expected(quote(preposition) + ", ',' or ')'");
    readBase();
    offset_ = in_.offset();
  }

  void readBase() {
    if (in_.sees("%ir.")) {
      scope_.readIrPointer(in_);
    } else if (in_.sees("%stack.") || in_.sees("%fixed-stack.")) {
      access_.base = MemBase::Frame;
      access_.frame = scope_.readFrameObject(in_);
    } else if (in_.peek() == '@') {
      scope_.readGlobal(in_);
    } else if (in_.peek() == '`') {
      in_.bracketed('`', '`');
    } else if (in_.eatWord("constant-pool")) {
      access_.base = MemBase::ConstantPool;
    } else if (in_.eatWord("jump-table")) {
      access_.base = MemBase::JumpTable;
    } else if (in_.eatWord("got")) {
      access_.base = MemBase::GlobalOffsetTable;
    } else if (in_.eatWord("call-entry")) {
      if (in_.take('&'))
        in_.name("a symbol");
      else
        scope_.readGlobal(in_);
    } else if (in_.eatWord("custom")) {
      in_.name("a string");
    } else if (!in_.eatWord("stack") && !in_.eatWord("unknown-address")) {
      in_.expected("an address such as '%ir.p' or '%stack.0'");
    }
  }

  void readProperty() {
    if (in_.take('!')) {
      const std::string_view kind = in_.peekWord();
      if (!llvm::is_contained(kMetadataKinds, kind))
        in_.fail(in_.at() - 1, "unknown kind of metadata " + quote("!" + std::string(kind)) +
                                   Suggestion(kind).among(kMetadataKinds).hint("!"));
      in_.pass(kind);
      scope_.readMetadata(in_);
    } else if (in_.eatWord("align") || in_.eatWord("basealign")) {
      const char* start = in_.at();
      baseAlignment_ = in_.unsignedInteger("an alignment");
      if (!std::has_single_bit(baseAlignment_))
        in_.fail(start, "the alignment is not a power of two");
    } else if (in_.eatWord("addrspace")) {
      in_.unsignedInteger("an address space", UINT32_MAX);
    } else {
      in_.expected("'align', 'basealign', 'addrspace' or metadata");
    }
  }

  Cursor& in_;
  Scope& scope_;
  MemOperand access_;
  std::uint64_t baseAlignment_ = 1;
  std::int64_t offset_ = 0;
  bool isVolatile_ = false;
};

} // namespace

MemOperand readMemOperand(Cursor& in, Scope& scope) { return MemoryReader(in, scope).read(); }

} // namespace mcr
