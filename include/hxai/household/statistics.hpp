#pragma once

#include <chrono>
#include <cstddef>
#include <exception>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>

#include <Eigen/Core>

#include <hxai/agreement/layout.hpp>
#include <hxai/agreement/query.hpp>
#include <hxai/explain/explainer.hpp>
#include <hxai/household/features.hpp>
#include <hxai/household/readings.hpp>

namespace hxai {

/// A household's answer to a query before bound and noise. It is private.
struct Statistic {
  Eigen::VectorXd values;                ///< One for each label of the query's layout.
  std::optional<std::string> failure{};  ///< Why the values are zero, if they could not be found.
};

/// The layout of an answer from these readings. Throws InputError if the query does not fit what
/// was declared of them; it looks at no value.
inline Layout layout_for(const Categories& categories, const TimeZone& clock, const Query& query) {
  if (clock.name() != query.scope().time_zone) {
    throw InputError{"the household's clock is " + clock.name() + ", not " +
                     query.scope().time_zone};
  }
  return {categories, query};
}

inline Layout layout_for(const Readings& readings, const Query& query) {
  return layout_for(readings.categories(), readings.timeline().time_zone, query);
}

namespace detail {

inline void check_shape(const Explanation& explanation, const Observations& observed) {
  if (explanation.values.rows() != observed.data.target.size() ||
      explanation.values.cols() != observed.data.players.count()) {
    throw std::runtime_error{"the explanation does not have a value for each row and player"};
  }
}

inline void check_units(const Explanation& explanation, const std::string& unit) {
  if (explanation.link == Link::identity) return;
  throw std::runtime_error{"the explanation is in " + to_string(explanation.link) + " units, not " +
                           unit};
}

inline Eigen::VectorXd summarize_shap(const Explanation& explanation, const Observations& observed,
                                      const Categories& categories, const Question& question,
                                      const Layout& layout) {
  const Eigen::MatrixXd& shap = explanation.values;
  if (!layout.bound().is_shares()) check_units(explanation, layout.unit());
  check_shape(explanation, observed);
  if (const auto* appliance = std::get_if<Appliance>(&question)) {
    return observed.by_time(
        appliance->step,
        shap.col(static_cast<Eigen::Index>(categories.index_of(appliance->category))));
  }
  const auto* drivers = std::get_if<Drivers>(&question);
  Eigen::VectorXd by_label = Eigen::VectorXd::Zero(std::ssize(layout.labels()));
  for (Eigen::Index player = 0; player < shap.cols(); ++player) {
    const Eigen::VectorXd values = shap.col(player);
    by_label[static_cast<Eigen::Index>(layout.label_of(static_cast<std::size_t>(player)))] +=
        drivers != nullptr ? observed.mean_inside(drivers->window, values)
                           : values.cwiseAbs().mean();
  }
  return by_label;
}

}  // namespace detail

/// Never throws for what the readings hold or what the explainer does: either would tell the asker
/// something about the household.
template <Explainer E>
Statistic statistic_of(const Readings& readings, const E& explainer, const Query& query,
                       const Layout& layout) {
  const Eigen::VectorXd zero = Eigen::VectorXd::Zero(std::ssize(layout.labels()));
  try {
    const Observations observed = observe(readings, query.scope());
    const Eigen::VectorXd values =
        query.kind() == QueryKind::profile
            ? observed.by_time(granularity_of(query.question()), observed.data.target)
            : detail::summarize_shap(explainer.explain(observed.data), observed,
                                     readings.categories(), query.question(), layout);
    if (!values.allFinite()) return {zero, "the explanation is not finite"};
    return {values};
  } catch (const std::exception& error) {
    return {zero, error.what()};
  } catch (...) {
    return {zero, "the explainer threw an exception of an unknown type"};
  }
}

/// What a vector stands for once it is bounded, without its headroom.
inline Eigen::VectorXd bounded_values(const Layout& layout, const BoundedVector& vector) {
  Eigen::VectorXd values(layout.labels().size());
  for (std::size_t label = 0; double& value : values) {
    value = layout.bound().value(label, static_cast<double>(vector.steps()[label]));
    ++label;
  }
  return values;
}

}  // namespace hxai
