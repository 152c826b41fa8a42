#include <hxai/study/evaluate.hpp>
#include <hxai/study/resample.hpp>
#include <hxai/study/town.hpp>
#include <hxai/zone/planner.hpp>

#include "support/catch.hpp"
#include "support/explainers.hpp"
#include "support/spending.hpp"
#include "support/split.hpp"

using namespace hxai;

TEST_CASE("metrics match values worked out by hand") {
  CHECK(study::mean_absolute_error(values({1, 2}), values({2, -1})) == 2);
  CHECK_THAT(study::cosine(values({3, 4}), values({4, 3})), WithinAbs(0.96, 1e-12));
  CHECK(study::cosine(values({0, 0}), values({4, 3})) == 0);
  CHECK(study::ranks(values({5, 1, 5, 2})) == values({3.5, 1, 3.5, 2}));
  // 1 - 6 x (0 + 1 + 1 + 0) / (4 x 15)
  CHECK_THAT(study::spearman(values({1, 2, 3, 4}), values({-5, 30, 20, 900})),
             WithinAbs(0.8, 1e-12));
  CHECK(study::sign_agreement(values({1, -2, 0, 4}), values({3, 2, 0, -4})) == 0.5);
  CHECK(study::places(values({5, 1, 5, 2})) == std::vector<Eigen::Index>{0, 3, 1, 2});
  CHECK(study::top_k_overlap(values({4, 3, 2, 1}), values({4, 1, 3, 2}), 2) == 0.5);
  CHECK_THROWS_AS(study::cosine(values({1}), values({1, 2})), InputError);
}

TEST_CASE("released means are unbiased and as noisy as predicted, and intervals hold", "[slow]") {
  // 14,000 errors; each margin is over 5 standard errors, so false alarms are under 1e-5.
  const std::size_t households = GENERATE(1U, 5U, 30U);
  const auto query = Parties{}.ask(Drivers{Epsilon{2}});
  const auto oracle =
      study::oracle_of(study::simulate({.households = households}), query, Excess{});
  study::Score error;
  const auto evaluation = study::evaluate(
      oracle, query, {.trials = 2000, .on_trial = [&](const ZoneEstimate& drawn) {
                        for (const double miss : (drawn.released - oracle.mean).eval())
                          error.add(miss);
                      }});
  const double predicted = predicted_noise(1, query.epsilon(), households).deviation();
  CHECK_THAT(error.mean(), WithinAbs(0, 0.045 * predicted));
  CHECK_THAT(error.deviation(), WithinRel(predicted, 0.05));
  CHECK(evaluation.coverage.mean() > 0.94);
}

TEST_CASE("a study depends on its seed, not on its threads") {
  const auto town = study::simulate({.households = 3});
  const auto query = Parties{}.ask(1);
  const auto mae = [&](std::uint64_t seed, unsigned threads) {
    return study::evaluate(town, query, Excess{}, LaplaceSummarizer{},
                           {.trials = 300, .seed = seed, .workers = {threads}})
        .mae.mean();
  };
  CHECK(mae(1, 1) == mae(1, 3));
  CHECK(mae(1, 1) != mae(2, 1));
}

TEST_CASE("the oracle reports apart what the cap cuts off") {
  Eigen::VectorXd kwh = Eigen::VectorXd::Zero(24);
  kwh.segment(17, 4).setConstant(6);  // 5 kW above its mean
  const std::vector<Readings> homes{{{"oven"}, kwh}, {{"oven"}, kwh / 10}, {{"oven"}, kwh.head(3)}};
  const Parties parties;
  const auto oracle = study::oracle_of(homes, parties.ask(Drivers{Epsilon{1}}), Excess{});
  CHECK_THAT(oracle.mean[0], WithinAbs((0.875 + 0.5) / 2, 1e-5));
  CHECK_THAT(oracle.cut_off[0], WithinAbs((5 - 0.875) / 2, 1e-5));
  CHECK(oracle.capped == 1);
  CHECK(oracle.failures.size() == 1);
  CHECK_THROWS_WITH(study::evaluate(oracle, parties.ask(1), LaplaceSummarizer{}),
                    mentions("another question"));
}

TEST_CASE("no household answers a rehearsal") {
  const Parties parties;
  auto accountant = accepting(parties, {Epsilon{5}}, MemoryLedger{});
  const Query signed_rehearsal = parties.grid.sign(study::rehearsal_of(parties.ask(1)).request());
  CHECK_THAT(accountant.spend(signed_rehearsal, fresh_bytes).denial().message,
             mentions("rehearsal"));
  CHECK(verdict(accountant, parties.ask(1)) == "answered");
}

TEST_CASE("intervals cover at 95%, alone and together, and a gap of twice their width is claimed",
          "[slow]") {
  // With 20,000 seeded trials of 3 values, each margin is over 3 standard errors: under 1% of seeds
  // fail.
  const auto [trust, households] = GENERATE(table<Trust, std::size_t>(
      {{Trust::local, 5}, {Trust::split, 5}, {Trust::split, 50}, {Trust::split, 1000}}));
  const SplitZone zone;
  const Categories categories{"oven", "sauna", "fan"};
  const Plan planned =
      plan({.households = households, .epsilon = Epsilon{40}, .trust = trust, .labels = 3});
  const auto query = zone.parties.ask(Drivers{Epsilon{40}}, {.trust = trust});
  const double gap = 2 * planned.least_gap;
  const auto oracle = study::bound_all(categories, {categories, query},
                                       std::vector(households, Statistic{values({gap, 0, 0})}));
  REQUIRE(gap < 1);

  const auto evaluation =
      trust == Trust::local
          ? study::evaluate(oracle, query, LaplaceSummarizer{}, {.trials = 20'000})
          : study::evaluate(oracle, query, SplitSummarizer{}, {.trials = 20'000});
  CHECK_THAT(evaluation.coverage.mean(), WithinAbs(0.95, 0.005));
  CHECK(evaluation.joint_coverage.mean() >= 0.945);
  CHECK(evaluation.top_claimed.mean() >= 0.95);
  // One of the three values also carries the noise of the count.
  CHECK_THAT(evaluation.error.deviation(),
             WithinRel(planned.deviation * std::sqrt(1 + gap * gap / 3), 0.02));
  CHECK_THAT(evaluation.mean_place(1), WithinAbs(2.5, 0.02));
}

TEST_CASE("household-months are whole enough, and can be resampled") {
  const auto town = study::simulate({.households = 2, .period = {"2024-01-20", "2024-03-25"}});
  const auto months = study::household_months(town);
  REQUIRE(months.size() == 4);
  CHECK(months[2].kwh() == town[1].kwh().middleRows(12L * 24, 29L * 24));
  CHECK(format_day(months[3].timeline().day(0)) == "2024-03-01");

  const auto oracle = study::oracle_of(months, Parties{}.ask(1), Excess{});
  const study::Resampled many{months, 20'000, 1};
  CHECK(study::oracle_of(many, Parties{}.ask(1), Excess{}).mean.isApprox(oracle.mean, 0.02));
}
