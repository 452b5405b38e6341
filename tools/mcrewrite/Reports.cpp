#include "Reports.h"

#include "report/FunctionJson.h"

#include <llvm/Support/Format.h>
#include <llvm/Support/JSON.h>

#include <algorithm>

namespace mcr {

void Reports::add(const FunctionResult& result) {
  if (result.stats) {
    functions_.emplace_back(result.name, *result.stats);
    total_ += *result.stats;
  }
  // A step that is new goes after the one that came before it, which keeps the rows in pipeline order.
  auto after = times_.begin();
  for (const StepTime& time : result.times) {
    auto row = std::ranges::find(times_, time.step, &StepTime::step);
    if (row == times_.end())
      row = times_.insert(after, {time.step, 0});
    row->seconds += time.seconds;
    after = row + 1;
  }
}

std::string Reports::statsTable() const {
  std::string text;
  llvm::raw_string_ostream out(text);
  const auto label = [](std::string_view name) { return llvm::left_justify(name, 20); };
  out << label("") << llvm::right_justify("count", 10) << llvm::right_justify("weighted", 16) << '\n';
  out << label("functions") << llvm::format_decimal(functions_.size(), 10) << '\n';
  total_.forEach([&](std::string_view name, Count count) {
    out << label(name) << llvm::format_decimal(count.plain, 10) << llvm::format(" %15.1f\n", count.weighted);
  });
  out << label("frame bytes") << llvm::format_decimal(total_.frameBytes, 10) << '\n';
  return text;
}

std::string Reports::statsJson() const {
  std::string text;
  llvm::raw_string_ostream out(text);
  llvm::json::OStream json(out, 2);
  json.object([&] {
    json.attributeObject("total", [&] { report::writeCounts(json, total_); });
    json.attributeArray("functions", [&] {
      for (const auto& function : functions_)
        json.object([&] {
          report::writeTextAttribute(json, "name", function.first);
          report::writeCounts(json, function.second);
        });
    });
  });
  return text + "\n";
}

std::string Reports::timeTable(double wallSeconds) const {
  double sum = 0;
  for (const StepTime& time : times_)
    sum += time.seconds;
  std::string text;
  llvm::raw_string_ostream out(text);
  const auto row = [&](std::string_view name, double seconds) -> llvm::raw_ostream& {
    return out << llvm::left_justify(name, 20) << llvm::format("%10.3f ms", seconds * 1000);
  };
  for (const StepTime& time : times_)
    row(time.step, time.seconds) << llvm::format(" %5.1f%%\n", sum > 0 ? 100 * time.seconds / sum : 0.0);
  row("all workers", sum) << '\n';
  row("wall time", wallSeconds) << '\n';
  return text;
}

} // namespace mcr
