#include "Relations.h"
#include "Writer.h"
#include "target/NameHash.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <numeric>

namespace mcr::tablegen {
namespace {

using Rows = std::vector<std::string>;

// Each `spell` gives the C++ initialiser of a value. Ids use the one-letter aliases of `kPrologue`.
constexpr std::string_view kPrologue = "using R = PhysReg;\nusing U = RegUnit;\nusing C = RegClassId;\n"
                                       "using S = SubRegIdx;\nusing T = OperandType;\n";

std::string spell(const std::string& initialiser) { return initialiser; }
template <std::integral Integer>
std::string spell(Integer value) {
  return std::to_string(value) + (sizeof(Integer) == 8 && value != 0 ? "U" : "");
}
std::string spell(Opcode id) { return "Opcode{" + spell(index(id)) + "}"; }
std::string spell(PhysReg id) { return "R{" + spell(index(id)) + "}"; }
std::string spell(RegUnit id) { return "U{" + spell(index(id)) + "}"; }
std::string spell(RegClassId id) { return "C{" + spell(index(id)) + "}"; }
std::string spell(SubRegIdx id) { return "S{" + spell(index(id)) + "}"; }
std::string spell(OperandType type) { return "T{" + spell(index(type)) + "}"; }
template <class Id, std::size_t Capacity>
std::string spell(const IdSet<Id, Capacity>& set) {
  std::string text = "{{";
  for (const std::uint64_t word : set.words)
    text += spell(word) + ",";
  return text + "}}";
}

template <class... Fields>
std::string row(const Fields&... fields) {
  return "{" + ((spell(fields) + ",") + ...) + "}";
}

std::string spell(const SubRegister& sub) { return row(sub.idx, sub.reg); }
std::string spell(const WholeClasses& wholes) { return row(wholes.classes, wholes.idx); }
std::string spell(const TripleInfo& triple) {
  return row(triple.arch, triple.subArch, triple.withoutCpu, triple.withAnyCpu);
}
std::string spell(const FoldRule& rule) {
  return row(rule.from, rule.to, rule.operands, rule.bytes, rule.alignment, rule.flags);
}
std::string spell(const OperandInfo& info) {
  return row(info.regClass, info.tiedTo, info.type, info.isEarlyClobber, info.isPredicate, info.isOptionalDef,
             info.classByMode);
}

template <class Item>
Rows spellAll(const std::vector<Item>& items) {
  Rows rows;
  for (const Item& item : items)
    rows.push_back(spell(item));
  return rows;
}

std::string lower(std::string name) {
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
  return name;
}

/// A list that rows refer to by `Slice`. Equal stretches are stored once.
class Pool {
public:
  template <class Item>
  std::string add(const std::vector<Item>& items) {
    const auto [known, isNew] = starts_.try_emplace(spellAll(items), static_cast<unsigned>(rows.size()));
    if (isNew)
      rows.insert(rows.end(), known->first.begin(), known->first.end());
    return row(known->second, static_cast<unsigned>(items.size()));
  }

  Rows rows;

private:
  std::map<Rows, unsigned> starts_;
};

class TableWriter {
public:
  explicit TableWriter(const Model& model) : model_(model), relations_(model) {}

  std::string write() {
    const std::string opcodes = array("OpcodeInfo", "opcodes", opcodeRows());
    const std::string shared = sharedFields();
    std::vector<std::string> heads;
    for (const ModeModel& mode : model_.modes)
      heads.push_back(opcodes + modeFields(mode));
    const std::string tail = lookUpFields() + listFields();

    std::string descriptions;
    for (std::size_t at = 0; at < heads.size(); ++at) {
      const ModeModel& mode = model_.modes[at];
      descriptions += "constinit const Description mode::" + mode.name + "{strings, " + heads[at] + shared +
                      array("C", mode.name + "ModeClasses", spellAll(mode.modeClasses)) + tail + "};\n";
    }
    descriptions += foldTable();
    return std::string(kBanner) + "#include \"Tables.h\"\nnamespace mcr::" + model_.name +
           " {\nnamespace {\n" + std::string(kPrologue) + "const char strings[] =\n" + strings_ + '"' +
           std::string(Description::kNameSlack, ' ') + "\";\n" + arrays_ + "}\n" + descriptions + "}\n" +
           std::string(kTrailer);
  }

private:
  /// Defines an array, and gives the initialiser of the description's field for it.
  std::string array(const std::string& type, const std::string& name, const Rows& rows) {
    if (rows.empty())
      return "{}, ";
    arrays_ += "const " + type + " " + name + "[] = {\n";
    for (const std::string& text : rows)
      arrays_ += text + ",\n";
    arrays_ += "};\n";
    return name + ", ";
  }

  std::string name(const std::string& text) {
    const auto [known, isNew] = offsets_.try_emplace(text, stringBytes_);
    if (isNew) {
      strings_ += "\"" + text + "\"\n";
      stringBytes_ += text.size();
    }
    return row(known->second, static_cast<unsigned>(text.size()));
  }

  Rows names(const std::vector<std::string>& texts) {
    Rows rows;
    for (const std::string& text : texts)
      rows.push_back(name(text));
    return rows;
  }

  Rows opcodeRows() {
    Rows rows;
    for (const OpcodeModel& opcode : model_.opcodes)
      rows.push_back(row(opcode.targetBits, name(opcode.name), opcode.flags, operands_.add(opcode.operands),
                         regs_.add(opcode.implicitDefs), regs_.add(opcode.implicitUses), opcode.numDefs,
                         opcode.commuteFirst, opcode.commuteSecond));
    return rows;
  }

  Rows registerRows(const ModeModel& mode) {
    Rows rows;
    unsigned firstUnit = 0;
    for (const PhysReg id : IdRange<PhysReg>(model_.registers.size())) {
      const RegisterModel& reg = model_.registers[index(id)];
      const auto numUnits = static_cast<unsigned>(reg.units.size());
      const IdList<RegUnit> units = IdList<RegUnit>::of(reg.units);
      rows.push_back(row(units.bits, name(lower(reg.name)), row(firstUnit, numUnits),
                         subRegs_.add(reg.subRegs), regs_.add(relations_.superRegs(id)), reg.encoding,
                         mode.dwarfNumbers[index(id)], relations_.minimalClass(id), units.word,
                         reg.isConstant, reg.isArtificial, relations_.isAllocatable(id),
                         reg.coveredBySubRegs));
      firstUnit += numUnits;
    }
    return rows;
  }

  ClassSet classesWithPart(const ModeModel& mode, SubRegIdx idx, const RegSet* parts) const {
    const ClassSet classes = relations_.classesWithPart(idx, parts);
    return mode.classesWithoutPart.empty() ? classes : classes - mode.classesWithoutPart[index(idx)];
  }

  Rows classRows(const ModeModel& mode) {
    Rows rows;
    for (std::size_t at = 0; at < model_.classes.size(); ++at) {
      const ClassModel& regClass = model_.classes[at];
      std::vector<WholeClasses> wholes;
      for (const SubRegIdx idx : IdRange<SubRegIdx>(model_.subRegIndices.size()))
        if (const ClassSet classes = classesWithPart(mode, idx, &relations_.members[at]); !classes.empty())
          wholes.push_back({classes, idx});
      rows.push_back(row(name(lower(regClass.name)), regs_.add(regClass.order), relations_.members[at],
                         relations_.subClasses[at], wholes_.add(wholes), regClass.lanes, mode.spills[at].size,
                         mode.spills[at].alignment, regClass.isAllocatable));
    }
    return rows;
  }

  Rows subRegIdxRows(const ModeModel& mode) {
    Rows rows;
    for (const SubRegIdx idx : IdRange<SubRegIdx>(model_.subRegIndices.size())) {
      const SubRegIdxModel& part = model_.subRegIndices[index(idx)];
      const ModeModel::Bits bits = mode.subRegBits[index(idx)];
      rows.push_back(
          row(name(part.name), bits.offset, bits.size, part.lanes, classesWithPart(mode, idx, nullptr)));
    }
    return rows;
  }

  Rows maskRows() {
    Rows rows;
    for (const MaskModel& mask : model_.masks)
      rows.push_back(row(name(lower(mask.name)), mask.preserved, relations_.clobberedUnits(mask),
                         regs_.add(relations_.saveOrder(mask))));
    return rows;
  }

  Rows featureRows(const std::vector<FeatureModel>& features, bool implyThemselves) {
    Rows rows;
    for (const Feature id : IdRange<Feature>(features.size())) {
      FeatureSet implied = features[index(id)].implied;
      if (implyThemselves)
        implied.insert(id);
      rows.push_back(row(name(features[index(id)].name), relations_.closure(implied)));
    }
    return rows;
  }

  /// At most half full, so that a search ends soon.
  template <class Row>
  std::string nameIndex(const std::string& arrayName, const std::vector<Row>& rows, bool lowerCase) {
    std::vector<unsigned> table(std::bit_ceil((rows.size() * 2) + 1));
    for (unsigned at = 0; at < rows.size(); ++at) {
      if (rows[at].name.empty())
        continue;
      std::size_t slot = hashName(lowerCase ? lower(rows[at].name) : rows[at].name) % table.size();
      while (table[slot] != 0)
        slot = (slot + 1) % table.size();
      table[slot] = at + 1;
    }
    return array("std::uint16_t", arrayName, spellAll(table));
  }

  // The fields of a description, in its order. One statement each, as they fill the pools in turn.

  std::string modeFields(const ModeModel& mode) {
    std::string fields = array("RegisterInfo", mode.name + "Registers", registerRows(mode));
    fields += array("RegClassInfo", mode.name + "Classes", classRows(mode));
    fields += array("SubRegIdxInfo", mode.name + "SubRegIndices", subRegIdxRows(mode));
    return fields;
  }

  std::string sharedFields() {
    std::string fields = array("NamedMask", "masks", maskRows());
    fields += array("R", "unitRoots", spellAll(relations_.unitRoots));
    fields += array("Name", "operandFlagNames", names(model_.operandFlagNames));
    fields += array("Name", "memoryFlagNames", names(model_.memoryFlagNames));
    return fields;
  }

  std::string lookUpFields() {
    std::string fields = array("FeatureInfo", "features", featureRows(model_.features, true));
    fields += array("FeatureInfo", "cpus", featureRows(model_.cpus, false));
    fields += array("TripleInfo", "triples", spellAll(model_.triples));
    fields += nameIndex("opcodeIndex", model_.opcodes, false);
    fields += nameIndex("registerIndex", model_.registers, true);
    fields += nameIndex("classIndex", model_.classes, true);
    fields += nameIndex("subRegIndex", model_.subRegIndices, false);
    fields += nameIndex("maskIndex", model_.masks, true);
    fields += nameIndex("featureIndex", model_.features, false);
    fields += nameIndex("cpuIndex", model_.cpus, false);
    return fields;
  }

  std::string listFields() {
    std::vector<RegUnit> units;
    std::vector<LaneMask> lanes;
    for (const RegisterModel& reg : model_.registers) {
      units.insert(units.end(), reg.units.begin(), reg.units.end());
      lanes.insert(lanes.end(), reg.unitLanes.begin(), reg.unitLanes.end());
    }
    std::string fields = array("S", "compositions", spellAll(relations_.compositions()));
    fields += array("WholeClasses", "wholeList", wholes_.rows);
    fields += array("OperandInfo", "operandList", operands_.rows);
    fields += array("R", "regList", regs_.rows);
    fields += array("U", "unitList", spellAll(units));
    fields += array("LaneMask", "unitLaneList", spellAll(lanes));
    fields += array("SubRegister", "subRegList", subRegs_.rows);
    return fields;
  }

  std::string foldTable() {
    if (model_.folds.empty())
      return {};
    std::vector<FoldRule> rules = model_.folds;

    std::string fields = array("FoldRule", "foldsByResult", spellAll(rules));
    std::ranges::sort(rules, {}, [](const FoldRule& rule) { return std::pair(rule.from, rule.operands); });
    fields += array("FoldRule", "foldsBySource", spellAll(rules));
    std::vector<unsigned> starts(model_.opcodes.size() + 1);
    for (const FoldRule& rule : rules)
      ++starts[index(rule.from)];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
    fields += array("std::uint16_t", "foldStarts", spellAll(starts));
    return "constinit const FoldTable foldTable{" + fields + "};\n";
  }

  const Model& model_;
  Relations relations_;
  Pool operands_, regs_, subRegs_, wholes_;
  std::map<std::string, unsigned> offsets_;
  unsigned stringBytes_ = 0;
  std::string strings_, arrays_;
};

} // namespace

// Numbers too large for a row's fields need no test here: they stop the compiler as narrowing conversions.
std::string findExceededLimit(const Model& model) {
  if (model.registers.size() > RegSet::kCapacity)
    return "too many registers";
  if (model.classes.size() > ClassSet::kCapacity)
    return "too many register classes";
  if (model.features.size() > FeatureSet::kCapacity)
    return "too many features";
  for (const RegisterModel& reg : model.registers)
    if (std::ranges::any_of(reg.units, [](RegUnit unit) { return index(unit) >= UnitSet::kCapacity; }))
      return "too many register units";
  return {};
}

std::string writeTables(const Model& model) { return TableWriter(model).write(); }

} // namespace mcr::tablegen
