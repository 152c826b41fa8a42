#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include <hxai/prio3/lagrange.hpp>
#include <hxai/study/dice.hpp>

#include "support/catch.hpp"

using hxai::prio3::Field128;

namespace {

/// The same field, a bit at a time.
struct SlowElement {
  std::uint64_t high = 0;
  std::uint64_t low = 0;

  static constexpr std::uint64_t ones = ~std::uint64_t{};
  static constexpr std::uint64_t top_of_p = ones - 27;

  bool is_below_p() const { return high < top_of_p || (high == top_of_p && low == 0); }

  SlowElement plus(const SlowElement& other) const {
    SlowElement sum{high + other.high, low + other.low};
    bool has_wrapped = sum.high < high;
    if (sum.low < low && ++sum.high == 0) has_wrapped = true;
    if (!has_wrapped && sum.is_below_p()) return sum;
    return {sum.high - top_of_p - (sum.low == 0 ? 1 : 0), sum.low - 1};
  }

  SlowElement times(const SlowElement& other) const {
    SlowElement product;
    for (int bit = 127; bit >= 0; --bit) {
      product = product.plus(product);
      if (((bit < 64 ? other.low : other.high) >> bit % 64 & 1) != 0) product = product.plus(*this);
    }
    return product;
  }

  std::optional<Field128> decoded() const {
    hxai::prio3::Bytes bytes(16);
    for (std::size_t at = 0; at < 16; ++at)
      bytes[at] = hxai::prio3::byte((at < 8 ? low : high) >> at % 8 * 8);
    return Field128::decode(bytes);
  }
};

}  // namespace

TEST_CASE("Field128 agrees with arithmetic by the bit, where carries are likeliest too") {
  hxai::study::Dice dice{16, 0};
  const auto limb = [&] {
    constexpr std::array<std::uint64_t, 7> edges{0,           1,           28,         0xFFFF'FFE3,
                                                 0xFFFF'FFE4, 0xFFFF'FFFF, 0xFFFF'FFFF};
    return dice.chance(0.75) ? edges.at(static_cast<std::size_t>(dice.bits() % edges.size()))
                             : dice.bits() >> 32;
  };
  const auto draw = [&] { return SlowElement{limb() << 32 | limb(), limb() << 32 | limb()}; };
  int wrong = 0;
  for (int trial = 0; trial < 50'000; ++trial) {
    const SlowElement a = draw();
    const SlowElement b = draw();
    wrong += a.decoded().has_value() != a.is_below_p() ? 1 : 0;
    if (!a.is_below_p() || !b.is_below_p()) continue;
    const bool agrees = *a.decoded() + *b.decoded() == a.plus(b).decoded() &&
                        *a.plus(b).decoded() - *b.decoded() == a.decoded() &&
                        *a.decoded() * *b.decoded() == a.times(b).decoded();
    wrong += agrees ? 0 : 1;
  }
  CHECK(wrong == 0);

  const Field128 minus_one = Field128{} - Field128{1};
  const hxai::prio3::Vector largest(5000, minus_one);
  CHECK(dot(largest, largest) == Field128{5000});
  CHECK(Field128{12345}.inverse() * Field128{12345} == Field128{1});
  CHECK(Field128::nth_root(64).pow(32) == minus_one);
}

TEST_CASE("a polynomial held as values agrees with Horner's rule") {
  const std::size_t size = GENERATE(2U, 4U, 32U);
  hxai::study::Dice dice{16, size};
  hxai::prio3::Vector coefficients;
  while (coefficients.size() < size) coefficients.emplace_back(dice.bits());
  const auto at = [&](const Field128& x) {
    Field128 value;
    for (const auto& coefficient : coefficients) value = value * x + coefficient;
    return value;
  };
  const auto at_roots = [&](std::size_t count) {
    hxai::prio3::Vector all;
    while (all.size() < count) all.push_back(at(Field128::nth_root(count).pow(all.size())));
    return all;
  };

  const hxai::prio3::Lagrange lagrange{size};
  CHECK(dot(at_roots(size), lagrange.weights_at(Field128{99})) == at(Field128{99}));
  CHECK(lagrange.double_evaluations(at_roots(size)) == at_roots(2 * size));
  coefficients[0] = {};
  const auto lower = at_roots(size);
  CHECK(lagrange.last_value(std::span{lower}.first(size - 1)) == lower.back());
}
