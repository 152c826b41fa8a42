#include <algorithm>
#include <numeric>

#include <hxai/study/dice.hpp>
#include <hxai/zone/zonal_aggregator.hpp>

#include "support/catch.hpp"
#include "support/parties.hpp"

using namespace hxai;

namespace {

struct Adds {
  using Payload = LaplacePayload;
  void add(const Release<Payload>&);
};
struct CannotMerge : Adds {
  int finish() &&;
};
struct FinishesTwice : Adds {
  void merge(FinishesTwice);
  int finish() const;
};
struct GivesNothing : Adds {
  void merge(GivesNothing);
  void finish() &&;
};
struct TakesBareVectors {
  using Payload = LaplacePayload;
  void add(const Eigen::VectorXd&);
  void merge(TakesBareVectors);
  int finish() &&;
};
static_assert(!Aggregator<CannotMerge> && !Aggregator<FinishesTwice> && !Aggregator<GivesNothing> &&
              !Aggregator<TakesBareVectors>);

}  // namespace

TEST_CASE("releases give one total in any order and any grouping") {
  const auto query = Parties{}.ask(1);
  std::vector<Release<LaplacePayload>> releases;
  for (const std::int64_t value :
       {max_released_value, -max_released_value, 2147483647L, 2147483647L}) {
    releases.push_back(release_from(Scripted{{value}}, {"oven"}, query));
  }
  std::vector<std::size_t> order{0, 1, 2, 3};
  for (bool more = true; more; more = std::ranges::next_permutation(order).found) {
    ZonalAggregator zone{{"oven"}, query};
    ZonalAggregator part{{"oven"}, query};
    for (const auto index : order) (index < order.front() ? part : zone).add(releases[index]);
    zone.merge(std::move(part));
    CHECK(zone.sums()[0] == 4294967294);
    const auto estimate = std::move(zone).finish();
    CHECK(estimate.mean[0] == 4294967294.0 / 4 / grid_steps);
  }
}

TEST_CASE("an estimate is in the query's unit, with headroom apart") {
  const auto query = Parties{}.ask(Drivers{.epsilon = Epsilon{1}, .cap = 4});
  ZonalAggregator zone{{"oven"}, query};
  zone.add(release_from(Scripted{{grid_steps / 4, 3 * grid_steps / 4}}, {"oven"}, query));
  const auto estimate = std::move(zone).finish();
  CHECK(estimate.mean == values({1}));
  CHECK(estimate.headroom == 3);
  CHECK_THAT(estimate.high()[0], WithinRel(1 + 8 * std::log(20), 1e-5));
}

TEST_CASE("a release that does not belong is refused, and changes nothing") {
  const Parties parties;
  const Categories categories{"oven", "fan"};
  const auto query = parties.ask(1);
  const Scripted fine{{1, 2}};
  const auto release = release_from(fine, categories, query);
  ZonalAggregator zone{categories, query};
  CHECK_THROWS_WITH(ZonalAggregator{zone}.finish(), mentions("minimum cohort is 1"));
  zone.add(release);

  CHECK_THROWS_WITH(zone.add(release), mentions("twice"));
  CHECK_THROWS_WITH(zone.merge(zone), mentions("twice"));
  CHECK_THROWS_WITH(zone.merge({categories, parties.ask(1, 2)}), mentions("different queries"));
  CHECK_THROWS_WITH(zone.add(release_from(fine, categories, parties.ask(1, 2))),
                    mentions("another query"));
  CHECK_THROWS_WITH(zone.add(release_from(fine, {"fan", "oven"}, query)), mentions("categories"));
  CHECK_THROWS_WITH(zone.add(release_from(fine, categories, query, study::SeededRandomness{1})),
                    mentions("seeded"));
  CHECK_THROWS_AS(zone.add(release_from(Scripted{{1}}, categories, query)), InputError);
  CHECK_THROWS_AS(zone.add(release_from(Scripted{{1, INT64_MIN}}, categories, query)), InputError);
  CHECK(zone.households() == 1);
  CHECK(zone.sums()[1] == 2);
}
