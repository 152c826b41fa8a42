#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <hxai/core/error.hpp>
#include <hxai/core/text.hpp>
#include <hxai/privacy/limits.hpp>

namespace hxai {

/// Noise-free grid steps with an L1 norm of at most `grid_steps`. Only `Bound::enforce` makes one.
class BoundedVector {
 public:
  /// The largest L1 distance between any two of them.
  static constexpr std::int64_t sensitivity = 2 * grid_steps;

  std::span<const std::int64_t> steps() const { return steps_; }

 private:
  friend class Bound;
  explicit BoundedVector(std::vector<std::int64_t> steps) : steps_{std::move(steps)} {}

  std::vector<std::int64_t> steps_;
};

/// One value's own cap, and its own epsilon as so many parts of the query's.
struct Allotment {
  double cap;
  std::uint32_t parts;

  friend bool operator==(const Allotment&, const Allotment&) = default;
};

/// The public region that a household's vector is forced into, and its grid.
class Bound {
 public:
  /// An allotment takes at least one such part of epsilon, which leaves it 2^20 steps.
  static constexpr std::int64_t max_parts = grid_steps >> 20;

  /// The vector is divided by its L1 norm.
  static Bound shares(std::size_t size) { return {size, 1, true}; }

  /// A vector past the cap is scaled down to it. One more value follows it: the cap minus its norm.
  static Bound capped(std::size_t size, double cap) {
    check_cap(cap);
    return {size, cap, false};
  }

  /// The same quantity with each value clamped to its own cap, in place of the ball.
  ///
  /// Value j gets r = G parts / (all parts) steps either way, so the r add up to at most G and the
  /// vector is still a BoundedVector. Noise of scale 2G / epsilon then costs value j exactly
  /// 2r epsilon / 2G: its parts of epsilon.
  Bound allotted(std::vector<Allotment> allotments) const {
    if (allotments.size() != size_) {
      throw InputError{
          concat("there are ", allotments.size(), " allotments for ", size_, " values")};
    }
    Bound bound{size_, radius_, is_shares_};
    bound.allotments_ = std::move(allotments);
    for (const auto& allotment : bound.allotments_) bound.all_parts_ += allotment.parts;
    for (const auto& [cap, parts] : bound.allotments_) {
      check_cap(cap);
      if (parts == 0 || parts * max_parts < bound.all_parts_) {
        throw InputError{concat("each allotment needs at least 1/", max_parts, " of all parts")};
      }
    }
    return bound;
  }

  static void check_cap(double cap) {
    if (std::isnan(cap) || cap < 1e-6 || cap > 1e9) {
      throw InputError{"a cap must be from 1e-06 to 1e+09, not " + shortest(cap)};
    }
  }

  /// Of the ball, which allotments replace.
  double radius() const { return radius_; }
  bool is_shares() const { return is_shares_; }
  bool has_headroom() const { return !is_shares_ && allotments_.empty(); }
  /// How many values are released, headroom included.
  std::size_t width() const { return size_ + (has_headroom() ? 1 : 0); }

  /// What `grid_steps` steps of a value amount to. Its noise grows in proportion.
  double reach(std::size_t index) const {
    if (allotments_.empty()) return radius_;
    return (allotments_[index].cap - centre(index)) * grid_steps / static_cast<double>(room(index));
  }

  /// From steps, or a mean of them, back to the query's unit.
  double value(std::size_t index, double steps) const {
    return centre(index) + steps / grid_steps * reach(index);
  }

  /// Takes anything. A vector of the wrong size, or with a value that is not finite, becomes zero.
  BoundedVector enforce(const Eigen::VectorXd& values) const {
    const bool usable = std::cmp_equal(values.size(), size_) && values.allFinite();
    std::vector<double> fitted(size_);
    if (usable) std::ranges::copy(values, fitted.begin());
    if (is_shares_ || allotments_.empty()) scale_into_ball(fitted);

    std::vector<std::int64_t> steps(size_);
    std::int64_t unused = grid_steps;
    for (std::size_t index = 0; index < size_; ++index) {
      const double fraction = std::clamp((fitted[index] - centre(index)) / reach(index), -1.0, 1.0);
      // Toward zero. The guarantee rests on the integer clamp, not on the floating point before it.
      const std::int64_t most = std::min(unused, room(index));
      steps[index] = std::clamp(static_cast<std::int64_t>(fraction * grid_steps), -most, most);
      unused -= std::abs(steps[index]);
    }
    if (has_headroom()) steps.push_back(unused);
    return BoundedVector{std::move(steps)};
  }

  friend bool operator==(const Bound&, const Bound&) = default;

 private:
  Bound(std::size_t size, double radius, bool is_shares)
      : size_{size}, radius_{radius}, is_shares_{is_shares} {}

  void scale_into_ball(std::vector<double>& values) const {
    double largest = 0;
    for (const double value : values) largest = std::max(largest, std::abs(value));
    if (largest == 0) return;
    double norm = 0;  // in units of the largest, so that it neither overflows nor vanishes
    for (const double value : values) norm += std::abs(value) / largest;
    if (!is_shares_ && largest * norm <= radius_) return;
    for (double& value : values) value = value / largest / norm * radius_;
  }

  /// A share is never negative, so its steps start from half its cap, which halves its noise.
  double centre(std::size_t index) const {
    return is_shares_ && !allotments_.empty() ? allotments_[index].cap / 2 : 0;
  }

  std::int64_t room(std::size_t index) const {
    return allotments_.empty() ? grid_steps : grid_steps * allotments_[index].parts / all_parts_;
  }

  std::size_t size_;
  double radius_;
  bool is_shares_;
  std::vector<Allotment> allotments_;
  std::int64_t all_parts_ = 0;
};

}  // namespace hxai
