// Fixed-size sets of registers and register units.
#pragma once

#include "ir/Ids.h"

#include <array>
#include <bit>

namespace mcr {

template <class Id, std::size_t Capacity>
class IdSet {
public:
  static constexpr std::size_t kCapacity = Capacity;

  constexpr bool contains(Id id) const { return ((words[index(id) / 64] >> (index(id) % 64)) & 1) != 0; }
  constexpr void insert(Id id) { words[index(id) / 64] |= bit(id); }
  constexpr void erase(Id id) { words[index(id) / 64] &= ~bit(id); }
  template <class Range>
  constexpr void insertAll(const Range& ids) {
    for (Id id : ids)
      insert(id);
  }
  template <class Range>
  constexpr void eraseAll(const Range& ids) {
    for (Id id : ids)
      erase(id);
  }
  template <class Range>
  constexpr bool containsAny(const Range& ids) const {
    bool found = false;
    for (Id id : ids)
      found |= contains(id);
    return found;
  }
  template <class Range>
  constexpr bool containsAll(const Range& ids) const {
    bool found = true;
    for (Id id : ids)
      found &= contains(id);
    return found;
  }

  constexpr bool empty() const {
    std::uint64_t any = 0;
    for (const std::uint64_t word : words)
      any |= word;
    return any == 0;
  }
  constexpr bool intersects(const IdSet& other) const { return !(*this & other).empty(); }
  constexpr IdSet& operator|=(const IdSet& other) {
    for (std::size_t i = 0; i < words.size(); ++i)
      words[i] |= other.words[i];
    return *this;
  }
  constexpr IdSet& operator&=(const IdSet& other) {
    for (std::size_t i = 0; i < words.size(); ++i)
      words[i] &= other.words[i];
    return *this;
  }
  constexpr IdSet& operator-=(const IdSet& other) {
    for (std::size_t i = 0; i < words.size(); ++i)
      words[i] &= ~other.words[i];
    return *this;
  }
  friend constexpr IdSet operator|(IdSet a, const IdSet& b) { return a |= b; }
  friend constexpr IdSet operator&(IdSet a, const IdSet& b) { return a &= b; }
  friend constexpr IdSet operator-(IdSet a, const IdSet& b) { return a -= b; }
  /// The default would call `memcmp`.
  constexpr bool operator==(const IdSet& other) const {
    std::uint64_t different = 0;
    for (std::size_t i = 0; i < words.size(); ++i)
      different |= words[i] ^ other.words[i];
    return different == 0;
  }

  /// Visits the members in ascending order.
  template <class Visit>
  constexpr void forEach(Visit visit) const {
    for (std::size_t i = 0; i < words.size(); ++i)
      for (std::uint64_t rest = words[i]; rest != 0; rest &= rest - 1)
        visit(static_cast<Id>((i * 64) + std::countr_zero(rest)));
  }

  /// Public so that generated tables can be constant data.
  std::array<std::uint64_t, Capacity / 64> words{};

private:
  static constexpr std::uint64_t bit(Id id) { return std::uint64_t{1} << (index(id) % 64); }
};

using RegSet = IdSet<PhysReg, 768>;
using UnitSet = IdSet<RegUnit, 384>;

} // namespace mcr
