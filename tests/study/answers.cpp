// Answers that noise alone does not spoil: homes without data, and loads past the cap.

#include <algorithm>
#include <cstddef>
#include <vector>

#include <hxai/query/series.hpp>
#include <hxai/study/evaluate.hpp>
#include <hxai/study/report.hpp>
#include <hxai/zone/report.hpp>
#include <hxai/zone/sizing.hpp>

#include "support/catch.hpp"
#include "support/parties.hpp"

using namespace hxai;

namespace {

study::Oracle oracle_for(const Query& query, std::size_t households, std::size_t odd,
                         const Eigen::VectorXd& usual, const Eigen::VectorXd& unusual) {
  const Categories categories{"cooking", "ev", "cold", "other"};
  std::vector statistics(households, Statistic{usual});
  std::fill_n(statistics.begin(), odd, Statistic{unusual});
  return study::bound_all(categories, {categories, query}, statistics);
}

/// An hour of a 22 kW charger in a window of four is 4.58 kW above its day's mean.
study::Oracle with_chargers(const Query& query, std::size_t households, std::size_t chargers) {
  return oracle_for(query, households, chargers, values({0.33, 0, 0.01, 0.02}),
                    values({0.33, 4.58, 0.01, 0.02}));
}

}  // namespace

// All trials here are seeded. Each margin is at least three standard errors.

TEST_CASE("intervals hold the mean over the homes with data, however many have none", "[slow]") {
  const auto trust = GENERATE(Trust::local, Trust::split);
  const std::size_t empty = GENERATE(0U, 30U, 70U);
  // As noisy under local trust as 1,000 homes at epsilon 2.
  const auto query = study::rehearsal_of(Drivers{Epsilon{6.3}}, {.trust = trust});
  const auto oracle = oracle_for(query, 100, empty, values({0.35, 0, -0.1, 0.05}), {});
  CHECK(oracle.mean.isApprox(values({0.35, 0, -0.1, 0.05}), 1e-6));

  study::Score share_held;
  const auto evaluation = study::evaluate(
      oracle, query,
      {.trials = 3000, .on_trial = [&](const ZoneEstimate& drawn) {
         const double share = 1 - static_cast<double>(empty) / 100;
         share_held.add(drawn.with_data->low <= share && share <= drawn.with_data->high ? 1 : 0);
       }});
  CHECK_THAT(evaluation.coverage.mean(), WithinAbs(0.953, 0.01));
  CHECK(evaluation.joint_coverage.mean() > 0.938);
  CHECK(share_held.mean() > 0.938);
  if (empty > 0) return;
  const ErrorLaw alone = predicted_noise(1, query.epsilon(), 100, trust);
  CHECK(evaluation.error.deviation() < 1.15 * alone.deviation());
  CHECK(evaluation.half_width.mean() < 1.15 * alone.half_width());
}

TEST_CASE("precision weights and allotments leave out the homes without data too") {
  const Eigen::VectorXd shares = values({0.5, 0.25, 0.25, 0});
  const auto check = [&](const Query& query, const study::Evaluation& evaluation) {
    CAPTURE(query.scope().allotments.size());
    CHECK((evaluation.sample - shares).cwiseAbs().maxCoeff() < 0.02);
  };
  const auto floored = study::rehearsal_of(Importance{Epsilon{1000}}, {.floor = Epsilon{100}});
  std::vector<Epsilon> limits;
  while (limits.size() < 20) limits.emplace_back(limits.size() % 2 == 0 ? 100 : 1000);
  check(floored, study::evaluate<PrecisionAggregator>(oracle_for(floored, 20, 6, shares, {}),
                                                      floored, {.trials = 1, .limits = limits}));
  const auto allotted = study::rehearsal_of(
      Importance{Epsilon{1000}}, {.allotments = {{0.8, 2}, {0.6, 1}, {0.4, 1}, {0.2, 1}}});
  check(allotted,
        study::evaluate(oracle_for(allotted, 20, 6, shares, {}), allotted, {.trials = 1}));
}

TEST_CASE("with no data, nothing is divided by noise, claimed or advised") {
  const auto query = study::rehearsal_of(Drivers{Epsilon{GENERATE(0.5, 100.0)}});
  std::size_t silent = 0;
  study::evaluate(oracle_for(query, 20, 20, {}, {}), query,
                  {.trials = 400, .on_trial = [&](const ZoneEstimate& drawn) {
                     if (drawn.shows_data()) return;
                     ++silent;
                     const Claims claims = claims_of(drawn);
                     REQUIRE(drawn.mean == drawn.released);
                     REQUIRE((claims.orders.empty() && advice(drawn, claims).empty()));
                     REQUIRE_THAT(basis(drawn).front(), mentions("no data"));
                   }});
  CHECK(silent >= 380);
}

TEST_CASE("a sized cap finds the chargers that a cap of 1 kW cuts off") {
  const auto query = study::rehearsal_of(Drivers{Epsilon{1.5}}, {.trust = Trust::split});
  const auto oracle = with_chargers(query, 1000, 125);
  const auto sized = study::evaluate(oracle, query, {.trials = 600, .size_cap = true});
  CHECK_THAT(sized.oracle[1], WithinAbs(4.58 / 8, 1e-6));
  CHECK(sized.top_claimed.mean() >= 0.9);
  CHECK(sized.false_winner.mean() == 0);

  study::Score flagged;
  const auto tight = study::evaluate(
      oracle, query, {.trials = 600, .on_trial = [&](const ZoneEstimate& drawn) {
                        flagged.add(drawn.clipped->mean);
                        REQUIRE_THAT(join(advice(drawn, claims_of(drawn))), !mentions("loose"));
                      }});
  CHECK(tight.false_winner.mean() <= 0.01);
  CHECK_THAT(flagged.mean(), WithinAbs(0.125, 0.005));
}

TEST_CASE("among 20 homes, five chargers make ev first or leave the order open, at any epsilon") {
  const auto trust = GENERATE(Trust::local, Trust::split);
  const double epsilon = GENERATE(2.0, 6.73, 15.0, 30.0, 60.0, 500.0);
  const auto query = study::rehearsal_of(Drivers{Epsilon{epsilon}}, {.trust = trust});
  const auto evaluation =
      study::evaluate(with_chargers(query, 20, 5), query, {.trials = 300, .size_cap = true});
  CAPTURE(trust, epsilon);
  CHECK(evaluation.false_winner.mean() <= 0.01);
  if (epsilon == 500) CHECK(evaluation.top_claimed.mean() > 0.9);
}

TEST_CASE("a few homes just past the cap withhold only the claims that they could reverse") {
  const auto query = study::rehearsal_of(Drivers{Epsilon{1000}}, {.trust = Trust::split});
  const auto oracle =
      oracle_for(query, 100, 5, values({0.4, 0.02, 0, 0}), values({1.2, 0.02, 0, 0}));
  study::evaluate(oracle, query, {.trials = 1, .on_trial = [](const ZoneEstimate& drawn) {
                                    const Claims claims = claims_of(drawn);
                                    CHECK(claims.largest() == "cooking");
                                    CHECK(claims.are_withheld);
                                    CHECK_FALSE(claims.above("ev", "cold"));
                                    CHECK(drawn["ev"].low > drawn["cold"].high);
                                  }});
}

TEST_CASE("where noise hides the chargers from sizing and flags alike, no winner is claimed",
          "[slow]") {
  const auto [trust, epsilon] = GENERATE(table<Trust, double>({{Trust::split, 0.2},
                                                               {Trust::split, 0.5},
                                                               {Trust::split, 0.7},
                                                               {Trust::local, 4},
                                                               {Trust::local, 10}}));
  const auto query = study::rehearsal_of(Drivers{Epsilon{epsilon}}, {.trust = trust});
  const auto evaluation =
      study::evaluate(with_chargers(query, 1000, 125), query,
                      {.trials = trust == Trust::split ? 300U : 60U, .size_cap = true});
  CAPTURE(trust, epsilon);
  CHECK(evaluation.false_winner.mean() <= 0.05);
}

TEST_CASE("a cap that few of the households sized is unchecked") {
  const auto query = study::rehearsal_of(Drivers{Epsilon{1.5}}, {.trust = Trust::split});
  const auto is_unchecked = [&](std::size_t able) {
    std::vector limits(1000, Epsilon{1.2});  // enough for the second query alone
    std::fill_n(limits.begin(), able, Epsilon{1.5});
    study::SeededRandomness random{1};
    return study::run_sized_trial<ZonalAggregator>(1000, with_chargers(query, 1000, 0), query,
                                                   SplitSummarizer{}, limits, random)
        .is_cap_unchecked;
  };
  CHECK_FALSE(is_unchecked(1000));
  CHECK(is_unchecked(100));
}

TEST_CASE("a series of peaks that is sized in summer holds a winter of three times the load") {
  const auto cap_until = [](const Question& question, const char* last) {
    const auto whole = study::rehearsal_of(
        question, {.period = Period{"2023-07-01", last}, .trust = Trust::split});
    const Query sizing{sizing_of(series_over(whole.request(), Every::month, 0)).value(), {}};
    study::SeededRandomness random{1};
    const auto summer = oracle_for(sizing, 5000, 0, values({0.5, 0, 0.1, 0.3}), {});
    return cap_from(study::run_split_trial(summer, sizing, {}, random));
  };
  CHECK(cap_until(Peak{Epsilon{6}}, "2024-06-30") == 4);
  CHECK(cap_until(Peak{Epsilon{6}}, "2023-09-30") == 2);
  CHECK(cap_until(Drivers{Epsilon{6}}, "2024-06-30") == 1);
}

TEST_CASE("a study gives the error of its cap beside that of the noise") {
  const auto query = study::rehearsal_of(Drivers{.epsilon = Epsilon{4}, .cap = 1});
  // A tenth of the homes go from 4.94 kW to 7/8 kW, over four labels.
  CHECK_THAT(concat(study::evaluate(with_chargers(query, 100, 10), query, {.trials = 1})),
             mentions("alone has an MAE of 0.1016"));
}
