#pragma once
// What a zone's estimate is set against.

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <Eigen/Core>

#include <hxai/privacy/split.hpp>
#include <hxai/study/dice.hpp>
#include <hxai/study/oracle.hpp>

namespace hxai::study {

/// The mean as a trusted curator would publish it, who sees the vectors and noises their sum once.
inline Eigen::VectorXd curated_mean(const Layout& layout, std::span<const BoundedVector> vectors,
                                    Epsilon epsilon, SeededRandomness& random,
                                    const Mechanism& mechanism = LaplaceMechanism{}) {
  std::vector<std::int64_t> sums(layout.bound().width());
  for (const auto& vector : vectors) {
    std::ranges::transform(sums, vector.steps(), sums.begin(), wrapping_sum);
  }
  add_aggregator_noise(sums, mechanism, epsilon, random);
  Eigen::VectorXd mean(layout.labels().size());
  for (std::size_t label = 0; double& value : mean) {
    value = layout.bound().value(label, static_cast<double>(sums[layout.bound().slot(label)]) /
                                            static_cast<double>(vectors.size()));
    ++label;
  }
  return mean;
}

/// What one household's own release looks like under local trust.
inline Eigen::VectorXd lone_release(const Oracle& oracle, std::size_t household, Epsilon epsilon,
                                    SeededRandomness& random,
                                    const Mechanism& mechanism = LaplaceMechanism{}) {
  return curated_mean(oracle.layout, {&oracle.vectors.at(household), 1}, epsilon, random,
                      mechanism);
}

}  // namespace hxai::study
