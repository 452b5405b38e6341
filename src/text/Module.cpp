#include "text/Module.h"

#include "ir/Error.h"
#include "text/EmbeddedIr.h"
#include "text/Fields.h"
#include "text/Lines.h"
#include "text/Suggest.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/ConvertUTF.h>

namespace mcr {
namespace {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
constexpr std::size_t kMaxInputBytes = 4'000'000'000;
constexpr SourcePos kStart{0};

struct Document {
  const char* marker = nullptr; ///< Its `---`, if it has one.
  std::string_view text;
  std::string_view terminator; ///< Its `...` line, if it has one.
  const char* nameLine = nullptr;
};

bool isMarker(std::string_view line, std::string_view marker) {
  return line.starts_with(marker) &&
         (line.size() == marker.size() || static_cast<unsigned char>(line[marker.size()]) <= ' ');
}

/// Leaves out the documents that hold only comments.
std::vector<Document> splitDocuments(std::string_view input) {
  const char* end = endOf(input);
  std::vector<Document> documents;
  Document current;
  const char* start = input.data();
  const auto close = [&](const char* stop, const char* next) {
    current.text = {start, stop};
    if (skipYamlBlanks(start, stop) != stop)
      documents.push_back(current);
    current = {};
    start = next;
  };
  for (const char* at = start; at < end; at = nextUnindentedLine(at, end)) {
    const std::string_view rest{at, end};
    if (isMarker(rest, "---")) {
      close(at, at + 3);
      current.marker = at;
    } else if (isMarker(rest, "...")) {
      current.terminator = {at, nextLine(at, end)};
      close(at, nextLine(at, end));
    } else if (rest.starts_with("name:") && current.nameLine == nullptr) {
      current.nameLine = at;
    } else if (rest.starts_with("%YAML") && current.marker == nullptr) {
      start = nextLine(at, end);
    }
  }
  close(end, end);
  return documents;
}

void requireText(std::string_view input) {
  constexpr std::size_t kSample = 4096;
  const std::string_view head = input.substr(0, kSample);
  if (llvm::StringRef(input).ltrim().empty())
    refuse(kStart, "the file is empty");
  if (input.size() > kMaxInputBytes)
    refuse(kStart, "the file is larger than " + std::to_string(kMaxInputBytes) + " bytes");
  if (llvm::hasUTF16ByteOrderMark({head.data(), head.size()}))
    refuse(kStart, "the file is in UTF-16; save it as UTF-8");
  if (head.starts_with("BC\xc0\xde"))
    refuse(kStart, "this is LLVM bitcode, not MIR; make MIR with 'llc -stop-before=greedy'");
  if (head.find('\0') != std::string_view::npos)
    refuse(kStart, "this is a binary file, not MIR text");
  if (head.find('\r') < head.size() - 1 && head.find('\n') == std::string_view::npos)
    refuse(kStart, "the lines end in a carriage return alone; save the file with line feeds");
}

bool looksLikeIr(std::string_view text) {
  return text.starts_with("; ModuleID") || text.starts_with("source_filename ") ||
         text.starts_with("target ") || text.starts_with("define ") || text.starts_with("declare ");
}

/// Without the blank lines and YAML comments at its end.
std::string_view withoutTrailingComments(std::string_view text) {
  for (llvm::StringRef rest = text;;) {
    rest = rest.rtrim();
    const std::size_t line = rest.rfind('\n') + 1;
    if (line == 0 || rest[line] != '#')
      return {text.data(), nextLine(rest.end(), endOf(text))};
    rest = rest.take_front(line);
  }
}

/// For a last document with no `...`. People leave that out, but llc, which starts its IR with the module's
/// id, never does.
void requireWhole(const Module& module, std::string_view last) {
  const auto end = static_cast<SourcePos>(module.input.size() - 1);
  if (module.functions.empty())
    refuse(end, "the file ends inside its LLVM IR; is it cut short?");
  const bool isFromLlc = llvm::StringRef(module.preamble).ltrim("-| \n").starts_with("; ModuleID");
  if (isFromLlc && (!last.ends_with('\n') || last.find("\nbody:") == std::string_view::npos))
    refuse(end, "the file ends inside the function " + quote(module.functions.back().name) +
                    "; is it cut short? If not, add a last line '...'");
}

} // namespace

struct Module::Storage {
  void readIr(Module& module, const Document& document, const char* indicator);
  void addFunction(Module& module, const Document& document);
  YamlNode nameOf(const Document& document, SourcePos where);

  std::optional<EmbeddedIr> ir;
  std::string preamble;
  Arena arena;
  llvm::StringMap<std::size_t> functions;
};

void Module::Storage::readIr(Module& module, const Document& document, const char* indicator) {
  const std::string_view text = withoutTrailingComments({indicator, endOf(document.text)});
  const std::string_view lines{nextLine(indicator, endOf(text)), endOf(text)};
  ir.emplace(lines, static_cast<SourcePos>(lines.data() - module.input.data()));
  module.triple = ir->triple;
  module.tripleWhere = ir->tripleWhere;

  if (document.marker != nullptr && document.terminator == "...\n" &&
      endOf(text) == document.terminator.data()) {
    module.preamble = {document.marker, endOf(document.terminator)};
    return;
  }
  preamble = "--- " + std::string(text) + (text.ends_with('\n') ? "...\n" : "\n...\n");
  std::erase(preamble, '\r');
  module.preamble = preamble;
}

YamlNode Module::Storage::nameOf(const Document& document, SourcePos where) {
  std::optional<YamlDocument> yaml;
  if (const char* line = document.nameLine) {
    const std::string_view entry{line, nextUnindentedLine(line, endOf(document.text))};
    yaml = readLlcLayout(entry, static_cast<SourcePos>(index(where) + (line - document.text.data())), arena);
  }
  if (!yaml)
    yaml = readAnyYaml(document.text, where, arena);
  if (yaml->root.kind != YamlNode::Kind::Mapping)
    refuse(yaml->root.where, "this is not MIR: expected a function's 'name:' and 'body:'");
  return Fields(yaml->root).require("name");
}

void Module::Storage::addFunction(Module& module, const Document& document) {
  const YamlNode name = nameOf(document, static_cast<SourcePos>(document.text.data() - module.input.data()));
  FunctionSource source{.name = name.text(), .where = name.where, .text = document.text};
  if (source.name.empty())
    refuse(source.where, "the function's name is empty");
  if (!functions.try_emplace(source.name, module.functions.size()).second)
    refuse(source.where, "the function " + quote(source.name) + " is defined twice");
  if (ir) {
    source.ir = ir->function(source.name);
    if (source.ir == nullptr)
      refuse(source.where, "the file's LLVM IR has no function " + quote(source.name) +
                               Suggestion(source.name).among(ir->globalNames()).hint());
    source.declaration = source.ir->declaration;
  }
  module.functions.push_back(source);
}

Module::Module(std::string_view input) : input(input), storage_(std::make_unique<Storage>()) {
  const std::string_view text = input.substr(input.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
  requireText(text);
  const std::vector<Document> documents = splitDocuments(text);

  functions.reserve(documents.size());
  for (const Document& document : documents) {
    const char* content = skipYamlBlanks(document.text.data(), endOf(document.text));
    const auto where = static_cast<SourcePos>(content - input.data());
    if (looksLikeIr({content, endOf(document.text)}))
      refuse(where, "this is LLVM IR, not MIR; make MIR with 'llc -stop-before=greedy'");
    if (*content != '|')
      storage_->addFunction(*this, document);
    else if (&document == &documents.front())
      storage_->readIr(*this, document, content);
    else
      refuse(where, "only the first document may hold LLVM IR");
  }
  if (!documents.empty() && endOf(documents.back().text) == endOf(input))
    requireWhole(*this, documents.back().text);
}

Module::~Module() = default;

const EmbeddedIr* Module::ir() const { return storage_->ir ? &*storage_->ir : nullptr; }

std::optional<std::int64_t> Module::flag(std::string_view name) const {
  return storage_->ir ? storage_->ir->moduleFlag(name) : std::nullopt;
}

std::optional<std::size_t> Module::functionNamedBy(std::string_view operand) const {
  llvm::StringRef name = operand;
  if (!name.consume_front("@") || !(isWord(name) || (name.consume_front("\"") && name.consume_back("\""))))
    return std::nullopt;
  std::string storage;
  const auto found = storage_->functions.find(unescapeName(name, storage));
  return found != storage_->functions.end() ? std::optional(found->second) : std::nullopt;
}

} // namespace mcr
