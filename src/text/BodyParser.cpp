#include "text/BodyParser.h"

#include "ir/Error.h"
#include "text/Implied.h"
#include "text/InstrParser.h"

#include <bit>

namespace mcr {
namespace {

constexpr std::string_view kBlockAttributes[] = {
    "align",          "landing-pad",     "machine-block-address-taken",
    "bbsections",     "ehfunclet-entry", "ir-block-address-taken",
    "bb_id",          "ehscope-entry",   "inlineasm-br-indirect-target",
    "call-frame-size"};

/// Probabilities may be typed as weights, of which a missing one is zero.
void normalize(std::span<Successor> successors) {
  std::uint64_t sum = 0;
  for (const Successor& successor : successors)
    sum += successor.probability;
  const std::uint64_t error =
      std::max<std::uint64_t>(sum, Successor::kCertain) - std::min<std::uint64_t>(sum, Successor::kCertain);
  if (error <= successors.size())
    return;
  for (Successor& successor : successors)
    successor.probability =
        sum == 0 ? Successor::kUnknown
                 : ((std::uint64_t{successor.probability} * Successor::kCertain) + (sum / 2)) / sum;
}

class BodyReader {
public:
  BodyReader(Cursor in, Scope& scope, LinePatterns& patterns)
      : in_(in), scope_(scope), fn_(scope.fn), instrParser_(in_, scope, patterns) {}

  void read() {
    constexpr std::size_t kBytesPerBlock = 400, kBytesPerAccess = 250;
    fn_.blocks.reserve(in_.rest().size() / kBytesPerBlock);
    fn_.layout.reserve(fn_.blocks.capacity());
    fn_.notes.reserve(in_.rest().size() / kBytesPerAccess);
    in_.skipBlankLines();
    if (!in_.atEnd() && !atLabel())
      in_.expected("a block label such as 'bb.0:'");
    while (!in_.atEnd()) {
      Block& block = readLabel();
      readLists(block);
      readInstrs(block);
    }
    instrParser_.resolveBlocks();
    completeSuccessors();
  }

private:
  bool atLabel() const { return in_.sees("bb."); }

  Block& readLabel() {
    const SourcePos where = in_.where();
    in_.take("bb.");
    Block& block = fn_.blocks[scope_.defineBlock(in_.takeNumber("a number after 'bb.'"), where)];
    if (in_.take('.')) {
      const char* start = in_.at();
      scope_.requireIrBlock(in_.takeName(), where);
      block.name = {start, in_.at()};
    }
    in_.endToken();
    if (in_.eat('(')) {
      do
        readAttribute(block);
      while (in_.eat(','));
      in_.expect(')');
    }
    in_.expect(':');
    if (atLabel())
      in_.fail("a block label must start its line");
    in_.skipBlankLines();
    return block;
  }

  void readAttribute(Block& block) {
    const char* start = in_.at();
    if (in_.peek() == '%') {
      scope_.readIrBlock(in_, scope_.source.ir);
    } else if (in_.eatWord("call-frame-size")) {
      block.callFrameSize = in_.unsignedInteger("a size", UINT32_MAX);
      return;
    } else {
      readNamedAttribute(block);
    }
    const std::string_view text = in_.since(start);
    block.attributes =
        block.attributes.empty() ? text : fn_.keep(std::string(block.attributes) + ", " + std::string(text));
    constexpr std::size_t kLongest = 1 << 16;
    if (block.attributes.size() > kLongest)
      in_.fail(start, "the block's attributes are too long");
  }

  void readNamedAttribute(Block& block) {
    const char* start = in_.at();
    const std::string_view word = in_.word();
    if (word == "landing-pad") {
      block.isLandingPad = true;
    } else if (word == "inlineasm-br-indirect-target") {
      block.isAsmGotoTarget = true;
    } else if (word == "machine-block-address-taken") {
      block.isAddressTaken = true;
    } else if (word == "ir-block-address-taken") {
      block.isAddressTaken = true;
      scope_.readIrBlock(in_, scope_.source.ir);
    } else if (word == "align") {
      if (!std::has_single_bit(in_.unsignedInteger("an alignment")))
        in_.fail(start, "the alignment is not a power of two");
    } else if (word == "bbsections") {
      in_.name("a section");
    } else if (word == "bb_id") {
      in_.unsignedInteger("a number", UINT32_MAX);
      if (isDigit(in_.peek()))
        in_.unsignedInteger("a number", UINT32_MAX);
    } else if (word != "ehfunclet-entry" && word != "ehscope-entry") {
      in_.fail(start,
               "unknown block attribute " + quote(word) + Suggestion(word).among(kBlockAttributes).hint());
    }
  }

  void readLists(Block& block) {
    listsSuccessors_.push_back(false);
    for (;; in_.skipBlankLines()) {
      if (in_.eatWord("successors")) {
        listsSuccessors_.back() = true;
        readList([&] { block.successors.push_back(readSuccessor()); });
      } else if (in_.eatWord("liveins")) {
        readList([&] { block.liveIns.push_back(readLiveIn()); });
      } else {
        return;
      }
    }
  }

  template <class ReadItem>
  void readList(ReadItem readItem) {
    in_.expect(':');
    if (in_.atLineEnd())
      return;
    do
      readItem();
    while (in_.eat(','));
    if (!in_.atLineEnd())
      in_.expected("',' or the end of the line");
  }

  Successor readSuccessor() {
    Successor successor{scope_.readBlockTicket(in_), 0};
    if (in_.eat('(')) {
      successor.probability = in_.unsignedInteger("a probability", UINT32_MAX);
      in_.expect(')');
    }
    return successor;
  }

  LiveIn readLiveIn() {
    LiveIn liveIn{scope_.readNamedRegister(in_)};
    if (in_.eat(':'))
      liveIn.lanes = in_.unsignedInteger("a lane mask");
    return liveIn;
  }

  void readInstrs(Block& block) {
    instrs_.clear();
    const char* bundle = nullptr;
    for (; !in_.atEnd() && !atLabel(); in_.skipBlankLines()) {
      if (bundle != nullptr && in_.eat('}')) {
        bundle = nullptr;
        continue;
      }
      instrs_.push_back(instrParser_.read());
      if (bundle != nullptr)
        instrs_.back().flags |= InstrFlag::Bundled;
      if (in_.peek() == '{') {
        if (bundle != nullptr)
          in_.fail("a bundle cannot hold another");
        bundle = in_.at();
        in_.eat('{');
      }
    }
    if (bundle != nullptr)
      in_.fail(bundle, "this bundle has no closing '}'");
    block.instrs = instrs_;
  }

  void completeSuccessors() {
    IdVector<BlockId, BlockId> lastPredecessor(fn_.blocks.size(), BlockId::None);
    for (const BlockId id : fn_.blocks.ids()) {
      Block& block = fn_.blocks[id];
      if (!listsSuccessors_[index(id)]) {
        const BlockId next = id == fn_.layout.back() ? BlockId::None : fn_.layout[index(id) + 1];
        block.successors = impliedSuccessors(block, next, scope_.description);
        continue;
      }
      for (Successor& successor : block.successors) {
        successor.block = scope_.resolve(successor.block);
        if (std::exchange(lastPredecessor[successor.block], id) == id)
          refuse(block.where, "the successor '%bb." + std::to_string(fn_.blocks[successor.block].number) +
                                  "' is listed twice");
      }
      normalize(block.successors);
    }
  }

  Cursor in_;
  Scope& scope_;
  Function& fn_;
  InstrParser instrParser_;
  std::vector<bool> listsSuccessors_;
  // Filled here first, so that each block's own list is allocated once.
  std::vector<Instr> instrs_;
};

} // namespace

void readBody(Cursor in, Scope& scope, LinePatterns& patterns) { BodyReader(in, scope, patterns).read(); }

} // namespace mcr
