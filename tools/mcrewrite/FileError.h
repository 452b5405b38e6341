#pragma once

#include <string>

namespace mcr {

struct FileError {
  std::string message;
};

} // namespace mcr
