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
///
/// The steps hold a value for each label; then the headroom, under a shared cap; under any cap, a
/// flag for a vector up to twice as large and one for a larger; and last "no data". The flags lie
/// inside the ball, so they cost no sensitivity.
class Bound {
 public:
  /// An allotment takes at least one such part of epsilon, which leaves it 2^20 steps.
  static constexpr std::int64_t max_parts = grid_steps >> 20;
  /// What a clipped vector gives up to say so. Others keep the whole ball, so noise does not grow.
  static constexpr std::int64_t clipped_steps = grid_steps / 8;

  /// The vector is divided by its L1 norm.
  static Bound shares(std::size_t size) { return {size, 1, true}; }

  /// A vector past the cap is scaled down to 7/8 of it. Any other reports its headroom.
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
  /// The largest L1 norm of a vector that is not clipped.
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

  /// Takes anything. A vector of the wrong size, or with a value that is not finite, is no data.
  HXAI_INLINE BoundedVector enforce(const Eigen::VectorXd& values) const {
    std::vector<std::int64_t> steps(width());
    if (std::cmp_not_equal(values.size(), inputs_) || !values.allFinite()) {
      steps[no_data_slot()] = grid_steps;
      return BoundedVector{std::move(steps)};
    }
    const auto [fractions, times_cap] = fractions_of(values);
    std::int64_t unused = grid_steps;
    if (times_cap > 1) {
      steps[times_cap > 2 ? far_clipped_slot() : clipped_slot()] = clipped_steps;
      unused -= clipped_steps;
    }
    for (std::size_t label = 0; label < size_; ++label) {
      // Toward zero. The guarantee rests on the integer clamp, not on the floating point before it.
      const std::int64_t most = std::min(unused, room(label));
      steps[slot(label)] =
          std::clamp(static_cast<std::int64_t>(fractions[label] * grid_steps), -most, most);
      unused -= std::abs(steps[slot(label)]);
    }
    if (has_headroom()) steps[headroom_slot()] = unused;
    return BoundedVector{std::move(steps)};
  }

  /// Whether a bounded vector, or a mean of them, can turn into these steps by moving at most
  /// `noise` in each.
  template <class Steps>
  bool could_give(const Steps& steps, double noise) const {
    double norm = 0;
    for (std::size_t at = 0; at < steps.size(); ++at) {
      const auto value = static_cast<double>(steps[at]);
      if (at >= size_ && value < -noise) return false;
      norm += std::max(0.0, std::abs(value) - noise);
    }
    return norm <= grid_steps;
  }

  friend bool operator==(const Bound&, const Bound&) = default;

 private:
  Bound(std::size_t size, double radius, bool is_shares)
      : size_{size}, radius_{radius}, is_shares_{is_shares}, slots_(size) {
    std::iota(slots_.begin(), slots_.end(), 0);
  }

  /// Each value as a part of `grid_steps`, and how many times its cap the vector was.
  std::pair<std::vector<double>, double> fractions_of(const Eigen::VectorXd& values) const {
    std::vector<double> fitted(values.begin(), values.end());
    if (!bins_.empty()) {
      const auto bin = std::lower_bound(bins_.begin(), bins_.end() - 1, values.lpNorm<1>());
      fitted.assign(size_, 0);
      fitted[static_cast<std::size_t>(bin - bins_.begin())] = 1;
    }
    double times_cap = has_headroom() ? values.lpNorm<1>() / radius_ : 0;
    if ((is_shares_ && !is_votes_) || times_cap > 1) scale_to(fitted, radius_);
    double norm = 0;
    for (std::size_t label = 0; label < size_; ++label) {
      const double most = static_cast<double>(room(label)) / grid_steps;
      if (!allotments_.empty() && !is_votes_)
        times_cap = std::max(times_cap, std::abs(fitted[label]) / allotments_[label].cap);
      fitted[label] = std::clamp((fitted[label] - centre(label)) / reach(label), -most, most);
      norm += std::abs(fitted[label]);
    }
    constexpr double beside_flag = 1 - static_cast<double>(clipped_steps) / grid_steps;
    if (times_cap > 1 && norm > beside_flag) scale_to(fitted, beside_flag);
    return {std::move(fitted), times_cap};
  }

  static void scale_to(std::vector<double>& values, double wanted) {
    double largest = 0;
    for (const double value : values) largest = std::max(largest, std::abs(value));
    if (largest == 0) return;
    double norm = 0;  // in units of the largest, so that it neither overflows nor vanishes
    for (const double value : values) norm += std::abs(value) / largest;
    for (double& value : values) value = value / largest / norm * wanted;
  }

  /// A share is never negative, so its steps start from half its cap, which halves its noise.
  double centre(std::size_t index) const {
    return is_shares_ && !allotments_.empty() ? allotments_[index].cap / 2 : 0;
  }

  std::int64_t room(std::size_t index) const {
    return allotments_.empty() ? grid_steps : grid_steps * allotments_[index].parts / all_parts_;
  }

  std::size_t size_;
  std::size_t inputs_ = size_;
  double radius_;
  bool is_shares_;
  bool is_votes_ = false;
  std::vector<std::size_t> slots_;
  std::vector<double> bins_;
  std::vector<Allotment> allotments_;
  std::int64_t all_parts_ = 0;
};

}  // namespace hxai
