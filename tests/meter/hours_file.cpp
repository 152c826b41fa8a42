#include <chrono>
#include <map>
#include <string>
#include <vector>

#include <hxai/meter/hours_file.hpp>

#include "support/catch.hpp"
#include "support/scratch.hpp"
#include "support/times.hpp"

using namespace hxai;

namespace {

std::vector<std::string> hours_listed(const std::string& text) {
  const Scratch folder;
  return meter::read_hours(folder.write("hours.csv", text), iana_time_zone("Europe/London"))
      .written();
}

}  // namespace

TEST_CASE("a list of hours reads the same however it is saved") {
  const char* const text = GENERATE(
      "time\n2013-07-20T16:00:00Z\n2013-07-20T17:00:00Z\n2013-01-13T18:00:00Z\n",
      "2013-01-13 18:00\r\n2013-07-20 18:00\r\n2013-07-20 17:00\r\n2013-07-20 17:00\r\n\r\n",
      "\xEF\xBB\xBFWorst hours\nrank;start;MW\n1;20.07.2013 17:00;3,5\n2;13.01.2013 "
      "18:00;3,4\n3;20.07.2013 18:00;3,3",
      "date,hour\n2013-01-13,18\n2013-07-20,17\n2013-07-20,18\n",
      "start (UTC),end\n2013-01-13 18:00,2013-01-13 19:00\n2013-07-20 16:00,2013-07-20 18:00\n",
      "hour ending\n2013-01-13 19:00\n2013-07-20 18:00\n2013-07-20 19:00\n");
  CAPTURE(text);
  CHECK(hours_listed(text) ==
        std::vector<std::string>{"2013-01-13T18:00+00:00/2013-01-13T19:00+00:00",
                                 "2013-07-20T17:00+01:00/2013-07-20T19:00+01:00"});
}

TEST_CASE("a list of hours shows their length, or names what is unclear") {
  CHECK(hours_listed("2013-01-13 18:00\n2013-01-13 18:30\n").at(0).ends_with("T19:00+00:00"));
  CHECK(hours_listed("2013-10-27 01:00\n2013-10-27 01:00\n").at(0) ==
        "2013-10-27T01:00+01:00/2013-10-27T02:00+00:00");
  CHECK_THROWS_WITH(hours_listed("2013-10-27 01:00\n"), mentions("happened twice"));
  CHECK_THROWS_WITH(hours_listed("2013-03-31 01:00\n"), mentions("skipped"));
  CHECK_THROWS_WITH(hours_listed("01/02/2013 18:00\n"), mentions("day or the month first"));
  CHECK_THROWS_WITH(hours_listed("day\n2013-01-13\n"), mentions("lists days"));
  CHECK_THROWS_WITH(hours_listed("time\n2013-01-13 18:00\nsoon\n"), mentions("line 3"));
  CHECK_THROWS_AS(hours_listed("time\n2013-02-30 18:00\n2013-03-01 18:00\n"), InputError);
  CHECK_THROWS_WITH(hours_listed("time\n"), mentions("hours.csv"));
}

TEST_CASE("a substation's highest hours are those of the period with the highest mean") {
  const std::map<int, double> highs{{10, 9},  {100, 6}, {101, 6},         {202, 7},
                                    {300, 5}, {301, 4}, {400, 4294967295}};
  std::string text = "time,Load (MW),Voltage\n";
  for (int half = 0; half < 480; ++half) {
    text += concat(format_instant(utc("2013-01-01", 0) + half * std::chrono::minutes{30}), ',',
                   highs.contains(half) ? highs.at(half) : 1 + 0.1 * (half % 7), ",11000\n");
  }
  const Scratch folder;
  meter::Notes notes;
  const auto highest = [&](const meter::Highest& wanted) {
    return meter::highest_hours(folder.write("load.csv", text), {}, {"2013-01-02", "2013-01-10"},
                                wanted, notes);
  };
  CHECK(highest({2}).written() ==
        Hours::starting({utc("2013-01-01", 50), utc("2013-01-01", 150)}).written());
  CHECK_THAT(notes.at(0), mentions("as a fault"));
  CHECK_THROWS_WITH(highest({1000}), mentions("only 215 intervals"));
  CHECK_THROWS_WITH(highest({1, "current"}), mentions("no column"));
}
