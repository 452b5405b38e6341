// Watches one function go through the passes, for the page that `-report` writes.
#pragma once

#include "report/LiveRanges.h"
#include "report/Pressure.h"
#include "report/Stats.h"

#include <string>

namespace mcr::report {

/// What is known once the passes have run. Without allocation there are no files and no ranges.
struct History {
  explicit History(Function start) : input(std::move(start)), listing(input) {}

  const Function input;
  Listing listing;
  std::vector<RegisterFile> files;
  LiveRanges ranges;
};

class Recorder {
public:
  explicit Recorder(const Target& target) : target_(target) {}

  /// `before` is what `beginRewrite` gave for this pass. The report starts again at one that allocates.
  void notePass(Function before, Function& after, bool allocates);
  /// The function's part of the page.
  std::string finish(Function& fn, const Stats& stats);

private:
  const Target& target_;
  std::optional<History> history_;
};

} // namespace mcr::report
