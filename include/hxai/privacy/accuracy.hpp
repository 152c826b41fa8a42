#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string_view>

#include <hxai/core/epsilon.hpp>
#include <hxai/core/error.hpp>
#include <hxai/parts/laplace.hpp>
#include <hxai/privacy/error_law.hpp>
#include <hxai/privacy/limits.hpp>
#include <hxai/privacy/trust.hpp>

namespace hxai {

enum class Weighting : std::uint8_t {
  plain,      ///< One vote for each household, which is unbiased whatever their epsilons.
  precision,  ///< In proportion to epsilon squared.
};
constexpr std::array<std::string_view, 2> names_of(Weighting /*tag*/) {
  return {"plain", "precision"};
}

/// The weight of one household at each epsilon, given how many answer at each.
inline std::map<Epsilon, double> weights_of(const std::map<Epsilon, std::size_t>& households,
                                            Weighting weighting) {
  std::map<Epsilon, double> weights;
  double total = 0;
  for (const auto& [epsilon, count] : households) {
    weights[epsilon] = weighting == Weighting::plain ? 1 : epsilon.value() * epsilon.value();
    total += weights[epsilon] * static_cast<double>(count);
  }
  for (auto& [epsilon, weight] : weights) weight /= total;
  return weights;
}

/// The error of such a mean, in the unit of the bound's radius. The noise is each household's, or
/// under split trust, where all have one epsilon, that of two aggregators.
inline ErrorLaw mean_noise(const std::map<Epsilon, std::size_t>& households, Weighting weighting,
                           Trust trust = Trust::local,
                           const Mechanism& mechanism = LaplaceMechanism{}) {
  ErrorLaw noise;
  for (const auto& [epsilon, weight] : weights_of(households, weighting)) {
    noise.add(mechanism.error(epsilon), weight / grid_steps,
              trust == Trust::local ? households.at(epsilon) : 2);
  }
  return noise;
}

/// The error of each value of a zone's mean, for a bound of radius C, known before anyone is asked.
/// Laplace's deviation is 2.83 C / (epsilon sqrt(n)) under local trust and 4 C / (epsilon n) under
/// split.
inline ErrorLaw predicted_noise(double radius, Epsilon epsilon, std::size_t households,
                                Trust trust = Trust::local,
                                const Mechanism& mechanism = LaplaceMechanism{}) {
  if (households == 0) throw InputError{"a zone needs at least one household"};
  ErrorLaw noise;
  noise.add(mean_noise({{epsilon, households}}, Weighting::plain, trust, mechanism), radius);
  return noise;
}

/// The least epsilon, in whole thousandths, at which an error is as small as wanted. If a query can
/// have none that is, it is the largest that it can have.
inline Epsilon least_epsilon(const std::function<double(Epsilon)>& error_at, double wanted) {
  constexpr std::int64_t thousandth = min_query_epsilon.millionths();
  std::int64_t too_low = 0;
  std::int64_t enough = max_query_epsilon.millionths() / thousandth;
  while (enough - too_low > 1) {
    const std::int64_t middle = (too_low + enough) / 2;
    (error_at(Epsilon::from_millionths(middle * thousandth)) <= wanted * (1 + 1e-9) ? enough
                                                                                    : too_low) =
        middle;
  }
  return Epsilon::from_millionths(enough * thousandth);
}

}  // namespace hxai
