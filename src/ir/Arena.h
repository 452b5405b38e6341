// Storage whose addresses stay valid until it is destroyed.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

namespace mcr {

class Arena {
public:
  /// Room for `count` items, not initialised.
  template <class T>
    requires std::is_trivially_copyable_v<T>
  std::span<T> allocate(std::size_t count) {
    static_assert(alignof(T) <= kAlignment);
    const std::size_t bytes = ((count * sizeof(T)) + kAlignment - 1) & ~(kAlignment - 1);
    if (bytes > free_.size())
      grow(bytes);
    T* items = reinterpret_cast<T*>(free_.data());
    free_ = free_.subspan(bytes);
    return {items, count};
  }

  template <class T>
  std::span<T> copy(std::span<const T> items) {
    const std::span<T> result = allocate<T>(items.size());
    std::uninitialized_copy(items.begin(), items.end(), result.begin());
    return result;
  }

private:
  static constexpr std::size_t kAlignment = 8;
  void grow(std::size_t atLeast);

  std::vector<std::unique_ptr<std::byte[]>> chunks_;
  std::span<std::byte> free_;
};

} // namespace mcr
