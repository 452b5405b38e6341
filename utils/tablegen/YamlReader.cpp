#include "YamlReader.h"

#include "LlvmReader.h"
#include "target/OperandField.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/YAMLTraits.h>

namespace mcr::tablegen {
namespace {

/// A scalar that knows where it stands.
struct Text {
  std::string value;
  llvm::SMLoc where;
};

struct ListEntry {
  Text name, registers;
};

struct ClassEntry {
  Text name, registers, suffix;
  unsigned bytes = 0;
  bool isAllocatable = true;
};

struct OpcodeEntry {
  Text names, form, flags, reads, writes;
};

struct Source {
  Text registers, constants, preserved;
  std::vector<ListEntry> lists;
  std::vector<ClassEntry> classes;
  std::vector<OpcodeEntry> opcodes;
};

} // namespace
} // namespace mcr::tablegen

LLVM_YAML_IS_SEQUENCE_VECTOR(mcr::tablegen::ListEntry)
LLVM_YAML_IS_SEQUENCE_VECTOR(mcr::tablegen::ClassEntry)
LLVM_YAML_IS_SEQUENCE_VECTOR(mcr::tablegen::OpcodeEntry)

template <>
struct llvm::yaml::ScalarTraits<mcr::tablegen::Text> {
  static void output(const mcr::tablegen::Text& text, void*, raw_ostream& out) { out << text.value; }
  static StringRef input(StringRef scalar, void* input, mcr::tablegen::Text& text) {
    text = {scalar.str(), static_cast<Input*>(input)->getCurrentNode()->getSourceRange().Start};
    return {};
  }
  static QuotingType mustQuote(StringRef) { return QuotingType::Double; }
};

template <>
struct llvm::yaml::MappingTraits<mcr::tablegen::ListEntry> {
  static void mapping(IO& io, mcr::tablegen::ListEntry& list) {
    io.mapRequired("name", list.name);
    io.mapRequired("registers", list.registers);
  }
};

template <>
struct llvm::yaml::MappingTraits<mcr::tablegen::ClassEntry> {
  static void mapping(IO& io, mcr::tablegen::ClassEntry& regClass) {
    io.mapRequired("name", regClass.name);
    io.mapRequired("bytes", regClass.bytes);
    io.mapRequired("registers", regClass.registers);
    io.mapOptional("suffix", regClass.suffix);
    io.mapOptional("allocatable", regClass.isAllocatable);
  }
};

template <>
struct llvm::yaml::MappingTraits<mcr::tablegen::OpcodeEntry> {
  static void mapping(IO& io, mcr::tablegen::OpcodeEntry& opcode) {
    io.mapRequired("names", opcode.names);
    io.mapOptional("form", opcode.form);
    io.mapOptional("flags", opcode.flags);
    io.mapOptional("reads", opcode.reads);
    io.mapOptional("writes", opcode.writes);
  }
};

template <>
struct llvm::yaml::MappingTraits<mcr::tablegen::Source> {
  static void mapping(IO& io, mcr::tablegen::Source& source) {
    io.mapRequired("registers", source.registers);
    io.mapOptional("constants", source.constants);
    io.mapOptional("lists", source.lists);
    io.mapRequired("preserved", source.preserved);
    io.mapRequired("classes", source.classes);
    io.mapRequired("opcodes", source.opcodes);
  }
};

namespace mcr::tablegen {
namespace {

struct Mistake {
  llvm::SMLoc where;
  std::string message;
};

[[noreturn]] void reject(const Text& text, llvm::StringRef word, const std::string& what) {
  throw Mistake{text.where, "'" + word.str() + "' " + what};
}

llvm::SmallVector<llvm::StringRef> words(llvm::StringRef text) {
  llvm::SmallVector<llvm::StringRef> result;
  llvm::SplitString(text, result, " ,\n");
  return result;
}

/// `R3-R1` stands for `R3`, `R2` and `R1`; any other word for itself.
std::vector<std::string> expandRange(const Text& text, llvm::StringRef word) {
  if (!word.contains('-'))
    return {word.str()};
  auto [from, to] = word.split('-');
  const llvm::StringRef stem = from.rtrim("0123456789");
  std::uint16_t first = 0, last = 0;
  if (!to.consume_front(stem) || from.drop_front(stem.size()).getAsInteger(10, first) ||
      to.getAsInteger(10, last))
    reject(text, word, "is not a range such as 'R0-R7'");
  std::vector<std::string> names{from.str()};
  for (int number = first; number != last;) {
    number += first < last ? 1 : -1;
    names.push_back(stem.str() + std::to_string(number));
  }
  return names;
}

OpcodeFlags readFlags(const Text& text) {
  using namespace OpcodeFlag;
  OpcodeFlags flags = 0;
  for (const llvm::StringRef word : words(text.value)) {
    const OpcodeFlags meaning = llvm::StringSwitch<OpcodeFlags>(word)
                                    .Case("load", MayLoad)
                                    .Case("store", MayStore)
                                    .Case("side-effects", SideEffects)
                                    .Case("commutable", Commutable)
                                    .Case("rematerializable", Rematerializable)
                                    .Case("cheap", CheapAsMove)
                                    .Case("move", MoveRegister)
                                    .Case("never-folded", NeverFolded)
                                    .Case("branch", Branch | Terminator)
                                    .Case("jump", Branch | Terminator | Barrier)
                                    .Case("indirect", IndirectBranch)
                                    .Case("call", Call)
                                    .Case("return", Return | Terminator | Barrier)
                                    .Case("pseudo", Pseudo)
                                    .Case("opens-call", CallFrameSetup | Pseudo | SideEffects)
                                    .Case("closes-call", CallFrameDestroy | Pseudo | SideEffects)
                                    .Default(0);
    if (meaning == 0)
      reject(text, word, "is not a flag");
    flags |= meaning;
  }
  return flags;
}

/// `s16`, `u8`, or `s10x16` for ten bits that count sixteens.
std::optional<OperandField> readWidth(llvm::StringRef word) {
  OperandField field{.isSigned = word.starts_with("s")};
  unsigned step = 1;
  if ((!word.consume_front("s") && !word.consume_front("u")) || word.consumeInteger(10, field.bits) ||
      (word.consume_front("x") && word.consumeInteger(10, step)) || !word.empty() ||
      !std::has_single_bit(step) || step > 128 || field.bits == 0 || field.bits > 48)
    return std::nullopt;
  field.shift = std::countr_zero(step);
  return field;
}

class Reader {
public:
  Model read(const Source& source) {
    readRegisters(source);
    for (const ListEntry& list : source.lists) {
      model_.lists.push_back({list.name.value, registers(list.registers)});
      define(list.name, list.name.value, model_.lists.back().registers);
    }
    MaskModel& mask = model_.masks.emplace_back(MaskModel{.name = "CSR"});
    mask.preserved.insertAll(registers(source.preserved));
    for (const ClassEntry& regClass : source.classes)
      readClass(regClass);

    model_.opcodes = readSharedOpcodes();
    for (const OpcodeModel& opcode : model_.opcodes)
      opcodeNames_.insert(opcode.name);
    for (const OpcodeEntry& entry : source.opcodes)
      readOpcodes(entry, source.classes);

    model_.subRegIndices.emplace_back();
    mode_.subRegBits = {{0, SubRegIdxInfo::kUnknown}};
    mode_.dwarfNumbers.assign(model_.registers.size(), -1);
    model_.modes = {mode_};
    return std::move(model_);
  }

private:
  void define(const Text& text, const std::string& name, std::vector<PhysReg> meaning) {
    if (!named_.try_emplace(name, std::move(meaning)).second)
      reject(text, name, "is defined twice");
  }

  /// Names, ranges and earlier lists. A register counts where it first appears.
  std::vector<PhysReg> registers(const Text& text) const {
    std::vector<PhysReg> result;
    for (const llvm::StringRef word : words(text.value)) {
      for (const std::string& name : expandRange(text, word)) {
        const auto found = named_.find(name);
        if (found == named_.end())
          reject(text, name, "is neither a register nor a list");
        for (const PhysReg reg : found->second)
          if (!llvm::is_contained(result, reg))
            result.push_back(reg);
      }
    }
    return result;
  }

  void readRegisters(const Source& source) {
    model_.registers.push_back({.name = "noreg"});
    for (const llvm::StringRef word : words(source.registers.value)) {
      for (const std::string& name : expandRange(source.registers, word)) {
        const std::size_t number = model_.registers.size();
        if (number > UnitSet::kCapacity)
          reject(source.registers, name, "is one register too many");
        define(source.registers, name, {static_cast<PhysReg>(number)});
        RegisterModel& reg = model_.registers.emplace_back(RegisterModel{
            .name = name, .units = {static_cast<RegUnit>(number - 1)}, .unitLanes = {kAllLanes}});
        const llvm::StringRef spelling = name;
        llvm::to_integer(spelling.drop_front(spelling.rtrim("0123456789").size()), reg.encoding, 10);
      }
    }
    for (const PhysReg reg : registers(source.constants))
      model_.registers[index(reg)].isConstant = true;
  }

  void readClass(const ClassEntry& entry) {
    if (!classes_.try_emplace(entry.name.value, static_cast<RegClassId>(model_.classes.size())).second)
      reject(entry.name, entry.name.value, "is defined twice");
    if (!std::has_single_bit(entry.bytes))
      reject(entry.name, entry.name.value, "needs a size that is a power of two");
    model_.classes.push_back({.name = entry.name.value,
                              .order = registers(entry.registers),
                              .isAllocatable = entry.isAllocatable});
    mode_.spills.push_back({entry.bytes, entry.bytes});
  }

  void readOpcodes(const OpcodeEntry& entry, const std::vector<ClassEntry>& classes) {
    for (llvm::StringRef name : words(entry.names.value)) {
      if (!name.consume_back("*")) {
        addOpcode(entry, name.str(), "");
        continue;
      }
      for (const ClassEntry& regClass : classes)
        if (!regClass.suffix.value.empty())
          addOpcode(entry, name.str() + regClass.suffix.value, regClass.name.value);
    }
  }

  /// `ownClass` is what `*` stands for.
  void addOpcode(const OpcodeEntry& entry, const std::string& name, llvm::StringRef ownClass) {
    if (!opcodeNames_.insert(name).second)
      reject(entry.names, name, "is defined twice");
    OpcodeModel opcode{.name = name,
                       .flags = readFlags(entry.flags) | OpcodeFlag::ImpliesOperands,
                       .implicitDefs = registers(entry.writes),
                       .implicitUses = registers(entry.reads)};
    for (const llvm::StringRef word : words(entry.form.value)) {
      if (word == "=")
        opcode.numDefs = opcode.operands.size();
      else
        addOperand(opcode, entry.form, word == "*" ? ownClass : word);
    }
    if ((opcode.flags & OpcodeFlag::Commutable) != 0) {
      opcode.commuteFirst = opcode.numDefs;
      opcode.commuteSecond = opcode.numDefs + 1;
      if (opcode.commuteSecond >= opcode.operands.size() ||
          opcode.operands[opcode.commuteFirst].regClass != opcode.operands[opcode.commuteSecond].regClass)
        reject(entry.names, name, "has no two sources of one class to commute");
    }
    model_.opcodes.push_back(std::move(opcode));
  }

  void addOperand(OpcodeModel& opcode, const Text& form, llvm::StringRef word) const {
    if (opcode.operands.size() == OperandField::kMostOperands)
      reject(form, word, "is one operand too many");
    const bool takesFrame = word.consume_back("|frame");
    OperandInfo operand{};
    operand.regClass = RegClassId::None;
    operand.tiedTo = Operand::kNotTied;
    const std::optional<OperandField> width = readWidth(word);
    if (width || word == "imm") {
      operand.type = OperandType::Immediate;
    } else if (word == "block" || word == "symbol") {
      operand.type = OperandType::PcRelative;
    } else if (word == "tied" && opcode.numDefs != 0) {
      operand = opcode.operands.front();
      operand.tiedTo = 0;
    } else if (const auto found = classes_.find(word); found != classes_.end()) {
      operand.type = OperandType::Register;
      operand.regClass = found->second;
    } else {
      reject(form, word, "is neither a class nor a kind of operand");
    }
    OperandField field = width.value_or(OperandField{});
    field.takesFrame = takesFrame;
    opcode.targetBits |= field.pack(opcode.operands.size());
    opcode.operands.push_back(operand);
  }

  Model model_;
  ModeModel mode_{.name = "standard"};
  llvm::StringMap<std::vector<PhysReg>> named_;
  llvm::StringMap<RegClassId> classes_;
  llvm::StringSet<> opcodeNames_;
};

} // namespace

llvm::Expected<Model> readFromYaml(llvm::MemoryBufferRef text) {
  Source source;
  llvm::yaml::Input input(text);
  input.setContext(&input);
  input >> source;
  if (input.error())
    return llvm::createStringError("expected a description");
  try {
    return Reader().read(source);
  } catch (const Mistake& mistake) {
    llvm::SourceMgr sources;
    sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(text), {});
    sources.PrintMessage(mistake.where, llvm::SourceMgr::DK_Error, mistake.message);
    return llvm::createStringError("the description is inconsistent");
  }
}

} // namespace mcr::tablegen
