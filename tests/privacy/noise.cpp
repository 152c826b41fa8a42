#include <array>
#include <cmath>
#include <set>

#include <hxai/privacy/laplace.hpp>
#include <hxai/study/dice.hpp>

#include "support/catch.hpp"
#include "support/parties.hpp"
#include "support/process.hpp"

using namespace hxai;

namespace {

/// Pearson's test of 100,000 draws against the closed form for `scale`, in 12 bins whose edges
/// scale with it. By the Laurent-Massart bound on the chi-squared tail, a true sampler fails with
/// a probability under 1e-9.
bool fits(const DiscreteLaplace& noise, double scale, Randomness& random) {
  constexpr int draws = 100'000;
  const double width = std::ceil(scale / 2);
  std::array<double, 12> counts{};
  for (int draw = 0; draw < draws; ++draw) {
    const double bin = std::floor(static_cast<double>(noise(random)) / width) + 6;
    ++counts.at(static_cast<std::size_t>(std::clamp(bin, 0.0, 11.0)));
  }
  const auto at_least = [&](double k) {
    const double tail = std::exp(-(k > 0 ? k : 1 - k) / scale) / (1 + std::exp(-1 / scale));
    return k > 0 ? tail : 1 - tail;
  };
  double statistic = 0;
  for (double bin = 0; const double count : counts) {
    const double expected = draws * ((bin == 0 ? 1 : at_least((bin - 6) * width)) -
                                     (bin == 11 ? 0 : at_least((bin - 5) * width)));
    statistic += std::pow(count - expected, 2) / expected;
    ++bin;
  }
  const double surprise = std::log(1e9);
  return statistic < 11 + 2 * std::sqrt(11 * surprise) + 2 * surprise;
}

}  // namespace

TEST_CASE("the sampler fits the discrete Laplace law") {
  study::SeededRandomness seeded{1};
  CHECK(fits({1, Epsilon{1}}, 1, seeded));
  CHECK(fits({2, Epsilon{0.7}}, 2 / 0.7, seeded));
  CHECK(fits(noise_for(min_query_epsilon), 2.0 * grid_steps / 0.001, seeded));
  CHECK(fits(noise_for(max_query_epsilon), 2.0 * grid_steps / 1000, seeded));
  Randomness secure;
  CHECK(fits(noise_for(Epsilon{6.73}), 2.0 * grid_steps / 6.73, secure));
}

TEST_CASE("the fit test notices 5% too little noise") {
  study::SeededRandomness seeded{2};
  CHECK_FALSE(fits(noise_for(Epsilon{1.05}), 2.0 * grid_steps, seeded));
}

TEST_CASE("0 and 1 and 0.1 are released on one grid") {
  // Floating-point noise leaves gaps in the low bits that depend on the input. Here every residue
  // occurs for every input; one is absent by chance with a probability under 1e-26.
  const auto bound = Bound::capped(1, 1);
  Randomness secure;
  for (const double value : {0.0, 1.0, 0.1}) {
    std::set<std::int64_t> residues;
    for (int draw = 0; draw < 1000; ++draw) {
      const auto payload =
          LocalSummarizer{}.summarize(bound.enforce(values({value})), receipt_for(1), secure);
      static_assert(std::is_same_v<decltype(payload.steps)::value_type, std::int64_t>);
      residues.insert(payload.steps[0] & 15);
    }
    CHECK(residues.size() == 16);
  }
}

TEST_CASE("forked processes draw different noise") {
  Randomness secure;
  const auto draw = [&] {
    const auto noise = noise_for(min_query_epsilon);
    return std::array{noise(secure), noise(secure)};
  };
  std::set draws{draw()};
  std::array<int, 2> pipe{};
  REQUIRE(::pipe(pipe.data()) == 0);
  for (int child = 0; child < 2; ++child) {
    auto drawn = decltype(draw()){};
    REQUIRE(wait_for(start_child(
                [&] { return ::write(pipe[1], draw().data(), sizeof drawn) > 0 ? 0 : 1; })) == 0);
    REQUIRE(::read(pipe[0], drawn.data(), sizeof drawn) == sizeof drawn);
    draws.insert(drawn);
  }
  draws.insert(draw());
  CHECK(draws.size() == 4);
  for (const int end : pipe) ::close(end);
}
