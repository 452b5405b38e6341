// Any bytes are either refused with a diagnostic or rewritten into code that the checker accepts.
#include "Fuzzing.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using mcr::Allocator;
  // The length picks the settings. The default allocator gets half of the inputs.
  constexpr mcr::SpillOptions kSettings[] = {
      {},
      {},
      {},
      {.effort = 1},
      {.effort = 3},
      {.allocator = Allocator::LinearScan},
      {.allocator = Allocator::LinearScan, .spiller = mcr::Spiller::Simple},
      {.allocator = Allocator::BigBlock},
      {.allocator = Allocator::Local},
      {.allocator = Allocator::Simple}};
  const std::string input(data, data + size);
  mcr::Options options = mcr::optionsFor(input);
  options.spill = kSettings[size % std::size(kSettings)];
  options.stats = true;
  mcr::fuzzRewrite(input, options);
  return 0;
}
