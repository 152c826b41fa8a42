#include <string>
#include <vector>

#include <hxai/explain/tree_shap.hpp>
#include <hxai/household/own_report.hpp>
#include <hxai/study/trial.hpp>
#include <hxai/study/truth.hpp>

#include "support/catch.hpp"
#include "support/explainers.hpp"
#include "support/times.hpp"

using namespace hxai;

namespace {

/// A year of one meter: a routine, noise, and whatever is planted.
struct OneMeter {
  OneMeter() {
    study::Dice dice{7, 0};
    for (Eigen::Index day = 0; day < 365; ++day) {
      if (dice.chance(0.2)) price.segment(24 * day + 17, 3).setConstant(0.6);
    }
    for (Eigen::Index row = 0; row < kw.size(); ++row)
      kw[row] = (row % 24 >= 17 ? 0.8 : 0.3) + dice.normal(0, 0.05);
  }

  Readings readings() const {
    Readings home{{"other"}, kw, {utc("2013-01-01", 0)}};
    if (temperature.size() > 0) home.add_context("weather", temperature);
    if (price.size() > 0) home.add_context("price", price);
    return home;
  }

  /// Usual, routine, season, weather, price and unexplained.
  Eigen::VectorXd parts(const Hours& hours, Scope scope = {}) const {
    if (!scope.period) scope.period = year;
    scope.model = Causes{};
    const Query query = study::rehearsal_of(Peak{.epsilon = Epsilon{1}, .hours = hours}, scope);
    const Statistic statistic =
        statistic_of(readings(), TreeShap{}, query, layout_for(readings(), query));
    INFO(statistic.failure.value_or(""));
    REQUIRE(statistic.values.size() == 6);
    return statistic.values;
  }

  Period year{"2013-01-01", "2013-12-31"};
  Eigen::VectorXd temperature = study::simulate_conditions(year, {3, 0}).temperature;
  Eigen::VectorXd price = Eigen::VectorXd::Constant(8760, 0.15);
  Eigen::VectorXd kw{8760};
  Eigen::VectorXd heating = 0.15 * (15 - temperature.array()).max(0);

  Period cold_week{"2013-01-15", "2013-01-21"};
  static constexpr Eigen::Index week_start = Eigen::Index{14} * 24;
  Hours whole_week{{run_of("2013-01-15", 0, 168)}};
};

}  // namespace

TEST_CASE_METHOD(OneMeter, "planted heating and a response to price come back under their labels") {
  const Eigen::VectorXd response = -0.4 * (price.array() - 0.15);
  kw += heating + response;
  std::vector<Instant> dear;
  for (int row = 0; row < 8760; ++row) {
    if (price[row] > 0.5) dear.push_back(utc("2013-01-01", row));
  }
  CHECK_THAT(parts(Hours::starting(dear))[4], WithinRel(-0.18 - response.mean(), 0.1));

  const double cold = heating.segment(week_start, 168).mean() - heating.mean();
  const Period rest_of_year{"2013-02-01", "2013-12-31"};
  const Eigen::VectorXd week = parts(whole_week, {.period = cold_week, .reference = year});
  CHECK_THAT(week[3], WithinRel(cold, 0.1));
  CHECK_THAT(week[0], WithinAbs(kw.mean(), 1e-4));
  CHECK_THAT(week.sum(), WithinAbs(kw.segment(week_start, 168).mean(), 1e-9));

  // Nothing outside the two periods counts, and a weather station's faults change little.
  const Eigen::VectorXd apart = parts(whole_week, {.period = cold_week, .reference = rest_of_year});
  kw.segment(week_start + 168, 240).setConstant(99);
  temperature.segment(week_start + 168, 240).setZero();
  CHECK(parts(whole_week, {.period = cold_week, .reference = rest_of_year}) == apart);
  temperature.segment(5000, 20).setConstant(-999);
  temperature.segment(week_start, 3).setConstant(std::nan(""));
  const Eigen::VectorXd faulty =
      parts(whole_week, {.period = cold_week, .reference = rest_of_year});
  CHECK_THAT(faulty[3], WithinRel(apart[3], 0.1));
  CHECK_THAT(faulty.sum(), WithinAbs(apart.sum(), 1e-9));
}

TEST_CASE_METHOD(OneMeter, "causes are not invented") {
  const Hours evening{{run_of("2013-01-17", 17, 4)}};
  SECTION("for a home that follows neither weather nor price") {
    const Eigen::VectorXd found = parts(evening);
    CHECK_THAT(found[1], WithinAbs(0.5 * 17 / 24, 0.02));
    CHECK(found.segment(2, 3).cwiseAbs().maxCoeff() < 0.03);
  }
  SECTION("without their series") {
    kw += heating;
    temperature.resize(0);
    price.resize(0);
    CHECK(parts(evening).segment(3, 2).isZero(0));
  }
  SECTION("for a timetable of prices, even one that rises each month") {
    kw += heating;
    for (Eigen::Index row = 0; row < price.size(); ++row)
      price[row] = (row % 24 >= 17 ? 0.4 : 0.1) + 0.01 * std::floor(static_cast<double>(row) / 720);
    CHECK(parts(evening)[4] == 0);
  }
  SECTION("in one week") {
    const Eigen::VectorXd found = parts(evening, {.period = cold_week});
    CHECK((found[2] == 0 && found[4] == 0));
    CHECK_THAT(found[3], WithinAbs(0, 0.05));
    kw += heating;
    CHECK(parts(whole_week, {.period = cold_week}).tail(5).isZero(1e-9));
  }
}

TEST_CASE_METHOD(OneMeter, "an explainer that knows of no reference still compares with it") {
  kw += heating;
  const Query query =
      study::rehearsal_of(Drivers{.epsilon = Epsilon{1}, .hours = whole_week},
                          {.period = cold_week, .reference = Period{"2013-07-01", "2013-07-07"}});
  const Layout layout = layout_for(readings(), query);
  const double expected =
      kw.segment(week_start, 168).mean() - kw.segment(Eigen::Index{181} * 24, 168).mean();
  CHECK_THAT(statistic_of(readings(), Excess{}, query, layout).values[0],
             WithinAbs(expected, 1e-9));
  CHECK_THAT(statistic_of(readings(), TreeShap{}, query, layout).values[0],
             WithinAbs(expected, 1e-9));
}

TEST_CASE_METHOD(OneMeter, "a home with one meter is told its causes, and what is not measured") {
  temperature.resize(0);
  const OwnReport report = own_report(readings(), TreeShap{}, {.period = cold_week});
  CHECK_THAT(report.peak_kw, WithinAbs(0.8, 0.05));
  CHECK_THAT(report.usual_kw + report.causes.at(0).at_peak + report.causes.at(1).at_peak,
             WithinAbs(report.peak_kw, 1e-9));
  CHECK_THAT(concat(report), mentions("routine adds") && mentions("weather is not measured") &&
                                 mentions("season is not measured") && !mentions("other"));
  CHECK(own_report(readings(), TreeShap{}, {.explain_causes = false}).causes.empty());
}

TEST_CASE("a home is told what it draws at the peak, and to move only what can wait") {
  Eigen::MatrixXd kw(48, 3);
  for (Eigen::Index row = 0; row < 48; ++row)
    kw.row(row) << 0.78, row % 24 == 18 ? 0.2 : 0.1, row % 24 == 18 ? 1.2 : 0;
  const Readings home{{"heat pump", "fridge", "dryer"}, kw};
  const Cost prices{Tariff{0.1, {{evening_peak(), 0.3}}}};
  const std::string text =
      concat(own_report(home, TreeShap{}, {.prices = prices, .currency = "GBP"}));
  CHECK_THAT(text, mentions("you draw 1205 W") &&
                       mentions("heat pump draws the most of that: 780 W") &&
                       mentions("dryer drives"));
  CHECK_THAT(text.substr(text.find("can wait")),
             mentions("dryer") && mentions("GBP") && mentions("0.48") && !mentions("fridge"));
  CHECK(worth_moving(own_report(home, TreeShap{}, {.can_wait = std::vector<std::string>{"fridge"}}))
            .at(0)
            .category == "fridge");
}

TEST_CASE("in a mixed town, the causes model finds the simulator's truth") {
  const Period year{"2023-01-01", "2023-12-31"};
  const auto town = study::simulate({.households = 8, .period = year, .whole_house = 0.5});
  const std::string category = GENERATE("", "heating");
  const Query query = study::rehearsal_of(
      Peak{.epsilon = Epsilon{1}, .cap = 100},
      {.period = Period{"2023-01-09", "2023-01-29"}, .model = Causes{category}, .reference = year});
  const auto found = study::oracle_of(town, query, TreeShap{});
  const Eigen::VectorXd truth = study::true_answer(town, query);
  CAPTURE(category, found.mean.transpose(), truth.transpose());
  CHECK(found.failures.size() == (category.empty() ? 0 : 4));
  CHECK_THAT(found.mean[3], WithinRel(truth[3], 0.1));
  CHECK((found.mean - truth).cwiseAbs().maxCoeff() < 0.05 * truth.sum());
}
