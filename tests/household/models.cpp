#include <hxai/explain/tree_shap.hpp>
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
    const auto explanation = TreeShap{}.explain(observe(readings, {.model = model}).data);
    CHECK((explanation.values.col(0).array() - expected).abs().mean() < 0.003);
  }
}

TEST_CASE("a forecast sees only earlier steps inside the period, a player for each category") {
  const Eigen::VectorXd hours = Eigen::VectorXd::LinSpaced(72, 0, 71);
  Readings readings{{"a", "b"}, hours * Eigen::RowVector2d{1, 100}, {noon_on("2024-03-01") - 12h}};
  readings.add_context("weather", -hours);
  const auto data = observe(readings, {.period = Period{"2024-03-02", "2024-03-03"},
                                       .model = Forecast{3, 2, {"weather", "absent"}}})
                        .data;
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
