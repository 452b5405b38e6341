#include "ir/Error.h"

namespace mcr {

void refuse(SourcePos where, std::string message) { throw InputError{where, std::move(message)}; }

void bug(SourcePos where, std::string message) { throw InternalError{where, std::move(message)}; }

} // namespace mcr
