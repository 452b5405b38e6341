// page/model.js reads what is written here. Rows, values and places are named by their positions in the
// lists.
#include "report/FunctionJson.h"

#include "analysis/FlowGraph.h"
#include "report/Recorder.h"
#include "text/BodyPrinter.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/Format.h>
#include <llvm/Support/JSON.h>

#include <algorithm>
#include <map>
#include <tuple>

namespace mcr::report {
namespace {

using Json = llvm::json::OStream;
constexpr std::int64_t kAbsent = -1;

void writeWeight(Json& json, double weight) {
  json.rawValue([&](llvm::raw_ostream& out) { out << llvm::format("%.7g", weight); });
}

/// Spells parts of one function, without what only lengthens a line.
class Speller {
public:
  Speller(const Function& fn, const Description& description) : printer_(fn, description, out_) {}

  std::string_view operator()(const Instr* instr) {
    text_.clear();
    if (instr == nullptr)
      return text_;
    operands_.clear();
    for (Operand operand : instr->operands()) {
      if (operand.isReg())
        operand.set(RegFlag::Renamable, false);
      operands_.push_back(operand);
    }
    Instr plain = *instr;
    plain.firstOperand = operands_.data();
    plain.location = plain.location.withoutDebug();
    printer_.printInstr(plain);
    out_.flush();
    return text_;
  }

  std::string_view operator()(const Operand& operand) {
    text_.clear();
    printer_.printValue(operand);
    out_.flush();
    return text_;
  }

private:
  std::string text_;
  Output out_{text_};
  BodyPrinter printer_;
  std::vector<Operand> operands_;
};

/// Numbers keys in the order in which they are first asked for.
template <class Key>
struct Numbering {
  std::int64_t operator()(Key key) {
    const auto [entry, isNew] = numbers.emplace(key, keys.size());
    if (isNew)
      keys.push_back(key);
    return entry->second;
  }

  std::map<Key, std::int64_t> numbers;
  std::vector<Key> keys;
};

class DetailsWriter {
public:
  DetailsWriter(const History& history, Function& fn, const Target& target, Json& json)
      : history_(history), listing_(history.listing), fn_(fn), target_(target),
        description_(target.description), json_(json), before_(history.input, description_),
        after_(fn, description_), lines_(listing_.rows().size()) {
    for (const BlockId block : fn.layout)
      for (const RowId row : listing_.rowsOf(block)) {
        if (row == listing_.rowsOf(block).front() || listing_[row].before != nullptr ||
            listing_[row].after != nullptr)
          shown_.push_back(row);
        lines_[row] = shown_.size() - 1;
      }
  }

  void write() {
    json_.object([&] {
      json_.attributeArray("blocks", [&] { writeBlocks(); });
      eachRow("before", [&](RowId row) { writeText(json_, before_(listing_[row].before)); });
      eachRow("after", [&](RowId row) { writeText(json_, after_(listing_[row].after)); });
      eachRow("marks", [&](RowId row) { writeMark(row); });
      eachRow("calls", [&](RowId row) { writeCall(row); });
      each("files", history_.files, [&](const RegisterFile& file) { writeFile(file); });
      json_.attributeArray("segments", [&] { writeSegments(); });
      each("values", values_.keys, [&](VReg value) { writeValue(value); });
      each("places", places_.keys, [&](Place place) { writePlace(place); });
    });
  }

private:
  template <class Range, class Visit>
  void each(llvm::StringRef key, const Range& range, Visit visit) {
    json_.attributeArray(key, [&] { std::ranges::for_each(range, visit); });
  }
  template <class Visit>
  void eachRow(llvm::StringRef key, Visit visit) {
    each(key, shown_, visit);
  }

  /// [row, name, frequency, loop depth]
  void writeBlocks() {
    if (fn_.layout.empty())
      return;
    const FlowGraph flow(fn_);
    for (const BlockId id : fn_.layout)
      json_.array([&] {
        const Block& block = fn_.blocks[id];
        json_.value(lines_[listing_.rowsOf(id).front()]);
        writeText(json_, "bb." + std::to_string(block.number) + (block.name.empty() ? "" : ".") +
                             std::string(block.name));
        writeWeight(json_, flow.frequency(id));
        json_.value(flow.loopDepth(id));
      });
  }

  /// [row, kind, registers moved, value, slot]
  void writeMark(RowId id) {
    const Row& row = listing_[id];
    if (row.after == nullptr || row.after->opcode == op::BUNDLE ||
        description_.is(*row.after, OpcodeFlag::Meta))
      return;
    std::optional<SpillCode> code = classify(fn_, target_, *row.after);
    if ((row.claims & InstrFlag::Rematerialized) != 0)
      code = {Counter::Remats, 1};
    if (!code && (row.claims & InstrFlag::Folded) == 0)
      return;
    const IdVector<RowId, Subject>& subjects = history_.ranges.subjects;
    const Subject subject = index(row.whole) < subjects.size() ? subjects[row.whole] : Subject{};
    json_.array([&] {
      json_.value(lines_[id]);
      writeText(json_, code ? kCounterNames[index(code->kind)] : "loads");
      json_.value(code ? code->count : 1);
      json_.value(subject.value == VReg::None ? kAbsent : values_(subject.value));
      json_.value(subject.slot == FrameId::None ? kAbsent : places_(Place::of(subject.slot)));
    });
  }

  /// [row, callee, the registers of each file that it preserves]
  void writeCall(RowId id) {
    const Instr* call = listing_[id].before;
    if (call == nullptr || description_.is(*call, OpcodeFlag::Return))
      return;
    const std::span<const Operand> operands = call->operands();
    const auto mask = std::ranges::find_if(operands, &Operand::isMask);
    if (mask == operands.end())
      return;
    const auto callee = std::ranges::find_if(operands, &Operand::hasText);
    const UnitSet& clobbered = history_.input.masks[mask->mask()].clobberedUnits;
    json_.array([&] {
      json_.value(lines_[id]);
      writeText(json_, callee == operands.end() ? "" : history_.input.textOf(*callee));
      json_.array([&] {
        for (const RegisterFile& file : history_.files)
          json_.value(std::ranges::count_if(
              file.registers, [&](PhysReg reg) { return !clobbered.containsAny(description_.units(reg)); }));
      });
    });
  }

  /// Rows that passes added keep the pressure of the row above, and new blocks that of the one before.
  void writeFile(const RegisterFile& file) {
    json_.object([&] {
      writeTextAttribute(json_, "name", description_.nameOf(file.unitClass));
      each("registers", file.registers, [&](PhysReg reg) { writeText(json_, after_(Operand::use(reg))); });
      std::uint32_t pressure = 0;
      eachRow("pressure", [&](RowId row) {
        pressure = index(row) < file.pressure.size() ? file.pressure[row] : pressure;
        json_.value(pressure);
      });
    });
  }

  /// Four numbers each: value, place, first row, last row. Those that touch are joined.
  void writeSegments() {
    std::vector<std::tuple<VReg, Place, std::uint32_t, std::uint32_t>> all;
    for (const Segment& segment : history_.ranges.segments)
      all.emplace_back(segment.value, segment.place, lines_[segment.first], lines_[segment.last]);
    std::ranges::sort(all);
    for (auto at = all.begin(); at != all.end();) {
      auto [value, place, first, last] = *at;
      for (; at != all.end() && *at <= std::tuple(value, place, last + 1, ~0U); ++at)
        last = std::max(last, std::get<3>(*at));
      for (const std::int64_t number :
           {values_(value), places_(place), std::int64_t{first}, std::int64_t{last}})
        json_.value(number);
    }
  }

  /// The first file that has part of the register, or none.
  std::int64_t fileOf(PhysReg reg) const {
    const auto found = std::ranges::find_if(history_.files, [&](const RegisterFile& file) {
      return !file.overlapping(description_, reg).empty();
    });
    return found == history_.files.end() ? kAbsent : found - history_.files.begin();
  }

  /// [name, class, file]
  void writeValue(VReg value) {
    const RegClassId regClass = history_.input.vregs[value].regClass;
    const auto [known, isNew] = fileOfClass_.emplace(regClass, kAbsent);
    for (const PhysReg reg : description_.order(regClass))
      if (isNew && known->second == kAbsent)
        known->second = fileOf(reg);
    const std::int64_t file = known->second;
    json_.array([&] {
      writeText(json_, before_(Operand::use(value)));
      writeText(json_, description_.nameOf(regClass));
      json_.value(file);
    });
  }

  /// [name] for a slot, and [name, file, its registers that this one takes] for a register.
  void writePlace(Place place) {
    json_.array([&] {
      writeText(json_, after_(place.isSlot ? Operand::to(place.slot()) : Operand::use(place.reg())));
      if (place.isSlot)
        return;
      const std::int64_t file = fileOf(place.reg());
      json_.value(file);
      json_.array([&] {
        if (file != kAbsent)
          for (const std::uint32_t at : history_.files[file].overlapping(description_, place.reg()))
            json_.value(at);
      });
    });
  }

  const History& history_;
  const Listing& listing_;
  Function& fn_;
  const Target& target_;
  const Description& description_;
  Json& json_;
  Speller before_, after_;
  std::vector<RowId> shown_;
  /// Each row's position among those shown. One that is empty on both sides takes that of the row above.
  IdVector<RowId, std::uint32_t> lines_;
  Numbering<VReg> values_;
  Numbering<Place> places_;
  std::map<RegClassId, std::int64_t> fileOfClass_;
};

} // namespace

void writeText(Json& json, std::string_view text) {
  if (llvm::json::isUTF8(text))
    json.value(llvm::StringRef(text));
  else
    json.value(llvm::json::fixUTF8(text));
}

void writeTextAttribute(Json& json, std::string_view key, std::string_view text) {
  json.attributeBegin(key);
  writeText(json, text);
  json.attributeEnd();
}

void writeCounts(Json& json, const Stats& stats) {
  stats.forEach([&](std::string_view name, Count count) { json.attribute(name, count.plain); });
  json.attribute("frame_bytes", stats.frameBytes);
  json.attributeObject("weighted", [&] {
    stats.forEach([&](std::string_view name, Count count) {
      json.attributeBegin(name);
      writeWeight(json, count.weighted);
      json.attributeEnd();
    });
  });
}

std::string summaryJson(std::string_view name, const Stats& stats) {
  std::string text;
  llvm::raw_string_ostream out(text);
  Json json(out);
  json.object([&] {
    writeTextAttribute(json, "name", name);
    writeTextAttribute(json, "title", name.starts_with("_Z") ? llvm::demangle(name) : std::string(name));
    writeCounts(json, stats);
  });
  return text;
}

std::string detailsJson(const History& history, Function& fn, const Target& target) {
  std::string text;
  llvm::raw_string_ostream out(text);
  Json json(out);
  DetailsWriter(history, fn, target, json).write();
  return text;
}

} // namespace mcr::report
