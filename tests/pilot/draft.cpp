#include <functional>
#include <map>

#include <hxai/pilot/draft.hpp>
#include <hxai/study/exports.hpp>

#include "support/catch.hpp"
#include "support/scratch.hpp"

using namespace hxai;

namespace {

struct DraftedStreet {
  /// Two days in which each column is a sum of these loads, by their letters.
  void write(const std::string& home,
             const std::vector<std::pair<std::string, std::string>>& columns,
             int first_hour = 0) const {
    std::string text = "time";
    for (const auto& [name, loads] : columns) text += ',' + name;
    for (int hour = first_hour; hour < 48; ++hour) {
      text +=
          '\n' +
          format_instant(as_date(parse_day("2024-03-30")) + std::chrono::hours{hour}).substr(0, 16);
      for (const auto& [name, loads] : columns) {
        int watts = 0;
        for (const char load : loads) watts += 10 + hour * load % 23 * 20;
        text += concat(',', watts);
      }
    }
    folder.write(home + ".csv", text);
  }

  pilot::Draft draft(const char* zone = "UTC") const {
    return pilot::draft_zone(folder.path(),
                             {iana_time_zone(zone), Period{"2024-03-30", "2024-03-31"}});
  }

  Json wiring() const {
    Json home = draft().zone_file["households"][0];
    for (const char* key : {"id", "file", "unit"}) home.erase(key);
    return home;
  }

  Scratch folder;
};

}  // namespace

TEST_CASE_METHOD(DraftedStreet, "a draft counts nothing twice") {
  const Json circuits{{"cooking", "cooking"}, {"Barn", "other"}};
  write("a", {{"use", "abc"},
              {"gen", "g"},
              {"House overall", "abc"},
              {"cooking", "a"},
              {"Barn", "b"},
              {"Solar", "g"}});
  CHECK(wiring() == Json{{"columns", circuits}, {"total", {"use"}}});
  write("a", {{"cooking", "a"}, {"Barn", "b"}, {"Hovedmåler", "abc"}});
  CHECK(wiring() == Json{{"columns", circuits}, {"total", {"Hovedmåler"}}});
  write("a", {{"Import L1", "a"}, {"Import L2", "b"}, {"Import", "ab"}, {"PV", "g"}, {"Gas", "h"}});
  CHECK(wiring() == Json{{"columns", Json::object()},
                         {"total", {"Import L1", "Import L2"}},
                         {"generation", {"PV"}}});
  write("a", {{"L1", "abc"}, {"L2", "a"}, {"L3", "b"}});
  CHECK_FALSE(wiring().contains("total"));
  write("a", {{"Demand (W)", "ab"}, {"Usage (Wh)", "a"}});
  CHECK(wiring()["total"] == Json{"Usage (Wh)"});
  write("a", {{"Oven usage", "ab"}, {"Garage usage", "c"}, {"PV", "g"}});
  CHECK(wiring() == Json{{"columns", {{"Oven usage", "cooking"}, {"Garage usage", "other"}}}});
}

TEST_CASE_METHOD(DraftedStreet, "what all homes leave open is filled in once, and then runs") {
  for (const char* home : {"a", "b"}) write(home, {{"Oven", "a"}, {"Fridge", "b"}}, 1);
  folder.write("c.xlsx", "PK");
  auto [document, notes] = draft("Europe/Oslo");
  CHECK(document["meters"] == Json{{"unit", "W, kW, Wh or kWh"},
                                   {"stamps", "end or start"},
                                   {"timezone", "UTC or UTC+01:00"}});
  CHECK_THAT(join(notes), mentions("\"unit\" once for all homes") && mentions("c.xlsx"));
  const auto load = [&](const Json& filled) {
    return pilot::read_zone_file(folder.write("zone.json", filled.dump()))[1];
  };
  CHECK_THROWS_WITH(load(document), mentions("\"meters\""));

  document["meters"] = {{"unit", "W"}, {"stamps", "end"}, {"timezone", "UTC+01:00"}};
  CHECK(format_instant(load(document).timeline().start) == "2024-03-29T23:00:00Z");
  document["households"][1]["stamps"] = "start";
  CHECK(format_instant(load(document).timeline().start) == "2024-03-30T00:00:00Z");
}

TEST_CASE_METHOD(DraftedStreet, "a draft's context is only a file that is named, and no home's") {
  write("a", {{"Mains (W)", "ab"}});
  const auto weather =
      folder.write("weather.csv",
                   "time,Temperature\n2024-03-30 00:00,4\n2024-03-30 01:00,3\n2024-03-30 02:00,1");
  CHECK_FALSE(draft().zone_file.contains("context"));

  pilot::DraftOptions options{
      iana_time_zone("UTC"), Period{"2024-03-30", "2024-03-31"}, {}, weather};
  const Json drafted = pilot::draft_zone(folder.path(), options).zone_file;
  const auto zone = pilot::read_zone_file(folder.write("zone.json", drafted.dump()));
  meter::Notes notes;
  REQUIRE(zone.size() == 1);
  CHECK(zone.members[0].load({}, notes).context("weather")->col(0).head(3) ==
        Eigen::Vector3d{4, 3, 1});

  options.context = folder / "a.csv";
  CHECK_THROWS_WITH(pilot::draft_zone(folder.path(), options), mentions("has loads"));
  std::filesystem::create_directory(folder / "b");
  options.context = folder.write("b/thermostat.csv", folder.read("weather.csv"));
  CHECK_THROWS_WITH(pilot::draft_zone(folder.path(), options), mentions("a home's folder"));
}

TEST_CASE("a town's exports are drafted, and read back as the town") {
  const Scratch folder;
  const auto town = study::simulate({.households = 2, .whole_house = 0.5});
  study::write_exports(town, folder.path());
  CHECK_THROWS_WITH(study::write_exports(town, folder.path()), mentions("new or an empty folder"));

  const auto draft = pilot::draft_zone(
      folder / "homes",
      {iana_time_zone("UTC"), town.conditions().period, {}, folder / "conditions.csv"});
  const auto zone = pilot::read_zone_file(folder.write("zone.json", draft.zone_file.dump()));
  for (std::size_t home = 0; home < town.size(); ++home) {
    meter::Notes notes;
    const Readings read = zone.members.at(home).load({}, notes);
    CHECK(read.total().isApprox(town[home].total(), 1e-8));
    CHECK(read.has_sub_meters() == town[home].has_sub_meters());
    for (const char* name : {"weather", "price"})
      CHECK(read.context(name)->isApprox(*town[home].context(name), 1e-8));
  }
}
