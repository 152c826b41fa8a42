#include <cmath>

#include <hxai/privacy/accuracy.hpp>

#include "support/catch.hpp"

using namespace hxai;

TEST_CASE("half-widths match closed forms") {
  const double confidence = GENERATE(0.5, 0.95, 0.9998);
  const auto width_of = [&](std::initializer_list<double> scales) {
    NoiseSum noise;
    for (const double scale : scales) noise.add(scale);
    return noise.half_width(confidence);
  };
  CHECK_THAT(std::exp(-width_of({3}) / 3), WithinRel(1 - confidence, 1e-4));
  const double equal = width_of({1, 1});
  CHECK_THAT((1 + equal / 2) * std::exp(-equal), WithinRel(1 - confidence, 1e-4));
  const double unequal = width_of({2, 1});
  CHECK_THAT((4 * std::exp(-unequal / 2) - std::exp(-unequal)) / 3,
             WithinRel(1 - confidence, 1e-4));

  NoiseSum many;
  many.add(1, 1'000'000);
  CHECK_THAT(std::erf(many.half_width(confidence) / 2000), WithinAbs(confidence, 1e-6));
}

TEST_CASE("the predicted deviation is 2.83 C / (epsilon sqrt n)") {
  CHECK_THAT(predicted_noise(0.2, Epsilon{5}, 18).deviation(),
             WithinRel(std::sqrt(8) * 0.2 / (5 * std::sqrt(18)), 1e-12));
}
