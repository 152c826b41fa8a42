#pragma once

#include <concepts>
#include <cstddef>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <hxai/core/parallel.hpp>
#include <hxai/household/statistics.hpp>

namespace hxai::study {

/// Households' readings by position, such as a Town, a pilot::Zone or a std::vector<Readings>.
template <class P>
concept Population = requires(const P& population, std::size_t index) {
  { population.size() } -> std::convertible_to<std::size_t>;
  { population[index] } -> std::convertible_to<Readings>;
};

/// Every household's noise-free answer to a question. It does not depend on epsilon, so one serves
/// a whole sweep.
struct Oracle {
  Categories categories;
  Layout layout;
  std::vector<Statistic> statistics{};
  std::vector<BoundedVector> vectors{};
  Eigen::VectorXd mean{};     ///< Of the bounded vectors: what an estimate is unbiased for.
  Eigen::VectorXd cut_off{};  ///< What the cap took from that mean.
  std::size_t capped = 0;     ///< Households past the cap.
  std::vector<std::pair<std::size_t, std::string>> failures{};  ///< These households count as zero.
};

/// The same households' statistics under the bound of a layout.
inline Oracle bound_all(const Categories& categories, const Layout& layout,
                        std::vector<Statistic> statistics) {
  Oracle oracle{categories, layout, std::move(statistics)};
  const Bound& bound = layout.bound();
  const auto households = static_cast<double>(oracle.statistics.size());
  oracle.mean = oracle.cut_off = Eigen::VectorXd::Zero(std::ssize(layout.labels()));
  for (const auto& [values, failure] : oracle.statistics) {
    if (failure) oracle.failures.emplace_back(oracle.vectors.size(), *failure);
    const Eigen::VectorXd bounded =
        bounded_values(layout, oracle.vectors.emplace_back(bound.enforce(values)));
    oracle.mean += bounded / households;
    if (bound.has_headroom() && values.lpNorm<1>() > bound.radius()) {
      oracle.cut_off += (values - bounded) / households;
      ++oracle.capped;
    }
  }
  return oracle;
}

/// Explains the households in parallel, each thread holding one at a time.
template <Population P, Explainer E>
Oracle oracle_of(const P& population, const Query& query, const E& explainer,
                 const Workers& workers = {}) {
  if (population.size() == 0) throw InputError{"a study needs at least one household"};
  const Readings& first = population[0];
  const Categories& categories = first.categories();
  const Layout layout = layout_for(first, query);
  std::vector<Statistic> statistics(population.size());
  parallel_for(statistics.size(), workers, [&](std::size_t index) {
    const Readings& readings = population[index];
    if (readings.categories() != categories || layout_for(readings, query) != layout) {
      throw InputError{concat("household ", index, " has another list of categories")};
    }
    statistics[index] = statistic_of(readings, explainer, query, layout);
  });
  return bound_all(categories, layout, std::move(statistics));
}

}  // namespace hxai::study
