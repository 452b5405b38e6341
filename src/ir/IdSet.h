// Fixed-size sets of registers and register units.
#pragma once

#include "ir/Ids.h"

#include <array>
#include <bit>
#include <span>

namespace mcr {

/// As `std::popcount`, which costs a call where the processor is not known to have an instruction for it.
constexpr int countBits(std::uint64_t word) {
  word -= (word >> 1) & 0x5555555555555555;
  word = (word & 0x3333333333333333) + ((word >> 2) & 0x3333333333333333);
  return static_cast<int>((((word + (word >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101) >> 56);
}

/// A list that also knows which bits its ids are, if they all lie in one word of an `IdSet`.
template <class Id>
struct IdList : std::span<const Id> {
  static constexpr IdList of(std::span<const Id> ids) {
    IdList list{ids, 0, static_cast<std::uint8_t>(ids.empty() ? 0 : index(ids.front()) / 64)};
    for (const Id id : ids) {
      if (index(id) / 64 != list.word)
        return {ids, 0, 0};
      list.bits |= std::uint64_t{1} << (index(id) % 64);
    }
    return list;
  }
  constexpr bool isOneWord() const { return __builtin_expect(bits != 0, 1); }
  constexpr bool contains(Id id) const {
    if (isOneWord())
      return index(id) / 64 == word && ((bits >> (index(id) % 64)) & 1) != 0;
    for (const Id own : *this)
      if (own == id)
        return true;
    return false;
  }
  constexpr bool intersects(const IdList& other) const {
    if (isOneWord() && other.isOneWord())
      return word == other.word && (bits & other.bits) != 0;
    for (const Id id : other)
      if (contains(id))
        return true;
    return false;
  }

  std::uint64_t bits; ///< None if they do not.
  std::uint8_t word;
};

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

  constexpr void insertAll(const IdList<Id>& ids) {
    if (ids.isOneWord())
      words[ids.word] |= ids.bits;
    else
      insertAll<std::span<const Id>>(ids);
  }
  /// Inserts those of the ids that are in `filter`.
  constexpr void insertCommon(const IdList<Id>& ids, const IdSet& filter) {
    if (ids.isOneWord())
      words[ids.word] |= ids.bits & filter.words[ids.word];
    else
      for (const Id id : ids)
        words[index(id) / 64] |= bit(id) & filter.words[index(id) / 64];
  }
  constexpr void eraseAll(const IdList<Id>& ids) {
    if (ids.isOneWord())
      words[ids.word] &= ~ids.bits;
    else
      eraseAll<std::span<const Id>>(ids);
  }
  constexpr bool containsAny(const IdList<Id>& ids) const {
    return ids.isOneWord() ? (words[ids.word] & ids.bits) != 0 : containsAny<std::span<const Id>>(ids);
  }
  constexpr bool containsAll(const IdList<Id>& ids) const {
    return ids.isOneWord() ? (ids.bits & ~words[ids.word]) == 0 : containsAll<std::span<const Id>>(ids);
  }

  constexpr bool empty() const {
    std::uint64_t any = 0;
    for (const std::uint64_t word : words)
      any |= word;
    return any == 0;
  }
  constexpr int count() const {
    int total = 0;
    for (const std::uint64_t word : words)
      total += word != 0 ? countBits(word) : 0;
    return total;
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
using UnitList = IdList<RegUnit>;

} // namespace mcr
