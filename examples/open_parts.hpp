#pragma once

// A question, a household model and a mechanism that the library does not have.

#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <numbers>
#include <string>

#include <hxai/basics.hpp>

namespace example {

using namespace hxai;

/// What makes demand climb: each player's SHAP value in one hour, less that in the hour before.
struct Ramp {
  static constexpr auto name = "ramp";

  Epsilon epsilon{};
  int hour = 18;
  double cap = 1;

  Parameters parameters() const { return {{"hour", hour}}; }
  static Ramp from(const Parameters& given) {
    const int asked = given.number<int>("hour");
    if (asked < 1 || asked > 23) throw InputError{"a ramp's hour is from 1 to 23"};
    return {.hour = asked};
  }

  static QuestionFacts facts() { return {.granularity = std::chrono::hours{1}}; }
  std::string quantity(const ModelFacts& model) const {
    return concat("rise in ", model.target, " at ", hour, ":00");
  }

  Eigen::VectorXd reduce(const Explained& home) const {
    return home.by_label([&](const Eigen::VectorXd& shap) {
      const Eigen::VectorXd by_hour = home.data().times.by_time(std::chrono::hours{1}, shap);
      return by_hour[hour] - by_hour[hour - 1];
    });
  }
};

/// Emissions: the load times the grid's carbon intensity, which is higher in the evening peak.
struct Carbon {
  static constexpr auto name = "carbon";

  static ModelFacts facts() {
    return {.target = "emissions",
            .unit = "kg/h",
            .players = {"intensity"},
            .granularity = evening_peak().length()};
  }

  static void build(Features& features) {
    const Eigen::ArrayXd in_peak = features.times().parts_inside(evening_peak());
    features.add_factor("intensity", 0.4 + 0.4 * in_peak);
    features.add_sum_of_categories();
  }
};

/// The discrete Gaussian of Canonne, Kamath and Steinke (2020), drawn exactly.
struct Gaussian {
  static constexpr auto name = "gaussian";
  static constexpr double delta = 1e-6;

  /// In thousands of steps. Two bounded vectors are no further apart in L2 than in L1, so the noise
  /// is rho-zCDP for rho = sensitivity^2 / 2 sigma^2, and epsilon is rho + 2 sqrt(rho ln(1/delta)).
  static std::int64_t thousands(Epsilon epsilon) {
    const double root_rho =
        std::sqrt(epsilon.value() - std::log(delta)) - std::sqrt(-std::log(delta));
    return 1 + std::llround(BoundedVector::sensitivity / (std::numbers::sqrt2 * root_rho) / 1000);
  }

  static ErrorLaw error(Epsilon epsilon) {
    return {NoiseShape::normal(), 1000 * static_cast<double>(thousands(epsilon))};
  }

  /// Keeps a Laplace draw x of scale sigma with a chance of exp(-(|x| - sigma)^2 / 2 sigma^2).
  static std::int64_t draw(Epsilon epsilon, Randomness& random) {
    const std::int64_t sigma = 1000 * thousands(epsilon);
    const DiscreteLaplace proposal{sigma / 1000, Epsilon{0.001}};
    while (true) {
      const std::int64_t x = proposal(random);
      const auto gap = static_cast<std::uint64_t>(std::abs(std::abs(x) - sigma));
      if (is_kept(gap, static_cast<std::uint64_t>(sigma), random)) return x;
    }
  }

  /// The exponent is cut into n^2 equal parts, each small enough to be the chance of a coin.
  static bool is_kept(std::uint64_t gap, std::uint64_t sigma, Randomness& random) {
    const std::uint64_t n = gap / sigma + 1;
    const auto coin = [&] {
      const bool first = random.chance(gap, n * sigma);
      return first && random.chance(gap, 2 * n * sigma);
    };
    for (std::uint64_t part = 0; part < n * n; ++part) {
      if (!random.chance_of_exp(coin)) return false;
    }
    return true;
  }
};

/// What a party is given, to know them.
inline constexpr Parts<Ramp, Carbon, Gaussian> parts;

}  // namespace example
