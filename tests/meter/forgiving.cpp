// Files as a running box reads them.

#include <sstream>

#include <hxai/meter/file.hpp>

#include "support/catch.hpp"
#include "support/scratch.hpp"

using namespace hxai;

namespace {

const meter::Settings as_a_box{.columns = {"Oven", "Fridge"},
                               .unit = meter::Unit::kilowatt,
                               .time_zone = TimeZone{},
                               .is_growing = true,
                               .forgives = true,
                               .days = Period{"2024-02-01", "2024-02-01"}};

/// The oven draws 1 and 3 kW in turns, and the fridge 2. The line goes before that hour's.
std::string day_with(const std::string& line, int before) {
  std::string text = "time,Oven,Fridge\n";
  for (int hour = 0; hour < 24; ++hour) {
    if (hour == before) text += line + '\n';
    text += concat("2024-02-01 ", hour, ":00,", 1 + hour % 2 * 2, ",2\n");
  }
  return text;
}

meter::Series read_day(const std::string& text, const meter::Settings& settings = as_a_box) {
  std::istringstream in{text};
  return meter::read(in, settings);
}

}  // namespace

TEST_CASE("a bad row anywhere costs a box no other row") {
  using namespace std::string_literals;
  const auto line = GENERATE(as<std::string>{}, "ERR", "12,5,5", "2024-02-0", "\0\0\0\0"s,
                             "\xFF\xFE,1,1", "2024-02-01 5:00,1,2,3,4", "2024-02-30 1:00,1,1");
  const int before = GENERATE(0, 1, 12);
  CAPTURE(line, before);
  const auto series = read_day(day_with(line, before));
  CHECK(series.values.colwise().sum() == Eigen::RowVector2d{48, 48});
  CHECK_FALSE(series.faults.empty());
}

TEST_CASE(
    "a bad cell, and each of two values for one time, is missing to a box and an error to others") {
  const auto [line, named] = GENERATE(
      table<std::string, std::string>({{"2024-02-02 0:00,ERR,2", "line 7, column \"Oven\""},
                                       {"2024-02-01 4:00,9,2", "two values"}}));
  const auto series = read_day(day_with(line, 5));
  CHECK(series.column("Oven").array().isNaN().count() == 1);
  CHECK(series.column("Fridge").allFinite());
  CHECK_THAT(series.faults.at(0), mentions(named));
  meter::Settings strict = as_a_box;
  strict.forgives = false;
  CHECK_THROWS_WITH(read_day(day_with(line, 5), strict), mentions(named));
}

TEST_CASE("a file with no rows, or none at all, leaves a box its other files, and no column zero") {
  const Scratch folder;
  const std::vector files{folder.write("new.csv", "time,Oven,Fridge\n"), folder / "gone.csv",
                          folder.write("day.csv", day_with("", 0))};
  CHECK(meter::read(files, as_a_box).column("Oven").sum() == 48);
  meter::Settings settings = as_a_box;
  settings.columns.emplace_back("Second phase");
  CHECK_THROWS_WITH(meter::read(files, settings), mentions("gone.csv") && mentions("Second phase"));
}

TEST_CASE("one bad cell in a first row, a unit or an encoding spoils no other row") {
  meter::Settings settings = as_a_box;
  settings.columns = {"Oven"};
  const auto [first, form] = GENERATE(table<std::string, std::string>(
      {{"date,time,Oven\n2024-01-31,ERR,1", "2024-02-01,#:00,1"},
       {"time,device,value,unit\n2024-01-31 23:00,Oven,1,", "2024-02-01 #:00,Oven,1000,W"},
       {"time,Oven\n2024-01-31 23:00,\x81", "2024-02-01 #:00,1"}}));
  settings.encoding = "windows-1252";
  if (form.ends_with('W')) settings.unit.reset();
  std::string text = first + '\n';
  for (int hour = 0; hour < 24; ++hour)
    text += std::string{form}.replace(form.find('#'), 1, concat(hour)) + '\n';
  CHECK(read_day(text, settings).column("Oven").sum() == 24);
}

TEST_CASE("a held power does not last through a row that is lost") {
  meter::Settings settings = as_a_box;
  settings.kind = meter::Kind::held;
  const std::string lost = GENERATE("2024-02-0", "\xFF");
  const auto series = read_day("time,Oven,Fridge\n2024-02-01 0:00,2,1\n" + lost +
                                   "\n2024-02-01 9:00,0,1\n2024-02-01 10:00,0,1\n",
                               settings);
  const auto newest_first =
      read_day("time,Oven,Fridge\n2024-02-01 10:00,0,1\n2024-02-01 9:00,0,1\n" + lost +
                   "\n2024-02-01 0:00,2,1\n",
               settings);
  for (const auto& read : {series, newest_first})
    CHECK(read.column("Oven").head(9).array().isNaN().all());
}

TEST_CASE("a counter that stands still on the days that are read is not taken for intervals") {
  meter::Settings settings = as_a_box;
  settings.unit = meter::Unit::kilowatt_hour;
  std::string text = "time,Oven,Fridge\n";
  for (int hour = 0; hour < 48; ++hour) {
    text += concat(hour < 24 ? "2023-02-01 " : "2024-02-01 ", hour % 24, ":00,", std::min(hour, 23),
                   ",1\n");
  }
  CHECK_THROWS_WITH(read_day(text, settings), mentions("keeps rising"));
  const std::string strays = "1970-01-01 0:00,0,1\n1970-01-01 1:00,1,1\n1970-01-01 2:00,65535,1";
  CHECK(read_day(day_with(strays, 0), settings).column("Oven").sum() == 48);
}

TEST_CASE("rows of other days build nothing, and change no value of the days that are read") {
  meter::Settings strict = as_a_box;
  strict.forgives = false;
  const auto year = GENERATE(1970, 2000, 2099);
  CHECK(read_day(day_with(concat(year, "-01-01 0:00,1,1"), 0), strict).values.rows() == 24);

  strict.kind = meter::Kind::held;
  const std::string held =
      "time,Oven,Fridge\n2024-01-31 23:00,1,2\n2024-02-01 12:00,3,2\n2024-06-01 0:00,0,0\n";
  CHECK(read_day(held, strict).column("Oven").segment(1, 24).sum() == 12 * 1 + 12 * 3);
}
