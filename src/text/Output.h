#pragma once

#include <array>
#include <charconv>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace mcr {

/// Appends small pieces to a string, through a buffer so that each costs one comparison and a copy.
class Output {
public:
  explicit Output(std::string& target) : target_(target) {}
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;

  Output& operator<<(char c) {
    reserve(1);
    *at_++ = c;
    return *this;
  }
  [[gnu::always_inline]] Output& operator<<(std::string_view text) {
    if (text.size() > room()) {
      flush();
      target_ += text;
    } else {
      copy(text);
      at_ += text.size();
    }
    return *this;
  }
  template <std::size_t Size>
  [[gnu::always_inline]] Output& operator<<(const char (&literal)[Size]) {
    return *this << std::string_view(literal, Size - 1);
  }
  template <std::integral Integer>
  Output& operator<<(Integer value) {
    if constexpr (std::is_same_v<Integer, bool>) {
      return value ? *this << "true" : *this << "false";
    } else {
      reserve(kLongestNumber);
      at_ = std::to_chars(at_, at_ + kLongestNumber, value).ptr;
      return *this;
    }
  }
  /// For a text from whose start `Slack` bytes can be read, however short it is.
  template <std::size_t Slack>
  [[gnu::always_inline]] Output& padded(std::string_view text) {
    if (text.size() > Slack) [[unlikely]]
      return appendLong(text);
    reserve(Slack);
    char* to = at_;
    std::memcpy(to, text.data(), Slack);
    at_ = to + text.size();
    return *this;
  }
  /// With `0x` and exactly this many digits.
  void hex(std::uint64_t value, unsigned digits) {
    *this << "0x";
    reserve(digits);
    char* to = at_;
    while (digits-- != 0)
      *to++ = "0123456789abcdef"[(value >> (4 * digits)) & 15];
    at_ = to;
  }

  /// Must be called at the end.
  [[gnu::noinline]] void flush() {
    target_.append(buffer_.data(), at_ - buffer_.data());
    at_ = buffer_.data();
  }

private:
  static constexpr std::size_t kLongestNumber = 24;

  [[gnu::noinline]] Output& appendLong(std::string_view text) { return *this << text; }

  template <std::size_t Width>
  [[gnu::always_inline]] void copyEnds(std::string_view text) {
    char* to = at_;
    std::memcpy(to, text.data(), Width);
    std::memcpy(to + text.size() - Width, text.data() + text.size() - Width, Width);
  }
  /// Most pieces are names of a few letters, which two overlapping words cover without a call.
  [[gnu::always_inline]] void copy(std::string_view text) {
    const std::size_t size = text.size();
    if (size > 16)
      std::memcpy(at_, text.data(), size);
    else if (size >= 8)
      copyEnds<8>(text);
    else if (size >= 4)
      copyEnds<4>(text);
    else if (size >= 2)
      copyEnds<2>(text);
    else if (size == 1)
      *at_ = text.front();
  }

  std::size_t room() const { return buffer_.data() + buffer_.size() - at_; }
  void reserve(std::size_t bytes) {
    if (bytes > room())
      flush();
  }

  std::string& target_;
  std::array<char, 8192> buffer_;
  char* at_ = buffer_.data();
};

} // namespace mcr
