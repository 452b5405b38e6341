// The tables of -stats and -time-passes, and the document of -stats-json.
#pragma once

#include "driver/Result.h"

namespace mcr {

class Reports {
public:
  void add(const FunctionResult& result);

  std::string statsTable() const;
  std::string statsJson() const;
  std::string timeTable(double wallSeconds) const;

private:
  std::vector<std::pair<std::string, Stats>> functions_;
  Stats total_;
  std::vector<StepTime> times_;
};

} // namespace mcr
