#include <hxai/core/iana.hpp>
#include <hxai/core/window.hpp>

#include "support/property.hpp"

using namespace hxai;
using namespace std::chrono_literals;

TEST_CASE("days and periods") {
  CHECK(Period{"2024-02-01", "2024-03-01"}.length().count() == 30);
  CHECK(format_instant(Instant{1'709'314'205s}) == "2024-03-01T17:30:05Z");
  CHECK_THROWS_WITH(parse_day("2023-02-29"), mentions("2023-02-29"));
  CHECK_THROWS_AS(parse_day("01/02/2024"), InputError);
  CHECK_THROWS_WITH((Period{"2024-03-02", "2024-03-01"}), mentions("before it starts"));
}

TEST_CASE("a window's overlap equals a count of minutes") {
  check_property([] {
    const int from = *rc::gen::inRange(0, 1440);
    const int length = *rc::gen::inRange(1, 1440);
    const int start = *rc::gen::inRange(0, 1440);
    const int lasts = *rc::gen::inRange(1, 1441);
    int inside = 0;
    for (int minute = start; minute < start + lasts; ++minute) {
      inside += (minute - from + 1440) % 1440 < length ? 1 : 0;
    }
    const Window window{from * 1min, (from + length) % 1440 * 1min};
    RC_ASSERT(window.overlap(start * 1min, lasts * 1min).count() == 60L * inside);
    RC_ASSERT(Window::parse(to_string(window)) == window);
  });
}

TEST_CASE("bad windows are refused") {
  for (const auto* bad : {"17", "17-17", "0-24", "17-25", "17:75-21", "five-nine", "-1-4"}) {
    CHECK_THROWS_AS(Window::parse(bad), InputError);
  }
}

TEST_CASE("a named time zone follows summer time") {
  const auto oslo = iana_time_zone("Europe/Oslo");
  CHECK(oslo.local(Instant{parse_day("2024-01-15").time_since_epoch()}) ==
        parse_day("2024-01-15") + 1h);
  CHECK(oslo.local(Instant{parse_day("2040-07-15").time_since_epoch()}) ==
        parse_day("2040-07-15") + 2h);
  CHECK_THROWS_WITH(iana_time_zone("Europe/Olso"), mentions("Europe/Olso"));
  CHECK_THROWS_AS(iana_time_zone("localtime"), InputError);
}
