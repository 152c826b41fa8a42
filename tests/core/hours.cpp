#include <algorithm>
#include <chrono>
#include <cmath>
#include <map>
#include <ranges>
#include <vector>

#include <hxai/core/iana.hpp>
#include <hxai/core/scale.hpp>
#include <hxai/core/when.hpp>
#include <hxai/study/dice.hpp>

#include "support/catch.hpp"
#include "support/times.hpp"

using namespace hxai;
using namespace std::chrono_literals;

TEST_CASE("chosen hours are the set that they list, in any order and through their text") {
  const TimeZone clock = iana_time_zone(GENERATE("Europe/London", "America/St_Johns"));
  study::Dice dice{1, 0};
  const Instant first = utc("2013-10-25", 0);
  for (int draw = 0; draw < 20; ++draw) {
    std::vector<Instant> starts(120);
    for (auto& start : starts) start = first + std::chrono::hours{dice.bits() % 264};
    const Hours hours = Hours::parse(Hours::starting(starts, clock).written());
    std::map<Day, int> halves;
    for (Instant at = first - 1h; at < first + 266h; at += 30min) {
      const bool is_chosen = has_item(starts, std::chrono::floor<std::chrono::hours>(at));
      REQUIRE(hours.overlap(at, at + 30min) == (is_chosen ? 30min : 0min));
      if (is_chosen) ++halves[clock.day(at)];
    }
    const double fullest = std::ranges::max(halves | std::views::values);
    CHECK(hours.own_fineness().days.count() == std::lround(2 * hours_in(hours.length()) / fullest));
    CHECK((hours.is_on(clock) && !hours.is_on({})));
    std::ranges::sort(starts);
    CHECK(Hours::starting(starts, clock).written() == hours.written());
  }
}

TEST_CASE("malformed or too many hours are refused") {
  for (const char* run : {"17-21", "2013-01-01T05:00+00:00/2013-01-01T04:00+00:00",
                          "2013-01-01T05:00+00:00/2013-01-01Txx:00+00:00"})
    CHECK_THROWS_AS(Hours::parse({run}), InputError);
  std::vector<Instant> starts;
  while (starts.size() <= Hours::max_runs)
    starts.push_back(utc("2013-01-01", 2 * static_cast<int>(starts.size())));
  CHECK_THROWS_WITH(Hours::starting(starts), mentions("at most 5000"));
}

TEST_CASE("amounts are written and read in the unit that people use") {
  CHECK(Scale("kW", 0.0228, 0.004)(0.0228) == "23 W");
  CHECK(Scale("kW", 407, 15)(407.2) == "407 kW");
  CHECK(Scale("kW", 8000, 40)(8012) == "8.01 MW");
  CHECK(Scale("share", 0.3, 0.05)(0.312) == "31%");
  CHECK(Scale("kg/h", 1, 0.02)(0.1234) == "0.123 kg/h");
  CHECK((parse_power("50W") == 0.05 && parse_power("0.05 kW") == 0.05 &&
         parse_power("0.05") == 0.05));
  CHECK_THROWS_WITH(parse_power("50"), mentions("50W"));
  CHECK_THROWS_AS(parse_power("50 kWh"), InputError);
}
