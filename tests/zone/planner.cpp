#include <hxai/zone/planner.hpp>

#include "support/property.hpp"

using namespace hxai;

TEST_CASE("a plan matches the closed forms") {
  const Plan local = plan({.households = 10'000, .epsilon = Epsilon{2}, .radius = 0.5});
  CHECK_THAT(local.accuracy, WithinRel(1.96 * std::sqrt(8) * 0.5 / 200, 1e-4));
  CHECK_THAT(local.error_bound, WithinRel(8 * (2 * 0.5 / 2), 1e-12));
  CHECK(local.queries == 3);

  const Plan split = plan({.households = 1000, .epsilon = Epsilon{0.1}, .trust = Trust::split});
  CHECK_THAT(split.deviation, WithinRel(0.04, 1e-12));
  const double scales = split.accuracy / 0.02;
  CHECK_THAT((1 + scales / 2) * std::exp(-scales), WithinRel(0.05, 1e-5));
  CHECK(split.queries == 67);
}

TEST_CASE("a plan finds the fewest households or the least epsilon that is enough") {
  check_property(
      [](bool split) {
        const Trust trust = split ? Trust::split : Trust::local;
        const double accuracy = *rc::gen::resize(100, rc::gen::inRange(1, 100)) / 100.0;
        const auto reached = [&](std::size_t households, Epsilon epsilon) {
          return plan({.households = households, .epsilon = epsilon, .trust = trust}).accuracy <=
                 accuracy;
        };
        const auto households =
            plan({.epsilon = Epsilon{1}, .accuracy = accuracy, .trust = trust}).households;
        RC_ASSERT(reached(households, Epsilon{1}));
        RC_ASSERT_FALSE(reached(households - 1, Epsilon{1}));
        const auto epsilon = plan({.households = 50, .accuracy = accuracy, .trust = trust}).epsilon;
        RC_ASSERT(reached(50, epsilon));
        RC_ASSERT_FALSE(reached(50, epsilon - Epsilon{0.001}));
      },
      20);
}

TEST_CASE("a plan says what is out of reach, and refuses what makes no sense") {
  CHECK_FALSE(plan({.epsilon = Epsilon{0.1}, .accuracy = 1e-4}).feasible);
  CHECK_FALSE(plan({.households = 1, .accuracy = 1e-4}).feasible);
  CHECK_THROWS_WITH(plan({.households = 5}), mentions("exactly two"));
  CHECK_THROWS_WITH(plan({.households = 5, .accuracy = std::nan("")}), mentions("accuracy"));
}
