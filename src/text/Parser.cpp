// Gives the keys of a function's document their meaning, however the YAML was laid out. Whatever the body
// may name is read first, then the body, then what points into it.
#include "text/Parser.h"

#include "ir/Error.h"
#include "text/BodyParser.h"
#include "text/FrameParser.h"
#include "text/IrTypes.h"

#include <llvm/ADT/STLExtras.h>

namespace mcr {
namespace {

/// Flags that mean nothing to any pass.
constexpr std::string_view kKeptFlags[] = {"legalized",       "regBankSelected",   "selected",
                                           "failedISel",      "hasWinCFI",         "hasFakeUses",
                                           "hasEHContTarget", "hasEHScopes",       "hasEHFunclets",
                                           "isOutlined",      "failsVerification", "tracksDebugUserValues"};
constexpr std::string_view kJumpTableKinds[] = {"block-address",
                                                "gp-rel64-block-address",
                                                "gp-rel32-block-address",
                                                "label-difference32",
                                                "label-difference64",
                                                "inline",
                                                "custom32"};

bool isPhi(const Instr& instr) { return instr.opcode == op::PHI || instr.opcode == op::G_PHI; }

bool containsPhis(const Function& fn) {
  return llvm::any_of(fn.blocks, [](const Block& block) { return llvm::any_of(block.instrs, isPhi); });
}

/// Whether each virtual register has at most one definition, of all of it.
bool isInSsaForm(const Function& fn) {
  IdVector<VReg, std::uint8_t> isDefined(fn.vregs.size());
  for (const Block& block : fn.blocks)
    for (const Instr& instr : block.instrs)
      for (const Operand& operand : instr.operands())
        if (operand.isDef() && operand.isVirtual() &&
            (operand.sub() != SubRegIdx::None || std::exchange(isDefined[operand.virt()], 1) != 0))
          return false;
  return true;
}

/// A property is what its key says, unless that claims too much, or else what the function shows.
template <class Holds>
bool property(const YamlNode* key, std::string_view contradiction, Holds holds) {
  if (key != nullptr && !key->boolean())
    return false;
  const bool result = holds();
  if (key != nullptr && !result)
    refuse(key->where, quote(key->key) + " is true, but " + std::string(contradiction));
  return result;
}

void requireType(const YamlNode& constant) {
  Cursor in = constant.cursor();
  const std::string_view word = in.peekWord();
  const bool isInteger = word.starts_with('i') && word.size() > 1 && isDigit(word[1]);
  if (!isInteger && !isNamedType(word) && !llvm::StringRef("<[{%").contains(in.peek()))
    in.expected("the constant's type");
}

/// llc, too, takes these to mean that the frame is lowered.
bool hasSaveSlots(const Frame& frame) {
  return std::ranges::any_of(frame.objects,
                             [](const FrameObject& object) { return object.calleeSaved != PhysReg::None; });
}

class FunctionReader {
public:
  FunctionReader(const Module& module, const FunctionSource& source, const Description& description,
                 ParsedFunction& result)
      : fn_(result.function), kept_(*result.kept), scope_(module, source, description, fn_),
        document_(readYaml(source.text, static_cast<SourcePos>(source.text.data() - module.input.data()),
                           fn_.arena)),
        keys_(document_.root) {}

  void read(LinePatterns& patterns) {
    fn_.name = scope_.source.name;
    fn_.where = scope_.source.where;
    fn_.declaration = scope_.source.declaration;
    keys_.require("name");
    readFlags();
    const YamlNode* noPhis = keys_.find("noPhis");
    const YamlNode* isSsa = keys_.find("isSSA");
    const YamlNode* noVRegs = keys_.find("noVRegs");
    readMetadataNodes();
    readRegisters();
    readLiveIns();
    readFrame(keys_, scope_, kept_);
    readEntryValues();
    const std::span<const YamlNode> callSites = keys_.items("callSites");
    readSubstitutions();
    readConstants();
    readTargetInfo();
    readJumpTables();
    const std::span<const YamlNode> calledGlobals = keys_.items("calledGlobals");
    const YamlNode* body = keys_.find("body");
    keys_.finish(&kept_.keys);

    if (body != nullptr && !body->isScalar())
      refuse(body->keyWhere, "the body must start with 'body: |'");
    if (body != nullptr)
      readBody(body->cursor(), scope_, patterns);
    scope_.finishRegisters(mayHaveBanks_);
    resolveBlocks();
    kept_.callSites = readCallNotes(callSites, &FunctionReader::readCallSite);
    kept_.calledGlobals = readCallNotes(calledGlobals, &FunctionReader::readCalledGlobal);

    fn_.hasPhis = !property(noPhis, "the function has a PHI", [&] { return !containsPhis(fn_); });
    fn_.isSsa =
        property(isSsa, "a virtual register is defined twice or in part", [&] { return isInSsaForm(fn_); });
    kept_.hadVRegs = !fn_.vregs.empty();
    kept_.deniedNoVRegs =
        !property(noVRegs, "the function has virtual registers", [&] { return fn_.vregs.empty(); });
    fn_.frame.isCalleeSavedInfoValid |= fn_.vregs.empty() && hasSaveSlots(fn_.frame);
    kept_.wasFrameLowered = fn_.frame.isCalleeSavedInfoValid;
  }

private:
  /// Null if the key is missing.
  const YamlNode* keep(std::string_view key) {
    const YamlNode* node = keys_.find(key);
    if (node != nullptr)
      kept_.keys.push_back(*node);
    return node;
  }

  std::span<const YamlNode> keepItems(std::string_view key) {
    const YamlNode* node = keep(key);
    return node != nullptr ? node->items() : std::span<const YamlNode>();
  }

  void readFlags() {
    kept_.keys.reserve(std::size(kKeptFlags) + 4);
    if (const YamlNode* alignment = keep("alignment"))
      alignment->alignment();
    fn_.exposesReturnsTwice = keys_.flag("exposesReturnsTwice");
    for (const std::string_view key : kKeptFlags)
      if (const YamlNode* flag = keep(key); flag != nullptr && flag->boolean() && key == "regBankSelected")
        mayHaveBanks_ = true;
    // LLVM 21 renamed it.
    if (const YamlNode* flag = keep("hasEHCatchret")) {
      flag->boolean();
      kept_.keys.back().key = "hasEHContTarget";
    }
    fn_.tracksRegLiveness = keys_.flag("tracksRegLiveness");
    fn_.callsEhReturn = keys_.flag("callsEHReturn");
    fn_.callsUnwindInit = keys_.flag("callsUnwindInit");
    fn_.usesDebugInstrRef = keys_.flag("debugInstrRef");
  }

  /// Each reads `!N = [distinct] !{...}`, and may name those that follow it.
  void readMetadataNodes() {
    std::vector<Cursor> tuples;
    for (const YamlNode& node : keepItems("machineMetadataNodes")) {
      Cursor in = node.cursor();
      in.expect('!');
      scope_.defineMetadata(in.unsignedInteger("a number after '!'", UINT32_MAX), node.where);
      in.expect('=');
      in.eatWord("distinct");
      in.expect('!');
      in.expect('{');
      tuples.push_back(in);
    }
    for (Cursor& in : tuples) {
      for (bool more = in.peek() != '}'; more; more = in.eat(',')) {
        if (in.sees("!\"") && in.take('!'))
          in.name("a string");
        else
          scope_.readMetadata(in);
      }
      in.expect('}');
      in.expectEnd("the metadata node");
    }
  }

  void readRegisters() {
    const std::span<const YamlNode> entries = keys_.items("registers");
    fn_.vregs.reserve(document_.registerRows.size() + entries.size());
    auto row = document_.registerRows.begin();
    const auto declareRowsBefore = [&](SourcePos where) {
      for (; row != document_.registerRows.end() && row->where < where; ++row)
        declare(*row);
    };
    for (const YamlNode& entry : entries) {
      declareRowsBefore(entry.where);
      Fields fields(entry);
      const std::uint32_t number = fields.require("id").unsignedInteger(kMaxNumber);
      const YamlNode& regClass = fields.require("class");
      const VReg reg = declare({regClass.text(), number, regClass.where});
      if (const YamlNode* preferred = fields.nonEmpty("preferred-register")) {
        const Reg hint = preferred->value.starts_with('%') ? Reg(readVirtual(*preferred))
                                                           : Reg(readRegister(*preferred, scope_));
        fn_.vregs[reg].preferred = hint;
      }
      if (const std::span<const YamlNode> flags = fields.items("flags"); !flags.empty())
        refuse(flags.front().where, "unknown register flag " + quote(flags.front().value));
      fields.finish();
    }
    declareRowsBefore(SourcePos::Unknown);
  }

  VReg declare(const RegisterRow& row) {
    const VReg reg = scope_.numbered(row.number, row.where);
    if (fn_.vregs[reg].regClass != RegClassId::None)
      refuse(row.where, "'%" + std::to_string(row.number) + "' is declared twice");
    scope_.setClass(reg, row.regClass, row.where);
    return reg;
  }

  VReg readVirtual(const YamlNode& node) {
    Cursor in = node.cursor();
    const VReg reg = scope_.takeVirtual(in);
    in.endToken();
    in.expectEnd("the register");
    return reg;
  }

  void readLiveIns() {
    for (const YamlNode& entry : keys_.items("liveins")) {
      Fields fields(entry);
      FunctionLiveIn liveIn{readRegister(fields.require("reg"), scope_)};
      if (const YamlNode* virt = fields.nonEmpty("virtual-reg"))
        liveIn.virt = readVirtual(*virt);
      fields.finish();
      fn_.liveIns.push_back(liveIn);
    }
    if (const YamlNode* list = keys_.find("calleeSavedRegisters")) {
      std::vector<PhysReg>& registers = fn_.calleeSavedOverride.emplace();
      for (const YamlNode& reg : list->items())
        registers.push_back(readRegister(reg, scope_));
    }
  }

  void readEntryValues() {
    for (const YamlNode& entry : keepItems("entry_values")) {
      Fields fields(entry);
      readRegister(fields.require("entry-value-register"), scope_);
      for (const std::string_view key :
           {"debug-info-variable", "debug-info-expression", "debug-info-location"}) {
        Cursor in = fields.require(key).cursor();
        scope_.readMetadata(in);
      }
      fields.finish();
    }
  }

  void readSubstitutions() {
    for (const YamlNode& entry : keys_.items("debugValueSubstitutions")) {
      Fields fields(entry);
      const auto number = [&](std::string_view key) -> std::uint32_t {
        return fields.require(key).unsignedInteger();
      };
      fn_.debugSubstitutions.push_back(
          {number("srcinst"), number("srcop"), number("dstinst"), number("dstop"), number("subreg")});
      fields.finish();
    }
  }

  void readConstants() {
    kept_.constants = keys_.items("constants");
    for (const YamlNode& entry : kept_.constants) {
      Fields fields(entry);
      const YamlNode& id = fields.require("id");
      scope_.defineConstant(id.unsignedInteger(kMaxNumber), id.where);
      const YamlNode& value = fields.require("value");
      fields.alignment("alignment");
      // llc prints target-specific entries and cannot read them, but their text can be kept.
      if (!fields.flag("isTargetSpecific"))
        requireType(value);
      fields.finish();
    }
  }

  void readTargetInfo() {
    const YamlNode* info = keys_.find("machineFunctionInfo");
    if (info == nullptr)
      return;
    for (const YamlNode& entry : info->entries()) {
      if (!isWord(entry.key))
        refuse(entry.keyWhere, "unknown key " + quote(entry.key));
      if (entry.isScalar())
        fn_.targetInfo.push_back({entry.key, fn_.keep(spellScalar(entry.value, entry.isQuoted))});
      else
        kept_.targetKeys.push_back(entry);
    }
  }

  void readJumpTables() {
    const YamlNode* node = keys_.find("jumpTable");
    if (node == nullptr)
      return;
    Fields tables(*node);
    kept_.jumpTableKind = kJumpTableKinds[tables.require("kind").oneOf(kJumpTableKinds)];
    for (const YamlNode& entry : tables.items("entries")) {
      Fields fields(entry);
      const YamlNode& id = fields.require("id");
      scope_.defineJumpTable(id.unsignedInteger(kMaxNumber), id.where);
      for (const YamlNode& block : fields.items("blocks"))
        fn_.jumpTables.back().blocks.push_back(readBlockTicket(block, scope_));
      fields.finish();
    }
    tables.finish();
  }

  void resolveBlocks() {
    for (JumpTable& table : fn_.jumpTables)
      for (BlockId& block : table.blocks)
        block = scope_.resolve(block);
    for (SavePoint& point : llvm::concat<SavePoint>(kept_.savePoints, kept_.restorePoints))
      point.block = scope_.resolve(point.block);
  }

  std::vector<CallNote> readCallNotes(std::span<const YamlNode> entries,
                                      void (FunctionReader::*readRest)(Fields&)) {
    std::vector<CallNote> notes;
    for (const YamlNode& entry : entries) {
      Fields fields(entry);
      // `bb` counts blocks in their order, whatever their labels say.
      const std::uint64_t block = fields.require("bb").unsignedInteger();
      const std::uint64_t offset = fields.require("offset").unsignedInteger();
      (this->*readRest)(fields);
      fields.finish();
      const std::span<const Instr> instrs =
          block < fn_.layout.size() ? fn_.blocks[fn_.layout[block]].instrs : std::span<const Instr>();
      if (offset >= instrs.size() || !scope_.description.is(instrs[offset], OpcodeFlag::Call))
        refuse(entry.where,
               "there is no call at offset " + std::to_string(offset) + " of block " + std::to_string(block));
      notes.push_back({instrs[offset].where()});
      llvm::copy_if(entry.entries(), std::back_inserter(notes.back().entries),
                    [](const YamlNode& field) { return field.key != "bb" && field.key != "offset"; });
    }
    std::ranges::sort(notes, {}, &CallNote::call);
    return notes;
  }

  void readCallSite(Fields& fields) {
    for (const YamlNode& entry : fields.items("fwdArgRegs")) {
      Fields argument(entry);
      argument.require("arg").unsignedInteger(UINT16_MAX);
      readRegister(argument.require("reg"), scope_);
      argument.finish();
    }
    for (const YamlNode& id : fields.items("calleeTypeIds"))
      id.unsignedInteger(UINT64_MAX);
  }

  void readCalledGlobal(Fields& fields) {
    const YamlNode& callee = fields.require("callee");
    scope_.requireGlobal(callee.text(), callee.where);
    fields.require("flags").unsignedInteger();
  }

  Function& fn_;
  KeptText& kept_;
  Scope scope_;
  YamlDocument document_;
  Fields keys_;
  bool mayHaveBanks_ = false;
};

} // namespace

ParsedFunction::ParsedFunction() : kept(std::make_unique<KeptText>()) {}
ParsedFunction::ParsedFunction(ParsedFunction&&) noexcept = default;
ParsedFunction& ParsedFunction::operator=(ParsedFunction&&) noexcept = default;
ParsedFunction::~ParsedFunction() = default;

ParsedFunction parseFunction(const Module& module, const FunctionSource& source,
                             const Description& description, LinePatterns& patterns) {
  ParsedFunction result;
  FunctionReader(module, source, description, result).read(patterns);
  return result;
}

} // namespace mcr
