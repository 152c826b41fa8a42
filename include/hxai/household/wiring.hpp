#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <hxai/core/categories.hpp>
#include <hxai/household/readings.hpp>
#include <hxai/meter/faults.hpp>
#include <hxai/meter/series.hpp>

namespace hxai {

/// What each of a household's meters measures. It lists the devices owned, so it is private.
struct Wiring {
  static constexpr std::string_view unmetered = unmetered_category;

  std::map<std::string, std::string> category_of_column;
  /// What the home takes from the grid, summed over phases or tariffs. Demand is that, plus
  /// generation, minus export; the part that no other column shows goes to "other".
  std::vector<std::string> total{};
  std::vector<std::string> generation{};
  std::vector<std::string> exported{};
  std::map<std::string, std::string> context_of_column{};  ///< Such as "price" or "weather".

  /// Those that are energy, in the order of the fields above.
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

/// A wiring, applied to a matrix with a column for each of `Wiring::columns`.
class MeterSums {
 public:
  MeterSums(Wiring wiring, Categories categories)
      : wiring_{std::move(wiring)}, categories_{std::move(categories)}, names_{wiring_.columns()} {}

  /// A meter with no reading in these rows is left out, unless no meter of demand has any.
  Eigen::MatrixXd by_category(const Eigen::MatrixXd& rows) const {
    const auto of_demand = std::ssize(wiring_.category_of_column) + std::ssize(wiring_.total);
    Eigen::MatrixXd kwh = Eigen::MatrixXd::Zero(rows.rows(), std::ssize(categories_.names()));
    if (rows.leftCols(of_demand).array().isNaN().all()) return kwh.setConstant(std::nan(""));
    const Eigen::MatrixXd meters = with_dead_as_zero(rows);
    const auto category_named = [&](std::string_view name) {
      return kwh.col(static_cast<Eigen::Index>(categories_.index_of(name)));
    };
    for (const auto& [column, category] : wiring_.category_of_column)
      category_named(category) += sum_of(meters, {column});
    if (has_total(rows)) {
      const Eigen::ArrayXd rest = unmetered_load(meters);
      category_named(Wiring::unmetered).array() += (rest < 0).select(0, rest);
    }
    return kwh;
  }

  Eigen::VectorXd demand(const Eigen::MatrixXd& rows) const {
    if (!has_total(rows)) return Eigen::VectorXd::Constant(rows.rows(), meter::missing);
    const Eigen::ArrayXd kwh = demand_of(with_dead_as_zero(rows));
    return (kwh < 0).select(0, kwh);  // as in the sum of the categories
  }

  /// Throws InputError if the total cannot be what the wiring says. A few such steps are faults.
  void check_total(Eigen::MatrixXd& rows, meter::Notes& notes, meter::Faults& faults) const {
    if (!has_total(rows)) return;
    const Eigen::MatrixXd meters = with_dead_as_zero(rows);
    const Eigen::ArrayX<bool> is_negative = sum_of(meters, wiring_.total).array() < -0.01;
    if (!wiring_.exported.empty() && is_negative.any()) {
      const std::string fault =
          "the total goes below zero, so it is a net meter, and export would count twice";
      if (is_negative.count() > 3 + rows.rows() / 50) throw InputError{fault};
      faults.add(fault);
      for (auto column : rows.colwise()) column = is_negative.select(meter::missing, column);
    }
    if (const auto over = (unmetered_load(meters) < -1e-6).count(); over > 0) {
      notes.push_back(concat("the sub-meters add up to more than the demand in ", over, " of ",
                             rows.rows(), " steps, where they are believed",
                             4 * over > rows.rows()
                                 ? "; check units, columns counted twice, and solar generation"
                                 : ""));
    }
  }

 private:
  bool has_total(const Eigen::MatrixXd& rows) const {
    return !rows.middleCols(std::ssize(wiring_.category_of_column), std::ssize(wiring_.total))
                .array()
                .isNaN()
                .all();
  }

  Eigen::VectorXd sum_of(const Eigen::MatrixXd& meters,
                         const std::vector<std::string>& names) const {
    Eigen::VectorXd sum = Eigen::VectorXd::Zero(meters.rows());
    for (const auto& name : names)
      sum += meters.col(std::ranges::find(names_, name) - names_.begin());
    return sum;
  }

  Eigen::VectorXd demand_of(const Eigen::MatrixXd& meters) const {
    // Meters differ on whether generation and export count as negative.
    const auto size_of = [&](const std::vector<std::string>& names) -> Eigen::VectorXd {
      const Eigen::VectorXd sum = sum_of(meters, names);
      return (sum.array() < 0).count() > (sum.array() > 0).count() &&
                     (sum.array() > 0.05).count() == 0
                 ? -sum
                 : sum;
    };
    return sum_of(meters, wiring_.total) + size_of(wiring_.generation) - size_of(wiring_.exported);
  }

  Eigen::ArrayXd unmetered_load(const Eigen::MatrixXd& meters) const {
    return demand_of(meters) -
           meters.leftCols(std::ssize(wiring_.category_of_column)).rowwise().sum();
  }

  Wiring wiring_;
  Categories categories_;
  std::vector<std::string> names_;
};

}  // namespace detail

/// Sums a series' columns by category. A step that lacks one column lacks its category, but a
/// column with no reading in the period that is asked about is unmetered.
inline Readings readings_from(const meter::Series& series, const Wiring& wiring,
                              const Categories& categories, const TimeZone& clock,
                              meter::Notes& notes, meter::Faults& faults) {
  wiring.check(categories);
  const auto names = wiring.columns();
  Eigen::MatrixXd meters(series.values.rows(), std::ssize(names));
  for (Eigen::Index column = 0; const auto& name : names)
    meters.col(column++) = series.column(name);
  const detail::MeterSums sums{wiring, categories};
  sums.check_total(meters, notes, faults);
  const Readings::Summing summing{
      [sums](const Eigen::MatrixXd& rows) { return sums.by_category(rows); },
      [sums](const Eigen::MatrixXd& rows) { return sums.demand(rows); }};
  Readings readings{categories, std::move(meters), summing, {series.start, series.step, clock}};

  std::map<std::string, Eigen::MatrixXd> contexts;
  for (const auto& [column, player] : wiring.context_of_column) {
    auto& values = contexts[player];
    values.conservativeResize(series.values.rows(), values.cols() + 1);
    values.rightCols(1) = series.column(column);
  }
  for (const auto& [player, values] : contexts) readings.add_context(player, values);
  return readings;
}

inline Readings readings_from(const meter::Series& series, const Wiring& wiring,
                              const Categories& categories, const TimeZone& clock,
                              meter::Notes& notes) {
  meter::Faults none_forgiven;
  return readings_from(series, wiring, categories, clock, notes, none_forgiven);
}

}  // namespace hxai
