// Random choices that depend on the seed alone: the standard library's distributions differ between vendors.
#pragma once

#include <cassert>
#include <cstdint>
#include <iterator>
#include <utility>

namespace mcr::generate {

class Random {
public:
  explicit Random(std::uint64_t seed) : state_(seed) { state_ = next(); }

  /// SplitMix64.
  std::uint64_t next() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }
  std::size_t below(std::size_t limit) {
    assert(limit != 0);
    return next() % limit;
  }
  std::int64_t between(std::int64_t first, std::int64_t last) {
    return first + static_cast<std::int64_t>(below(static_cast<std::size_t>(last - first) + 1));
  }
  /// Up to `most`, with small numbers much likelier than large ones.
  std::size_t skewed(std::size_t most) { return below(below(most + 1) + 1); }
  bool percent(std::size_t chance) { return below(100) < chance; }

  template <class Range>
  const auto& oneOf(const Range& range) {
    return range[below(std::size(range))];
  }
  template <class Range>
  void shuffle(Range&& range) {
    for (std::size_t count = std::size(range); count > 1; --count)
      std::swap(range[count - 1], range[below(count)]);
  }

private:
  std::uint64_t state_;
};

} // namespace mcr::generate
