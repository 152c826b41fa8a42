#include <chrono>
#include <cstddef>

#include <hxai/core/schedule.hpp>
#include <hxai/core/student.hpp>

#include "support/catch.hpp"

using namespace hxai;

TEST_CASE("a schedule has whole days, weeks or calendar months, and knows which have ended") {
  const Schedule weeks{Every::week, {"2013-01-01", "2013-12-31"}};
  CHECK(to_string(weeks) == "52 weeks, 2013-01-01 to 2013-12-30");
  CHECK(weeks[1] == Period{"2013-01-08", "2013-01-14"});
  CHECK(weeks.ended_by(parse_day("2013-01-14")).size() == 1);
  CHECK(weeks.ended_by(parse_day("2013-01-15")).size() == 2);
  CHECK(weeks.ended_by(parse_day("2012-01-01")).empty());
  CHECK(weeks.ended_by(parse_day("2020-01-01")).size() == 52);

  const Schedule months{Every::month, {"2023-12-02", "2024-03-30"}};
  CHECK(months.days() == Period{"2024-01-01", "2024-02-29"});
  CHECK(Schedule{Every::day, {"2023-01-01", "2027-12-31"}}.size() == 1826);
  CHECK_THROWS_WITH((Schedule{Every::month, {"2024-04-29", "2024-05-26"}}),
                    mentions("no whole month"));
}

TEST_CASE("of all periods around a schedule, exactly its own have a place in it") {
  const Period within{"2024-01-20", "2024-04-10"};
  const Schedule schedule{GENERATE(Every::day, Every::week, Every::month), within};
  const std::chrono::days day{1};
  const std::chrono::days margin{40};
  std::size_t found = 0;
  for (Day from = within.from() - margin; from < within.to() + margin; from += day) {
    for (Day to = from; to < from + margin; to += day) {
      if (const auto index = schedule.index_of({from, to}))
        REQUIRE((*index == found++ && within.contains({from, to})));
    }
  }
  CHECK(found == schedule.size());
}

TEST_CASE("Student's half-widths match the tables") {
  CHECK_THAT(student_half_width(1, 0.95), WithinAbs(12.706, 0.001));
  CHECK_THAT(student_half_width(2, 0.95), WithinAbs(4.303, 0.001));
  CHECK_THAT(student_half_width(5, 0.99), WithinAbs(4.032, 0.001));
  CHECK_THAT(student_half_width(10, 0.999), WithinAbs(4.587, 0.001));
}
