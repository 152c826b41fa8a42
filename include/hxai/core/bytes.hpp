#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <hxai/core/error.hpp>

namespace hxai {

using Bytes = std::vector<std::uint8_t>;
using ByteView = std::span<const std::uint8_t>;

/// Every integer takes eight bytes, least significant first, so no length depends on a value.
class ByteWriter {
 public:
  void integer(std::int64_t value) {
    std::array<std::uint8_t, 8> bytes{};
    for (auto rest = static_cast<std::uint64_t>(value); auto& byte : bytes) {
      byte = static_cast<std::uint8_t>(std::exchange(rest, rest >> 8));
    }
    raw(bytes);
  }

  void integers(std::span<const std::int64_t> values) {
    integer(std::ssize(values));
    for (const auto value : values) integer(value);
  }

  void bytes(ByteView content) {
    integer(std::ssize(content));
    raw(content);
  }

  // Inlined, it makes g++ 12 warn of an overflow that cannot happen.
  [[gnu::noinline]] void raw(ByteView bytes) {
    bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
  }

  std::size_t size() const { return bytes_.size(); }
  Bytes take() && { return std::move(bytes_); }

 private:
  Bytes bytes_;
};

/// Reads what a ByteWriter wrote, and throws InputError rather than read past the end.
class ByteReader {
 public:
  explicit ByteReader(ByteView bytes) : rest_{bytes} {}

  std::int64_t integer() {
    std::uint64_t value = 0;
    int shift = 0;
    for (const std::uint64_t byte : raw<8>()) value |= byte << std::exchange(shift, shift + 8);
    return static_cast<std::int64_t>(value);
  }

  /// One that does not fit is the largest, so that a 32-bit machine refuses what others do.
  std::size_t size() {
    return static_cast<std::size_t>(
        std::min<std::uint64_t>(static_cast<std::uint64_t>(integer()), SIZE_MAX));
  }

  std::vector<std::int64_t> integers() {
    const std::size_t count = size();
    if (count > rest_.size() / 8) throw InputError{"the message is cut short"};
    std::vector<std::int64_t> values(count);
    for (auto& value : values) value = integer();
    return values;
  }

  /// Of what `bytes` wrote, without a copy.
  ByteView view() {
    const std::size_t count = size();
    if (count > rest_.size()) throw InputError{"the message is cut short"};
    const auto content = rest_.first(count);
    rest_ = rest_.subspan(content.size());
    return content;
  }

  Bytes bytes() {
    const ByteView content = view();
    return {content.begin(), content.end()};
  }

  template <std::size_t Size>
  std::array<std::uint8_t, Size> raw() {
    if (rest_.size() < Size) throw InputError{"the message is cut short"};
    std::array<std::uint8_t, Size> bytes{};
    std::ranges::copy(rest_.first(Size), bytes.begin());
    rest_ = rest_.subspan(Size);
    return bytes;
  }

  bool done() const { return rest_.empty(); }
  void check_done() const {
    if (!done()) throw InputError{"the message has bytes past its end"};
  }

 private:
  ByteView rest_;
};

}  // namespace hxai
