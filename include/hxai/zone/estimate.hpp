#pragma once

#include <cmath>
#include <cstddef>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <hxai/core/calendar.hpp>
#include <hxai/privacy/accuracy.hpp>
#include <hxai/privacy/error_law.hpp>
#include <hxai/query/layout.hpp>
#include <hxai/query/query.hpp>
#include <hxai/zone/ratio.hpp>

namespace hxai {

/// The mean of what some households released.
struct ReleasedMean {
  std::vector<double> steps;
  ErrorLaw noise;  ///< The law of each step's error, as a fraction of `grid_steps`.
  std::size_t households = 0;
  std::size_t earlier = 0;  ///< Of them, those whose release is in format 1, which has no flags.
};

/// A zone's answer: an estimate of the mean bounded vector of the households that have data. It is
/// made from releases alone, so it is safe to publish.
struct ZoneEstimate {
  /// An estimate and its 95% interval.
  struct Value {
    double mean;
    double low;
    double high;
  };

  /// An aggregator makes one from `mean_of` its sums; docs/reference/api.md shows how.
  ZoneEstimate(Query asked, const Layout& layout, ReleasedMean released_mean)
      : query{std::move(asked)},
        quantity{layout.quantity()},
        unit{layout.unit()},
        labels{layout.labels()},
        has_usual{layout.has_usual()},
        bound{layout.bound()} {
    estimate_from(std::move(released_mean));
  }

  Query query;                            ///< For a region, that of one of its zones.
  std::string zone = query.scope().zone;  ///< Or a region's name.
  std::optional<Period> period =
      query.scope().period;                    ///< Or from the first to the last that is pooled.
  std::size_t pooled = 1;                      ///< How many answers it is the mean of.
  std::optional<Trust> trust = query.trust();  ///< None for a region whose zones differ in it.
  std::string mechanism = query.scope().mechanism.name();  ///< Or "mixed", likewise.
  std::string quantity;
  std::string unit;
  std::size_t households = 0;
  std::size_t earlier = 0;  ///< Households that answered in format 1. They count as having data.
  std::size_t refused = 0;  ///< Households left out, as no honest box could have sent their values.
  std::vector<PublicKey> refused_keys;  ///< Theirs, in a zone's own answer under split trust.
  std::shared_ptr<const std::vector<PublicKey>> members;  ///< The keys of those that count.
  /// How many answered at each, from which the noise follows. Empty if it is made of other
  /// estimates.
  std::map<Epsilon, std::size_t> epsilons;
  Weighting weighting = Weighting::plain;
  Epsilon least_epsilon = query.epsilon();  ///< Among the households' own.
  Epsilon most_epsilon = query.epsilon();
  /// What they paid beforehand to size the cap.
  Epsilon sizing_epsilon = query.scope().sized_with.value_or(Epsilon{});
  double delta = (query.scope().sized_with ? 2 : 1) * query.scope().mechanism.delta();  ///< In all.
  bool is_cap_unchecked = false;  ///< Nobody declared it, and sizing could have missed many homes.
  Date answered{};                ///< When the latest release was drawn.

  std::vector<std::string> labels;
  bool has_usual;            ///< Whether the first is the average that the others add to.
  Eigen::VectorXd mean;      ///< Over those with data, or `released` if noise hides how many have.
  Eigen::VectorXd released;  ///< Over all, with zero for those without. It is unbiased for that.
  Eigen::VectorXd half_width;  ///< Of each value's 95% interval, which need not centre on the mean.

  std::optional<Value> with_data;    ///< As a fraction of the households; none if all are earlier.
  std::optional<Value> clipped;      ///< Likewise, as a fraction of those with data.
  std::optional<Value> far_clipped;  ///< Likewise, those past twice the cap.
  std::optional<double> headroom;  ///< The mean of the radius less a vector's norm, under one cap.

  Bound bound;
  std::vector<double> steps;  ///< The mean as it was released.
  ErrorLaw noise;             ///< Of each of those, as a fraction of `grid_steps`.

  Value operator[](std::string_view label) const {
    return at(position_of("label", labels, label), margin_);
  }
  Eigen::VectorXd low() const { return each(&Value::low); }
  Eigen::VectorXd high() const { return each(&Value::high); }

  /// Whether the households with data can be told from none. If not, intervals span the bound.
  bool shows_data() const { return !with_data || with_data->low > 0; }

  /// Whether the values are parts of the target, or of how far that is above its average.
  bool adds_up() const {
    const Values values = query.question().facts().values;
    return !bound.is_shares() &&
           (values == Values::parts_of_excess || values == Values::parts_of_target);
  }
  bool is_whole_target() const {
    return adds_up() && query.question().facts().values == Values::parts_of_target;
  }

  /// The headroom as a fraction of the radius, if the bound has any.
  Value unused() const { return in_slot(bound.headroom_slot(), margin_); }

  /// With the interval that follows if each error stays within `margin`, in the unit of `noise`.
  Value at(std::size_t label, double margin) const {
    const auto [middle, low, high] = in_slot(bound.slot(label), margin);
    return {bound.value(label, middle * grid_steps), bound.value(label, low * grid_steps),
            bound.value(label, high * grid_steps)};
  }

  /// The sum of the values, under a cap.
  Value total() const {
    const auto [sum, reach] = summed_steps();
    const auto [middle, low, high] = over_data(sum / reach, margin_);
    return {middle * reach, low * reach, high * reach};
  }

  /// A value as a fraction of that sum. Nothing unless the sum is clearly above zero.
  std::optional<Value> part_of_total(std::size_t label) const {
    const auto [sum, reach] = summed_steps();
    const double own = bound.reach(label);
    const double part = steps[bound.slot(label)] * own;
    const auto [low, high] =
        ratio_interval(part, sum, margin_ * grid_steps * own, std::pow(reach / own, 2), true);
    return std::isfinite(low) ? std::optional{Value{part / sum, low, high}} : std::nullopt;
  }

  /// From one home to all that answered, as if those without data were like the others.
  Value for_all(const Value& value) const {
    const auto homes = static_cast<double>(households);
    return {homes * value.mean, homes * value.low, homes * value.high};
  }

  /// Of a value's error, to first order.
  double deviation(std::size_t label) const {
    const double alone = noise.deviation() * bound.reach(label);
    if (!is_divided()) return alone;
    return alone * std::hypot(1, in_slot(bound.slot(label), margin_).mean) / data_share();
  }

  /// How many households answered at each, and how their mean was weighted.
  void note_epsilons(const std::map<Epsilon, std::size_t>& counts, Weighting used) {
    epsilons = counts;
    weighting = used;
    least_epsilon = counts.begin()->first;
    most_epsilon = counts.rbegin()->first;
    if (used == Weighting::precision) quantity += ", weighted by precision";
  }

  /// Sets every figure.
  void estimate_from(ReleasedMean from) {
    steps = std::move(from.steps);
    noise = std::move(from.noise);
    households = from.households;
    earlier = from.earlier;
    margin_ = noise.half_width();
    with_data = clipped = far_clipped = std::nullopt;
    if (households == 0 || earlier < households) {
      with_data = fraction({data_share(), data_share() - margin_, data_share() + margin_});
      clipped = far_clipped = Value{};
    }
    if (with_data && bound.can_clip()) {
      clipped = flagged({bound.clipped_slot(), bound.far_clipped_slot()});
      far_clipped = flagged({bound.far_clipped_slot()});
    }
    if (bound.has_headroom()) headroom = unused().mean * bound.radius();
    mean = released = each(&Value::mean);
    for (std::size_t label = 0; double& value : released) {
      const double centre = bound.value(label, 0);
      value = bound.value(label, steps[bound.slot(label)]) -
              (with_data ? 1 - data_share() : 0) * centre;
      ++label;
    }
    half_width = (high() - low()) / 2;
  }

 private:
  static Value fraction(const Value& value, double scale = 1) {
    const auto within = [&](double part) { return std::clamp(scale * part, 0.0, 1.0); };
    return {within(value.mean), within(value.low), within(value.high)};
  }

  /// The sum of each value's steps times its reach, and the reach by which that sum's noise grows.
  std::pair<double, double> summed_steps() const {
    double sum = 0;
    double squares = 0;
    for (std::size_t label = 0; label < labels.size(); ++label) {
      sum += steps[bound.slot(label)] * bound.reach(label);
      squares += std::pow(bound.reach(label), 2);
    }
    return {sum, std::sqrt(squares)};
  }

  double data_share() const { return 1 - steps[bound.no_data_slot()] / grid_steps; }
  bool is_divided() const { return with_data && shows_data(); }

  /// The homes with any of those flags. Their sum is scaled to have the noise of one.
  Value flagged(std::initializer_list<std::size_t> slots) const {
    const double root = std::sqrt(static_cast<double>(slots.size()));
    double sum = 0;
    for (const auto slot : slots) sum += steps[slot];
    return fraction(over_data(sum / root, margin_),
                    root * grid_steps / static_cast<double>(bound.clipped_steps()));
  }

  Value in_slot(std::size_t slot, double margin) const { return over_data(steps[slot], margin); }

  /// From mean steps over all homes to a fraction of `grid_steps` over those with data.
  Value over_data(double mean_steps, double margin) const {
    const double part = mean_steps / grid_steps;
    if (!with_data) return {part, part - margin, part + margin};
    const double middle = is_divided() ? part / data_share() : part;
    const auto [low, high] = ratio_interval(part, data_share(), margin);
    // The truth lies in the ball, so no interval needs to reach far past it.
    return {middle, std::max(low, std::min(-1.0, middle - margin)),
            std::min(high, std::max(1.0, middle + margin))};
  }

  Eigen::VectorXd each(double Value::* field) const {
    Eigen::VectorXd values(labels.size());
    for (std::size_t label = 0; double& value : values) value = at(label++, margin_).*field;
    return values;
  }

  double margin_ = 0;  ///< The 95% half-width of `noise`.
};

}  // namespace hxai
