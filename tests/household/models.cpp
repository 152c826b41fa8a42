#include <hxai/explain/exact_shap.hpp>
#include <hxai/explain/tree_shap.hpp>
#include <hxai/household/own_report.hpp>
#include <hxai/household/statistics.hpp>
#include <hxai/study/dice.hpp>

#include "support/catch.hpp"
#include "support/spending.hpp"

using namespace hxai;
using namespace std::chrono_literals;

TEST_CASE("a tariff's price is the mean over the interval") {
  const Tariff tariff{0.2, {{Window::parse("17:30-21"), 0.6}, {Window::parse("20-2"), 0.1}}};
  CHECK_THAT(tariff.price(17h, 1h), WithinAbs(0.4, 1e-12));
  CHECK_THAT(tariff.price(20h, 1h), WithinAbs(0.6, 1e-12));
  CHECK_THAT(tariff.price(23h + 30min, 1h), WithinAbs(0.1, 1e-12));
}

TEST_CASE("the cost model's values match the closed form for load times price") {
  study::Dice dice{1, 0};
  Eigen::ArrayXd kw(2400);
  Eigen::ArrayXd price(2400);
  for (Eigen::Index hour = 0; hour < kw.size(); ++hour) {
    kw[hour] = dice.uniform(0, 2);
    price[hour] = hour % 24 >= 17 && hour % 24 < 21 ? 0.5 : 0.1;
  }
  // Of two players, each gets the mean of what it adds first and what it adds last.
  const Eigen::ArrayXd expected =
      ((kw * price.mean() - (kw * price).mean()) + (kw - kw.mean()) * price) / 2;
  Readings readings{{"heater"}, kw};
  readings.add_context("price", price);
  for (const Cost& model : {Cost{}, Cost{Tariff{0.1, {{Window::parse("17-21"), 0.5}}}}}) {
    const auto explanation = TreeShap{}.explain(observe(readings, {.model = model}));
    CHECK((explanation.values.col(0).array() - expected).abs().maxCoeff() < 1e-12);
  }
}

TEST_CASE("a forecast sees only earlier steps inside the period, a player for each category") {
  const Eigen::VectorXd hours = Eigen::VectorXd::LinSpaced(72, 0, 71);
  Readings readings{{"a", "b"}, hours * Eigen::RowVector2d{1, 100}, {noon_on("2024-03-01") - 12h}};
  readings.add_context("weather", -hours);
  const auto data = observe(readings, {.period = Period{"2024-03-02", "2024-03-03"},
                                       .model = Forecast{3, 2, {"weather", "absent"}}});
  CHECK(data.target.size() == 48 - 4);
  CHECK(data.target[0] == 28 * 101);
  // 04:00 on a Saturday.
  CHECK(data.features.row(0).transpose() == values({25, 24, 2500, 2400, 4, 6, -25, -24}));
  CHECK(data.players.count() == 5);
  CHECK(data.players.of(3) == 1);
  CHECK(data.players.of(5) == 2);
}

TEST_CASE("a forecast credits the appliance that foretells the load") {
  study::Dice dice{2, 0};
  Eigen::MatrixXd kwh = Eigen::MatrixXd::Zero(1500, 2);
  for (Eigen::Index hour = 0; hour + 1 < kwh.rows(); ++hour) {
    if (!dice.chance(0.2)) continue;
    kwh(hour, 0) = 0.1;
    kwh(hour + 1, 1) = 2;
  }
  const Readings readings{{"washer", "dryer"}, kwh};
  const auto query = Parties{}.ask(Importance{Epsilon{1}}, {.model = Forecast{}});
  const auto importance =
      statistic_of(readings, TreeShap{}, query, layout_for(readings, query)).values;
  CHECK(importance[0] > 0.9 * importance.sum());
}

TEST_CASE("load and cost are exact for any number of rows, as trying every coalition shows") {
  const Eigen::Index rows = GENERATE(1, 2, 7, 24);
  study::Dice dice{3, 0};
  const auto drawn = [&](Eigen::Index columns) -> Eigen::MatrixXd {
    return Eigen::MatrixXd::NullaryExpr(rows, columns, [&] { return dice.uniform(-0.5, 3); });
  };
  Readings readings{{"a", "b", "c"}, drawn(3)};
  readings.add_context("price", drawn(1));
  const ExactShap peer{[](const Eigen::MatrixXd& x) -> Eigen::VectorXd {
    const Eigen::VectorXd load = x.leftCols(3).rowwise().sum();
    return x.cols() == 3 ? load : load.cwiseProduct(x.col(3));
  }};
  for (const Model& model : {Model{Load{}}, Model{Cost{}}}) {
    const Dataset data = observe(readings, {.model = model});
    const Explanation ours = TreeShap{}.explain(data);
    const Explanation theirs = peer.explain(data);
    CHECK((ours.values - theirs.values).cwiseAbs().maxCoeff() < 1e-12);
    CHECK_THAT(ours.baseline, WithinAbs(theirs.baseline, 1e-12));
  }
}

TEST_CASE("trees fit what the known sum leaves") {
  study::Dice dice{4, 0};
  Eigen::MatrixXd x(400, 2);
  for (auto row : x.rowwise()) row << dice.uniform(0, 100), dice.chance(0.5) ? 1 : 0;
  const Dataset data{x, x.col(0) + 0.01 * x.col(1), Players::one_per_column(2), {{0}}};
  const Eigen::MatrixXd expected =
      (x.rowwise() - x.colwise().mean()) * Eigen::Vector2d{1, 0.01}.asDiagonal();
  CHECK((TreeShap{}.explain(data).values - expected).cwiseAbs().maxCoeff() < 1e-4);
}

TEST_CASE("a household's report on one day gives a steady fridge no part in the peak") {
  Eigen::MatrixXd kwh = Eigen::MatrixXd::Zero(24, 2);
  kwh.col(0).setConstant(0.05);
  kwh(18, 0) = 0.054;
  kwh(18, 1) = 2;
  const auto report = own_report({{"fridge", "dryer"}, kwh}, TreeShap{});
  CHECK_THAT(report.rows[0].at_peak, WithinAbs(2.0 / 4 - 2.0 / 24, 1e-12));
  CHECK_THAT(report.rows[1].at_peak, WithinAbs(0.004 / 4 - 0.004 / 24, 1e-12));
}
