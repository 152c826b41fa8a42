#pragma once

// Series that a model of causes makes of dates, weather and prices. NaN is unknown.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <map>
#include <numbers>
#include <set>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <hxai/core/row_starts.hpp>

namespace hxai {

/// The known values, ascending.
inline std::vector<double> sorted_known(const Eigen::VectorXd& values) {
  std::vector<double> known(values.begin(), values.end());
  std::erase_if(known, [](double value) { return !std::isfinite(value); });
  std::ranges::sort(known);
  return known;
}

/// Of values that are ascending, and not empty.
inline double quantile_of(const std::vector<double>& sorted, double part) {
  return sorted[static_cast<std::size_t>(part * static_cast<double>(sorted.size() - 1))];
}

/// From 1 at December's solstice to -1 at June's. Anywhere on Earth, the length of the day nearly
/// follows it.
inline Eigen::VectorXd season_of(const RowStarts& times) {
  Eigen::VectorXd season(times.size());
  for (Eigen::Index row = 0; row < times.size(); ++row) {
    const auto since_solstice = static_cast<double>(times.day(row).time_since_epoch().count() + 10);
    season[row] = std::cos(2 * std::numbers::pi * since_solstice / 365.2425);
  }
  return season;
}

/// Sensors write values such as -999 for "no reading". Those that lie far outside the middle 98%
/// become unknown.
inline Eigen::VectorXd without_outliers(Eigen::VectorXd values) {
  const auto known = sorted_known(values);
  if (known.empty()) return values;
  const double low = quantile_of(known, 0.01);
  const double high = quantile_of(known, 0.99);
  for (double& value : values) {
    if (high > low && std::max(low - value, value - high) > 3 * (high - low)) value = std::nan("");
  }
  return values;
}

/// The mean so far, with weights that fall by e in a day: a building's temperature lags so.
inline Eigen::VectorXd smoothed(Eigen::VectorXd values, std::chrono::seconds step) {
  const double kept = std::exp(-hours_in(step) / 24);
  double sum = 0;
  double weight = 0;
  for (double& value : values) {
    sum *= kept;
    weight *= kept;
    if (!std::isfinite(value)) continue;
    sum += value;
    weight += 1;
    value = sum / weight;
  }
  return values;
}

/// Whether a response to these prices can be told from routine and season. That takes six days on
/// which some price differs from those at its time of day both shortly before and shortly after,
/// weekdays and weekends apart. A timetable has no such day, even one that changes every month.
inline bool varies_from_day_to_day(const RowStarts& times, const Eigen::VectorXd& prices) {
  std::map<std::pair<bool, std::chrono::seconds>, std::vector<Eigen::Index>> alike;
  for (Eigen::Index row = 0; row < times.size(); ++row) {
    if (std::isfinite(prices[row]))
      alike[{times.is_weekend(row), times.time_of_day(row)}].push_back(row);
  }
  std::set<Day> days;
  for (const auto& [time, rows] : alike) {
    for (std::size_t apart = 1; apart <= 3; ++apart) {
      for (std::size_t at = apart; at + apart < rows.size(); ++at) {
        const double price = prices[rows[at]];
        const auto differs = [&](std::size_t other) {
          return std::abs(prices[rows[other]] - price) > 1e-6 * std::abs(price);
        };
        if (differs(at - apart) && differs(at + apart)) days.insert(times.day(rows[at]));
      }
    }
  }
  return days.size() >= 6;
}

}  // namespace hxai
