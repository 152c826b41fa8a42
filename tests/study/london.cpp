#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <hxai/explain/tree_shap.hpp>
#include <hxai/history/report.hpp>
#include <hxai/meter/hours_file.hpp>
#include <hxai/pilot/zone_file.hpp>
#include <hxai/query/series.hpp>
#include <hxai/study/evaluate.hpp>

#include "support/catch.hpp"
#include "support/data.hpp"

using namespace hxai;

namespace {

struct London {
  explicit London(const std::string& group)
      : zone{pilot::read_zone_file(data_folder() / "london" / (group + ".json"))} {}

  template <class Q>
  Query ask(const std::string& hours) const {
    const Q question{
        .epsilon = Epsilon{3},
        .hours = meter::read_hours(data_folder() / "london" / (hours + ".csv"), zone.time_zone)};
    return study::rehearsal_of(question, {.period = zone.period,
                                          .time_zone = zone.time_zone.name(),
                                          .model = zone.model("causes"),
                                          .trust = Trust::split});
  }

  /// Each home is explained once for all of the queries.
  std::vector<study::Oracle> oracles(const std::vector<Query>& queries) const {
    std::vector statistics(queries.size(), std::vector<Statistic>(zone.size()));
    parallel_for(zone.size(), {}, [&](std::size_t home) {
      const Dataset data = observe(zone[home], queries.front().scope());
      const Explanation explanation = TreeShap{}.explain(data);
      for (std::size_t at = 0; const Query& query : queries) {
        const Layout layout{zone.categories, query};
        statistics[at++][home] = {Repertoire{}.reduce(
            query.question(), {data, [&] { return Explanation{explanation}; }, layout})};
      }
    });
    std::vector<study::Oracle> all;
    all.reserve(queries.size());
    for (const Query& query : queries)
      all.push_back(
          study::bound_all(zone.categories, {zone.categories, query}, statistics[all.size()]));
    return all;
  }

  pilot::Zone zone;
};

double watts_of(const study::Oracle& oracle, std::string_view label) {
  return 1000 * (oracle.mean + oracle.cut_off)[static_cast<Eigen::Index>(
                    position_of("label", oracle.layout.labels(), label))];
}

double rate_claimed(const study::Oracle& oracle, const Query& query, std::string_view label,
                    std::vector<std::size_t> Claims::* sign) {
  study::Score rate;
  const auto count = [&](const ZoneEstimate& estimate) {
    rate.add(has_item(claims_of(estimate).*sign, position_of("label", estimate.labels, label)) ? 1
                                                                                               : 0);
  };
  study::evaluate(oracle, query, {.trials = 300, .on_trial = count, .size_cap = true});
  return rate.mean();
}

}  // namespace

// The rates are about 97%, so 300 trials fall under 90% less than once in a million seeds.
TEST_CASE("in London, causes add up to the peak and match the control group, also in private",
          "[.data][slow]") {
  const London dynamic{"dynamic"};
  const std::vector queries{dynamic.ask<Peak>("peak-hours"), dynamic.ask<Drivers>("high-price"),
                            dynamic.ask<Drivers>("low-price")};
  const auto oracles = dynamic.oracles(queries);
  CHECK_THAT(1000 * (oracles[0].mean + oracles[0].cut_off).sum(), WithinAbs(801.5, 2));
  CHECK_THAT(watts_of(oracles[0], "unexplained"), WithinAbs(0, 40));
  CHECK_THAT(watts_of(oracles[1], "price"), WithinAbs(-23.5, 4));
  CHECK_THAT(watts_of(oracles[2], "price"), WithinAbs(22.2, 4));
  CHECK(rate_claimed(oracles[0], queries[0], "weather", &Claims::positive) >= 0.9);
  CHECK(rate_claimed(oracles[1], queries[1], "price", &Claims::negative) >= 0.9);
}

TEST_CASE("in London, homes that never saw the price do not respond to it", "[.data][slow]") {
  const London flat{"flat"};
  for (const auto& oracle :
       flat.oracles({flat.ask<Drivers>("high-price"), flat.ask<Drivers>("low-price")}))
    CHECK_THAT(watts_of(oracle, "price"), WithinAbs(0, 4));
}

TEST_CASE("heating and a response to price that are planted in real homes come back within 10%",
          "[.data][slow]") {
  London real{"flat"};
  real.zone.members.resize(20);
  const Readings first = real.zone[0];
  const Eigen::VectorXd heating = 0.13 * (15.5 - first.context("weather")->array()).max(0);
  const Eigen::VectorXd response = -0.2 * (first.context("price")->array() > 0.3).cast<double>();
  London planted = real;
  for (auto& member : planted.zone.members) {
    member.load = [&, load = member.load](const auto& days, auto& notes) {
      const Readings home = load(days, notes);
      Readings changed{home.categories(), home.kwh() + heating + response, home.timeline()};
      changed.add_context("weather", *home.context("weather"))
          .add_context("price", *home.context("price"));
      return changed;
    };
  }
  const std::vector queries{real.ask<Drivers>("peak-hours"), real.ask<Drivers>("high-price")};
  const auto before = real.oracles(queries);
  const auto after = planted.oracles(queries);
  const auto check = [&](std::size_t at, const char* label, const Eigen::VectorXd& kw) {
    const double truth = 1000 * (queries[at].question().facts().when->mean(
                                     starts_of(first.timeline(), kw.size()), kw) -
                                 kw.mean());
    CHECK_THAT(watts_of(after[at], label) - watts_of(before[at], label), WithinRel(truth, 0.1));
  };
  check(0, "weather", heating);
  check(1, "price", response);
}

// The rate is about 94%, so 200 trials fall under 85% less than once in 10,000 seeds.
TEST_CASE("in London, weekly answers pooled by season claim that the weather's part falls",
          "[.data][slow]") {
  const London london{"dynamic"};
  const pilot::Zone& zone = london.zone;
  const Query year = study::rehearsal_of(Drivers{.epsilon = Epsilon{4}, .cap = 4},
                                         {.period = zone.period,
                                          .time_zone = zone.time_zone.name(),
                                          .model = zone.model("causes"),
                                          .trust = Trust::split,
                                          .reference = zone.period});
  const Request first = series_over(year.request(), Every::week, usual_series_delta);
  const auto weeks = first.scope.series->ended_by(zone.period.to());
  REQUIRE(weeks.size() == 52);

  const Layout layout{zone.categories, {first, {}}};
  std::vector statistics(weeks.size(), std::vector<Statistic>(zone.size()));
  parallel_for(zone.size(), {}, [&](std::size_t home) {
    const Readings readings = zone[home];
    SeriesFit fit;
    for (std::size_t week = 0; week < weeks.size(); ++week)
      statistics[week][home] =
          statistic_of(readings, TreeShap{}, {first.about(weeks[week]), {}}, layout, {}, &fit);
  });

  study::SeededRandomness random{1};
  const auto answer = [&](const Request& request, std::size_t week) {
    const Query query{request.about(weeks[week]), {}};
    return study::run_split_trial(
        study::bound_all(zone.categories, {zone.categories, query}, statistics[week]), query, {},
        random);
  };
  const std::size_t weather = position_of("label", layout.labels(), "weather");
  study::Score fall;
  study::Score claimed;
  for (int trial = 0; trial < 200; ++trial) {
    const Request sizing = sizing_of(first).value();
    const Request request = sized(sizing, cap_from(answer(sizing, 0)));
    Answers answers;
    while (answers.size() < weeks.size()) answers.push_back(answer(request, answers.size()));
    const Change change = change_between(pool(Selection{"jan-feb"}.of(answers)),
                                         pool(Selection{"jun-aug"}.of(answers)));
    fall.add(-1000 * change.values[weather].mean);
    claimed.add(change.falls(weather) ? 1 : 0);
  }

  CHECK_THAT(fall.mean(), WithinAbs(140, 15));
  CHECK(claimed.mean() >= 0.85);
}
