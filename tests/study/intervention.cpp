#include <hxai/household/own_report.hpp>
#include <hxai/study/baselines.hpp>
#include <hxai/study/leakage.hpp>
#include <hxai/study/targeting.hpp>
#include <hxai/study/town.hpp>

#include "support/catch.hpp"
#include "support/explainers.hpp"

using namespace hxai;
using namespace std::chrono_literals;

namespace {

/// Two days of a 1 kW heater that never rests, and a washer that draws 2 kW from 18:00 to 19:00.
Readings heater_and_washer() {
  Eigen::MatrixXd kwh = Eigen::MatrixXd::Zero(48, 3);
  kwh.col(0).setOnes();
  kwh(18, 1) = kwh(42, 1) = 2;
  return {{"heater", "washer", "sauna"}, kwh};
}

const Cost dear_evenings{Tariff{0.2, {{evening_peak(), 0.5}}}};

}  // namespace

TEST_CASE("an intervention's effects match a sum by hand") {
  const std::vector homes{heater_and_washer()};
  study::Intervention plan{.measure = study::Upgrade{0.25}, .take_up = 1, .prices = dear_evenings};
  const auto upgraded = study::intervene(homes, plan);
  CHECK_THAT(upgraded.before.peak, WithinAbs(1.5, 1e-9));
  CHECK_THAT(upgraded.before.bill, WithinAbs(20 * 0.2 + 6 * 0.5, 1e-9));
  CHECK_THAT(upgraded.after[0].peak, WithinAbs(1.25, 1e-9));
  CHECK_THAT(upgraded.after[1].bill, WithinAbs(7 - 0.25, 1e-9));

  plan.measure = study::Shift{{0h, 4h}, 0.5};
  const auto moved = study::intervene(homes, plan);
  CHECK_THAT(moved.after[0].peak, WithinAbs(1.5, 1e-9));  // a steady draw cannot wait
  CHECK_THAT(moved.after[1].peak, WithinAbs(1, 1e-9));
  CHECK_THAT(moved.after[1].by_hour[2], WithinAbs(1.5, 1e-9));
  CHECK_THAT(moved.after[1].by_hour.sum(), WithinAbs(26, 1e-9));
  CHECK_THAT(moved.after[1].bill, WithinAbs(6 + 2 * 0.2 * 0.5, 1e-9));

  plan.take_up = 0.3;  // of 2,000, within five deviations
  const auto some = study::intervene(std::vector(2000, homes[0]), plan);
  CHECK_THAT((1.5 - some.after[1].peak) / 0.5, WithinAbs(0.3, 0.052));

  plan.measure = study::Shift{{20h, 23h}};
  CHECK_THROWS_WITH(study::intervene(homes, plan), mentions("overlap"));
  CHECK_THROWS_WITH(study::intervene(homes, {}), mentions("price"));
  CHECK_THROWS_WITH(study::intervene(homes, {.take_up = 50}), mentions("from 0 to 1"));
}

TEST_CASE("private targeting gets 95% of the noise-free reduction among 1,000 households") {
  const auto town = study::simulate({.period = {"2024-05-06", "2024-05-12"}});
  const auto query = study::rehearsal_of(Drivers{Epsilon{0.5}}, {.trust = Trust::split});
  const auto shares = study::oracle_of(town, study::rehearsal_of(Importance{Epsilon{1}}), Excess{});
  const auto targeting = study::compare_targeting(
      study::intervene(town, {}), {study::evaluate(study::oracle_of(town, query, Excess{}), query)},
      shares.mean);
  REQUIRE(targeting.methods.size() == 5);
  CHECK(targeting.usual_target(targeting.methods[0]) == study::Town::peak_driver);
  CHECK(targeting.share(targeting.methods[1]) >= 0.95);
  CHECK(targeting.share(targeting.methods[4]) < 0.5);
}

TEST_CASE("a household's own report sets what drives its peak against what it uses") {
  const auto report = own_report(heater_and_washer(), Excess{}, {.prices = dear_evenings});
  REQUIRE(report.rows.size() == 2);
  const auto& washer = report.rows[0];
  CHECK(washer.category == "washer");
  CHECK_THAT(washer.use, WithinAbs(2.0 / 26, 1e-9));
  CHECK_THAT(washer.importance, WithinAbs(1, 1e-9));
  CHECK_THAT(washer.at_peak, WithinAbs(0.5 - 2.0 / 24, 1e-9));
  CHECK_THAT(washer.by_hour[18], WithinAbs(2 - 2.0 / 24, 1e-9));
  CHECK_THAT(washer.shiftable_kw, WithinAbs(0.5, 1e-9));
  CHECK_THAT(*washer.saving, WithinAbs(4 * 0.3, 1e-9));
  CHECK_THAT(concat(report),
             mentions("washer drives your peak") && mentions("heater uses the most"));
  const Window half_hour{18h + 15min, 18h + 45min};
  CHECK_THAT(own_report(heater_and_washer(), Excess{}, {.peak = half_hour}).rows[0].shiftable_kw,
             WithinAbs(2, 1e-9));
  CHECK(std::isnan(own_report(heater_and_washer().rows(16, 5), Excess{}).rows[0].by_hour[3]));

  Eigen::MatrixXd solar = heater_and_washer().kwh();
  solar.col(2).setConstant(-3);
  CHECK_THAT(concat(own_report({{"heater", "washer", "roof"}, solar}, Excess{})),
             mentions("heater uses the most energy: 92%"));
  CHECK_THROWS_AS(
      own_report(heater_and_washer(), Excess{}, {.period = Period{"1999-01-01", "1999-01-02"}}),
      InputError);
}

TEST_CASE("a curator's noise is that of one release, divided by the households") {
  const auto oracle = study::oracle_of(std::vector(10, heater_and_washer()),
                                       study::rehearsal_of(Importance{Epsilon{1}}), Excess{});
  study::SeededRandomness random{1};
  study::Score error;
  while (error.count() < 20'000)
    error.add(study::curated_mean(oracle.layout, oracle.vectors, Epsilon{4}, random)[1] - 1);
  CHECK_THAT(error.deviation(), WithinRel(std::sqrt(2) * 2 / 4 / 10, 0.04));  // five deviations
}

TEST_CASE("three queries at 2 spend 6 of 6.73, and the fourth is denied") {
  const auto leakage = study::leakage_of(Epsilon{2}, Epsilon{6.73}, 4);
  CHECK(leakage.spent == std::vector{Epsilon{2}, Epsilon{4}, Epsilon{6}, Epsilon{6}});
  CHECK(leakage.denial->reason == Reason::household_budget);
}
