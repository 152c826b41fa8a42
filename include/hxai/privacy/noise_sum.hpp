#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <numbers>
#include <utility>
#include <vector>

#include <hxai/core/error.hpp>

namespace hxai {

/// The law of a sum of independent Laplace variables, which is the error of an estimate. The
/// discrete law has over 2,000 steps to a scale, so the continuous one stands in for it.
class NoiseSum {
 public:
  void add(double scale, std::size_t count = 1) { counts_[scale] += count; }

  /// Adds another sum, times a weight.
  void add(const NoiseSum& other, double weight) {
    for (const auto& [scale, count] : other.counts_) add(weight * scale, count);
  }

  /// On the mean of |error|, by the triangle inequality: each term's is its scale.
  double mean_deviation_bound() const {
    double bound = 0;
    for (const auto& [scale, count] : counts_) bound += scale * static_cast<double>(count);
    return bound;
  }

  double deviation() const {
    double variance = 0;
    for (const auto& [scale, count] : counts_) {
      variance += 2 * scale * scale * static_cast<double>(count);
    }
    return std::sqrt(variance);
  }

  /// The h with P(|error| <= h) = confidence. Exact for any number of terms, not only for many.
  double half_width(double confidence = 0.95) const {
    if (std::isnan(confidence) || confidence < 0.01 || confidence > 0.9999) {
      throw InputError{"a confidence must be from 0.01 to 0.9999"};
    }
    if (counts_.empty()) return 0;
    const auto terms = series();
    double low = 0;
    double high = 8;  // deviations; a single Laplace variable, the widest case, needs 6.6
    for (int halving = 0; halving < 32; ++halving) {
      const double middle = (low + high) / 2;
      (within(middle, terms) < confidence ? low : high) = middle;
    }
    return high * deviation();
  }

  /// What the error passes less than once in 10^12 draws, by Chernoff's bound.
  double far_tail() const {
    if (counts_.empty()) return 0;
    const double widest = counts_.rbegin()->first;
    const auto bound_at = [&](double rate) {
      double exponent = std::log(2e12);
      for (const auto& [scale, count] : counts_) {
        exponent -= static_cast<double>(count) * std::log1p(-std::pow(rate * scale, 2));
      }
      return exponent / rate;
    };
    // Any rate gives a true bound. The best is near its limit for few terms, and normal for many.
    return std::min(bound_at(0.95 / widest), bound_at(std::min(0.7 / widest, 7.5 / deviation())));
  }

  /// The h that holds `values` independent errors all at once.
  double simultaneous_half_width(std::size_t values, double confidence = 0.95) const {
    return half_width(std::pow(confidence, 1 / static_cast<double>(values)));
  }

 private:
  // P(|X| <= x) is 2/pi times the integral of sin(tx) phi(t) / t, for the characteristic function
  // phi. The midpoint rule errs only by the mass beyond 2 pi / spacing - x, over 23 deviations.
  static constexpr double spacing = 0.2;

  /// phi(t) spacing / t at each midpoint, with X in units of its deviation.
  std::vector<double> series() const {
    const double unit = deviation();
    std::vector<double> terms;
    while (terms.empty() || terms.back() > 1e-10) {
      const double t = (static_cast<double>(terms.size()) + 0.5) * spacing;
      double log_phi = 0;
      for (const auto& [scale, count] : counts_) {
        log_phi -= static_cast<double>(count) * std::log1p(std::pow(t * scale / unit, 2));
      }
      terms.push_back(std::exp(log_phi) * spacing / t);
    }
    return terms;
  }

  static double within(double x, const std::vector<double>& terms) {
    // Each sine follows from the two before it, which is far quicker than calling std::sin.
    const double twice_cosine = 2 * std::cos(spacing * x);
    double sine = std::sin(spacing * x / 2);
    double before = -sine;
    double sum = 0;
    for (const double term : terms) {
      sum += term * sine;
      before = std::exchange(sine, twice_cosine * sine - before);
    }
    return sum * 2 / std::numbers::pi;
  }

  std::map<double, std::size_t> counts_;
};

}  // namespace hxai
