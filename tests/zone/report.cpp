#include <hxai/json/estimate.hpp>
#include <hxai/zone/report.hpp>
#include <hxai/zone/zonal_aggregator.hpp>

#include "support/catch.hpp"
#include "support/parties.hpp"

using namespace hxai;

namespace {

/// One household at epsilon 100: four simultaneous intervals are each ±0.087.
ZoneEstimate estimate_of(const Eigen::Vector4d& kw) {
  const Categories categories{"fan", "oven", "dryer", "heating"};
  const auto query = Parties{}.ask(Drivers{Epsilon{100}});
  Scripted scripted;
  for (const double value : kw) scripted.steps.push_back(std::llround(value * grid_steps));
  scripted.steps.push_back(0);
  ZonalAggregator zone{categories, query};
  zone.add(release_from(scripted, categories, query));
  return std::move(zone).finish();
}

}  // namespace

TEST_CASE("claims are what simultaneous intervals support") {
  const auto estimate = estimate_of({0, 0.6, 0.1, -0.1});
  const auto claims = claims_of(estimate);
  const double margin = -0.02 * std::log(1 - std::pow(0.95, 0.25));
  CHECK_THAT(claims.joint_half_width[0],
             WithinRel(margin / std::sqrt(1 - margin * margin), 1e-4));  // Fieller's, at zero
  CHECK(claims.tiers == std::vector<std::vector<std::size_t>>{{1}, {0, 2, 3}});
  CHECK(findings(estimate, claims) ==
        std::vector<std::string>{
            "oven is the largest.",
            "Places 2 to 4 go to fan, dryer and heating, in an order that is unresolved.",
            "dryer is above heating.", "Above zero: oven and dryer.", "Below zero: heating."});
  CHECK(claims.largest() == "oven");
  CHECK((claims.above("dryer", "heating") && !claims.above("dryer", "fan")));
  const double high = estimate["oven"].high;
  CHECK_THAT((high - 0.6) / std::hypot(1, high), WithinAbs(-0.02 * std::log(0.05), 1e-4));
  CHECK_THROWS_WITH(estimate["sauna"], mentions("sauna"));
  CHECK(Json(estimate)["claims"]["orders"].size() == 4);
}

TEST_CASE("the table never ranks noise") {
  const std::string text = concat(estimate_of({-0.05, 0.01, 0.05, 0.03}));
  CHECK_THAT(text, mentions("which is the largest is unresolved"));
  CHECK(text.find("fan") < text.find("oven"));
  CHECK(text.find("oven") < text.find("dryer"));
  CHECK(text.find("█") == text.rfind("█"));  // only in the legend
  CHECK_THAT(text, mentions("It is tight"));

  // Its own interval is clear of zero, but the simultaneous one is not.
  const std::string borderline = concat(estimate_of({0, 0, 0.08, 0}));
  CHECK_THAT(borderline, mentions("No value can be told from zero"));
  CHECK(borderline.find("█") == borderline.rfind("█"));
}
