#include "target/Attributes.h"

#include "ir/Error.h"

#include <algorithm>

namespace mcr {
namespace {

[[noreturn]] void refuseOnMachine(const Function& fn, std::string_view kind, std::string_view name,
                                  std::string_view machine) {
  refuse(fn.where, "the " + std::string(kind) + " '" + std::string(name) + "' is not supported on " +
                       std::string(machine));
}

} // namespace

std::string_view framePointerPolicy(const Function& fn) {
  return fn.declaration.attribute("frame-pointer").value_or("none");
}

std::string_view takeParameter(std::string_view& list) {
  list.remove_prefix(std::min(list.find_first_not_of(' '), list.size()));
  std::size_t end = 0;
  for (int depth = 0, quotes = 0; end < list.size(); ++end) {
    const char c = list[end];
    quotes += c == '"' ? 1 : 0;
    if (quotes % 2 != 0)
      continue;
    if (c == ',' && depth == 0)
      break;
    if (std::string_view("([{<").find(c) != std::string_view::npos)
      ++depth;
    else if (std::string_view(")]}>").find(c) != std::string_view::npos)
      --depth;
  }
  const std::string_view parameter = list.substr(0, end);
  list.remove_prefix(std::min(end + 1, list.size()));
  return parameter;
}

void refuseAttributes(const Function& fn, std::initializer_list<std::string_view> names,
                      std::string_view machine) {
  for (const std::string_view name : names)
    if (fn.declaration.has(name))
      refuseOnMachine(fn, "attribute", name, machine);
}

void refuseConventions(const Function& fn, std::initializer_list<std::string_view> names,
                       std::string_view machine) {
  if (std::ranges::count(names, fn.declaration.callingConvention) != 0)
    refuseOnMachine(fn, "calling convention", fn.declaration.callingConvention, machine);
}

} // namespace mcr
