#include "report/Page.h"

#include "report/FunctionJson.h"
#include "report/PageFiles.h"

#include <llvm/Support/JSON.h>

namespace mcr::report {
namespace {

/// Without a `<`, nothing can end the element. JSON has that character only in strings.
std::string dataElement(std::string_view kind, std::string_view json) {
  std::string html = R"(<script type="application/json" class=")" + std::string(kind) + "\">";
  for (std::size_t at = 0; (at = json.find('<')) != std::string_view::npos; json.remove_prefix(at + 1))
    html.append(json.substr(0, at)).append("\\u003c");
  return html.append(json).append("</script>\n");
}

} // namespace

std::string pageStart(std::string_view inputName) {
  std::string name;
  llvm::raw_string_ostream out(name);
  llvm::json::OStream json(out);
  writeText(json, inputName);
  return std::string(kPageHtml) + "<style>\n" + kPageStyle + "</style>\n" + dataElement("input", name);
}

std::string pageEntry(std::string_view summaryJson, std::string_view detailsJson) {
  return dataElement("summary", summaryJson) + dataElement("details", detailsJson);
}

std::string pageEnd() { return std::string("<script>\n\"use strict\";\n") + kPageScript + "</script>\n"; }

} // namespace mcr::report
