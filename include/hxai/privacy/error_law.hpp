#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <utility>
#include <vector>

#include <hxai/core/error.hpp>

namespace hxai {

/// A law of noise that is symmetric about zero, at a scale of 1. A discrete law has thousands of
/// steps to a scale, so the continuous one stands in for it.
struct NoiseShape {
  double variance;
  double (*characteristic)(double t);  ///< The mean of cos(tX).
  double (*log_moment)(
      double rate);  ///< The log of the mean of exp(rate X); not finite if endless.
  double mean_deviation = std::sqrt(variance);  ///< The mean of |X|, or more.

  static NoiseShape laplace() {
    return {2, [](double t) { return 1 / (1 + t * t); },
            [](double rate) { return -std::log1p(-rate * rate); }, 1};
  }

  static NoiseShape normal() {
    return {1, [](double t) { return std::exp(-t * t / 2); },
            [](double rate) { return rate * rate / 2; }, std::sqrt(2 / std::numbers::pi)};
  }
};

/// The law of a sum of independent noises, which is the error of an estimate.
class ErrorLaw {
 public:
  ErrorLaw() = default;
  ErrorLaw(const NoiseShape& shape, double scale) : terms_{{shape, scale, 1}} {}

  /// Adds so many independent copies of another, each times a weight.
  void add(const ErrorLaw& other, double weight, std::size_t copies = 1) {
    for (const auto& [shape, scale, count] : other.terms_)
      terms_.push_back({shape, weight * scale, count * static_cast<double>(copies)});
  }

  /// On the mean of |error|, by the triangle inequality.
  double mean_deviation_bound() const {
    double bound = 0;
    for (const auto& [shape, scale, count] : terms_) bound += shape.mean_deviation * scale * count;
    return bound;
  }

  double deviation() const {
    double variance = 0;
    for (const auto& [shape, scale, count] : terms_)
      variance += shape.variance * scale * scale * count;
    return std::sqrt(variance);
  }

  /// The h with P(|error| <= h) = confidence. Exact for any number of terms, not only for many.
  double half_width(double confidence = 0.95) const {
    if (std::isnan(confidence) || confidence < 0.01 || confidence > 0.9999) {
      throw InputError{"a confidence must be from 0.01 to 0.9999"};
    }
    if (deviation() == 0) return 0;
    const auto terms = series();
    double low = 0;
    double high = 16;  // deviations; a single Laplace variable needs 6.6
    for (int halving = 0; halving < 33; ++halving) {
      const double middle = (low + high) / 2;
      (within(middle, terms) < confidence ? low : high) = middle;
    }
    return high * deviation();
  }

  /// What the error passes less than once in 10^12 draws, by Chernoff's bound.
  double far_tail() const {
    // Any rate gives a true bound. For many terms the best is near the first.
    double least = HUGE_VAL;
    double rate = 7.5 / deviation();
    for (int tries = 0; tries < 80; ++tries, rate *= 0.95) {
      double exponent = std::log(2e12);
      for (const auto& [shape, scale, count] : terms_)
        exponent += count * shape.log_moment(rate * scale);
      least = std::fmin(least, exponent / rate);
    }
    return least;
  }

  /// The h that holds `values` independent errors all at once.
  double simultaneous_half_width(std::size_t values, double confidence = 0.95) const {
    return half_width(std::pow(confidence, 1 / static_cast<double>(values)));
  }

 private:
  // P(|X| <= x) is 2/pi times the integral of sin(tx) phi(t) / t, for the characteristic function
  // phi. The midpoint rule errs only by the mass beyond 2 pi / spacing - x, over 15 deviations.
  static constexpr double spacing = 0.2;

  /// phi(t) spacing / t at each midpoint, with X in units of its deviation.
  std::vector<double> series() const {
    const double unit = deviation();
    std::vector<double> terms;
    // A characteristic function may pass through zero, so it takes a run of small terms to stop.
    for (int small = 0; small < 4 && terms.size() < 1'000'000;) {
      const double t = (static_cast<double>(terms.size()) + 0.5) * spacing;
      double phi = 1;
      for (const auto& [shape, scale, count] : terms_)
        phi *= std::pow(shape.characteristic(t * scale / unit), count);
      terms.push_back(phi * spacing / t);
      small = std::abs(terms.back()) > 1e-10 ? 0 : small + 1;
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

  struct Term {
    NoiseShape shape;
    double scale;
    double count;
  };

  std::vector<Term> terms_;
};

}  // namespace hxai
