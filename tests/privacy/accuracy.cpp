#include <cmath>

#include <hxai/privacy/accuracy.hpp>

#include "support/catch.hpp"

using namespace hxai;

TEST_CASE("half-widths match closed forms") {
  const double confidence = GENERATE(0.5, 0.95, 0.9998);
  const auto width_of = [&](std::initializer_list<double> scales) {
    ErrorLaw noise;
    for (const double scale : scales) noise.add({NoiseShape::laplace(), 1}, scale);
    return noise.half_width(confidence);
  };
  CHECK_THAT(std::exp(-width_of({3}) / 3), WithinRel(1 - confidence, 1e-4));
  const double equal = width_of({1, 1});
  CHECK_THAT((1 + equal / 2) * std::exp(-equal), WithinRel(1 - confidence, 1e-4));
  const double unequal = width_of({2, 1});
  CHECK_THAT((4 * std::exp(-unequal / 2) - std::exp(-unequal)) / 3,
             WithinRel(1 - confidence, 1e-4));

  ErrorLaw many;
  many.add({NoiseShape::laplace(), 1}, 1, 1'000'000);
  CHECK_THAT(std::erf(many.half_width(confidence) / 2000), WithinAbs(confidence, 1e-6));
}

TEST_CASE("the predicted deviation is 2.83 C / (epsilon sqrt n)") {
  CHECK_THAT(predicted_noise(0.2, Epsilon{5}, 18).deviation(),
             WithinRel(std::sqrt(8) * 0.2 / (5 * std::sqrt(18)), 1e-12));
}

TEST_CASE("the far tail is passed less than once in 10^12, and is not far from the least that is") {
  ErrorLaw two;
  two.add({NoiseShape::laplace(), 1}, 1, 2);
  const auto chance_past = [](double x) { return (1 + x / 2) * std::exp(-x); };
  CHECK(chance_past(two.far_tail()) < 1e-12);
  CHECK(chance_past(0.8 * two.far_tail()) > 1e-12);
  ErrorLaw many;
  many.add({NoiseShape::laplace(), 1}, 1, 1'000'000);
  CHECK(std::erfc(many.far_tail() / 2000) < 1e-12);
  CHECK(std::erfc(0.9 * many.far_tail() / 2000) > 1e-12);
}
