#include <hxai/household/wiring.hpp>
#include <hxai/meter/recorder.hpp>

#include "support/property.hpp"

using namespace hxai;
using namespace hxai::meter;
using namespace std::chrono_literals;

TEST_CASE("resampling conserves energy, for every kind of reading in any order") {
  check_property(
      [] {
        const auto between = [](int low, int high) {
          return *rc::gen::resize(100, rc::gen::inRange(low, high));
        };
        const Duration step = *rc::gen::element(1min, 15min, 60min);
        const Duration pace = *rc::gen::element(6min, 20min, 36min);
        const Moment start{Instant{1'709'251'200s}};
        const Moment end = start + 3h;
        std::vector<std::tuple<std::string, Moment, double>> readings;
        double irregular_kwh = 0;
        for (Moment time = start; time < end;) {
          const Moment next = std::min(end, time + Duration{between(1, 3'000'000)});
          const double watts = between(0, 9000);
          readings.emplace_back("held", time, watts);
          readings.emplace_back("counter", time, 1000 * (500 + irregular_kwh));
          irregular_kwh += watts / 1000 * hours_of(next - time);
          time = next;
        }
        readings.emplace_back("held", end, 0);
        readings.emplace_back("counter", end, 1000 * (500 + irregular_kwh));
        double interval_kwh = 0;
        for (Moment time = start; time < end; time += pace) {
          interval_kwh += std::get<2>(readings.emplace_back("interval", time, between(-5, 6)));
        }
        readings.push_back(readings.front());
        std::ranges::rotate(readings,
                            readings.begin() + between(0, static_cast<int>(readings.size())));

        Recorder recorder{{{"held", Unit::watt, Kind::held},
                           {"counter", Unit::watt_hour, Kind::counter},
                           {"interval", Unit::kilowatt_hour, Kind::interval}},
                          {std::chrono::floor<std::chrono::seconds>(step)}};
        for (const auto& [channel, time, value] : readings) recorder.add(channel, time, value);
        const Series series = recorder.series();
        RC_ASSERT(series.values.rows() == 3h / step);
        RC_ASSERT(std::abs(series.column("held").sum() - irregular_kwh) < 1e-9);
        RC_ASSERT((series.column("counter") - series.column("held")).norm() < 1e-9);
        RC_ASSERT(std::abs(series.column("interval").sum() - interval_kwh) < 1e-9);
      },
      200);
}

TEST_CASE("a recorder refuses a contradiction, forgets on request, and starts empty") {
  const Instant start{1'709'251'200s};
  Recorder recorder{{{"plug", Unit::kilowatt, Kind::held}, {"silent", Unit::kilowatt}}};
  CHECK(recorder.series().values.rows() == 0);
  for (int hour = 0; hour <= 3; ++hour) recorder.add("PLUG", start + hour * 1h, hour);
  CHECK_THROWS_WITH(recorder.add("plug", start, 9), mentions("another value"));

  recorder.forget_before(start + 90min);
  CHECK(concat(recorder.series()) ==
        "time,plug,silent\n2024-03-01T01:00:00Z,1,\n2024-03-01T02:00:00Z,2,\n");
}

TEST_CASE("readings from a wrong clock neither block a recorder nor show in it") {
  const Instant start{1'709'251'200s};
  const Instant stray = as_date(parse_day(GENERATE("1970-01-01", "2000-01-01", "2099-01-01")));
  const int place = GENERATE(0, 1);
  Recorder recorder{{{"plug", Unit::kilowatt, Kind::held}}};
  for (int hour = 0; hour <= 2; ++hour) {
    for (int minute = 0; hour == place && minute < 9; ++minute)
      recorder.add("plug", stray + minute * 1min, 9);
    recorder.add("plug", start + hour * 1h, hour);
  }
  const std::string expected = "time,plug\n2024-03-01T00:00:00Z,0\n2024-03-01T01:00:00Z,1\n";
  CHECK(concat(recorder.series()) == expected);
  recorder.forget_before(start);
  CHECK(concat(recorder.series()) == expected);
}

TEST_CASE("a solar home's demand is import plus generation minus export") {
  Series series{{"import", "pv", "export", "oven", "spot"}, {}, 1h, Eigen::MatrixXd(2, 5)};
  series.values << 1, 4, 2, 0.5, 0.3, 1, 0, 0, 1.5, 0.4;
  series.values.col(1) *= GENERATE(1, -1);
  const Wiring wiring{{{"oven", "cooking"}}, {"import"}, {"pv"}, {"export"}, {{"spot", "price"}}};
  Notes notes;
  const Readings readings = readings_from(series, wiring, {"cooking", "other"}, {}, notes);
  CHECK(readings.kwh() == Eigen::Matrix2d{{0.5, 2.5}, {1.5, 0}});
  CHECK(*readings.context("price") == Eigen::Vector2d{0.3, 0.4});
  CHECK_THAT(notes.at(0), mentions("more than the demand in 1 of 2"));

  series.values(0, 0) = -1;
  CHECK_THROWS_WITH(readings_from(series, wiring, {"cooking", "other"}, {}, notes),
                    mentions("net meter"));
}
