#include "Expressions.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

namespace mcr::cc {
namespace {

constexpr llvm::StringLiteral kExpression = "!DIExpression(";

std::uint64_t firstFreeNumber(llvm::StringRef ir) {
  std::uint64_t free = 0;
  for (llvm::StringRef line : llvm::split(ir, '\n'))
    if (std::uint64_t number = 0; line.consume_front("  !") && !line.consumeInteger(10, number))
      free = std::max(free, number + 1);
  return free;
}

} // namespace

std::string numberDebugExpressions(std::string_view mir) {
  const std::size_t irEnd = mir.find("\n...\n");
  if (irEnd == std::string_view::npos)
    return std::string(mir);
  std::string ir(mir.substr(0, irEnd + 1)), functions;
  const std::uint64_t first = firstFreeNumber(ir);
  llvm::StringMap<std::uint64_t> numbers;
  for (llvm::StringRef line : llvm::split(mir.substr(irEnd + 1), '\n')) {
    // The user's own text, as in inline assembly, stands in double quotes.
    const std::size_t start = line.find(kExpression), end = line.find(')', start);
    if (end != llvm::StringRef::npos && !line.contains('"')) {
      const auto [entry, isNew] = numbers.try_emplace(line.slice(start, end + 1), first + numbers.size());
      const std::string name = "!" + std::to_string(entry->second);
      if (isNew)
        ir.append("  ").append(name).append(" = ").append(entry->first()).append("\n");
      functions.append(line.take_front(start)).append(name);
      line = line.drop_front(end + 1);
    }
    functions.append(line).push_back('\n');
  }
  return ir + functions;
}

} // namespace mcr::cc
