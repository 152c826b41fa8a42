#pragma once

#include <cstdint>

#include <hxai/core/inline.hpp>
#include <hxai/privacy/bound.hpp>
#include <hxai/privacy/discrete_laplace.hpp>
#include <hxai/privacy/mechanism.hpp>

namespace hxai {

/// The noise that makes a bounded vector private at that epsilon.
inline DiscreteLaplace noise_for(Epsilon epsilon) { return {BoundedVector::sensitivity, epsilon}; }

/// Discrete Laplace noise, which needs no delta.
///
/// Proof. Two bounded vectors x and y are at most 2G steps apart in L1, and the scale is
/// b = 2G / epsilon. For any output z, P(z | x) / P(z | y) = exp((|z - y| - |z - x|) / b), which
/// the triangle inequality holds to exp(|x - y| / b) <= exp(epsilon).
struct LaplaceMechanism {
  static constexpr auto name = "laplace";
  static constexpr double delta = 0;

  static std::int64_t draw(Epsilon epsilon, Randomness& random) {
    return noise_for(epsilon)(random);
  }
  static ErrorLaw error(Epsilon epsilon) {
    return {NoiseShape::laplace(), noise_for(epsilon).scale()};
  }
};

/// Format 1 had no other, so documents name only the others.
inline bool is_laplace(const Mechanism& mechanism) {
  return mechanism.as<LaplaceMechanism>() != nullptr;
}

HXAI_INLINE Mechanism default_mechanism() { return LaplaceMechanism{}; }

}  // namespace hxai
