#include <sstream>
#include <string>
#include <vector>

#include <hxai/core/iana.hpp>
#include <hxai/meter/file.hpp>

#include "support/catch.hpp"
#include "support/meters.hpp"
#include "support/scratch.hpp"

using namespace hxai;
using namespace hxai::meter;

namespace {

Settings oven_in(Unit unit, std::optional<Kind> kind = {}, const char* zone = "UTC") {
  return {.columns = {"oven"}, .unit = unit, .kind = kind, .time_zone = iana_time_zone(zone)};
}

Series series_of(const std::string& text, const Settings& settings = oven_in(Unit::kilowatt_hour)) {
  std::istringstream stream{text};
  return read(stream, settings);
}

/// The first column, such as "1 nan 0.5".
std::string kwh_of(const std::string& text,
                   const Settings& settings = oven_in(Unit::kilowatt_hour)) {
  return join(series_of(text, settings).values.col(0).eval(), " ");
}

/// A row an hour from midnight on 2024-03-01.
std::string hourly(const std::vector<std::string>& cells) {
  std::string text = "time,oven\n";
  for (Instant time{std::chrono::seconds{1'709'251'200}}; const auto& cell : cells) {
    text += format_instant(time) + ',' + cell + '\n';
    time += std::chrono::hours{1};
  }
  return text;
}

}  // namespace

TEST_CASE("a file reads the same however it was saved") {
  const auto* text =
      GENERATE("time,oven\r2024-03-13 12:00:00,1.5\r2024-03-13 13:00:00,1200",
               "\xEF\xBB\xBFTime;OVEN\r\n13.03.2024 12:00;1,5\r\n13.03.2024 13:00;1.200\r\n;\r\n",
               "My home\nExported,2024-04-01\n\nnote\ttime\t oven \nx\t3/13/24 12:00 "
               "PM\t1.5\n\t3/13/24 1:00 PM\t1,200\n",
               "\"time\",\"oven\",\"a \"\"b\"\", c\"\n\"2024-03-13T14:00+01:00\",\" "
               "1200\",\n\"2024-03-13T12:00Z\",\"1.5\",\n",
               "time,oven\n1710331200,1.5\n1710331200000,1.5\ntime,oven\n1710334800,1.2e3\n");
  CAPTURE(text);
  CHECK(kwh_of(text) == "1.5 1200");
  CHECK(format_instant(series_of(text).start) == "2024-03-13T12:00:00Z");
}

TEST_CASE("a missing value is never zero, and a negative one stays") {
  CHECK(kwh_of(hourly({"100", "unavailable", "0", "", "?", "No CT", "-2000"}),
               oven_in(Unit::watt)) == "0.1 nan 0 nan nan nan -2");
  CHECK(kwh_of("t,oven\n2024-03-01 0:00,1\n2024-03-01 1:00,1\n2024-03-01 3:00,1\n") == "1 1 nan 1");
}

TEST_CASE("finer readings add up, and a partly covered hour is missing") {
  std::string text = "time,oven\n";
  for (int row = 0; row < 8; ++row)
    text += concat(1'709'251'200 + 600 * row, row == 2 ? ",600\n" : ",0\n");
  CHECK(kwh_of(text, oven_in(Unit::watt)) == "0.1 nan");
  CHECK(kwh_of(text, oven_in(Unit::watt_hour)) == "0.6 nan");
}

TEST_CASE("the hour that repeats counts twice, and the one that is skipped not at all") {
  const auto paris = oven_in(Unit::kilowatt, Kind::interval, "Europe/Paris");
  CHECK(kwh_of("t,oven\n2024-10-27T02:00+02:00,1\n2024-10-27T02:00+01:00,2\n", paris) == "1 2");
  CHECK(kwh_of("t,oven\n2024-10-27 02:00,1\n2024-10-27 02:00,2\n", paris) == "1 2");
  CHECK(kwh_of("t,oven\n2024-10-27 03:00,3\n2024-10-27 02:00,2\n2024-10-27 02:00,1\n", paris) ==
        "1 2 3");

  std::string spring = "t,oven\n";
  for (int hour = 0; hour < 24; ++hour)
    spring += hour == 2 ? "" : concat("2024-03-31 ", hour, ":00,1\n");
  CHECK(series_of(spring, paris).values.sum() == 23);
  const Series with_skipped = series_of(spring + "2024-03-31 02:00,9\n", paris);
  CHECK(with_skipped.values.sum() == 23);
  CHECK_THAT(with_skipped.notes.at(0), mentions("skipped on 2024-03-31 is left out"));
}

TEST_CASE("counters survive resets, stray zeros and rounding") {
  const auto counter = oven_in(Unit::kilowatt_hour, Kind::counter);
  CHECK(kwh_of(hourly({"100", "101", "0", "1"}), counter) == "1 nan 1");
  CHECK_THAT(series_of(hourly({"100", "101", "0", "1"}), counter).notes.at(0),
             mentions("1 counter reset"));
  CHECK(kwh_of(hourly({"100", "0", "101"}), counter) == "nan nan");
  CHECK(kwh_of(hourly({"10.0004", "10.000", "10.5"}), counter) == "0 0.4996");

  std::vector<std::string> rising(24);
  for (int value = 0; auto& cell : rising) cell = std::to_string(value++);
  CHECK_THROWS_WITH(series_of(hourly(rising)), mentions("set \"kind\" to counter"));
}

TEST_CASE("a held power lasts until the next row, up to the longest gap") {
  auto held = oven_in(Unit::watt, Kind::held);
  const std::string text = "t,oven\n2024-03-01 00:00,1000\n2024-03-01 02:00,0\n";
  CHECK(kwh_of(text, held) == "1 1");
  held.resampling.longest_gap = std::chrono::hours{1};
  CHECK(kwh_of(text, held) == "1 nan");
}

TEST_CASE("what is ambiguous or wrong gets a message that names it") {
  CHECK_THROWS_WITH(series_of("t,oven\n01/02/2024 00:00,1\n01/02/2024 01:00,1\n"),
                    mentions("\"dates\""));
  CHECK_THROWS_WITH(series_of("t,oven\n3-10-2024 0:00,1\n3-10-2024 1:00,1\n"),
                    mentions("\"dates\""));
  CHECK(format_instant(series_of("t,oven\n3-13-2024 0:00,1\n3-13-2024 1:00,1\n").start) ==
        "2024-03-13T00:00:00Z");
  CHECK_THROWS_WITH(series_of("t;oven\n2024-03-01 00:00;1.234\n2024-03-01 01:00;7\n"),
                    mentions("\"decimal\""));
  CHECK_THROWS_WITH(series_of(hourly({"1", "2"}), {.columns = {"oven"}}), mentions("\"unit\""));
  CHECK_THROWS_WITH(
      series_of("t,oven\n2024-03-01 00:00,1\n", {.columns = {"oven"}, .unit = Unit::watt}),
      mentions("\"timezone\""));
  CHECK_THROWS_WITH(series_of(hourly({"1", "on"})), mentions("line 3, column \"oven\": \"on\""));
  CHECK_THROWS_WITH(series_of(hourly({"1", "1,5"})), mentions("line 3: it has 3 cells"));
  CHECK_THROWS_WITH(series_of(hourly({"1", "2"}) + "2024-03-01T00:00Z,3\n"),
                    mentions("line 2 and line 4"));
  CHECK_THROWS_WITH(series_of("t,stove\n2024-03-01 00:00,1\n"), mentions("no column \"oven\""));
  CHECK_THROWS_WITH(series_of("t,oven\n2024-03-01,1\n2024-03-02,1\n"), mentions("too coarse"));
  CHECK_THROWS_WITH(series_of(""), mentions("column names"));
}

TEST_CASE("a file past a limit is refused") {
  CHECK_THROWS_WITH(series_of("t,oven\n1024-03-01,1\n2024-03-01,1\n"), mentions("50 years"));
  CHECK_THROWS_WITH(series_of(std::string(2'000'000, 'x')), mentions("longer than"));
  CHECK_THROWS_WITH(series_of(std::string(20'000, ',')), mentions("columns"));
}

TEST_CASE("times come in separate columns, or with an end") {
  const auto oslo = oven_in(Unit::kilowatt, {}, "Europe/Oslo");
  const auto* text = GENERATE(
      "Date;Time;oven\n13/3/2024;23:00:00;1\n14/3/2024;00:00:00;2\n",
      "id,day,hr,oven\n1,2024-03-13,23,1\n2,2024-03-14,0,2\n",
      "End,Start,oven\n2024-03-14 00:00,2024-03-13 23:00,1\n2024-03-14 00:59:59,2024-03-14 "
      "00:00,2\n",
      "DATE,START TIME,END TIME,oven\n2024-03-13,11:00 PM,12:00 AM,1\n2024-03-14,00:00,00:59,2\n",
      "t;oven\n13-Mar-24 23:00;1\n14 March 2024 00:00;2\n",
      "d;t;oven\nMar 13, 2024;11:00 PM;1\nMar 14, 2024;12:00 AM;2\n",
      "Interval end,oven\n2024-03-14 00:00,1\n2024-03-14 01:00,2\n",
      "Local,Other clock,oven\n2024-03-13 23:00,2024-03-14 01:00,1\n2024-03-14 00:00,2024-03-14 "
      "02:00,2\nTotal,,3\n",
      "Site,Home\nExported,2024-04-01\ntime,oven\n,kW\n2024-03-13 23:00,1\n2024-03-14 00:00,2\n");
  CAPTURE(text);
  CHECK(kwh_of(text, oslo) == "1 2");
  CHECK(format_instant(series_of(text, oslo).start) == "2024-03-13T22:00:00Z");
}

TEST_CASE("rows that end themselves are exact, also alone and when the clocks go back") {
  const auto oslo = oven_in(Unit::watt, {}, "Europe/Oslo");
  CHECK(kwh_of("from,to,oven\n2024-10-27 02:00,2024-10-27 02:00,1000\n2024-10-27 02:00,2024-10-27 "
               "03:00,2000\n",
               oslo) == "1 2");
  auto fine = oslo;
  fine.resampling.step = std::chrono::minutes{10};
  CHECK(kwh_of("from,to,oven\n2024-03-01 00:00,2024-03-01 00:10,600\n", fine) == "0.1");
  CHECK_THROWS_WITH(series_of("from,to,oven\n2024-03-01 00:00,2024-03-01 01:00,1\n2024-03-01 "
                              "00:30,2024-03-01 01:30,1\n"),
                    mentions("overlap"));
}

TEST_CASE("a file with a row for each device and change") {
  const std::string text =
      "entity_id,state,last_changed\nsensor.oven,1000,2024-03-01T00:00:00.000Z\nswitch.oven,on,"
      "2024-03-01T00:00:00Z\n"
      "sensor.outdoor_temperature,-4,2024-03-01T00:00:00Z\nsensor.oven,4000,2024-03-01T00:29:59."
      "100Z\n"
      "sensor.oven,0,2024-03-01T00:29:59.190Z\nsensor.oven,unavailable,2024-03-01T01:07:00Z\n"
      "sensor.oven,0,2024-03-01T02:00:00Z\nsensor.outdoor_temperature,0,2024-03-01T02:00:00Z\n";
  CHECK(concat(series_of(text, {.unit = Unit::watt, .kind = Kind::held})) ==
        "time,sensor.oven,sensor.outdoor_temperature\n2024-03-01T00:00:00Z,0.49985,-4\n2024-03-"
        "01T01:00:00Z,,-4\n");
  CHECK(concat(series_of(text, {.unit = Unit::watt})) ==
        concat(series_of(text, {.unit = Unit::watt, .kind = Kind::held})));
  CHECK_THROWS_WITH(series_of(std::string{text}.replace(text.find("last_changed"), 12, "time"),
                              {.unit = Unit::watt}),
                    mentions("set \"kind\""));
  CHECK_THROWS_WITH(series_of(text + "a_energy,1,2024-03-01T00:00Z\n", {.unit = Unit::watt}),
                    mentions("\"units\""));
}

TEST_CASE("a header gives units and the zone, and context keeps its own unit") {
  const std::string text =
      "Time (Asia/Kolkata),=Oven (W),Fan kWh,Spot (EUR/kWh),Out °C,Voltage,Note\n"
      "2024-03-01 00:00,1000,1,0.25,20,230,a\n2024-03-01 00:30,3000,2,0.75,22,231,b\n";
  CHECK(concat(series_of(text, {})) ==
        "time,'=Oven (W),Fan kWh,Spot (EUR/kWh),Out °C\n2024-02-29T18:30:00Z,2,3,0.5,21\n");
  CHECK_THAT(join(series_of(text, {}).notes), mentions(R"(ignored "Voltage", "Note")"));
  CHECK_THROWS_WITH(series_of(text, {.unit = Unit::kilowatt}), mentions("the file says W"));
  CHECK(series_of(text, {.units = {{"fan KWH", Unit::watt_hour}}}).values(0, 1) == 0.003);
}

TEST_CASE("other encodings are read only when named") {
  const std::string text = "t,K\xFChl (kWh)\n2024-03-01T00:00Z,1\n2024-03-01T01:00Z,2\n";
  CHECK_THROWS_WITH(series_of(text, {}), mentions("set \"encoding\""));
  CHECK(series_of(text, {.encoding = "windows-1252"}).columns[0] == "Kühl (kWh)");
  CHECK_THROWS_WITH(series_of(text, {.encoding = "runes"}), mentions("runes"));
}

TEST_CASE("a counter's absurd jumps are left out, whether or not it comes back") {
  const auto counter = oven_in(Unit::kilowatt_hour, Kind::counter);
  CHECK(kwh_of(hourly({"1", "2", "65535", "4", "5"}), counter) == "1 nan nan 1");
  CHECK(kwh_of(hourly({"0", "7000", "7001"}), counter) == "nan 1");
  CHECK_THROWS_WITH(series_of(hourly({"100", "101", "102"})), mentions("counter"));
}

TEST_CASE("several files continue each other, or hold other devices") {
  const Scratch folder;
  const auto early = folder.write(
      "early.csv", "t,a kWh\n2024-03-01T00:00Z,1\n2024-03-01T00:30Z,2\n2024-03-01T01:00Z,4\n");
  const auto late =
      folder.write("late.csv", "t;a kWh\n2024-03-01T01:00Z;4\n2024-03-01T01:30Z;0,5\n");
  const auto other =
      folder.write("other.csv", "t,b W\n2024-03-01T01:00Z,500\n2024-03-01T02:00Z,250\n");
  CHECK(concat(read({late, other, early})) ==
        "time,a kWh,b "
        "W\n2024-03-01T00:00:00Z,3,\n2024-03-01T01:00:00Z,4.5,0.5\n2024-03-01T02:00:00Z,,0.25\n");
  const auto wrong = folder.write("wrong.csv", "t,a kWh\n2024-03-01T01:00Z,9\n");
  CHECK_THROWS_WITH(read(std::vector{early, wrong}), mentions("line 2 of " + wrong.string()));
}

TEST_CASE("what only looks like an offset, a Unix time or a load is not taken for one") {
  CHECK(kwh_of("d,t,oven\n2024-01-15,10:00-10:30,1\n2024-01-15,10:30-11:00,3\n") == "4");
  CHECK(kwh_of("t,oven\n2024-01-15 10:00-10:30,1\n2024-01-15 10:30-11:00,3\n") == "4");
  CHECK(format_instant(
            series_of("t,oven\n2024-01-15T04:00-05:00,1\n2024-01-15T04:30-05:00,3\n").start) ==
        "2024-01-15T09:00:00Z");
  CHECK_THROWS_AS(series_of("t,oven\n2094011500,1\n2094011501,3\n"), InputError);
  CHECK(kwh_of(hourly({"500", "4294967295", "0"}), oven_in(Unit::watt)) == "0.5 nan 0");
  CHECK_THROWS_WITH(series_of("t,Load (MW)\n2024-01-15T00:00Z,1\n", {.unit = Unit::watt}),
                    mentions("ignored \"Load (MW)\""));
}

TEST_CASE("a header's zone, an end at a clock change and an idle counter") {
  const auto oslo = oven_in(Unit::kilowatt_hour, {}, "Europe/Oslo");
  CHECK(format_instant(
            series_of("Time (UTC),oven\n2024-01-15 00:00,1\n2024-01-15 01:00,3\n", oslo).start) ==
        "2024-01-15T00:00:00Z");
  CHECK(kwh_of("End,oven\n2024-03-31 01:00,1\n2024-03-31 02:00,2\n2024-03-31 04:00,1\n", oslo) ==
        "1 2 1");
  CHECK(kwh_of(hourly({"11", "", "11", "12"}), oven_in(Unit::kilowatt_hour, Kind::counter)) ==
        "0 0 1");
}

TEST_CASE("a price is read with its currency in each cell, or in a row of units") {
  const std::string table = GENERATE(
      "time,Mains (kWh),Price,Cost\n2024-03-01 00:00,1,$0.25,$0.25\n2024-03-01 01:00,2,-$0.5,-$1\n",
      "time;Mains (kWh);Price\n2024-03-01 00:00;1;0,25 €\n2024-03-01 01:00;2;-0,5 €\n",
      "time,Mains,Price\n,kWh,£\n2024-03-01 00:00,1,0.25\n2024-03-01 01:00,2,-0.5\n");
  const auto series = read_text(table, {{"timezone", "UTC"}});
  CHECK(values_of(series, "Price") == "0.25 -0.5");
  CHECK_THROWS(series.column("Cost"));
}

TEST_CASE("money is no load, and a currency is no decimal mark") {
  const std::string cells = GENERATE("$2,$0.5", "2,1€50");
  CHECK_THROWS_WITH(
      read_text("time,Mains (kWh),Price\n2024-03-01 00:00,1,$0.25\n2024-03-01 01:00," + cells,
                {{"timezone", "UTC"}}),
      mentions("neither a number"));
}
