#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <ostream>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include <hxai/core/text_table.hpp>
#include <hxai/privacy/accuracy.hpp>
#include <hxai/privacy/bound.hpp>
#include <hxai/query/series.hpp>
#include <hxai/zone/findings.hpp>

namespace hxai {

/// Give two of households, epsilon and accuracy.
struct PlanGoal {
  std::optional<std::size_t> households{};
  std::optional<Epsilon> epsilon{};
  std::optional<double> accuracy{};  ///< The half-width of one value's 95% interval.
  Trust trust = Trust::local;
  double radius = 1;  ///< The cap, or 1 for shares.
  std::size_t labels = 8;
  Epsilon budget{6.73};
  Mechanism mechanism = LaplaceMechanism{};
  /// The plan is then for one of so many answers that cost the epsilon together. Unless a mechanism
  /// is named, it has the best of the library's within `delta`.
  std::optional<std::uint32_t> series{};
  double delta = usual_series_delta;
  bool are_shares = radius == 1;  ///< Gaussian noise is less for those than under a cap of 1.
};

/// What a query would give. It follows from public facts, so it costs nothing.
struct Plan {
  Trust trust;
  bool feasible;  ///< If not, this is the nearest that the limits on epsilon and cohort allow.
  std::size_t households;
  Epsilon epsilon;
  double accuracy;
  double deviation;       ///< Of one value.
  double least_gap;       ///< The smallest gap between two values that is claimed as an order.
  double error_bound;     ///< The paper's bound on the mean absolute deviation, summed over labels.
  std::int64_t queries;   ///< That the budget pays for.
  std::uint32_t answers;  ///< That each of those buys.
  std::string mechanism;
  double delta;
};

namespace detail {

inline double accuracy_of(const PlanGoal& goal, Epsilon epsilon, std::size_t households) {
  return predicted_noise(goal.radius, epsilon, households, goal.trust, goal.mechanism).half_width();
}

inline std::size_t fewest_households(const PlanGoal& goal) {
  std::size_t too_few = 0;
  std::size_t enough = max_cohort;
  while (enough - too_few > 1) {
    const std::size_t middle = (too_few + enough) / 2;
    (accuracy_of(goal, *goal.epsilon, middle) <= *goal.accuracy ? enough : too_few) = middle;
  }
  return enough;
}

inline void check(const PlanGoal& goal) {
  if ((goal.households ? 1 : 0) + (goal.epsilon ? 1 : 0) + (goal.accuracy ? 1 : 0) != 2) {
    throw InputError{"a plan takes exactly two of households, epsilon and accuracy"};
  }
  if (goal.accuracy && (!std::isfinite(*goal.accuracy) || *goal.accuracy <= 0)) {
    throw InputError{"the accuracy must be above 0, not " + shortest(*goal.accuracy)};
  }
  if (goal.labels == 0 || goal.labels > Categories::max_size) {
    throw InputError{concat("a plan is for 1 to ", Categories::max_size, " labels")};
  }
  check_cohort_size(goal.households.value_or(0));
  Bound::check_cap(goal.radius);
}

inline std::string remarks_on(const Plan& plan) {
  std::vector<std::string> remarks;
  if (plan.answers > 1)
    remarks.push_back(concat("each of ", plan.answers, " answers, ", plan.mechanism, " noise",
                             and_delta(plan.delta)));
  if (!plan.feasible) remarks.emplace_back("out of reach; this is the nearest");
  return join(remarks, "; ");
}

inline Plan plan_as_named(const PlanGoal& goal) {
  const std::size_t households = goal.households ? *goal.households : fewest_households(goal);
  const auto accuracy_at = [&](Epsilon each) { return accuracy_of(goal, each, households); };
  const Epsilon epsilon = goal.epsilon ? *goal.epsilon : least_epsilon(accuracy_at, *goal.accuracy);
  const ErrorLaw noise =
      predicted_noise(goal.radius, epsilon, households, goal.trust, goal.mechanism);
  const double accuracy = noise.half_width();
  return {.trust = goal.trust,
          .feasible = accuracy <= goal.accuracy.value_or(accuracy) * (1 + 1e-9),
          .households = households,
          .epsilon = epsilon,
          .accuracy = accuracy,
          .deviation = noise.deviation(),
          .least_gap = 2 * noise.simultaneous_half_width(goal.labels),
          .error_bound = static_cast<double>(goal.labels) * noise.mean_deviation_bound(),
          .queries = goal.budget.millionths() / epsilon.millionths(),
          .answers = goal.mechanism.facts().answers,
          .mechanism = goal.mechanism.name(),
          .delta = goal.mechanism.delta()};
}

}  // namespace detail

/// From two of households, epsilon and accuracy, the third. It uses no data.
inline Plan plan(PlanGoal goal) {
  detail::check(goal);
  if (!goal.series) return detail::plan_as_named(goal);
  std::vector<Plan> plans;
  for (const Mechanism& mechanism : choices_for(goal.mechanism, goal.delta)) {
    goal.mechanism = mechanism.shared(*goal.series, goal.are_shares);
    if (goal.mechanism.facts().answers < *goal.series)
      throw InputError{"the " + mechanism.name() + " mechanism serves no series"};
    plans.push_back(detail::plan_as_named(goal));
  }
  return std::ranges::min(plans, {}, [](const Plan& one) {
    return std::tuple{!one.feasible, one.households, one.epsilon, one.deviation};
  });
}

inline std::ostream& operator<<(std::ostream& out, std::span<const Plan> plans) {
  TextTable table{"lrrrrrrrl",
                  {"trust", "households", "epsilon", "accuracy", "noise sd", "least gap",
                   "error bound", "queries"}};
  for (const auto& plan : plans) {
    const int decimals = decimals_for(plan.accuracy) + 1;
    table.add({to_string(plan.trust), concat(plan.households), to_string(plan.epsilon),
               "±" + format_fixed(plan.accuracy, decimals), format_fixed(plan.deviation, decimals),
               format_fixed(plan.least_gap, decimals), format_fixed(plan.error_bound, decimals),
               concat(plan.queries), detail::remarks_on(plan)});
  }
  return out << table
             << "\n  accuracy: the 95% interval of one value, in the cap's unit or as a share\n"
                "  least gap: between two estimates, for their order to be claimed\n"
                "  error bound: the paper's, on the mean absolute error of the zone's mean, summed "
                "over labels\n"
                "  queries: how many of these a household's budget pays for\n";
}

}  // namespace hxai
