#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <hxai/agreement/layout.hpp>
#include <hxai/agreement/query.hpp>
#include <hxai/core/calendar.hpp>
#include <hxai/privacy/noise_sum.hpp>

namespace hxai {

inline std::size_t position_of(const std::vector<std::string>& labels, std::string_view label) {
  const auto found = std::ranges::find(labels, label);
  if (found == labels.end())
    throw InputError{concat("there is no label ", quote(label), " among ", join(labels))};
  return static_cast<std::size_t>(found - labels.begin());
}

/// A zone's answer: an unbiased estimate of the mean of the answering households' bounded vectors.
/// It is made from releases alone, so it is safe to publish.
struct ZoneEstimate {
  /// `steps` is the mean on the grid, and `error` its law as a fraction of `grid_steps`.
  ZoneEstimate(Query asked, const Layout& layout, const std::vector<double>& steps, NoiseSum error)
      : query{std::move(asked)},
        quantity{layout.quantity()},
        unit{layout.unit()},
        labels{layout.labels()},
        mean(labels.size()),
        reach(labels.size()),
        noise{std::move(error)} {
    const Bound& bound = layout.bound();
    for (std::size_t label = 0; label < labels.size(); ++label) {
      mean[static_cast<Eigen::Index>(label)] = bound.value(label, steps[label]);
      reach[static_cast<Eigen::Index>(label)] = bound.reach(label);
    }
    if (bound.has_headroom()) headroom = bound.value(labels.size(), steps.back());
    half_width = reach * noise.half_width();
  }

  Query query;                                 ///< For a region, that of one of its zones.
  std::string zone = query.scope().zone;       ///< Or a region's name.
  std::optional<Trust> trust = query.trust();  ///< None for a region whose zones differ in it.
  std::string quantity;
  std::string unit;
  std::size_t households = 0;
  std::shared_ptr<const std::vector<PublicKey>> members;  ///< Their keys, which are public.
  Epsilon least_epsilon = query.epsilon();                ///< Among the households' own.
  Epsilon most_epsilon = query.epsilon();
  Date answered{};  ///< When the latest release was drawn.

  std::vector<std::string> labels;
  Eigen::VectorXd mean;
  Eigen::VectorXd half_width;      ///< Of each value's own 95% interval.
  std::optional<double> headroom;  ///< The mean of the radius minus a vector's norm, as noisy.

  Eigen::VectorXd reach;  ///< A value's error is its reach times a draw from `noise`.
  NoiseSum noise;

  /// One label's estimate and 95% interval.
  struct Value {
    double mean;
    double low;
    double high;
  };

  Value operator[](std::string_view label) const {
    const auto at = static_cast<Eigen::Index>(position_of(labels, label));
    return {mean[at], mean[at] - half_width[at], mean[at] + half_width[at]};
  }

  Eigen::VectorXd low() const { return mean - half_width; }
  Eigen::VectorXd high() const { return mean + half_width; }
};

inline std::vector<double> mean_of(std::span<const std::int64_t> sums, std::size_t households) {
  std::vector<double> mean;
  mean.reserve(sums.size());
  for (const auto sum : sums)
    mean.push_back(static_cast<double>(sum) / static_cast<double>(households));
  return mean;
}

/// Throws InputError unless an aggregator's published sum fits the query.
template <class Sum>
void check_answers(const Query& query, const Layout& layout, const Sum& sum) {
  if (sum.query != query.id()) throw InputError{"a sum answers another query"};
  if (sum.labels != layout.digest() || sum.values.size() != layout.bound().width()) {
    throw InputError{"a sum is for another list of categories"};
  }
  if (sum.cohort.size() < query.scope().min_cohort)
    throw InputError{"a sum is of less than the minimum cohort"};
}

}  // namespace hxai
