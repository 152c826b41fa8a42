#pragma once
// A large zone from a few real homes.

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <hxai/study/dice.hpp>
#include <hxai/study/oracle.hpp>

namespace hxai::study {

/// Each calendar month of each household as a household of its own, if it has 20 days of readings.
template <Population P>
std::vector<Readings> household_months(const P& population) {
  std::vector<Readings> months;
  for (std::size_t index = 0; index < population.size(); ++index) {
    const Readings& readings = population[index];
    const Timeline& timeline = readings.timeline();
    const auto month_of = [&](Eigen::Index row) {
      return std::chrono::year_month_day{timeline.day(row)}.month();
    };
    for (Eigen::Index first = 0, end = 0; first < readings.kwh().rows(); first = end) {
      Eigen::Index complete = 0;
      for (; end < readings.kwh().rows() && month_of(end) == month_of(first); ++end) {
        complete += readings.kwh().row(end).allFinite() ? 1 : 0;
      }
      if (complete * timeline.step >= std::chrono::days{20})
        months.push_back(readings.rows(first, end - first));
    }
  }
  if (months.empty()) throw InputError{"no household has 20 days of readings in one month"};
  return months;
}

/// So many households, drawn with replacement from those already explained.
inline Oracle resample(const Oracle& oracle, std::size_t households, std::uint64_t seed) {
  check_cohort_size(households);
  Dice dice{seed, 0};
  std::vector<Statistic> drawn(households);
  for (auto& statistic : drawn)
    statistic = oracle.statistics[dice.bits() % oracle.statistics.size()];
  return bound_all(oracle.categories, oracle.layout, std::move(drawn));
}

}  // namespace hxai::study
