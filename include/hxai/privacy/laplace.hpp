#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include <hxai/core/bytes.hpp>
#include <hxai/core/epsilon.hpp>
#include <hxai/privacy/bound.hpp>
#include <hxai/privacy/discrete_laplace.hpp>
#include <hxai/privacy/limits.hpp>
#include <hxai/privacy/summarizer.hpp>

namespace hxai {

/// The noise that makes a bounded vector private at that epsilon.
inline DiscreteLaplace noise_for(Epsilon epsilon) { return {BoundedVector::sensitivity, epsilon}; }

/// Grid steps, each with independent noise from `noise_for(epsilon)`.
struct LaplacePayload {
  static constexpr std::string_view law = "discrete Laplace";

  Epsilon epsilon;
  std::vector<std::int64_t> steps;

  /// In grid steps.
  double scale() const { return noise_for(epsilon).scale(); }

  void encode(ByteWriter& writer) const {
    writer.integer(epsilon.millionths());
    writer.integers(steps);
  }
  static LaplacePayload decode(ByteReader& reader) {
    return {Epsilon::from_millionths(reader.integer()), reader.integers()};
  }

  friend bool operator==(const LaplacePayload&, const LaplacePayload&) = default;
};

/// Local trust: the box adds all of its own noise.
///
/// Proof. Two bounded vectors x and y are at most 2G steps apart in L1, and the scale is
/// b = 2G / epsilon. For any output z, P(z | x) / P(z | y) = exp((|z - y| - |z - x|) / b), which
/// the triangle inequality holds to exp(|x - y| / b) <= exp(epsilon). Clamping is post-processing.
struct LaplaceSummarizer {
  using Payload = LaplacePayload;

  static Payload summarize(const BoundedVector& vector, Receipt receipt, Randomness& random) {
    Payload payload{receipt.redeem(), {}};
    const auto noise = noise_for(payload.epsilon);
    payload.steps.reserve(vector.steps().size());
    for (const auto value : vector.steps()) {
      payload.steps.push_back(
          std::clamp(value + noise(random), -max_released_value, max_released_value));
    }
    return payload;
  }
};

static_assert(Summarizer<LaplaceSummarizer>);

}  // namespace hxai
