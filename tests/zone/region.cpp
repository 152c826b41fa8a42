#include <hxai/json/estimate.hpp>
#include <hxai/zone/region.hpp>
#include <hxai/zone/report.hpp>
#include <hxai/zone/zonal_aggregator.hpp>

#include "support/catch.hpp"
#include "support/split.hpp"

using namespace hxai;

namespace {

ZoneEstimate zone_with(const std::string& name, int households, double oven,
                       const Question& question = Importance{Epsilon{1}}) {
  const auto query = Parties{}.ask(question, {.zone = name});
  const Categories categories{"oven", "sauna"};
  Scripted scripted{std::vector<std::int64_t>(Layout{categories, query}.bound().width())};
  scripted.steps[0] = std::llround(oven * grid_steps);
  ZonalAggregator zone{categories, query};
  for (int home = 0; home < households; ++home) zone.add(release_from(scripted, categories, query));
  return std::move(zone).finish();
}

ZoneEstimate region_of(const std::string& name, std::initializer_list<ZoneEstimate> parts) {
  Region region{name};
  for (const auto& part : parts) region.add(part);
  return std::move(region).finish();
}

}  // namespace

TEST_CASE("a region of any depth equals one zone of all its households") {
  const auto a = zone_with("a", 1, 1);
  const auto b = zone_with("b", 3, 0.5);
  const auto c = zone_with("c", 4, 0.25);
  const auto country = region_of("country", {c, region_of("north", {a, b})});
  CHECK(country.households == 8);
  CHECK(country.mean[0] == 3.5 / 8);
  CHECK_THAT(country.half_width[0], WithinRel(zone_with("all", 8, 3.5 / 8).half_width[0], 1e-7));
  CHECK(region_of("x", {a, b, c}).mean == region_of("x", {c, a, b}).mean);
  CHECK(Json(country)["zone"] == "country");
}

TEST_CASE("a region mixes trust models and epsilons") {
  const SplitZone split;
  const auto query = split.parties.ask(0.5);
  auto both = split.both(query);
  for (int home = 0; home < 2; ++home)
    both.add(split.release(query, split.enrolled(), values({1, 0})));
  const auto region = region_of("town", {std::move(both).finish(), zone_with("a", 3, 0)});
  // Two terms of scale 4 and three of scale 2, over five households.
  CHECK_THAT(region.noise.deviation(), WithinRel(std::sqrt(2 * (2 * 16 + 3 * 4)) / 5, 1e-12));
  CHECK_THAT(concat(region), mentions("epsilon 0.5 to 1, mixed trust"));
}

TEST_CASE("a region catches a household in two zones, and another question") {
  const auto a = zone_with("a", 2, 0);
  auto b = zone_with("b", 2, 0);
  CHECK_THROWS_WITH(region_of("x", {region_of("north", {a, b}), a}), mentions("twice"));
  b.members =
      std::make_shared<std::vector<PublicKey>>(std::vector{b.members->front(), a.members->back()});
  CHECK_THROWS_WITH(region_of("x", {a, b}), mentions("a household of \"b\""));

  const auto evening = zone_with("c", 1, 0, Drivers{Epsilon{1}});
  CHECK_THROWS_WITH(region_of("x", {a, evening}), mentions("another question"));
}

TEST_CASE("a region takes zones that were sized to different caps") {
  const auto under = [](const char* name, double cap) {
    return zone_with(name, 2, 0.5, Drivers{.epsilon = Epsilon{100}, .cap = cap});
  };
  const auto region = region_of("x", {under("a", 1), under("b", 4)});
  CHECK_THAT(region.mean[0], WithinAbs((0.5 + 2) / 2, 1e-9));
  CHECK_FALSE(region.headroom);
  CHECK_THAT(join(basis(region)), mentions("their cap"));
}

TEST_CASE("a region weighs each zone by its homes with data") {
  const Categories categories{"oven"};
  const auto zone_of = [&](const char* name, int full, int empty, std::int64_t oven) {
    const auto query = Parties{}.ask(Importance{Epsilon{100}}, {.zone = name});
    ZonalAggregator zone{categories, query};
    for (int home = 0; home < full + empty; ++home) {
      zone.add(release_from(home < full ? Scripted{{oven}} : Scripted{{0, grid_steps}}, categories,
                            query));
    }
    return std::move(zone).finish();
  };
  const auto region = region_of("town", {zone_of("a", 1, 5, grid_steps), zone_of("b", 3, 1, 0)});
  CHECK_THAT(region.mean[0], WithinAbs(0.25, 1e-9));
  CHECK_THAT(region.with_data->mean, WithinAbs(0.4, 1e-9));
}
