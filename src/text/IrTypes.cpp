#include "text/IrTypes.h"

#include <algorithm>

namespace mcr {
namespace {

struct NamedType {
  std::string_view word;
  bool isFloat;
};

constexpr NamedType kNamedTypes[] = {
    {"half", true}, {"bfloat", true}, {"float", true}, {"double", true}, {"fp128", true}, {"ptr", false},
#define MCR_FLOAT_TYPE(WORD) {WORD, true},
#define MCR_OTHER_TYPE(WORD) {WORD, false},
#include "IrTypes.def"
#undef MCR_FLOAT_TYPE
#undef MCR_OTHER_TYPE
};

} // namespace

bool isFloatType(std::string_view word) {
  return std::ranges::any_of(kNamedTypes,
                             [&](const NamedType& type) { return type.isFloat && type.word == word; });
}

bool isNamedType(std::string_view word) {
  return std::ranges::count(kNamedTypes, word, &NamedType::word) != 0;
}

} // namespace mcr
