// Any bytes are either refused with a diagnostic or printed as MIR that can be read again.
#include "Fuzzing.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string input(data, data + size);
  mcr::Options options = mcr::optionsFor(input);
  options.passes.only.emplace();
  mcr::fuzzRewrite(input, options);
  return 0;
}
