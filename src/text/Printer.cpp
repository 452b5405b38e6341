// Prints a function's keys, in the layout that llc uses and `readLlcLayout` reads fastest.
#include "text/Printer.h"

#include "text/BodyPrinter.h"
#include "text/KeptText.h"
#include "text/Spellings.h"

#include <algorithm>

namespace mcr {
namespace {

/// Whether YAML could take a name for anything else.
bool needsQuotes(std::string_view name) { return !isWord(name) || name.front() == '-' || name == "null"; }

class FunctionPrinter {
public:
  FunctionPrinter(const ParsedFunction& parsed, const Description& description, Output& out)
      : fn_(parsed.function), kept_(*parsed.kept), description_(description), out_(out),
        body_(fn_, description, out),
        isRewritten_(fn_.vregs.empty() && (parsed.isAllocated || kept_.hadVRegs ||
                                           fn_.frame.isCalleeSavedInfoValid != kept_.wasFrameLowered)) {}

  void print() {
    out_ << "---\n";
    key("name") << spellScalar(fn_.name, needsQuotes(fn_.name)) << '\n';
    printKept(true);
    printFlags();
    const std::size_t listedVRegs = printRegisters();
    printLiveIns();
    printFrameInfo();
    printObjects("fixedStack", true);
    printObjects("stack", false);
    printCallNotes("callSites", kept_.callSites);
    printSubstitutions();
    printConstants();
    printKept(false);
    printTargetInfo();
    printJumpTables();
    printCallNotes("calledGlobals", kept_.calledGlobals);
    out_ << "body:             |\n";
    body_.printBlocks(listedVRegs);
    out_ << "...\n";
  }

private:
  void spaces(std::size_t count) {
    for (; count != 0; --count)
      out_ << ' ';
  }

  /// Pads it so that values line up.
  Output& key(std::string_view name, std::size_t indent = 0) {
    constexpr std::string_view kPadding = ":                ";
    spaces(indent);
    return out_ << name << kPadding.substr(0, kPadding.size() - std::min(name.size(), kPadding.size() - 2));
  }

  /// Starts a list, and says whether items must follow.
  bool list(std::string_view name, bool isEmpty) {
    isEmpty ? key(name) << "[]\n" : out_ << name << ":\n";
    return !isEmpty;
  }

  void printFlow(const YamlNode& node) {
    if (node.isScalar()) {
      out_ << spellScalar(node.value, node.isQuoted || !isWord(node.value));
      return;
    }
    const bool isMapping = node.kind == YamlNode::Kind::Mapping;
    out_ << (isMapping ? '{' : '[');
    for (const YamlNode& child : node.children()) {
      &child == node.firstChild ? out_ << ' ' : out_ << ", ";
      printFlowEntry(child);
    }
    if (node.numChildren != 0)
      out_ << ' ';
    out_ << (isMapping ? '}' : ']');
  }

  void printFlowEntry(const YamlNode& node) {
    if (!node.key.empty())
      out_ << spellScalar(node.key, needsQuotes(node.key)) << ": ";
    printFlow(node);
  }

  /// Ends an item that `{` and a first entry began.
  void finishFlowItem(std::span<const YamlNode> entries) {
    for (const YamlNode& entry : entries) {
      out_ << ", ";
      printFlowEntry(entry);
    }
    out_ << " }\n";
  }

  void printEntry(const YamlNode& entry, std::size_t indent) {
    if (entry.kind == YamlNode::Kind::Sequence && entry.numChildren != 0) {
      spaces(indent);
      out_ << entry.key << ":\n";
      for (const YamlNode& item : entry.children()) {
        spaces(indent);
        out_ << "  - ";
        printFlow(item);
        out_ << '\n';
      }
      return;
    }
    key(entry.key, indent);
    if (!entry.isScalar() || entry.isQuoted || !entry.value.empty())
      printFlow(entry);
    out_ << '\n';
  }

  void printKept(bool scalars) {
    for (const YamlNode& entry : kept_.keys)
      if (entry.isScalar() == scalars)
        printEntry(entry, 0);
  }

  void printFlags() {
    key("exposesReturnsTwice") << fn_.exposesReturnsTwice << '\n';
    key("tracksRegLiveness") << fn_.tracksRegLiveness << '\n';
    key("noPhis") << (!fn_.hasPhis || isRewritten_) << '\n';
    key("isSSA") << (fn_.isSsa && !isRewritten_) << '\n';
    key("noVRegs") << (isRewritten_ || (fn_.vregs.empty() && !kept_.deniedNoVRegs)) << '\n';
    key("callsEHReturn") << fn_.callsEhReturn << '\n';
    key("callsUnwindInit") << fn_.callsUnwindInit << '\n';
    key("debugInstrRef") << fn_.usesDebugInstrRef << '\n';
  }

  /// Named registers cannot be listed, and llc numbers registers as it meets them. So the list stops at the
  /// first named one; gives its length.
  std::size_t printRegisters() {
    const std::size_t count =
        std::ranges::find_if(fn_.vregs, [](const VRegInfo& info) { return info.name != TextId::None; }) -
        fn_.vregs.begin();
    list("registers", count == 0);
    for (const VReg reg : IdRange<VReg>(count)) {
      const VRegInfo& info = fn_.vregs[reg];
      out_ << "  - { id: " << info.number << ", class: " << body_.classOf(reg) << ", preferred-register: '";
      if (!info.preferred.isNone())
        body_.printRegister(info.preferred);
      out_ << "' }\n";
    }
    return count;
  }

  void printLiveIns() {
    list("liveins", fn_.liveIns.empty());
    for (const FunctionLiveIn& liveIn : fn_.liveIns) {
      out_ << "  - { reg: '$" << description_.nameOf(liveIn.reg) << "', virtual-reg: '";
      if (liveIn.virt != VReg::None && !fn_.vregs.empty())
        body_.printRegister(liveIn.virt);
      out_ << "' }\n";
    }
    if (!fn_.calleeSavedOverride)
      return;
    out_ << "calleeSavedRegisters: [";
    for (const PhysReg& reg : *fn_.calleeSavedOverride)
      (&reg == fn_.calleeSavedOverride->data() ? out_ << " '$" : out_ << ", '$")
          << description_.nameOf(reg) << '\'';
    out_ << " ]\n";
  }

  void printFrameInfo() {
    const Frame& frame = fn_.frame;
    const auto printAll = [&](std::span<const FrameFlagSpelling> flags) {
      for (const FrameFlagSpelling& flag : flags)
        key(flag.key, 2) << frame.*flag.member << '\n';
    };
    out_ << "frameInfo:\n";
    printAll(kFrameUseFlags);
    key("stackSize", 2) << frame.stackSize << '\n';
    key("offsetAdjustment", 2) << frame.offsetAdjustment << '\n';
    key("maxAlignment", 2) << frame.maxAlignment << '\n';
    printAll(kFrameCallFlags);
    key("stackProtector", 2) << '\'';
    if (frame.stackProtector != FrameId::None && !frame.objects[frame.stackProtector].isRemoved)
      body_.printFrameObject(frame.stackProtector);
    out_ << "'\n";
    key("maxCallFrameSize", 2) << frame.maxCallFrameSize.value_or(kUnknownCallFrameSize) << '\n';
    printAll(kFrameStateFlags);
    key("localFrameSize", 2) << frame.localFrameSize << '\n';
    for (const YamlNode& entry : kept_.frameKeys)
      printEntry(entry, 2);
    // The points were chosen for the code as it came: new spill code, or a new prologue, may lie outside
    // them.
    if (!isRewritten_) {
      printSavePoints("savePoint", kept_.savePoints);
      printSavePoints("restorePoint", kept_.restorePoints);
    }
  }

  void printSavePoints(std::string_view name, std::span<const SavePoint> points) {
    if (!points.empty())
      out_ << "  " << name << ":\n";
    for (const SavePoint& point : points) {
      out_ << "    - { point: '%bb." << fn_.blocks[point.block].number << '\'';
      finishFlowItem(point.entries);
    }
  }

  void printObjects(std::string_view name, bool isFixed) {
    const auto isListed = [&](const FrameObject& object) {
      return object.isFixed == isFixed && !object.isRemoved;
    };
    if (list(name, std::ranges::none_of(fn_.frame.objects, isListed)))
      for (const FrameObject& object : fn_.frame.objects)
        if (isListed(object))
          printObject(object);
  }

  void printObject(const FrameObject& object) {
    out_ << "  - { id: " << object.number;
    if (!object.isFixed)
      out_ << ", name: " << spellScalar(object.name, needsQuotes(object.name));
    out_ << ", type: " << kFrameObjectKinds[index(object.kind)] << ", offset: " << object.offset;
    if (object.kind != FrameObjectKind::VariableSized)
      out_ << ", size: " << object.size;
    out_ << ", alignment: " << object.alignment;
    if (!object.stackId.empty())
      out_ << ", stack-id: " << object.stackId;
    if (object.isFixed && object.kind != FrameObjectKind::SpillSlot)
      out_ << ", isImmutable: " << object.isImmutable << ", isAliased: " << object.isAliased;
    if (object.calleeSaved != PhysReg::None)
      out_ << ", callee-saved-register: '$" << description_.nameOf(object.calleeSaved) << '\'';
    if (!object.calleeSavedRestored)
      out_ << ", callee-saved-restored: false";
    if (object.localOffset && !object.isFixed)
      out_ << ", local-offset: " << *object.localOffset;
    const auto printDebugInfo = [&](std::string_view part, std::string_view node) {
      if (!node.empty())
        out_ << ", debug-info-" << part << ": " << spellScalar(node, true);
    };
    printDebugInfo("variable", object.debugVariable);
    printDebugInfo("expression", object.debugExpression);
    printDebugInfo("location", object.debugLocation);
    out_ << " }\n";
  }

  void printCallNotes(std::string_view name, std::span<const CallNote> notes) {
    if (notes.empty())
      return;
    out_ << name << ":\n";
    // llc renumbers the blocks in their order as it reads them, so `bb` is a position.
    for (std::size_t block = 0; block < fn_.layout.size(); ++block) {
      const std::vector<Instr>& instrs = fn_.blocks[fn_.layout[block]].instrs;
      for (std::size_t offset = 0; offset < instrs.size(); ++offset) {
        if (!description_.is(instrs[offset], OpcodeFlag::Call))
          continue;
        for (const CallNote& note :
             std::ranges::equal_range(notes, instrs[offset].where(), {}, &CallNote::call)) {
          out_ << "  - { bb: " << block << ", offset: " << offset;
          finishFlowItem(note.entries);
        }
      }
    }
  }

  void printSubstitutions() {
    list("debugValueSubstitutions", fn_.debugSubstitutions.empty());
    for (const DebugSubstitution& entry : fn_.debugSubstitutions)
      out_ << "  - { srcinst: " << entry.fromInstr << ", srcop: " << entry.fromOperand
           << ", dstinst: " << entry.toInstr << ", dstop: " << entry.toOperand << ", subreg: " << entry.subReg
           << " }\n";
  }

  void printConstants() {
    list("constants", kept_.constants.empty() && fn_.addedConstants.empty());
    for (const YamlNode& constant : kept_.constants)
      for (const YamlNode& entry : constant.children()) {
        &entry == constant.firstChild ? out_ << "  - " : out_ << "    ";
        printEntry(entry, 0);
      }
    std::uint32_t number = fn_.firstAddedConstant;
    for (const std::int32_t word : fn_.addedConstants) {
      out_ << "  - ";
      key("id") << number++ << '\n';
      // llc merges equal numbers and then miscounts the entries. A structure equals none of the input's.
      key("value", 4) << "'<{ i32 }> <{ i32 " << word << " }>'\n";
      key("alignment", 4) << "4\n";
    }
  }

  void printTargetInfo() {
    if (fn_.targetInfo.empty() && kept_.targetKeys.empty())
      return;
    out_ << "machineFunctionInfo:\n";
    for (const KeyValue& entry : fn_.targetInfo)
      key(entry.key, 2) << entry.value << '\n';
    for (const YamlNode& entry : kept_.targetKeys)
      printEntry(entry, 2);
  }

  void printJumpTables() {
    if (kept_.jumpTableKind.empty() && fn_.jumpTables.empty())
      return;
    out_ << "jumpTable:\n";
    key("kind", 2) << (kept_.jumpTableKind.empty() ? "block-address" : kept_.jumpTableKind) << '\n';
    out_ << "  entries:\n";
    for (const JumpTable& table : fn_.jumpTables) {
      out_ << "    - id:              " << table.number << "\n      blocks:          [";
      for (const BlockId& block : table.blocks)
        (&block == table.blocks.data() ? out_ << " '%bb." : out_ << ", '%bb.")
            << fn_.blocks[block].number << '\'';
      out_ << " ]\n";
    }
  }

  const Function& fn_;
  const KeptText& kept_;
  const Description& description_;
  Output& out_;
  BodyPrinter body_;
  /// Registers were allocated or the frame was lowered since the function was read.
  bool isRewritten_;
};

template <class Print>
std::string printPiece(const Function& fn, const Description& description, Print print) {
  std::string text;
  Output out(text);
  BodyPrinter printer(fn, description, out);
  print(printer);
  out.flush();
  return text;
}

} // namespace

void printFunction(const ParsedFunction& parsed, const Description& description, std::string& out) {
  constexpr std::size_t kUsualHeader = 1024, kUsualInstr = 72;
  std::size_t estimate = kUsualHeader;
  for (const Block& block : parsed.function.blocks)
    estimate += (block.instrs.size() + 1) * kUsualInstr;
  if (out.empty())
    out.reserve(estimate);
  Output output(out);
  FunctionPrinter(parsed, description, output).print();
  output.flush();
}

std::string printInstr(const Function& fn, const Description& description, const Instr& instr) {
  return printPiece(fn, description, [&](BodyPrinter& printer) { printer.printInstr(instr); });
}

std::string printOperand(const Function& fn, const Description& description, const Operand& operand) {
  return printPiece(fn, description, [&](BodyPrinter& printer) { printer.printValue(operand); });
}

} // namespace mcr
