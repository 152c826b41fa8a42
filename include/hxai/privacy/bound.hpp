#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <numeric>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <hxai/core/error.hpp>
#include <hxai/core/inline.hpp>
#include <hxai/core/text.hpp>
#include <hxai/privacy/ball.hpp>
#include <hxai/privacy/limits.hpp>

namespace hxai {

/// Noise-free grid steps inside a ball. Only `Bound::enforce` makes one.
class BoundedVector {
 public:
  /// The largest distance between any two of them, in the norm of their ball.
  static constexpr std::int64_t sensitivity = 2 * grid_steps;

  std::span<const std::int64_t> steps() const { return steps_; }
  Ball ball() const { return ball_; }
  const Outline& outline() const { return outline_; }

 private:
  friend class Bound;
  BoundedVector(std::vector<std::int64_t> steps, Ball ball, const Outline& outline)
      : steps_{std::move(steps)}, ball_{ball}, outline_{outline} {}

  std::vector<std::int64_t> steps_;
  Ball ball_;
  Outline outline_;
};

/// One value's own cap, and its own epsilon as so many parts of the query's.
struct Allotment {
  double cap;
  std::uint32_t parts;

  friend bool operator==(const Allotment&, const Allotment&) = default;
};

/// The public region that a household's vector is forced into, and its grid.
///
/// The steps hold a value for each label; then the headroom, under a shared cap; under any cap, a
/// flag for a vector up to twice as large and one for a larger; and last "no data". The flags lie
/// inside the ball, so they cost no sensitivity.
class Bound {
 public:
  /// An allotment takes at least one such part of epsilon, which leaves it 2^20 steps.
  static constexpr std::int64_t max_parts = grid_steps >> 20;

  /// The vector is divided by its L1 norm.
  static Bound shares(std::size_t size) { return {size, 1, true}; }

  /// A vector past the cap is scaled down to fit beside its flag. Any other reports its headroom.
  static Bound capped(std::size_t size, double cap) {
    check_cap(cap);
    return {size, cap, false};
  }

  /// Each value lies from 0 to 1, and has an equal part of the ball to itself.
  static Bound votes(std::size_t size) {
    Bound bound = shares(size);
    bound.is_votes_ = true;
    bound.allotments_.assign(size, {1, 1});
    bound.all_parts_ = static_cast<std::int64_t>(size);
    return bound;
  }

  /// A vote for the first of some ascending caps that the vector fits under, or else for the last.
  static Bound histogram(std::size_t inputs, std::vector<double> caps) {
    if (caps.empty()) throw InputError{"a histogram needs a bin"};
    Bound bound = shares(caps.size());
    bound.inputs_ = inputs;
    bound.bins_ = std::move(caps);
    return bound;
  }

  /// The same with the values laid out by their labels' names, whatever order those are asked in.
  Bound sorted_by(const std::vector<std::string>& labels) const {
    if (labels.size() != size_) throw InputError{"a bound needs a label for each value"};
    Bound bound = *this;
    std::vector<std::size_t> order(size_);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order,
                             [&](std::size_t a, std::size_t b) { return labels[a] < labels[b]; });
    for (std::size_t slot = 0; slot < size_; ++slot) bound.slots_[order[slot]] = slot;
    return bound;
  }

  /// The same quantity with each value clamped to its own cap, in place of the ball.
  ///
  /// Value j gets r = G parts / (all parts) steps either way, so the r add up to at most G and the
  /// vector is still a BoundedVector. Noise of scale 2G / epsilon then costs value j exactly
  /// 2r epsilon / 2G: its parts of epsilon. In an L2 ball the squares of the r add up in that way.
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

  /// The same in another ball. A cap then limits the norm of that ball.
  Bound in(Ball ball) const {
    Bound bound = *this;
    bound.ball_ = ball;
    return bound;
  }

  static void check_cap(double cap) {
    if (std::isnan(cap) || cap < 1e-6 || cap > 1e9) {
      throw InputError{"a cap must be from 1e-06 to 1e+09, not " + shortest(cap)};
    }
  }

  Ball ball() const { return ball_; }

  /// The one that a cap limits.
  double norm_of(std::span<const double> values) const { return norm_in(ball_, values); }

  /// What a clipped vector sets its flag to: an eighth of an L1 ball, or a ninth of the squares of
  /// an L2 ball. Others keep the whole ball, so noise does not grow.
  std::int64_t clipped_steps() const { return grid_steps / (ball_ == Ball::l1 ? 8 : 3); }

  /// Of the ball, which allotments replace.
  double radius() const { return radius_; }
  /// The largest norm of a vector that is not clipped.
  double extent() const {
    double caps = 0;
    for (const auto& allotment : allotments_) caps += allotment.cap;
    return allotments_.empty() ? radius_ : caps;
  }
  bool is_shares() const { return is_shares_; }
  bool has_headroom() const { return !is_shares_ && allotments_.empty(); }
  bool can_clip() const { return !is_shares_ || (!allotments_.empty() && !is_votes_); }
  /// How many values `enforce` takes, and how many labels the steps stand for.
  std::size_t inputs() const { return inputs_; }
  std::size_t size() const { return size_; }
  /// How many steps are released.
  std::size_t width() const { return no_data_slot() + 1; }

  /// An L2 ball lies in an L1 ball that is wider by the root of the width.
  Outline outline() const {
    const double widening = lies_in_l1() ? 1 : std::sqrt(static_cast<double>(width()));
    return {width(), ball_ == Ball::l2_positive || !bins_.empty() ? 0 : size_,
            static_cast<std::int64_t>(std::ceil(widening * grid_steps))};
  }

  // Places among the steps.
  std::size_t slot(std::size_t label) const { return slots_.at(label); }
  std::size_t headroom_slot() const { return size_; }
  std::size_t clipped_slot() const { return size_ + (has_headroom() ? 1 : 0); }
  std::size_t far_clipped_slot() const { return clipped_slot() + 1; }
  std::size_t no_data_slot() const { return clipped_slot() + (can_clip() ? 2 : 0); }

  /// What `grid_steps` steps of a value amount to. Its noise grows in proportion.
  double reach(std::size_t index) const {
    if (allotments_.empty()) return radius_;
    return (allotments_[index].cap - centre(index)) * grid_steps / static_cast<double>(room(index));
  }

  /// From a label's steps, or a mean of them, back to the query's unit.
  double value(std::size_t index, double steps) const {
    return centre(index) + steps / grid_steps * reach(index);
  }

  /// What a vector stands for, a value for each label.
  Eigen::VectorXd values(const BoundedVector& vector) const {
    Eigen::VectorXd values(size_);
    for (std::size_t label = 0; double& entry : values) {
      entry = value(label, static_cast<double>(vector.steps()[slot(label)]));
      ++label;
    }
    return values;
  }

  /// Takes anything. A vector of the wrong size, with a value that is not finite, or with one below
  /// zero in a ball that has none, is no data.
  HXAI_INLINE BoundedVector enforce(const Eigen::VectorXd& values) const {
    std::vector<std::int64_t> steps(width());
    BallFiller filler{ball_};
    const bool must_be_positive = ball_ == Ball::l2_positive && bins_.empty();
    if (std::cmp_not_equal(values.size(), inputs_) || !values.allFinite() ||
        (must_be_positive && (values.array() < 0).any())) {
      steps[no_data_slot()] = filler.take(grid_steps);
      return {std::move(steps), ball_, outline()};
    }
    const auto [fractions, times_cap] = fractions_of({values.begin(), values.end()});
    if (times_cap > 1)
      steps[times_cap > 2 ? far_clipped_slot() : clipped_slot()] = filler.take(clipped_steps());
    for (std::size_t label = 0; label < size_; ++label) {
      const auto toward_zero = static_cast<std::int64_t>(fractions[label] * grid_steps);
      steps[slot(label)] = filler.take(std::clamp(toward_zero, -room(label), room(label)));
    }
    if (has_headroom()) steps[headroom_slot()] = filler.take(filler.headroom());
    return {std::move(steps), ball_, outline()};
  }

  /// Whether a bounded vector, or a mean of them, can turn into these steps by moving at most
  /// `noise` in each.
  template <class Steps>
  bool could_give(const Steps& steps, double noise) const {
    std::vector<double> least(steps.size());
    for (std::size_t at = 0; at < steps.size(); ++at) {
      const auto value = static_cast<double>(steps[at]);
      if (at >= size_ && value < -noise) return false;
      least[at] = std::max(0.0, std::abs(value) - noise);
    }
    return norm_in(lies_in_l1() ? Ball::l1 : ball_, least) <= grid_steps;
  }

  friend bool operator==(const Bound&, const Bound&) = default;

 private:
  Bound(std::size_t size, double radius, bool is_shares)
      : size_{size}, radius_{radius}, is_shares_{is_shares}, slots_(size) {
    std::iota(slots_.begin(), slots_.end(), 0);
  }

  /// Shares are scaled in L1, whatever their ball.
  bool lies_in_l1() const { return ball_ == Ball::l1 || (is_shares_ && allotments_.empty()); }

  static double norm_in(Ball ball, std::span<const double> values) {
    double norm = 0;
    for (const double value : values)
      norm = ball == Ball::l1 ? norm + std::abs(value) : std::hypot(norm, value);
    return norm;
  }

  /// Each value as a part of `grid_steps`, and how many times its cap the vector was.
  std::pair<std::vector<double>, double> fractions_of(std::vector<double> fitted) const {
    if (!bins_.empty()) {
      const auto bin = std::lower_bound(bins_.begin(), bins_.end() - 1, norm_of(fitted));
      fitted.assign(size_, 0);
      fitted[static_cast<std::size_t>(bin - bins_.begin())] = 1;
    }
    double times_cap = has_headroom() ? norm_of(fitted) / radius_ : 0;
    if (is_shares_ && !is_votes_) scale_to(fitted, radius_, Ball::l1);
    if (times_cap > 1) scale_to(fitted, radius_, ball_);
    for (std::size_t label = 0; label < size_; ++label) {
      const double most = static_cast<double>(room(label)) / grid_steps;
      if (!allotments_.empty() && !is_votes_)
        times_cap = std::max(times_cap, std::abs(fitted[label]) / allotments_[label].cap);
      fitted[label] = std::clamp((fitted[label] - centre(label)) / reach(label), -most, most);
    }
    const double flag = static_cast<double>(clipped_steps()) / grid_steps;
    const double beside_flag = ball_ == Ball::l1 ? 1 - flag : std::sqrt(1 - flag * flag);
    if (times_cap > 1 && norm_of(fitted) > beside_flag) scale_to(fitted, beside_flag, ball_);
    return {std::move(fitted), times_cap};
  }

  static void scale_to(std::vector<double>& values, double wanted, Ball ball) {
    double largest = 0;
    for (const double value : values) largest = std::max(largest, std::abs(value));
    if (largest == 0) return;
    for (double& value : values)
      value /= largest;  // so that the norm neither overflows nor vanishes
    const double norm = norm_in(ball, values);
    for (double& value : values) value = value / norm * wanted;
  }

  /// A share is never negative, so its steps start from half its cap, which halves its noise.
  double centre(std::size_t index) const {
    return is_shares_ && !allotments_.empty() ? allotments_[index].cap / 2 : 0;
  }

  std::int64_t room(std::size_t index) const {
    if (allotments_.empty()) return grid_steps;
    const std::int64_t parts = allotments_[index].parts;
    return ball_ == Ball::l1 ? grid_steps * parts / all_parts_
                             : floor_root(grid_steps * grid_steps / all_parts_ * parts);
  }

  std::size_t size_;
  std::size_t inputs_ = size_;
  double radius_;
  bool is_shares_;
  bool is_votes_ = false;
  Ball ball_ = Ball::l1;
  std::vector<std::size_t> slots_;
  std::vector<double> bins_;
  std::vector<Allotment> allotments_;
  std::int64_t all_parts_ = 0;
};

}  // namespace hxai
