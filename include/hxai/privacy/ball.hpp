#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include <hxai/privacy/limits.hpp>

namespace hxai {

/// Where a household's steps are made to lie, with a radius of `grid_steps`. A mechanism's noise is
/// for one of these.
enum class Ball : std::uint8_t {
  l1,           ///< Two vectors are at most 2 radii apart in L1, and so in L2.
  l2,           ///< At most 2 radii apart in L2.
  l2_positive,  ///< The same with no step below zero: at most the root of 2 radii apart.
};

constexpr bool lies_within(Ball inner, Ball outer) { return inner == outer || outer == Ball::l2; }

/// The largest whole number whose square is at most that, which is from 0 to 2^62.
inline std::int64_t floor_root(std::int64_t square) {
  auto root = static_cast<std::int64_t>(std::sqrt(static_cast<double>(square)));
  while (root * root > square) --root;
  while ((root + 1) * (root + 1) <= square) ++root;
  return root;
}

/// What is left of a ball as steps are put into it. It counts in integers, and the guarantee rests
/// on this alone.
class BallFiller {
 public:
  explicit BallFiller(Ball ball) : ball_{ball}, unused_{weight_of(grid_steps)} {}

  /// The nearest number of steps that still fits.
  std::int64_t take(std::int64_t wanted) {
    const std::int64_t most = length_of(unused_);
    const std::int64_t taken = std::clamp(wanted, ball_ == Ball::l2_positive ? 0 : -most, most);
    unused_ -= weight_of(taken);
    return taken;
  }

  /// The radius less the norm so far.
  std::int64_t headroom() const { return grid_steps - length_of(weight_of(grid_steps) - unused_); }

 private:
  std::int64_t weight_of(std::int64_t steps) const {
    return ball_ == Ball::l1 ? std::abs(steps) : steps * steps;
  }
  std::int64_t length_of(std::int64_t weight) const {
    return ball_ == Ball::l1 ? weight : floor_root(weight);
  }

  Ball ball_;
  std::int64_t unused_;
};

/// What a proof shows of a vector of steps. Every BoundedVector fits that of its bound.
struct Outline {
  std::size_t width;
  std::size_t signed_steps;  ///< So many come first, and the others are never below zero.
  std::int64_t radius;       ///< In L1.

  /// Whether moving at most `noise` in each can bring these steps inside.
  template <class Steps>
  bool holds(const Steps& steps, double noise = 0) const {
    double norm = 0;
    for (std::size_t at = 0; at < width; ++at) {
      const auto value = static_cast<double>(steps[at]);
      if (at >= signed_steps && value < -noise) return false;
      norm += std::max(0.0, std::abs(value) - noise);
    }
    return norm <= static_cast<double>(radius);
  }
};

}  // namespace hxai
