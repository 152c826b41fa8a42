#pragma once
// The paper's comparison with the library's own mechanisms. Each summary becomes shares, so the
// sensitivity is 2, and the truth is their mean.

#include <algorithm>
#include <memory>
#include <numeric>
#include <vector>

#include <hxai/study/baselines.hpp>
#include <hxai/study/paper/summaries.hpp>
#include <hxai/study/paper/sweep.hpp>
#include <hxai/study/trial.hpp>

namespace hxai::study::paper {

/// Limits spread like the paper's, from 0.1 to 15, and scaled to a mean of `epsilon`. They owe
/// nothing to the households' data.
inline std::vector<Epsilon> declared_limits(std::size_t households, Epsilon epsilon) {
  Dice dice{1, 0};
  std::vector<double> drawn(households);
  for (auto& limit : drawn) limit = dice.uniform(0.1, 15);
  const double mean = std::reduce(drawn.begin(), drawn.end()) / static_cast<double>(households);
  std::vector<Epsilon> limits;
  limits.reserve(households);
  for (const double limit : drawn) limits.emplace_back(limit / mean * epsilon.value());
  return limits;
}

inline Oracle shares_of(const Summaries& summaries) {
  const Categories features{summaries.features};
  std::vector<Statistic> statistics;
  statistics.reserve(summaries.households.size());
  for (const auto& summary : summaries.households) statistics.push_back({summary});
  return bound_all(features, {features, rehearsal_of(Importance{Epsilon{1}})},
                   std::move(statistics));
}

/// Uniform and negotiated local trust, a trusted curator, and split trust.
inline std::vector<Method> enforced_methods(const Summaries& summaries) {
  const auto oracle = std::make_shared<const Oracle>(shares_of(summaries));
  const auto local = [oracle](const std::vector<Epsilon>& limits, SeededRandomness& random) {
    const Epsilon ceiling = std::ranges::max(limits);
    const Query query = rehearsal_of(Importance{ceiling}, {.floor = best_floor(limits, ceiling)});
    return run_trial<ZonalAggregator>(*oracle, query, LaplaceSummarizer{}, limits, random).released;
  };
  const std::size_t households = oracle->vectors.size();
  return {{"enforced", "uniform", oracle->mean,
           [=](Epsilon epsilon, SeededRandomness& random) {
             return local(std::vector(households, epsilon), random);
           }},
          {"enforced", "negotiated", oracle->mean,
           [=](Epsilon epsilon, SeededRandomness& random) {
             return local(declared_limits(households, epsilon), random);
           }},
          {"enforced", "central", oracle->mean,
           [=](Epsilon epsilon, SeededRandomness& random) {
             return curated_mean(oracle->layout, oracle->vectors, epsilon, random);
           }},
          {"enforced", "split", oracle->mean, [=](Epsilon epsilon, SeededRandomness& random) {
             const Query query = rehearsal_of(Importance{epsilon}, {.trust = Trust::split});
             return run_split_trial(*oracle, query, {}, random).released;
           }}};
}

}  // namespace hxai::study::paper
