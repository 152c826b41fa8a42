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
  Eigen::VectorXd values;  ///< What the layout's bound takes. None at all is "no data".
  std::optional<std::string> failure{};  ///< Why there are none.
  std::exception_ptr fault{};  ///< If that is the machine or the explainer, and not the readings.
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

inline void check_units(const Explanation& explanation) {
  if (explanation.link == Link::identity) return;
  throw std::runtime_error{"the explanation is in " + to_string(explanation.link) +
                           " units, not kW or money"};
}

inline Eigen::VectorXd summarize_shap(const Explanation& explanation, const Observations& observed,
                                      const Categories& categories, const Question& question,
                                      const Layout& layout) {
  const Eigen::MatrixXd& shap = explanation.values;
  if (has_cap(question)) check_units(explanation);
  check_shape(explanation, observed);
  if (const auto* appliance = std::get_if<Appliance>(&question)) {
    return observed.by_time(
        appliance->step,
        shap.col(static_cast<Eigen::Index>(categories.index_of(appliance->category))));
  }
  const auto* drivers = std::get_if<Drivers>(&question);
  Eigen::VectorXd by_label =
      Eigen::VectorXd::Zero(static_cast<Eigen::Index>(layout.bound().inputs()));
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
  try {
    const Observations observed = observe(readings, query.scope());
    const Eigen::VectorXd values =
        query.kind() == QueryKind::profile
            ? observed.by_time(granularity_of(query.question()), observed.data.target)
            : detail::summarize_shap(explainer.explain(observed.data), observed,
                                     readings.categories(), query.question(), layout);
    if (!values.allFinite()) return {{}, "the explanation is not finite"};
    return {values};
  } catch (const NoData& lack) {
    return {{}, lack.what()};
  } catch (const std::exception& error) {
    return {{}, error.what(), std::current_exception()};
  } catch (...) {
    return {{}, "the explainer threw an exception of an unknown type", std::current_exception()};
  }
}

}  // namespace hxai
