#pragma once
// NOT PRIVATE. The protocol of the paper's notebooks, which is why it is here and not in the
// library: nothing bounds a summary, the noise is floating point, and the negotiated budgets are
// computed from noise-free values.

#include <algorithm>
#include <cmath>
#include <vector>

#include <Eigen/Core>

#include <hxai/study/paper/summaries.hpp>
#include <hxai/study/paper/sweep.hpp>

namespace cli {

/// Adds Laplace noise of scale 1 / epsilon for each of the epsilons.
inline Eigen::VectorXd with_unbounded_noise(Eigen::VectorXd values, const Eigen::ArrayXd& epsilons,
                                            hxai::Randomness& random) {
  hxai::study::Dice dice{random.bits(), 0};
  for (const double epsilon : epsilons) {
    for (double& value : values)
      value += (dice.chance(0.5) ? 1 : -1) * std::log1p(-dice.uniform()) / epsilon;
  }
  return values;
}

inline std::vector<hxai::study::paper::Method> published_methods(
    const hxai::study::paper::Summaries& summaries) {
  using hxai::Epsilon;
  using hxai::Randomness;
  const Eigen::VectorXd sum = summaries.sum();
  Eigen::ArrayXd weights(summaries.households.size());
  for (Eigen::Index household = 0; const auto& summary : summaries.households) {
    weights[household++] = std::pow(summary.norm() + 1e-12, 0.6);
  }
  weights /= weights.mean();

  return {{"published", "uniform", sum,
           [=](Epsilon epsilon, Randomness& random) {
             return with_unbounded_noise(
                 sum, Eigen::ArrayXd::Constant(weights.size(), epsilon.value()), random);
           }},
          {"published", "negotiated", sum,
           [=](Epsilon epsilon, Randomness& random) {
             const double each = epsilon.value();
             return with_unbounded_noise(
                 sum, (each * weights).max(std::max(0.05, each / 10)).min(10 * each), random);
           }},
          {"published", "central", sum,
           [pooled = summaries.pooled](Epsilon epsilon, Randomness& random) {
             return with_unbounded_noise(pooled, Eigen::ArrayXd::Constant(1, epsilon.value()),
                                         random);
           }}};
}

}  // namespace cli
