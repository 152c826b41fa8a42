#include <hxai/zone/allocation.hpp>
#include <hxai/zone/zonal_aggregator.hpp>

#include "support/parties.hpp"
#include "support/property.hpp"

using namespace hxai;

TEST_CASE("no set of households has less noise than the best floor's") {
  check_property([] {
    const Epsilon ceiling{3};
    std::vector<Epsilon> limits(8);
    for (auto& limit : limits)
      limit = Epsilon{*rc::gen::resize(100, rc::gen::inRange(1, 40)) / 10.0};
    const auto deviation = [&](auto answers) {
      std::map<Epsilon, std::size_t> counts;
      for (std::size_t home = 0; home < limits.size(); ++home) {
        if (answers(home)) ++counts[std::min(limits[home], ceiling)];
      }
      return mean_noise(counts, Weighting::plain).deviation();
    };
    const Epsilon floor = best_floor(limits, ceiling);
    const double best = deviation([&](std::size_t home) { return limits[home] >= floor; });
    for (unsigned set = 1; set < 256; ++set) {
      RC_ASSERT(best <=
                deviation([&](std::size_t home) { return (set >> home & 1U) != 0; }) + 1e-12);
    }
  });
}

TEST_CASE("epsilon is allotted as the caps to the power of two thirds") {
  const auto parts = [](const std::vector<Allotment>& allotments) {
    return concat(allotments[0].parts, ' ', allotments[1].parts);
  };
  CHECK(parts(allot({0.8, 0.1})) == "819 205");
  CHECK(parts(allot({1, 1}, {27, 1})) == "768 256");
  CHECK(parts(allot({1, 1e-5})) == "992 32");
}

TEST_CASE("with unequal epsilons the plain mean gives one vote each, and precision less noise") {
  const auto query = Parties{}.ask(Importance{Epsilon{2}}, {.floor = Epsilon{1}});
  const auto release = [&](double epsilon, std::int64_t steps) {
    Randomness random;
    return ReleaseOf<Scripted>::draw(
        Scripted{{steps}}, Bound::shares(1).enforce({}), Layout{{"oven"}, query}.digest(),
        Receipt::issue({query.id(), PublicKey::random(), Epsilon{epsilon}, {}}), random);
  };
  const auto finished = [&](auto zone) {
    CHECK_FALSE(zone.ready());
    zone.add(release(1, grid_steps));
    CHECK_THROWS_WITH(zone.add(release(0.5, 0)), mentions("epsilon"));
    zone.add(release(2, 0));
    return std::move(zone).finish();
  };
  const auto plain = finished(ZonalAggregator{{"oven"}, query});
  CHECK(plain.mean[0] == 0.5);
  CHECK_THAT(plain.noise.deviation(), WithinRel(std::sqrt(8 + 2) / 2, 1e-12));
  const auto precise = finished(PrecisionAggregator{{"oven"}, query});
  CHECK_THAT(precise.mean[0], WithinAbs(0.2, 0.25 / grid_steps));  // its sum is rounded to a step
  CHECK_THAT(precise.noise.deviation(), WithinRel(std::sqrt(8.0 / 5), 1e-12));
}
