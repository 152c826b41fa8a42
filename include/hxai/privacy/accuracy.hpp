#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string_view>

#include <hxai/core/epsilon.hpp>
#include <hxai/core/error.hpp>
#include <hxai/privacy/laplace.hpp>
#include <hxai/privacy/limits.hpp>
#include <hxai/privacy/noise_sum.hpp>
#include <hxai/privacy/trust.hpp>

namespace hxai {

/// The error of each value of a zone's mean, for a bound of radius C, known before anyone is asked.
/// Its deviation is 2.83 C / (epsilon sqrt(n)) under local trust and 4 C / (epsilon n) under split.
inline NoiseSum predicted_noise(double radius, Epsilon epsilon, std::size_t households,
                                Trust trust = Trust::local) {
  if (households == 0) throw InputError{"a zone needs at least one household"};
  NoiseSum noise;
  noise.add(noise_for(epsilon).scale() / grid_steps * radius / static_cast<double>(households),
            trust == Trust::local ? households : 2);
  return noise;
}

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

/// The error of such a mean under local trust, for a radius of 1.
inline NoiseSum mean_noise(const std::map<Epsilon, std::size_t>& households, Weighting weighting) {
  NoiseSum noise;
  for (const auto& [epsilon, weight] : weights_of(households, weighting)) {
    noise.add(weight * noise_for(epsilon).scale() / grid_steps, households.at(epsilon));
  }
  return noise;
}

}  // namespace hxai
