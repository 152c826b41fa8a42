#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <functional>
#include <stdexcept>
#include <utility>

#include <sodium.h>

#include <hxai/core/crypto.hpp>

namespace hxai {

/// Bits from the system's secure generator. It buffers none, so a forked process shares none.
class Randomness {
 public:
  Randomness() { start_sodium(); }
  Randomness(const Randomness&) = delete;
  Randomness& operator=(const Randomness&) = delete;
  ~Randomness() = default;

  /// True only for a study's generator, whose releases are marked.
  bool seeded() const { return static_cast<bool>(seeded_bits_); }

  std::uint64_t bits() {
    if (seeded()) return seeded_bits_();
    std::uint64_t drawn = 0;
    randombytes_buf(&drawn, sizeof drawn);
    return drawn;
  }

  /// Exactly uniform from 0 to `limit` - 1.
  std::uint64_t below(std::uint64_t limit) {
    if (limit == 0) throw std::logic_error{"no number is below 0"};
    if (limit == 1) return 0;
    const int spare_bits = std::countl_zero(limit - 1);
    while (true) {
      if (const auto drawn = bits() >> spare_bits; drawn < limit) return drawn;
    }
  }

  /// True with a probability of exactly `numerator` / `denominator`.
  bool chance(std::uint64_t numerator, std::uint64_t denominator) {
    return below(denominator) < numerator;
  }

  /// True with a probability of exactly exp(-p), given a coin that is true with probability p.
  template <std::predicate Coin>
  bool chance_of_exp(const Coin& coin) {
    std::uint64_t tosses = 1;
    while (chance(1, tosses) && coin()) ++tosses;
    return tosses % 2 == 1;
  }

  /// True with a probability of exactly exp(-numerator / denominator).
  bool chance_of_exp(std::uint64_t numerator, std::uint64_t denominator) {
    for (; numerator > denominator; numerator -= denominator) {
      if (!chance_of_exp([] { return true; })) return false;
    }
    return chance_of_exp([&] { return chance(numerator, denominator); });
  }

 protected:
  explicit Randomness(std::function<std::uint64_t()> seeded_bits)
      : seeded_bits_{std::move(seeded_bits)} {}

 private:
  std::function<std::uint64_t()> seeded_bits_;
};

}  // namespace hxai
