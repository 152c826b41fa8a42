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
  const auto query = Parties{}.ask(0.001);
  std::vector<Release<LaplacePayload>> releases;
  for (const std::int64_t value :
       {max_released_value / 2, -max_released_value / 2, 2147483647L, 2147483647L}) {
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
  CHECK_FALSE(estimate.shows_data());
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
  CHECK_THROWS_AS(zone.add(release_from(Scripted{{1, 2, 3, 4}}, categories, query)), InputError);
  CHECK_THROWS_AS(zone.add(release_from(Scripted{{1, INT64_MIN}}, categories, query)), InputError);
  CHECK(zone.households() == 1);
  CHECK(zone.sums()[1] == 2);
}

TEST_CASE("one release of 2^41 steps among 1,000 is refused and counted") {
  const auto query = Parties{}.ask(Drivers{Epsilon{2}});
  const Categories categories{"oven", "fan"};
  ZonalAggregator zone{categories, query};
  for (int home = 0; home < 999; ++home)
    zone.add(release_from(Scripted{{grid_steps / 4}}, categories, query));
  const auto faulty = release_from(Scripted{{std::int64_t{1} << 41}}, categories, query);
  for (int repeat = 0; repeat < 2; ++repeat) CHECK_THROWS_AS(zone.add(faulty), Impossible);

  const auto published =
      combine(categories, query, LocalSum::decode(zone.published_sum().encode()));
  for (const auto& estimate : {published, std::move(zone).finish()}) {
    CHECK(estimate.households == 999);
    CHECK(estimate.refused == 1);
    CHECK_THAT(estimate["oven"].mean, WithinAbs(0.25, 1e-9));
    CHECK_THAT(concat(estimate), mentions("1 household was refused"));
  }
}

TEST_CASE("a release is refused for a norm or a flag that no bounded vector has") {
  const auto query = Parties{}.ask(Drivers{Epsilon{1000}});
  const Categories categories{"oven", "fan"};
  ZonalAggregator zone{categories, query};
  const auto add = [&](std::vector<std::int64_t> steps) {
    zone.add(release_from(Scripted{std::move(steps)}, categories, query));
  };
  CHECK_NOTHROW(add({grid_steps / 2, -grid_steps / 2}));
  CHECK_THROWS_AS(add({grid_steps, -grid_steps}), Impossible);
  CHECK_THROWS_AS(add({0, 0, 0, 0, 0, -grid_steps / 2}), Impossible);
}

TEST_CASE("a sum is refused for epsilons or values that its query makes impossible") {
  const auto query = Parties{}.ask(Drivers{Epsilon{2}});
  const Categories categories{"oven"};
  ZonalAggregator zone{categories, query};
  for (int home = 0; home < 100; ++home)
    zone.add(release_from(LaplaceSummarizer{}, categories, query));
  const LocalSum honest = zone.published_sum();
  CHECK_NOTHROW(combine(categories, query, honest));

  LocalSum sum = honest;
  for (const double stated : {1000.0, 0.01}) {
    sum.households = {{Epsilon{stated}, 100}};
    CHECK_THROWS_WITH(combine(categories, query, sum), mentions(concat("states epsilon ", stated)));
  }
  sum = honest;
  sum.values[0] = grid_steps * 100 * 10;
  CHECK_THROWS_AS(combine(categories, query, sum), Impossible);
}

TEST_CASE("the order of categories changes neither a query's id nor what its values mean") {
  const Parties parties;
  const Categories categories{"oven", "fan", "car"};
  const auto listing = [&](std::vector<std::string> names) {
    return parties.ask(Drivers{Epsilon{1000}}, {.categories = std::move(names)});
  };
  const Query first = listing({"oven", "car"});
  const Query second = listing({"car", "oven"});
  REQUIRE(first.id() == second.id());

  const Layout layout{categories, first};
  Randomness random;
  ZonalAggregator zone{{"car", "oven", "fan"}, second};
  zone.add(ReleaseOf<LaplaceSummarizer>::draw(
      LaplaceSummarizer{}, layout.bound().enforce(values({0.5, 0.1, -0.3})), layout.digest(),
      Receipt::issue({first.id(), PublicKey::random(), first.epsilon(), {}}), random));
  const auto estimate = std::move(zone).finish();
  CHECK(estimate.labels == std::vector<std::string>{"car", "oven", "(rest)"});
  CHECK((estimate.released - values({0.1, 0.5, -0.3})).cwiseAbs().maxCoeff() <
        0.06);  // 30 noise scales
}
