// Shares that are verified before they count.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <hxai/parts/gaussian.hpp>
#include <hxai/study/dice.hpp>
#include <hxai/zone/basis.hpp>
#include <hxai/zone/collector.hpp>

#include "support/catch.hpp"
#include "support/liar.hpp"
#include "support/property.hpp"
#include "support/split.hpp"

using namespace hxai;

namespace {

/// Two organisations, with two honest homes that have only a sauna, and one more that may lie.
struct ProvingZone : SplitZone<> {
  ProvingZone() {
    for (int home = 0; home < 2; ++home) {
      const auto honest = release(query, enrolled(), values({0, 1}));
      for (auto& each : halves) each.add(honest);
    }
  }

  void send(const std::vector<Bytes>& sealed) {
    for (std::size_t role = 0; role < 2; ++role)
      halves.at(role).add(liar.key.public_key(), sealed[role]);
  }

  ZoneEstimate exchange() {
    const std::array sent{halves[0].offer().encode(), halves[1].offer().encode()};
    for (std::size_t role = 0; role < 2; ++role)
      halves.at(role).agree(Offer::decode(sent.at(1 - role)));
    return combine(categories, query, std::move(halves[0]).finish(), std::move(halves[1]).finish());
  }

  Query query = parties.ask(1000);
  Liar liar{query, {categories, query}, enrolled()};
  std::array<ShareAggregator<MemoryLedger>, 2> halves{half(query, 0), half(query, 1)};
};

/// The steps that the aggregators would add up, if they would.
std::optional<std::vector<std::int64_t>> proven_steps(const OutlineProof& proof,
                                                      const Liar::Halves& both) {
  const auto key = Digest::random();
  auto first = proof.examine(both[0], key);
  const auto second = proof.examine(both[1], key);
  if (!first || !second || !proof.passes(both[0].context(), {first->check, second->check}))
    return std::nullopt;
  std::ranges::transform(first->values, second->values, first->values.begin(), wrapping_sum);
  return first->values;
}

Liar::Halves halves_of(const BoundedVector& vector, Randomness&& random) {
  const SecretShare share{{}, {}, {}, Nonce::random(), 0, {}};
  const auto reports = OutlineProof{vector.outline()}.prove(share, vector.steps(), random);
  Liar::Halves both{share, share};
  both[1].role = 1;
  for (auto& half : both) half.report = reports.at(half.role);
  return both;
}

}  // namespace

// At epsilon 1000 the noise passes 0.03 less than once in 10^9 rounds.
TEST_CASE_METHOD(ProvingZone, "a share that fails is left out, counted and named") {
  const Lie lie =
      GENERATE(Lie::out_of_range, Lie::past_the_bound, Lie::altered_proof, Lie::altered_seed,
               Lie::two_releases, Lie::no_proof, Lie::earlier_format);
  send(liar.sealed(lie));
  const auto estimate = exchange();
  CHECK(estimate.households == 2);
  CHECK(estimate.refused == 1);
  CHECK(estimate.refused_keys == std::vector{liar.key.public_key()});
  CHECK((estimate.released - values({0, 1})).norm() < 0.04);
  CHECK_THAT(join(basis(estimate)), mentions("1 household is left out"));
}

TEST_CASE_METHOD(ProvingZone, "a liar that stays within the bound counts as one household") {
  send(liar.sealed(Lie::none));
  const auto estimate = exchange();
  CHECK(estimate.refused == 0);
  CHECK((estimate.released - values({1, 2}) / 3).norm() < 0.04);
}

TEST_CASE("a liar at the edge of what an L2 ball's proof allows cannot have the sum refused") {
  const SplitZone zone{
      MemoryLedger{}, MemoryLedger{}, {.budget = Epsilon::largest(), .delta = 1e-7}};
  const auto query = zone.parties.ask(Drivers{Epsilon{1000}}, {.mechanism = GaussianMechanism{}});
  const Liar liar{query, {zone.categories, query}, zone.enrolled()};
  std::vector collectors{Collector{zone.categories, query, zone.pair[0], Weighting::plain},
                         Collector{zone.categories, query, zone.pair[1], Weighting::plain}};
  deliver(collectors, liar.key.public_key(), liar.sealed(Lie::none));
  // Six steps, and noise of 0.08; false alarms: under 1e-9.
  CHECK_THAT(conclude(zone.categories, query, collectors)->released[0],
             WithinAbs(std::sqrt(6), 0.5));
}

TEST_CASE("no honest share is rejected, under any bound and at its edge") {
  check_property(
      [](std::uint64_t seed) {
        study::Dice dice{seed, 0};
        const std::size_t size = 1 + dice.bits() % 5;
        const std::vector<Allotment> allotments(size, {0.4, 1});
        const std::array bounds{Bound::shares(size),
                                Bound::capped(size, 1),
                                Bound::votes(size),
                                Bound::histogram(size, {0.5, 1, 2}),
                                Bound::shares(size).allotted(allotments),
                                Bound::capped(size, 1).allotted(allotments)};
        const Ball ball = std::array{Ball::l1, Ball::l2, Ball::l2_positive}.at(dice.bits() % 3);
        const Bound bound = bounds.at(dice.bits() % bounds.size()).in(ball);

        // Equal values have the largest L1 norm for their L2 norm.
        Eigen::VectorXd vector = Eigen::VectorXd::Ones(static_cast<Eigen::Index>(size));
        for (double& value : vector) {
          if (dice.chance(0.3)) value = static_cast<double>(dice.bits() % 1000) / 999;
          if (ball != Ball::l2_positive && dice.chance(0.4)) value = -value;
        }
        vector *= std::array{0.3, 1.0, 1.0, 1.5, 1e9, HUGE_VAL}.at(dice.bits() % 6) /
                  bound.norm_of({vector.data(), size});

        const auto bounded = bound.enforce(vector);
        const auto steps = proven_steps(OutlineProof{bound.outline()},
                                        halves_of(bounded, study::SeededRandomness{seed}));
        RC_ASSERT(steps.has_value());
        RC_ASSERT(std::ranges::equal(*steps, bounded.steps()));
      },
      400);
}

TEST_CASE("no byte of either aggregator's share or proof can be altered") {
  const auto bounded = Bound::shares(1).enforce(values({-1}));
  const OutlineProof proof{bounded.outline()};
  auto both = halves_of(bounded, study::SeededRandomness{16});
  REQUIRE(proven_steps(proof, both).has_value());
  study::Dice dice{16, 0};
  int passed = 0;
  for (auto& half : both) {
    for (auto& byte : half.report) {
      const auto original = std::exchange(byte, prio3::byte(byte + 1 + dice.bits() % 255));
      passed += proven_steps(proof, both) ? 1 : 0;
      byte = original;
    }
  }
  CHECK(passed == 0);
}

TEST_CASE_METHOD(ProvingZone, "a share of format 1 counts only if both aggregators vouch for it") {
  auto both = liar.halves(Lie::earlier_format);
  both[0].unproven = {grid_steps + 7, 5};
  both[1].unproven = {-7, -5};
  send(liar.sealed(both));
  const auto vouching = GENERATE(1U, 2U);
  for (std::size_t role = 0; role < vouching; ++role)
    halves.at(role).vouch_for(liar.key.public_key());
  const auto estimate = exchange();
  CHECK(estimate.households == 1 + vouching);
  CHECK(estimate.earlier == vouching - 1);
}

TEST_CASE_METHOD(ProvingZone, "an aggregator cannot vouch once its checks have gone") {
  send(liar.sealed(Lie::earlier_format));
  halves[0].propose();
  CHECK_THROWS_AS(halves[0].vouch_for(liar.key.public_key()), InputError);
}

TEST_CASE_METHOD(ProvingZone, "one process with both halves of format 1 checks their sum itself") {
  auto both = liar.halves(Lie::earlier_format);
  const std::int64_t excess = GENERATE(0, 1);
  both[0].unproven = {grid_steps + 7, 5 + excess};
  both[1].unproven = {-7, -5};
  send(liar.sealed(both));
  halves[0].verify_with(halves[1], liar.key.public_key());
  for (const auto& each : halves) CHECK(std::ssize(each.refused()) == excess);
  CHECK(std::ssize(exchange().refused_keys) == excess);
}

TEST_CASE_METHOD(ProvingZone, "nothing is summed unverified") {
  CHECK_THROWS_WITH(halves[0].agree(halves[1].holdings()), mentions("nothing to verify"));
  CHECK_THROWS_WITH(halves[0].agree(halves[0].propose()), mentions("another aggregator"));

  // A page of checks at a time, and the first verdict stands.
  for (int page = 0; page < 2; ++page) {
    CHECK_FALSE(halves[0].can_agree(halves[1].holdings()));
    const Bytes checks = halves[1].checks_for(halves[0].unverified(), 1);
    CHECK(halves[0].verify(checks) == 1);
    CHECK(halves[0].verify(checks) == 0);
  }
  CHECK(halves[0].can_agree(halves[1].holdings()));
}

TEST_CASE_METHOD(ProvingZone, "an aggregator that lost a verified share takes no other for it") {
  auto both = liar.halves(Lie::none);
  send(liar.sealed(both));
  halves[0].agree(halves[1].propose());

  const NoisedSum sum = std::move(halves[0]).finish();
  const auto own = std::ranges::find(sum.cohort, liar.key.public_key(), &ReleaseId::first);

  // Under the same nonce, with the same public share or with one that fits; or with no proof.
  const int way = GENERATE(0, 1, 2);
  both[1].report[64] ^= 1;
  if (way == 1) both[1].report = liar.halves(Lie::none)[1].report;
  if (way == 2) {
    both = liar.halves(Lie::earlier_format);
    both[1].nonce = own->second;
  }
  auto restarted = half(query, 1);
  restarted.add(liar.key.public_key(), liar.sealed(both)[1]);
  CHECK_FALSE(restarted.can_agree({{*own}, true}));
}

TEST_CASE("both aggregators derive one verification key for a query, and nobody else does") {
  const SplitZone zone;
  const auto query = zone.parties.ask(1);
  const Digest key = zone.verify_key(query);
  CHECK(key == verify_key_for(query.id(), zone.openers[1], zone.pair[0].public_key()));
  CHECK(key != zone.verify_key(zone.parties.ask(1, 2)));
  for (const auto& party : zone.pair)
    CHECK(key != verify_key_for(query.id(), Opener{SigningKey{}}, party.public_key()));

  // A share is signed for one id, so another partner, and with it another key, is out of reach.
  Request other = query.request();
  other.aggregators[0] = SigningKey{}.public_key();
  CHECK(Query{other, {}}.id() != query.id());
}
