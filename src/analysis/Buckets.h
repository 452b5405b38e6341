// Lists of items, one for each key, in two flat arrays.
#pragma once

#include "ir/Ids.h"

#include <concepts>
#include <numeric>
#include <span>
#include <utility>

namespace mcr {

template <class Key, class Item>
class Buckets {
public:
  using Entry = std::pair<Key, Item>;

  Buckets() = default;
  /// Each list keeps the order that its items have in `entries`.
  Buckets(std::size_t keys, const std::vector<Entry>& entries)
      : Buckets(keys, [&](auto add) {
          for (const Entry& entry : entries)
            add(entry.first, entry.second);
        }) {}
  /// `list` is called twice, and both times gives each key and item to its argument.
  template <std::invocable<void (*)(Key, const Item&)> List>
  Buckets(std::size_t keys, const List& list) : first_(keys + 2) {
    list([&](Key key, const Item&) { ++first_[slot(key) + 2]; });
    std::partial_sum(first_.begin(), first_.end(), first_.begin());
    items_.resize(first_.back());
    list([&](Key key, const Item& item) { items_[first_[slot(key) + 1]++] = item; });
  }
  /// `starts` has one more at the end.
  static Buckets fromStarts(std::vector<std::uint32_t> starts, std::vector<Item> items) {
    Buckets buckets;
    buckets.first_ = std::move(starts);
    buckets.items_ = std::move(items);
    return buckets;
  }

  std::span<const Item> operator[](Key key) const {
    return {items_.data() + first_[slot(key)], items_.data() + first_[slot(key) + 1]};
  }
  /// Where the key's list starts among all items, for tables that run parallel to them.
  std::uint32_t start(Key key) const { return first_[slot(key)]; }
  std::span<const Item> all() const { return items_; }

private:
  static std::size_t slot(Key key) { return static_cast<std::size_t>(key); }

  std::vector<std::uint32_t> first_;
  std::vector<Item> items_;
};

} // namespace mcr
