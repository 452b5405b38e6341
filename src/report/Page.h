// The page that `-report` writes: `pageStart`, an entry for each function, then `pageEnd`. The user's text
// enters it only as JSON, and the scripts only ever make text nodes of it.
#pragma once

#include <string>

namespace mcr::report {

std::string pageStart(std::string_view inputName);
/// The details are parsed only when the function is opened.
std::string pageEntry(std::string_view summaryJson, std::string_view detailsJson);
std::string pageEnd();

} // namespace mcr::report
