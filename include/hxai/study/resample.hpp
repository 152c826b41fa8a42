#pragma once
// A large zone from a few real homes.

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <utility>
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
      while (end < readings.kwh().rows() && month_of(end) == month_of(first)) ++end;
      Readings month = readings.rows(first, end - first).during({});
      if (month.kwh().array().isFinite().rowwise().all().count() * timeline.step >=
          std::chrono::days{20})
        months.push_back(std::move(month));
    }
  }
  if (months.empty()) throw InputError{"no household has 20 days of readings in one month"};
  return months;
}

/// So many households, drawn with replacement from a population that must outlive it.
template <Population P>
class Resampled {
 public:
  Resampled(const P& source, std::size_t households, std::uint64_t seed) : source_{&source} {
    check_cohort_size(households);
    if (source.size() == 0) throw InputError{"there is no household to draw from"};
    Dice dice{seed, 0};
    drawn_.resize(households);
    for (auto& index : drawn_) index = static_cast<std::size_t>(dice.bits() % source.size());
  }
  Resampled(const P&& source, std::size_t households, std::uint64_t seed) = delete;

  std::size_t size() const { return drawn_.size(); }
  decltype(auto) operator[](std::size_t index) const { return (*source_)[drawn_[index]]; }

  const P& source() const { return *source_; }
  const std::vector<std::size_t>& drawn() const { return drawn_; }

 private:
  const P* source_;
  std::vector<std::size_t> drawn_;
};

/// Explains each household of the source once, however often it was drawn.
template <Population P, Explainer E>
Oracle oracle_of(const Resampled<P>& population, const Query& query, const E& explainer,
                 const Workers& workers = {}, const Repertoire& parts = {}) {
  const Oracle source = oracle_of(population.source(), query, explainer, workers, parts);
  std::vector<Statistic> statistics;
  statistics.reserve(population.size());
  for (const auto index : population.drawn()) statistics.push_back(source.statistics[index]);
  return bound_all(source.categories, source.layout, std::move(statistics));
}

}  // namespace hxai::study
