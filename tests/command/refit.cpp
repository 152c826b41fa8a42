#include <algorithm>
#include <chrono>
#include <cmath>
#include <set>
#include <vector>

#include <hxai/explain/tree_shap.hpp>
#include <hxai/pilot/zone_file.hpp>
#include <hxai/study/evaluate.hpp>
#include <hxai/study/resample.hpp>

#include "support/catch.hpp"
#include "support/command.hpp"
#include "support/data.hpp"
#include "support/times.hpp"

TEST_CASE("on REFIT, the noise-free answers match those taken straight from the readings",
          "[.data][slow]") {
  const Scratch home;
  const auto check = [&](const char* kind, const std::vector<double>& expected, double unit,
                         double margin) {
    const auto study = run_hxai({"study", "--config", data_folder() / "refit/zone.json", "--query",
                                 kind, "--trials", "1", "--json"},
                                home.path())
                           .json()
                           .at(0);
    CHECK(study["capped"] == 0);
    for (std::size_t label = 0; label < expected.size(); ++label) {
      CHECK_THAT(study["oracle"][label].get<double>() / unit, WithinAbs(expected[label], margin));
    }
  };
  check("importance", {0.161, 0.112, 0.187, 0.207, 0.180, 0.100, 0.044, 0.009}, 1, 0.001);
  check("drivers", {6.1, 7.1, 4.4, 24.3, 12.6, 14.6, -1.4, 0.3}, 0.001, 0.1);
}

TEST_CASE("on REFIT, a query is answered once and its next round is denied", "[.data][slow]") {
  const Scratch home;
  const auto ask = [&](const char* round) {
    return run_hxai({"zone", "--config", data_folder() / "refit/zone.json", "--epsilon", "5",
                     "--round", round, "--json"},
                    home.path());
  };
  const auto first = ask("1").json();
  CHECK(first["households"] == 18);
  CHECK(ask("1").json()["estimate"] == first["estimate"]);
  CHECK(ask("2").code == 3);
}

TEST_CASE("on REFIT, split trust gives answers worth acting on", "[.data][slow]") {
  const Scratch home;
  const auto study =
      run_hxai({"study", "--config", data_folder() / "refit/zone.json", "--query", "importance",
                "--trust", "split", "--epsilon", "6.73", "--trials", "2000", "--json"},
               home.path());
  CHECK(study.json()[0]["cosine"]["mean"] >= 0.97);
}

TEST_CASE("on REFIT, one day's dryers and fridges are what the readings give", "[.data][slow]") {
  const Scratch home;
  const auto run = [&](std::vector<std::string> words) {
    words.insert(words.end(), {"--config", data_folder() / "refit/zone.json", "--from",
                               "2014-12-20", "--to", "2014-12-20", "--window", "17-18", "--json"});
    return run_hxai(words, home.path()).json();
  };
  const auto oracle = run({"study", "--cap", "10", "--trials", "1"}).at(0)["oracle"];
  CHECK_THAT(oracle[0].get<double>(), WithinAbs(0.004, 0.0005));
  CHECK_THAT(oracle[1].get<double>(), WithinAbs(0.172, 0.0005));
  CHECK(run({"zone", "--trust", "split", "--epsilon", "3"})["households"] == 18);
}

TEST_CASE("on REFIT, any day and window is within 0.1 W of plain arithmetic on the readings",
          "[.data][slow]") {
  using namespace hxai;
  const auto zone = pilot::read_zone_file(data_folder() / "refit/zone.json");
  std::vector<Readings> homes;
  while (homes.size() < zone.size()) homes.push_back(zone[homes.size()]);
  study::Dice dice{1, 0};
  for (int draw = 0; draw < 50; ++draw) {
    const Day day = zone.period.from() + std::chrono::days{dice.bits() % 274};
    const auto from = static_cast<Eigen::Index>(dice.bits() % 20);
    const auto hours = static_cast<Eigen::Index>(1 + dice.bits() % 4);
    Eigen::VectorXd expected = Eigen::VectorXd::Zero(8);
    for (const auto& home : homes) {
      const auto kw =
          home.kwh().middleRows((as_date(day) - home.timeline().start) / std::chrono::hours{1}, 24);
      expected +=
          (kw.middleRows(from, hours).colwise().mean() - kw.colwise().mean()).transpose() / 18;
    }
    const Window window{std::chrono::hours{from}, std::chrono::hours{from + hours}};
    const auto query =
        study::rehearsal_of(Drivers{Epsilon{1}, window, 30}, {.period = Period{day, day}});
    CAPTURE(format_day(day), from, hours);
    CHECK((study::oracle_of(homes, query, TreeShap{}).mean - expected).cwiseAbs().maxCoeff() <
          1e-4);
  }
}

TEST_CASE("on REFIT's months, a sized cap errs at most twice as much as the best fixed one",
          "[.data][slow]") {
  using namespace hxai;
  const auto months =
      study::household_months(pilot::read_zone_file(data_folder() / "refit/zone.json"));
  const auto query_at = [epsilon = Epsilon{GENERATE(0.5, 1.5, 6.0)}](double cap) {
    return study::rehearsal_of(Drivers{.epsilon = epsilon, .cap = cap}, {.trust = Trust::split});
  };
  const auto uncapped =
      study::oracle_of(study::Resampled{months, 1000, 1}, query_at(10), TreeShap{});
  const auto error = [&](double cap, bool size_cap) {
    return study::evaluate(study::bound_for(uncapped, query_at(cap)), query_at(cap),
                           {.trials = 500, .reference = uncapped.mean, .size_cap = size_cap})
        .mae.mean();
  };
  double best = HUGE_VAL;
  for (int step = 4; step <= 20; ++step) best = std::min(best, error(0.025 * step, false));
  CHECK(error(1, true) <= 2 * best);
}

TEST_CASE("on REFIT, the peak of scattered hours is the readings, also where the clocks change",
          "[.data][slow]") {
  using namespace hxai;
  const auto zone = pilot::read_zone_file(data_folder() / "refit/zone.json");
  const TimeZone clock = iana_time_zone("Europe/London");
  std::set<Instant> starts;
  for (int hour = -1; hour < 3; ++hour)
    starts.insert({utc("2014-10-26", hour), utc("2015-03-29", hour)});
  for (study::Dice dice{1, 0}; starts.size() < 40;)
    starts.insert(utc("2014-07-02", static_cast<int>(dice.bits() % 6000)));

  std::vector<Readings> homes;
  Eigen::VectorXd expected = Eigen::VectorXd::Zero(8);
  while (homes.size() < zone.size()) {
    const Readings home = zone[homes.size()];
    homes.emplace_back(home.categories(), home.kwh(),
                       Timeline{home.timeline().start, std::chrono::hours{1}, clock});
    for (const Instant start : starts)
      expected +=
          home.kwh().row((start - home.timeline().start) / std::chrono::hours{1}).transpose() /
          (18 * 40);
  }
  const Peak peak{.epsilon = Epsilon{1},
                  .cap = 30,
                  .hours = Hours::starting({starts.begin(), starts.end()}, clock)};
  const auto query = study::rehearsal_of(peak, {.period = zone.period, .time_zone = clock.name()});
  CHECK((study::oracle_of(homes, query, TreeShap{}).mean - expected).cwiseAbs().maxCoeff() < 1e-4);
}
