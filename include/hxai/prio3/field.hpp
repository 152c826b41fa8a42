#pragma once

// Field128, from "Finite Fields" in the VDAF draft.

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include <hxai/prio3/bytes.hpp>

namespace hxai::prio3 {

/// An integer modulo p = 2^128 - 28 * 2^64 + 1, in four limbs of B = 2^32, so that a 32-bit
/// processor has all it needs. No operation branches on an element or looks one up in a table.
class Field128 {
 public:
  static constexpr std::size_t encoded_size = 16;

  constexpr Field128() = default;
  constexpr explicit Field128(std::uint64_t value) : limbs_{low(value), low(value >> 32)} {}

  /// From 16 bytes, the least significant first. Nothing unless they are below p.
  static std::optional<Field128> decode(ByteView bytes) {
    Field128 element;
    for (std::size_t at = 0; auto& limb : element.limbs_) {
      limb = bytes[at] | Limb{bytes[at + 1]} << 8 | Limb{bytes[at + 2]} << 16 |
             Limb{bytes[at + 3]} << 24;
      at += 4;
    }
    return overflow(element.columns() - modulus()) < 0 ? std::optional{element} : std::nullopt;
  }

  void encode(std::span<std::uint8_t> bytes) const {
    for (std::size_t at = 0; const auto limb : limbs_) {
      bytes[at++] = byte(limb);
      bytes[at++] = byte(limb >> 8);
      bytes[at++] = byte(limb >> 16);
      bytes[at++] = byte(limb >> 24);
    }
  }

  constexpr std::uint64_t low_bits() const { return limbs_[0] | std::uint64_t{limbs_[1]} << 32; }

  /// The principal one. `n` is a power of two.
  static Field128 nth_root(std::size_t n) {
    // The generator, 7^(2^62 - 7), has order 2^66.
    Field128 root = Field128{7}.pow((std::uint64_t{1} << 62) - 7);
    for (int order = 66; order > std::countr_zero(n); --order) root *= root;
    return root;
  }

  /// Its time depends on the exponent, which must be public.
  Field128 pow(std::uint64_t exponent) const {
    Field128 power{1};
    for (Field128 square = *this; exponent > 0; exponent >>= 1, square *= square) {
      if (exponent % 2 == 1) power *= square;
    }
    return power;
  }

  /// By Fermat's theorem: p - 2 is (2^64 - 28) * (2^64 - 1) + (2^64 - 29).
  Field128 inverse() const {
    constexpr auto ones = ~std::uint64_t{};
    return pow(ones - 27).pow(ones) * pow(ones - 28);
  }

  friend constexpr Field128 operator+(const Field128& a, const Field128& b) {
    return below_p(a.columns() + b.columns());
  }

  friend constexpr Field128 operator-(const Field128& a, const Field128& b) {
    return below_p(a.columns() + modulus() - b.columns());
  }

  friend constexpr Field128 operator*(const Field128& a, const Field128& b) {
    Products product{};
    accumulate(product, a, b);
    return reduced(product);
  }

  /// As far as the shorter goes. It reduces once for many products.
  friend Field128 dot(std::span<const Field128> left, std::span<const Field128> right) {
    const std::size_t size = std::min(left.size(), right.size());
    Field128 sum;
    for (std::size_t at = 0; at < size;) {
      Products products{};
      for (const std::size_t end = std::min(size, at + most_products); at < end; ++at)
        accumulate(products, left[at], right[at]);
      sum += reduced(products);
    }
    return sum;
  }

  constexpr Field128& operator+=(const Field128& other) { return *this = *this + other; }
  constexpr Field128& operator-=(const Field128& other) { return *this = *this - other; }
  constexpr Field128& operator*=(const Field128& other) { return *this = *this * other; }

  friend constexpr bool operator==(const Field128& a, const Field128& b) {
    Limb differences = 0;
    for (std::size_t at = 0; at < 4; ++at) differences |= a.limbs_[at] ^ b.limbs_[at];
    return differences == 0;
  }

 private:
  using Limb = std::uint32_t;

  /// The number c0 + c1 B + c2 B^2 + c3 B^3, before its carries are passed on.
  struct Columns {
    std::int64_t c0, c1, c2, c3;

    friend constexpr Columns operator+(Columns a, Columns b) {
      return {a.c0 + b.c0, a.c1 + b.c1, a.c2 + b.c2, a.c3 + b.c3};
    }
    friend constexpr Columns operator-(Columns a, Columns b) {
      return {a.c0 - b.c0, a.c1 - b.c1, a.c2 - b.c2, a.c3 - b.c3};
    }
  };

  /// The same with eight columns. A product adds under 2^35 to each.
  using Products = std::array<std::int64_t, 8>;
  static constexpr std::size_t most_products = 1 << 10;

  static constexpr Columns modulus() { return {1, 0, 0xFFFF'FFE4, 0xFFFF'FFFF}; }
  constexpr Columns columns() const { return {limbs_[0], limbs_[1], limbs_[2], limbs_[3]}; }
  static constexpr Limb low(std::integral auto value) { return static_cast<Limb>(value); }

  /// The number divided by B^4, rounded down.
  static constexpr std::int64_t overflow(Columns n) {
    return (n.c3 + ((n.c2 + ((n.c1 + (n.c0 >> 32)) >> 32)) >> 32)) >> 32;
  }

  /// The number modulo B^4.
  static constexpr Field128 wrapped(Columns n) {
    n.c1 += n.c0 >> 32;
    n.c2 += n.c1 >> 32;
    n.c3 += n.c2 >> 32;
    Field128 element;
    element.limbs_ = {low(n.c0), low(n.c1), low(n.c2), low(n.c3)};
    return element;
  }

  /// For a number from 0 to 2p - 1.
  static constexpr Field128 below_p(Columns n) {
    constexpr Columns p = modulus();
    const std::int64_t is_over = ~overflow(n - p);  // all ones or zero
    return wrapped(n - Columns{p.c0 & is_over, 0, p.c2 & is_over, p.c3 & is_over});
  }

  static constexpr void accumulate(Products& t, const Field128& a, const Field128& b) {
#pragma GCC unroll 16
    for (std::size_t pair = 0; pair < 16; ++pair) {
      const std::uint64_t product = std::uint64_t{a.limbs_[pair / 4]} * b.limbs_[pair % 4];
      t[pair / 4 + pair % 4] += low(product);
      t[pair / 4 + pair % 4 + 1] += low(product >> 32);
    }
  }

  /// Modulo p, B^4 is 28 B^2 - 1, and so B^6 is 783 B^2 - 28.
  static constexpr Field128 reduced(const Products& t) {
    const Columns sum{t[0] - t[4] - 28 * t[6], t[1] - t[5] - 28 * t[7],
                      t[2] + 28 * t[4] + 783 * t[6], t[3] + 28 * t[5] + 783 * t[7]};
    const std::int64_t over = overflow(sum);
    return below_p(wrapped(sum).columns() + Columns{-over, 0, 28 * over, 0});
  }

  std::array<Limb, 4> limbs_{};
};

using Vector = std::vector<Field128>;
using VectorView = std::span<const Field128>;

inline Bytes encode_vec(VectorView vector) {
  Bytes bytes(vector.size() * Field128::encoded_size);
  for (std::size_t at = 0; at < vector.size(); ++at)
    vector[at].encode(std::span{bytes}.subspan(at * Field128::encoded_size));
  return bytes;
}

inline Vector decode_vec(ByteView bytes) {
  require(bytes.size() % Field128::encoded_size == 0, "a field element is cut short");
  Vector vector(bytes.size() / Field128::encoded_size);
  for (std::size_t at = 0; at < vector.size(); ++at) {
    const auto element = Field128::decode(bytes.subspan(at * Field128::encoded_size));
    require(element.has_value(), "a field element is past the modulus");
    vector[at] = *element;
  }
  return vector;
}

inline void add_to(Vector& left, VectorView right) {
  require(left.size() == right.size(), "the vectors differ in length");
  std::ranges::transform(left, right, left.begin(), std::plus{});
}

inline void subtract_from(Vector& left, VectorView right) {
  require(left.size() == right.size(), "the vectors differ in length");
  std::ranges::transform(left, right, left.begin(), std::minus{});
}

}  // namespace hxai::prio3
