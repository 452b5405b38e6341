#include "Jobs.h"

#include <algorithm>

namespace mcr::cc {
namespace {

/// Each word stands in double quotes after a space. It may hold line ends, and escapes with a backslash.
Command takeCommand(std::string_view& text) {
  Command command;
  while (text.starts_with(" \"")) {
    std::string& word = command.emplace_back();
    std::size_t at = 2;
    for (; at < text.size() && text[at] != '"'; ++at)
      word += text[at] == '\\' && at + 1 < text.size() ? text[++at] : text[at];
    text.remove_prefix(std::min(at + 1, text.size()));
  }
  return command;
}

std::string_view takeLine(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

} // namespace

JobList parseJobs(std::string_view listing) {
  JobList list;
  while (!listing.empty()) {
    if (listing.starts_with(" \"")) {
      list.jobs.push_back(takeCommand(listing));
      list.isComplete &= takeLine(listing).empty();
      continue;
    }
    const std::string line = std::string(takeLine(listing)) + '\n';
    const auto says = [&](std::string_view words) { return line.find(words) != std::string::npos; };
    list.isComplete &= !says("Arguments passed via response file") && !says("error: ");
    if (says("warning: ") || says("note: "))
      list.warnings += line;
    if (line != " (in-process)\n")
      list.banner += line;
  }
  return list;
}

std::string outputOf(const Command& job) {
  const auto flag = std::find(job.rbegin(), job.rend(), "-o");
  return flag == job.rend() || flag == job.rbegin() ? "" : flag[-1];
}

} // namespace mcr::cc
