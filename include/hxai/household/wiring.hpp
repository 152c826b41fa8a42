#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include <Eigen/Core>

#include <hxai/core/categories.hpp>
#include <hxai/household/readings.hpp>
#include <hxai/meter/series.hpp>

namespace hxai {

/// What each of a household's meters measures. It lists the devices owned, so it is private.
struct Wiring {
  static constexpr std::string_view unmetered = "other";

  std::map<std::string, std::string> category_of_column;
  /// What the home takes from the grid, summed over phases or tariffs. Demand is that, plus
  /// generation, minus export; the part that no other column shows goes to "other".
  std::vector<std::string> total{};
  std::vector<std::string> generation{};
  std::vector<std::string> exported{};
  std::map<std::string, std::string> context_of_column{};  ///< Such as "price" or "weather".

  /// Those that are energy.
  std::vector<std::string> columns() const {
    std::vector<std::string> names;
    names.reserve(category_of_column.size());
    for (const auto& [column, category] : category_of_column) names.push_back(column);
    for (const auto* part : {&total, &generation, &exported})
      names.insert(names.end(), part->begin(), part->end());
    return names;
  }

  void check(const Categories& categories) const {
    for (const auto& [column, category] : category_of_column)
      static_cast<void>(categories.index_of(category));
    if (columns().empty()) throw InputError{"no columns are named"};
    if (total.empty() && generation.size() + exported.size() > 0)
      throw InputError{"generation and export need a total"};
    if (!total.empty() && !categories.contains(unmetered)) {
      throw InputError{"a total needs the category " + quote(unmetered) + " for unmetered load"};
    }
  }
};

namespace detail {

inline Eigen::VectorXd sum_of(const meter::Series& series, const std::vector<std::string>& names) {
  Eigen::VectorXd sum = Eigen::VectorXd::Zero(series.values.rows());
  for (const auto& name : names) sum += series.column(name);
  return sum;
}

inline Eigen::VectorXd unmetered_load(const meter::Series& series, const Wiring& wiring,
                                      const Eigen::VectorXd& metered, meter::Notes& notes) {
  // Meters differ on whether generation and export count as negative.
  const auto size_of = [&](const std::vector<std::string>& names) -> Eigen::VectorXd {
    const Eigen::VectorXd sum = sum_of(series, names);
    return (sum.array() < 0).count() > (sum.array() > 0).count() &&
                   (sum.array() > 0.05).count() == 0
               ? -sum
               : sum;
  };
  const Eigen::VectorXd total = sum_of(series, wiring.total);
  if (!wiring.exported.empty() && (total.array() < -0.01).any()) {
    throw InputError{
        "the total goes below zero, so it is a net meter, and export would count twice"};
  }
  const Eigen::ArrayXd rest =
      total + size_of(wiring.generation) - size_of(wiring.exported) - metered;
  if (const auto over = (rest < -1e-6).count(); over > 0) {
    notes.push_back(concat("the sub-meters add up to more than the demand in ", over, " of ",
                           rest.size(), " steps, where they are believed",
                           4 * over > rest.size()
                               ? "; check units, columns counted twice, and solar generation"
                               : ""));
  }
  return (rest < 0).select(0, rest);
}

}  // namespace detail

/// Sums a series' columns by category. A step that lacks one column lacks its category.
inline Readings readings_from(const meter::Series& series, const Wiring& wiring,
                              const Categories& categories, const TimeZone& clock,
                              meter::Notes& notes) {
  wiring.check(categories);
  Eigen::MatrixXd kwh = Eigen::MatrixXd::Zero(series.values.rows(), std::ssize(categories.names()));
  const auto category_named = [&](std::string_view name) {
    return kwh.col(static_cast<Eigen::Index>(categories.index_of(name)));
  };
  for (const auto& [column, category] : wiring.category_of_column)
    category_named(category) += series.column(column);
  if (!wiring.total.empty())
    category_named(Wiring::unmetered) +=
        detail::unmetered_load(series, wiring, kwh.rowwise().sum(), notes);

  Readings readings{categories, kwh, {series.start, series.step, clock}};
  std::map<std::string, Eigen::MatrixXd> contexts;
  for (const auto& [column, player] : wiring.context_of_column) {
    auto& values = contexts[player];
    values.conservativeResize(series.values.rows(), values.cols() + 1);
    values.rightCols(1) = series.column(column);
  }
  for (const auto& [player, values] : contexts) readings.add_context(player, values);
  return readings;
}

}  // namespace hxai
