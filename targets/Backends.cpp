#include "Backends.h"

namespace mcr {

#define MCR_BACKEND(NAME)                                                                                    \
  namespace NAME {                                                                                           \
  extern const Backend backend;                                                                              \
  }
#include "Backends.def"
#undef MCR_BACKEND

std::span<const Backend* const> allBackends() {
  static constexpr const Backend* kBackends[] = {
#define MCR_BACKEND(NAME) &NAME::backend,
#include "Backends.def"
#undef MCR_BACKEND
  };
  return kBackends;
}

} // namespace mcr
