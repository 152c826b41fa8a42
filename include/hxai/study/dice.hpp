#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <random>

#include <hxai/privacy/randomness.hpp>

/// A study sees everything, and nothing that it gives is private.
namespace hxai::study {

/// Seeded draws. The standard's distributions differ between libraries, so none is used.
class Dice {
 public:
  /// Each stream of a seed is independent, so work can be split over threads in any way.
  Dice(std::uint64_t seed, std::uint64_t stream) : engine_{engine_for(seed, stream)} {}

  std::uint64_t bits() { return engine_(); }
  double uniform(double low = 0, double high = 1) {
    return low + (high - low) * static_cast<double>(bits() >> 11) * 0x1p-53;
  }
  bool chance(double probability) { return uniform() < probability; }
  double normal(double mean, double deviation) {
    const double radius = std::sqrt(-2 * std::log1p(-uniform()));
    return mean + deviation * radius * std::cos(uniform(0, 2 * std::numbers::pi));
  }

 private:
  static std::mt19937_64 engine_for(std::uint64_t seed, std::uint64_t stream) {
    std::seed_seq words{seed & 0xFFFFFFFF, seed >> 32, stream & 0xFFFFFFFF, stream >> 32};
    return std::mt19937_64{words};
  }

  std::mt19937_64 engine_;
};

/// Noise that repeats, and so protects nobody. Releases drawn with it are marked: they cannot be
/// encoded, and aggregators take them only in a rehearsal.
class SeededRandomness : public Randomness {
 public:
  explicit SeededRandomness(std::uint64_t seed, std::uint64_t stream = 0)
      // The complement keeps noise apart from a town that has the same seed.
      : Randomness{[dice = Dice{seed, ~stream}]() mutable { return dice.bits(); }} {}
};

}  // namespace hxai::study
