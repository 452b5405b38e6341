#include "report/Recorder.h"

#include "report/FunctionJson.h"
#include "report/Page.h"

namespace mcr::report {

void Recorder::notePass(Function before, Function& after, bool allocates) {
  if (allocates || !history_)
    history_.emplace(std::move(before));
  if (allocates)
    history_->files = measurePressure(history_->input, target_, history_->listing);
  history_->listing.follow(after);
  if (allocates)
    history_->ranges = traceLiveRanges(history_->input, after, target_, history_->listing);
}

std::string Recorder::finish(Function& fn, const Stats& stats) {
  if (!history_)
    history_.emplace(fn.snapshot());
  return pageEntry(summaryJson(fn.name, stats), detailsJson(*history_, fn, target_));
}

} // namespace mcr::report
