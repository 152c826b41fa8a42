#include <set>

#include <hxai/ledger/sqlite_ledger.hpp>
#include <hxai/study/dice.hpp>
#include <hxai/zone/zonal_aggregator.hpp>

#include "support/catch.hpp"
#include "support/scratch.hpp"
#include "support/split.hpp"

using namespace hxai;

namespace {

template <class A, class P>
concept Takes = requires(A& aggregator, const Release<P>& release) { aggregator.add(release); };
static_assert(Takes<SplitAggregator<MemoryLedger>, SharesPayload>);
static_assert(!Takes<ZonalAggregator, SharesPayload> &&
              !Takes<SplitAggregator<MemoryLedger>, LaplacePayload>);

}  // namespace

TEST_CASE("shares add up to the vector, and each alone is uniform") {
  const std::array<MemoryLedger, 2> ledgers;
  const SplitZone zone{ledgers[0], ledgers[1]};
  const auto query = zone.parties.ask(1);
  const auto home = zone.enrolled();
  std::array<int, 2> ones{};
  std::set<std::size_t> lengths;
  for (int draw = 0; draw < 100; ++draw) {
    const auto release = zone.release(query, home, values({-3, 1}));
    lengths.insert(release.encode().size());
    std::int64_t sum = 0;
    for (std::size_t role = 0; role < 2; ++role) {
      const auto share = zone.examined(query, release, role).values[0];
      sum = wrapping_sum(sum, share);
      ones.at(role) += std::popcount(static_cast<std::uint64_t>(share));
    }
    CHECK(sum == -3 * grid_steps / 4);
    CHECK_THROWS_WITH(zone.pair[0].open(release.payload().sealed[1], "default"),
                      mentions("another aggregator"));
  }
  for (const int count : ones) CHECK_THAT(count, WithinAbs(3200, 260));  // false alarms: under 1e-9
  CHECK(lengths.size() == 1);
}

TEST_CASE("the estimate covers the households whose shares reached both aggregators") {
  const SplitZone zone;
  const auto query = zone.parties.ask(1000);
  auto first = zone.half(query, 0);
  auto part = zone.half(query, 0);
  auto second = zone.half(query, 1);
  const auto sauna = [&](const SigningKey& home) {
    return zone.release(query, home, values({0, 1}));
  };
  first.add(sauna(zone.enrolled()));
  second.add(sauna(zone.enrolled()));
  const auto twice = zone.enrolled();  // halves of two different releases do not add up
  first.add(sauna(twice));
  second.add(sauna(twice));
  const std::vector whole{zone.release(query, zone.enrolled(), values({1, 0})),
                          zone.release(query, zone.enrolled(), values({1, 1})),
                          sauna(SigningKey{})};
  CHECK(part.add_all(whole) == 2);
  CHECK(second.add_all(whole) == 2);
  first.merge(std::move(part));

  CHECK_THROWS_WITH(ShareAggregator{first}.finish(), mentions("not agreed"));
  const CohortProposal offered = first.propose();
  CHECK_THROWS_WITH(first.add(sauna(zone.enrolled())), mentions("closed"));
  first.agree(second.propose());
  second.agree(offered);
  const NoisedSum one = std::move(first).finish();
  const auto estimate =
      combine(zone.categories, query, one, NoisedSum::decode(std::move(second).finish().encode()));
  CHECK(estimate.households == 2);
  CHECK((estimate.released - values({0.75, 0.25})).norm() < 0.04);  // 28 noise scales
  CHECK_THAT(estimate.noise.deviation(), WithinRel(4.0 / (1000 * 2), 1e-12));
  CHECK_THROWS_WITH(combine(zone.categories, query, one, one), mentions("same aggregator"));
}

TEST_CASE("each aggregator adds the full noise") {
  // The mean of 1,200 magnitudes; false alarms: under 1e-9.
  const SplitZone zone;
  const auto home = zone.enrolled();
  double magnitude = 0;
  for (std::uint32_t round = 1; round <= 600; ++round) {
    const auto query = zone.parties.ask(2, round);
    const auto release = zone.release(query, home, values({1, 0}));
    auto half = zone.half(query, round % 2);
    half.add(release);
    const auto noised = finish_alone(half).values;
    const auto exact = zone.examined(query, release, round % 2).values;
    for (std::size_t index = 0; index < 2; ++index) {
      magnitude +=
          std::abs(static_cast<double>(wrapping_sum(noised[index], ~exact[index]) + 1)) / 1200;
    }
  }
  CHECK_THAT(magnitude, WithinAbs(grid_steps, 0.2 * grid_steps));
}

TEST_CASE("an aggregator takes only signed shares of enrolled households for its query") {
  const SplitZone zone;
  const auto query = zone.parties.ask(1);
  const auto home = zone.enrolled();
  const auto neighbour = zone.enrolled().public_key();
  const auto release = zone.release(query, home, values({1, 0}));
  auto half = zone.half(query, 1);
  half.add(release);

  CHECK_THROWS_WITH(half.add(release), mentions("twice"));
  CHECK_THROWS_WITH(half.merge(half), mentions("twice"));
  CHECK_THROWS_WITH(half.add(relabelled(release, query.id(), neighbour)),
                    mentions("another household"));
  CHECK_THROWS_WITH(half.add(zone.release(query, SigningKey{}, values({1, 0}))),
                    mentions("not enrolled"));
  CHECK_THROWS_WITH(
      half.add(zone.release(query, zone.enrolled(), values({1, 0}), study::SeededRandomness{1})),
      mentions("seeded"));
  const auto dearer = zone.parties.ask(1000);
  CHECK_THROWS_WITH(zone.half(dearer, 1).add(relabelled(release, dearer.id(), home.public_key())),
                    mentions("another query"));
  CHECK_THROWS_WITH((ShareAggregator{{"sauna", "oven"}, query, zone.pair[1]}.add(release)),
                    mentions("categories"));
  const SecretShare forged{query.id(), release.labels(), neighbour, {}, 1, {0, 0}};
  CHECK_THROWS_WITH(zone.pair[1].open(forged.seal(home, zone.pair[1].public_key()), "default"),
                    mentions("did not sign"));
  CHECK_THROWS_WITH(zone.half({dearer.request(), query.signature()}, 1), mentions("signature"));
  CHECK(half.households() == 1);
}

TEST_CASE("an aggregator refuses a small cohort and an expired query") {
  const MemoryLedger ledger;
  const SplitZone zone{ledger, {}, {.budget = Epsilon{9}, .min_cohort = 2}};
  const auto query =
      zone.parties.ask(Importance{Epsilon{1}}, {.deadline = today() + std::chrono::days{1}});
  auto half = zone.half(query, 0);
  half.add(zone.release(query, zone.enrolled(), values({1, 0})));
  CHECK_THROWS_WITH(finish_alone(half), mentions("minimum cohort is 2"));
  Request fewer = query.request();
  fewer.scope.min_cohort = 1;
  CHECK_THROWS_WITH(zone.half(zone.parties.grid.sign(fewer), 0), mentions("cohort under 2"));

  half.add(zone.release(query, zone.enrolled(), values({1, 0})));
  const auto later = zone.start(ledger, [] { return system_now() + std::chrono::days{3}; });
  CHECK_THROWS_WITH(later.role_in(query), mentions("deadline"));
  CHECK_THROWS_WITH(finish_alone(half), mentions("deadline"));
}

TEST_CASE("an aggregator answers once, also after a restart in mid-round") {
  const Scratch folder;
  SplitZone zone{SqliteLedger::create(folder / "first"), SqliteLedger::create(folder / "second")};
  const auto query = zone.parties.ask(1);
  const auto early = zone.enrolled();
  const auto release = zone.release(query, early, values({1, 0}));
  auto half = zone.half(query, 0);
  half.add(release);
  const NoisedSum first = finish_alone(half);

  zone.pair[0] = zone.start(SqliteLedger::open(folder / "first"));
  CHECK_THROWS_WITH(zone.both(query).finish(), mentions("not here yet"));
  auto both = zone.both(query);
  CHECK_THROWS_WITH(both.add(release), mentions("not enrolled"));
  zone.pair[0].enrol("default", early.public_key());
  both.add(release);
  both.add(zone.release(query, zone.enrolled(), values({0, 1})));
  const auto estimate = std::move(both).finish();
  CHECK(estimate.households == 1);
  CHECK(finish_alone(zone.half(query, 0)).values == first.values);
  CHECK(zone.both(query).finish().mean == estimate.mean);
}

TEST_CASE("an aggregator that moves its sum far outside the bound gets it refused, not shown") {
  const SplitZone zone;
  const auto query = zone.parties.ask(Drivers{Epsilon{2}});
  const auto release = zone.release(query, zone.enrolled(), values({0.5, 0}));
  std::vector<NoisedSum> sums;
  for (const std::size_t role : {0U, 1U}) {
    auto half = zone.half(query, role);
    half.add(release);
    sums.push_back(finish_alone(std::move(half)));
  }
  sums[0].refused = {release.charge().household};  // nor is it believed, of a home that it summed
  const auto estimate = combine(zone.categories, query, sums[0], sums[1]);
  CHECK((estimate.households == 1 && estimate.refused == 0));
  sums[0].values[0] = wrapping_sum(sums[0].values[0], std::int64_t{1} << 40);
  CHECK_THROWS_AS(combine(zone.categories, query, sums[0], sums[1]), Impossible);
}

TEST_CASE("a sum with a share in format 1 is stored under that format's id too") {
  MemoryLedger ledger;
  const SplitZone zone{ledger};
  const auto query = zone.parties.ask(1);
  const auto home = zone.enrolled();
  const SecretShare share{query.earlier_id(),
                          Layout{zone.categories, query}.earlier_digest(),
                          home.public_key(),
                          {},
                          0,
                          {1, 2}};
  auto half = zone.half(query, 0);
  half.add(home.public_key(), share.seal(home, zone.pair[0].public_key()));
  CHECK(finish_alone(half).earlier == 1);
  CHECK(std::get<event::Published>(entries_of(ledger).back().event).query == query.earlier_id());
}
