#include "Draft.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

namespace mcr::generate {
namespace {

class Printer {
public:
  Printer(const Draft& draft, const Description& description, std::string& text)
      : draft_(draft), description_(description), out_(text), isDeclared_(draft.classes.size()) {
    out_.SetBuffered();
  }

  void print() {
    out_ << "---\nname: " << draft_.name
         << "\ntracksRegLiveness: true\nisSSA: " << (draft_.isSsa ? "true" : "false") << '\n';
    printFrame();
    printJumpTables();
    out_ << "body: |\n";
    for (const std::size_t block : draft_.layout)
      printBlock(block);
    out_ << "...\n";
    out_.flush();
  }

private:
  bool hasOpcodeWith(OpcodeFlags all) const {
    for (const DraftBlock& block : draft_.blocks)
      for (const Line& line : block.lines)
        if ((description_.info(line.opcode).flags & all) == all)
          return true;
    return false;
  }

  void printFrame() {
    const auto flag = [](bool isSet) { return isSet ? "true" : "false"; };
    const bool adjustsStack = hasOpcodeWith(OpcodeFlag::CallFrameSetup) || hasOpcodeWith(OpcodeFlag::Call);
    out_ << "frameInfo:\n  adjustsStack: " << flag(adjustsStack)
         << "\n  hasCalls: " << flag(hasOpcodeWith(OpcodeFlag::Call))
         << "\n  hasTailCall: " << flag(hasOpcodeWith(OpcodeFlag::Call | OpcodeFlag::Return)) << '\n';
    for (const bool isFixed : {true, false}) {
      llvm::StringRef key = isFixed ? "fixedStack:\n" : "stack:\n";
      for (const auto [number, object] : llvm::enumerate(draft_.objects)) {
        if (object.fixedOffset.has_value() != isFixed)
          continue;
        out_ << std::exchange(key, "") << "  - { id: " << number << ", size: " << object.size
             << ", alignment: " << object.alignment;
        if (isFixed)
          out_ << ", offset: " << *object.fixedOffset << ", isImmutable: true";
        out_ << " }\n";
      }
      if (!isFixed && draft_.hasVariableSizedObject)
        out_ << key << "  - { id: " << draft_.objects.size() << ", type: variable-sized, alignment: 1 }\n";
    }
  }

  /// Each lists its first target twice.
  void printJumpTables() {
    llvm::StringRef key = "jumpTable:\n  kind: block-address\n  entries:\n";
    for (const auto [number, block] : llvm::enumerate(draft_.blocks)) {
      if (block.exit != DraftBlock::Exit::Switch)
        continue;
      out_ << std::exchange(key, "") << "    - { id: " << number << ", blocks: [";
      for (const std::size_t successor : block.successors)
        out_ << " '%bb." << successor << "',";
      out_ << " '%bb." << block.successors.front() << "' ] }\n";
    }
  }

  void printBlock(std::size_t number) {
    const DraftBlock& block = draft_.blocks[number];
    std::vector<llvm::StringRef> attributes;
    if (block.isAddressTaken)
      attributes.emplace_back("machine-block-address-taken");
    if (block.isLandingPad)
      attributes.emplace_back("landing-pad");
    if (block.isAsmGotoTarget)
      attributes.emplace_back("inlineasm-br-indirect-target");
    out_ << "  bb." << number << (attributes.empty() ? "" : " (" + llvm::join(attributes, ", ") + ")")
         << ":\n";
    for (const auto [at, successor] : llvm::enumerate(block.successors)) {
      out_ << (at == 0 ? "    successors: " : ", ") << "%bb." << successor;
      if (!block.weights.empty())
        out_ << '(' << block.weights[at] << ')';
    }
    out_ << (block.successors.empty() ? "" : "\n");
    for (const auto [at, reg] : llvm::enumerate(block.liveIns))
      out_ << (at == 0 ? "    liveins: $" : ", $") << description_.nameOf(reg);
    out_ << (block.liveIns.empty() ? "" : "\n");
    for (const Line& line : llvm::concat<const Line>(block.phis, block.lines))
      printLine(line);
  }

  void printLine(const Line& line) {
    out_ << "    ";
    std::size_t at = 0;
    for (; at < line.terms.size() && line.terms[at].isDef() && !line.terms[at].isImplicit(); ++at) {
      out_ << (at == 0 ? "" : ", ");
      printRegister(line.terms[at]);
    }
    out_ << (at == 0 ? "" : " = ") << description_.nameOf(line.opcode);
    for (const std::size_t first = at; at < line.terms.size(); ++at) {
      const Term& term = line.terms[at];
      out_ << (at == first ? " " : ", ") << term.text;
      if (!term.isReg())
        continue;
      if (term.isImplicit())
        out_ << (term.isDef() ? "implicit-def " : "implicit ");
      else if (term.isDef())
        out_ << "def ";
      printRegister(term);
      if (term.isTied() && !term.isDef() && at >= description_.operands(line.opcode).size())
        out_ << "(tied-def " << unsigned{term.tiedTo} << ')';
    }
    out_ << line.memory << '\n';
  }

  void printRegister(const Term& term) {
    out_ << (term.isDead() ? "dead " : "") << (term.isKill() ? "killed " : "")
         << (term.isUndef() ? "undef " : "") << (term.has(RegFlag::EarlyClobber) ? "early-clobber " : "");
    if (!term.isVirtual()) {
      out_ << '$' << description_.nameOf(term.phys());
      return;
    }
    out_ << '%' << index(term.virt());
    if (term.sub() != SubRegIdx::None)
      out_ << '.' << description_.nameOf(term.sub());
    if (std::exchange(isDeclared_[term.virt()], 1) == 0 || term.isDef())
      out_ << ':' << description_.nameOf(draft_.classes[term.virt()]);
  }

  const Draft& draft_;
  const Description& description_;
  llvm::raw_string_ostream out_;
  IdVector<VReg, std::uint8_t> isDeclared_;
};

} // namespace

std::string printDefinition(const Draft& draft, const std::string& attributes) {
  return std::string("  define ") + (draft.isInternal ? "internal " : "") + "void @" + draft.name + "() " +
         llvm::join(draft.attributes, " ") + attributes + " {\n    unreachable\n  }\n";
}

std::string printDocument(const Draft& draft, const Description& description) {
  std::string text;
  Printer(draft, description, text).print();
  return text;
}

} // namespace mcr::generate
