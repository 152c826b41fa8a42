// The same meters keep one budget, whatever they are called.

#include <filesystem>
#include <map>
#include <set>

#include <hxai/pilot/run.hpp>
#include <hxai/pilot/state_folder.hpp>
#include <hxai/pilot/zone_file.hpp>
#include <hxai/study/dice.hpp>

#include "support/catch.hpp"
#include "support/explainers.hpp"
#include "support/stored.hpp"

using namespace hxai;

namespace {

/// Zone files over meters whose true identity the test knows.
struct Archive {
  struct Listing {
    int home;
    std::string file;
    std::string column = "Oven";
  };

  /// Of the days from the first of March. A file may hold a second home, as "Next".
  void write(const std::string& file, int home, int first_day, int last_day) const {
    std::string text = "time,Oven,Next\n";
    for (int hour = 24 * first_day; hour < 24 * last_day; ++hour) {
      const auto watts = [&](int of) {
        return study::Dice{static_cast<std::uint64_t>(of), static_cast<std::uint64_t>(hour)}
                   .bits() %
               3000;
      };
      text += concat(format_instant(as_date(parse_day("2024-03-01")) + std::chrono::hours{hour}),
                     ',', watts(home), ',', watts(home + 100), '\n');
    }
    folder.write(file, text);
  }

  void add(const std::string& id, int home) {
    write(id + ".csv", home, 0, 6);
    listed[id] = {home, id + ".csv"};
  }

  pilot::Zone zone() {
    document["households"] = Json::array();
    for (const auto& [id, listing] : listed) {
      document["households"].push_back({{"id", id},
                                        {"file", listing.file},
                                        {"unit", unit},
                                        {"columns", {{listing.column, "cooking"}}}});
    }
    return pilot::read_zone_file(folder.write("zone.json", document.dump()));
  }

  /// Asks a new question at epsilon 1, and counts it against the homes whose ledgers grew.
  void ask(pilot::Enrolment told = {}) {
    const auto members = zone();
    told.root = folder / "root";
    meter::Notes notes;
    const auto state = pilot::StateFolder::prepare(
        *told.root / state_name.value_or(pilot::file_name_for(members.name)), members, notes, told);
    const auto count = [&](int sign) {
      for (const auto& [id, listing] : listed) {
        auto ledger = state.ledger(id);
        paid[listing.home] += sign * accounts_of(ledger).spent().value();
      }
    };
    Scope scope = members.scope();
    scope.round = ++round;
    count(-1);
    pilot::ask(members, state, state.entity().ask(Drivers{Epsilon{1}}, scope), {.workers = {1}},
               Excess{});
    count(1);
  }

  Scratch folder;
  Json document = {{"zone", "elm-street"},
                   {"timezone", "UTC"},
                   {"categories", {"cooking"}},
                   {"period", {{"from", "2024-03-01"}, {"to", "2024-03-06"}}},
                   {"budget", 2}};
  std::string unit = "W";
  std::map<std::string, Listing> listed;
  std::optional<std::string> state_name;
  std::map<int, double> paid;
  std::uint32_t round = 0;
};

/// One thing that people do to their files, short of declaring a new household or a budget.
void meddle(Archive& archive, study::Dice& dice, const std::string& fresh) {
  namespace fs = std::filesystem;
  const auto any = [&] {
    return std::next(archive.listed.begin(),
                     static_cast<long>(dice.bits() % archive.listed.size()));
  };
  const auto chosen = any();
  Archive::Listing& listing = chosen->second;
  const auto copied = [&] {
    fs::copy(archive.folder / listing.file, archive.folder / fresh);
    return Archive::Listing{listing.home, fresh, listing.column};
  };
  const std::array<std::function<void()>, 11> steps{
      [&] {
        archive.document["zone"] =
            std::array{"elm-street", "Elm-street", "oak"}.at(dice.bits() % 3);
      },
      [&] { archive.listed[fresh] = listing, archive.listed.erase(chosen); },
      [&] { listing = copied(); },
      [&] { archive.listed[fresh] = copied(); },
      [&] { std::swap(listing, any()->second); },
      [&] {
        archive.write(listing.file = fresh, listing.home % 100, static_cast<int>(dice.bits() % 2),
                      6 + static_cast<int>(dice.bits() % 9));
      },
      [&] { archive.document["budget"] = 50; },
      [&] {
        archive.unit = "Wh",
        archive.document["period"] = {{"from", "2024-03-08"}, {"to", "2024-03-09"}};
      },
      [&] { archive.listed[fresh] = {listing.home % 100 + 100, listing.file, "Next"}; },
      [&] {
        if (archive.listed.size() > 1) archive.listed.erase(chosen);
      },
      [&] {
        std::error_code if_there_is_one;
        fs::copy(archive.folder / "root/elm-street", archive.folder / "root" / fresh,
                 fs::copy_options::recursive, if_there_is_one);
        archive.state_name = dice.chance(0.3) ? std::optional{fresh} : std::nullopt;
      }};
  steps.at(dice.bits() % steps.size())();
}

}  // namespace

TEST_CASE("no renames, edits, copies and restarts let the same meters pay past their budget") {
  std::map<std::string, int> outcomes;
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    Archive archive;
    archive.add("a", 1);
    archive.add("b", 2);
    archive.ask();
    study::Dice dice{seed, 0};
    for (int step = 0; step < 10; ++step) {
      meddle(archive, dice, concat("x", step));
      // Also as the refusals advise.
      for (const auto& zones :
           std::vector<std::vector<std::string>>{{}, {"elm-street"}, {"Elm-street"}, {"oak"}}) {
        try {
          archive.ask({.carry_on = zones});
          ++outcomes[zones.empty() ? "asked" : "carried on"];
          break;
        } catch (const std::exception&) {
          ++outcomes["refused"];
        }
      }
      // The others may first come after the edit, and so declare the higher budget.
      for (const int home : {1, 2}) REQUIRE(archive.paid[home] <= 2);
    }
  }
  for (const auto* outcome : {"asked", "carried on", "refused"}) CHECK(outcomes[outcome] >= 20);
}

TEST_CASE_METHOD(Archive, "known meters get no new ledger, until the user says which they are") {
  add("a", 1);
  ask();
  const int way = GENERATE(0, 1, 2);
  std::string id = "a";
  SECTION("in a respelt zone") { document["zone"] = "Elm-street"; }
  SECTION("in a respelt zone, with an export of other days") {
    document["zone"] = "Elm-Street";
    write(listed["a"].file = "next.csv", 1, 10, 12);
  }
  SECTION("under another id, in a later export") {
    write("later.csv", 1, 2, 9);
    listed = {{id = "no-12", {1, "later.csv"}}};
  }
  SECTION("under another id, in a renamed file whose rows are all new") {
    std::filesystem::rename(folder / "a.csv", folder / "b.csv");
    write("b.csv", 1, 10, 12);
    listed = {{id = "no-12", {1, "b.csv"}}};
  }
  CHECK_THROWS_WITH(ask(), mentions("\"a\" in zone \"elm-street\""));

  ask(std::array<pilot::Enrolment, 3>{{{.carry_on = {"elm-street"}},
                                       {.same = {{id, {"elm-street", "a"}}}},
                                       {.new_households = {id}}}}
          .at(static_cast<std::size_t>(way)));
  for (int again = 0; again < 3; ++again) ask();
  CHECK(paid[1] == (way == 2 ? 3 : 2));
}

TEST_CASE_METHOD(Archive,
                 "other homes join freely, also from a known file, and one that takes a freed id") {
  add("a", 1);
  ask();
  listed["b"] = {101, "a.csv", "Next"};
  add("c", 3);
  ask();
  listed["d"] = listed["a"];
  listed.erase("a");
  ask({.carry_on = {"elm-street"}});
  write("new.csv", 4, 0, 6);
  listed["a"] = {4, "new.csv"};
  ask();
  CHECK(paid == std::map<int, double>{{1, 2}, {3, 2}, {4, 1}, {101, 2}});
}

TEST_CASE_METHOD(Archive, "a file and its copy are not two homes, even at the first run") {
  add("a", 1);
  add("a (copy)", 1);
  CHECK_THROWS_WITH(ask(), mentions("have the same readings"));
  CHECK_FALSE(pilot::StateFolder::exists(folder / "root/elm-street"));
}

TEST_CASE_METHOD(StoredFormat1,
                 "a zone of format 1 is known by its names until its meters are marked") {
  auto zone = pilot::read_zone_file(folder / "zone.json");
  const pilot::Enrolment told{.root = folder.path()};
  zone.members.front().id = "renamed";
  CHECK_THROWS_WITH(pilot::StateFolder::check(folder / "state", zone, told),
                    mentions("may be \"a\""));
  zone.name = "renamed";
  zone.members.pop_back();
  CHECK_THROWS_WITH(pilot::StateFolder::check(folder / "new", zone, told),
                    mentions("not known yet"));
}

TEST_CASE_METHOD(Archive,
                 "a ledger is carried on from its fullest copy, and outlives its former folder") {
  namespace fs = std::filesystem;
  document["budget"] = 4;
  add("a", 1);
  ask();
  fs::copy(folder / "root/elm-street", folder / "root/backup", fs::copy_options::recursive);
  ask();
  fs::rename(folder / "root/elm-street", folder / "root/old");
  document["zone"] = "road";
  ask({.carry_on = {"elm-street"}});
  document["zone"] = "lane";
  ask({.carry_on = {"road"}});
  for (const auto* former : {"root/road", "root/backup"}) fs::remove_all(folder / former);
  document["zone"] = "elm-street";
  state_name = "old";
  ask();
  fs::remove_all(folder / "root/old");
  document["zone"] = "lane";
  state_name.reset();
  for (int again = 0; again < 3; ++again) ask();
  CHECK(paid[1] == 4);
}

TEST_CASE_METHOD(Archive, "two ledgers that turn out to be one home's count together") {
  document["budget"] = 4;
  add("a", 1);
  ask();
  document["zone"] = "road";
  write("next.csv", 1, 10, 16);
  listed = {{"b", {1, "next.csv"}}};
  ask();
  write("next.csv", 1, 0, 16);
  CHECK_THROWS_WITH(ask(), mentions("has meters of \"a\""));
  const bool is_named = GENERATE(true, false);
  ask(is_named ? pilot::Enrolment{.same = {{"b", {"elm-street", "a"}}}}
               : pilot::Enrolment{.carry_on = {"elm-street"}});
  for (int again = 0; again < 3; ++again) ask();
  CHECK(paid[1] == 4);
  auto former = SqliteLedger::open(folder / "root/road/ledgers/b.sqlite");
  CHECK(accounts_of(former).left() == Epsilon{});
}

TEST_CASE("marks are stored, so they stay as they are") {
  const Archive archive;
  std::string text = "time,Oven\n";
  for (int hour = 0; hour < 30; ++hour)
    text += concat(1'709'251'200 + 3600 * hour, ',', hour * hour % 31, '\n');
  const auto marks =
      pilot::marks_of({archive.folder.write("a.csv", text)}, {.unit = meter::Unit::watt}, {"Oven"});
  CHECK(marks.at(0).runs == std::vector<std::uint64_t>{0x49D491D7BD501AEA});
  CHECK(marks.at(0).openings.back() == 0x3627CB0DE1D71D2A);
}
