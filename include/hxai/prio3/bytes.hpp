#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <stdexcept>
#include <vector>

namespace hxai::prio3 {

using Bytes = std::vector<std::uint8_t>;
using ByteView = std::span<const std::uint8_t>;

/// A measurement, message or proof that is not valid.
class Rejected : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline void require(bool holds, const char* otherwise) {
  if (!holds) throw Rejected{otherwise};
}

inline Bytes joined(std::initializer_list<ByteView> parts) {
  std::size_t size = 0;
  for (const auto part : parts) size += part.size();
  Bytes whole(size);
  for (auto next = whole.begin(); const auto part : parts) next = std::ranges::copy(part, next).out;
  return whole;
}

/// The lowest 8 bits.
constexpr std::uint8_t byte(std::uint64_t value) { return static_cast<std::uint8_t>(value); }

}  // namespace hxai::prio3
