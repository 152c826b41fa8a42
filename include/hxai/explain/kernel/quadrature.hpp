#pragma once

#include <cmath>
#include <cstddef>
#include <numbers>
#include <utility>
#include <vector>

namespace hxai::kernel {

/// Gauss-Legendre points on (0, 1). A Shapley value among k players is the integral of a polynomial
/// of degree k - 1, so ceil(k / 2) points give it exactly.
struct Quadrature {
  std::vector<double> points;
  std::vector<double> weights;

  static std::size_t points_for(std::size_t players) { return (players + 1) / 2; }

  explicit Quadrature(std::size_t players) {
    const std::size_t count = points_for(players);
    const auto n = static_cast<double>(count);
    for (std::size_t root = 0; root < count; ++root) {
      double x = std::cos(std::numbers::pi * (static_cast<double>(root) + 0.75) / (n + 0.5));
      double slope = 0;
      for (int newton = 0; newton < 6; ++newton) {
        double legendre = 1;
        double below = 0;
        for (std::size_t degree = 1; degree <= count; ++degree) {
          const auto d = static_cast<double>(degree);
          below = std::exchange(legendre, ((2 * d - 1) * x * legendre - (d - 1) * below) / d);
        }
        slope = n * (x * legendre - below) / (x * x - 1);
        x -= legendre / slope;
      }
      points.push_back((1 - x) / 2);
      weights.push_back(1 / ((1 - x * x) * slope * slope));
    }
  }
};

}  // namespace hxai::kernel
