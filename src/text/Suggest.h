#pragma once

#include <string>
#include <string_view>

namespace mcr {

/// Finds what a mistyped word was meant to be. Of equally close candidates, the first wins.
class Suggestion {
public:
  explicit Suggestion(std::string_view word);

  void consider(std::string_view candidate);
  template <class Range>
  Suggestion& among(const Range& candidates) {
    for (const auto& candidate : candidates)
      consider(candidate);
    return *this;
  }

  bool found() const { return !best_.empty(); }
  /// The end of a message: `; did you mean '$eax'?`, or nothing.
  std::string hint(std::string_view sigil = {}) const;

private:
  std::string_view word_, best_;
  unsigned bestDistance_;
};

/// Input text in quotes, cut short and with control characters made visible.
std::string quote(std::string_view text);

} // namespace mcr
