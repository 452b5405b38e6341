#include "Writer.h"

#include <algorithm>
#include <cctype>

namespace mcr::tablegen {
namespace {

/// `64bit-mode` becomes `_64bit_mode`.
std::string identifier(std::string name) {
  std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return std::isdigit(static_cast<unsigned char>(name.front())) != 0 ? "_" + name : name;
}

template <class Row, class Wanted>
std::string constants(const std::string& space, const std::string& type, const std::vector<Row>& rows,
                      std::size_t first, Wanted wanted) {
  std::string text = "namespace " + space + " {\n";
  for (std::size_t at = first; at < rows.size(); ++at)
    if (wanted(rows[at]))
      text +=
          "inline constexpr " + type + " " + identifier(rows[at].name) + "{" + std::to_string(at) + "};\n";
  return text + "}\n";
}

std::string opcodeConstants(const Model& model, bool rare) {
  return constants("op", "Opcode", model.opcodes, index(op::Shared::Count), [&](const OpcodeModel& opcode) {
    return rare == (!model.rareOpcodePrefix.empty() && opcode.name.starts_with(model.rareOpcodePrefix));
  });
}

std::string listConstants(const Model& model) {
  std::string text;
  for (const ListModel& list : model.lists) {
    text += "inline constexpr PhysReg " + identifier(list.name) + "[] = {";
    for (const PhysReg reg : list.registers)
      text += "reg::" + identifier(model.registers[index(reg)].name) + ",";
    text += "};\n";
  }
  return text.empty() ? text : "namespace list {\n" + text + "}\n";
}

std::string header(const Model& model, const std::string& body) {
  const std::string folds = model.folds.empty() ? "" : "#include \"target/FoldRule.h\"\n";
  return std::string(kBanner) + "#pragma once\n#include \"target/Description.h\"\n" + folds +
         "namespace mcr::" + model.name + " {\n" + body + "}\n" + std::string(kTrailer);
}

} // namespace

std::string writeConstants(const Model& model) {
  const auto all = [](const auto&) { return true; };
  std::string body = "namespace mode {\n";
  for (const ModeModel& mode : model.modes)
    body += "extern const Description " + mode.name + ";\n";
  body += "}\nnamespace op {\nusing namespace mcr::op;\n}\n";
  if (!model.folds.empty())
    body += "extern const FoldTable foldTable;\n";
  body += opcodeConstants(model, false);
  body += constants("reg", "PhysReg", model.registers, 1, all);
  body += listConstants(model);
  body += constants("rc", "RegClassId", model.classes, 0, all);
  body += constants("sub", "SubRegIdx", model.subRegIndices, 1, all);
  body += constants("mask", "NamedMaskId", model.masks, 0, all);
  body += constants("feature", "Feature", model.features, 0,
                    [](const FeatureModel& feature) { return !feature.name.empty(); });
  return header(model, body);
}

std::string writeRareOpcodes(const Model& model) { return header(model, opcodeConstants(model, true)); }

} // namespace mcr::tablegen
