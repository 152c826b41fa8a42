#pragma once

// "Extendable Output Functions" in the VDAF draft.

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>

#include <hxai/prio3/field.hpp>

namespace hxai::prio3 {

inline constexpr std::size_t seed_size = 32;

/// `stream` gives the first so many bytes of an endless, random-looking function of a message.
/// Prio3 with another XOF is another algorithm, so each names the id that goes with it.
template <class X>
concept Xof = requires(ByteView message, std::size_t length) {
  { X::algorithm_id } -> std::convertible_to<std::uint32_t>;
  { X::stream(message, length) } -> std::same_as<Bytes>;
};

/// An XOF's three inputs as one message, in the way of XofTurboShake128.
inline Bytes xof_message(ByteView seed, ByteView dst, ByteView binder) {
  require(seed.size() <= 0xFF && dst.size() <= 0xFFFF, "the seed or the context is too long");
  return joined({std::array{byte(dst.size()), byte(dst.size() >> 8)}, dst,
                 std::array{byte(seed.size())}, seed, binder});
}

template <Xof X>
Bytes derive_seed(ByteView seed, ByteView dst, ByteView binder) {
  return X::stream(xof_message(seed, dst, binder), seed_size);
}

template <Xof X>
Vector expand_into_vec(ByteView seed, ByteView dst, ByteView binder, std::size_t length) {
  const Bytes message = xof_message(seed, dst, binder);
  Vector vector;
  vector.reserve(length);
  // One draw in 2^59 is past the modulus, and the stream is then taken further.
  for (std::size_t used = 0; vector.size() < length;) {
    const Bytes stream =
        X::stream(message, used + (length - vector.size()) * Field128::encoded_size);
    for (; used < stream.size(); used += Field128::encoded_size) {
      if (const auto element = Field128::decode(ByteView{stream}.subspan(used)))
        vector.push_back(*element);
    }
  }
  return vector;
}

}  // namespace hxai::prio3
