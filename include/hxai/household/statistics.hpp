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
inline Layout layout_for(const Readings& readings, const Query& query) {
  if (const auto& clock = readings.timeline().time_zone.name(); clock != query.scope().time_zone) {
    throw InputError{"the household's clock is " + clock + ", not " + query.scope().time_zone};
  }
  return {readings.categories(), query};
}

namespace detail {

/// A row counts by how much of it lies inside.
inline double mean_inside(const Window& window, const Observations& observed,
                          const Eigen::VectorXd& values) {
  double sum = 0;
  double seconds = 0;
  for (Eigen::Index row = 0; const auto time : observed.times_of_day) {
    const auto inside = static_cast<double>(window.overlap(time, observed.step).count());
    sum += inside * values[row++];
    seconds += inside;
  }
  if (seconds == 0)
    throw std::runtime_error{"no complete reading lies in the window " + to_string(window)};
  return sum / seconds;
}

inline Eigen::VectorXd by_time(std::chrono::minutes step, const Observations& observed,
                               const Eigen::VectorXd& values) {
  Eigen::VectorXd means(whole_day / step);
  for (Eigen::Index part = 0; part < means.size(); ++part) {
    means[part] = mean_inside({part * step, (part + 1) * step}, observed, values);
  }
  return means;
}

inline Eigen::VectorXd summarize_shap(const Explanation& explanation, const Observations& observed,
                                      const Categories& categories, const Question& question,
                                      const Layout& layout) {
  const Eigen::MatrixXd& shap = explanation.values;
  if (explanation.link != Link::identity && !layout.bound().is_shares()) {
    throw std::runtime_error{"the explanation is in " + to_string(explanation.link) +
                             " units, not " + layout.unit()};
  }
  if (shap.rows() != observed.data.target.size() || shap.cols() != observed.data.players.count()) {
    throw std::runtime_error{"the explanation does not have a value for each row and player"};
  }
  if (const auto* appliance = std::get_if<Appliance>(&question)) {
    return by_time(appliance->step, observed,
                   shap.col(static_cast<Eigen::Index>(categories.index_of(appliance->category))));
  }
  const auto* drivers = std::get_if<Drivers>(&question);
  Eigen::VectorXd by_label = Eigen::VectorXd::Zero(std::ssize(layout.labels()));
  for (Eigen::Index player = 0; player < shap.cols(); ++player) {
    const Eigen::VectorXd values = shap.col(player);
    by_label[static_cast<Eigen::Index>(layout.label_of(static_cast<std::size_t>(player)))] +=
        drivers != nullptr ? mean_inside(drivers->window, observed, values)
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
            ? detail::by_time(granularity_of(query.question()), observed, observed.data.target)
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
