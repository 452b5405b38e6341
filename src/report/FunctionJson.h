// What the page's scripts and `-stats-json` are told about a function.
#pragma once

#include "report/Stats.h"

#include <string>

namespace llvm::json {
class OStream;
}

namespace mcr::report {

struct History;

/// Writes a string that need not be valid UTF-8.
void writeText(llvm::json::OStream& json, std::string_view text);
void writeTextAttribute(llvm::json::OStream& json, std::string_view key, std::string_view text);
/// Writes each counter as an attribute, and then all of them again under `weighted`.
void writeCounts(llvm::json::OStream& json, const Stats& stats);

std::string summaryJson(std::string_view name, const Stats& stats);
/// `fn` is what the last pass left. It only lends its arena.
std::string detailsJson(const History& history, Function& fn, const Target& target);

} // namespace mcr::report
