// Reading a function's attributes, convention and parameters.
#pragma once

#include "ir/Function.h"

#include <charconv>

namespace mcr {

/// The number that `text` starts with, if there is one and the type holds it.
template <class Number>
std::optional<Number> leadingNumber(std::string_view text) {
  Number number = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), number).ec != std::errc{})
    return std::nullopt;
  return number;
}

template <class Number>
std::optional<Number> numberAttribute(const Function& fn, std::string_view name) {
  return leadingNumber<Number>(fn.declaration.attribute(name).value_or(""));
}

/// The value of `frame-pointer`, which is `none` by default.
std::string_view framePointerPolicy(const Function& fn);

/// Takes the first parameter off a list such as `Declaration::parameters`.
std::string_view takeParameter(std::string_view& list);

// These refuse a function that has one of the names, as not supported on `machine`.
void refuseAttributes(const Function& fn, std::initializer_list<std::string_view> names,
                      std::string_view machine);
void refuseConventions(const Function& fn, std::initializer_list<std::string_view> names,
                       std::string_view machine);

} // namespace mcr
