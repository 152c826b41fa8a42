// Zones on which an answer could be wrong for other reasons than noise.

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include <fcntl.h>
#include <unistd.h>

#include "support/catch.hpp"
#include "support/command.hpp"

namespace {

/// Twenty homes over a day, each with an oven 0.35 kW above its mean in the evening, and no cap.
struct Estate {
  using Words = std::vector<std::string>;

  Estate() {
    for (int home = 0; home < 20; ++home) add(home, "0", "50");
  }

  /// The cells are in W: the car's at 18:00, and the laundry's throughout.
  void add(int home, const std::string& car, const std::string& laundry, int year = 2024) {
    std::string text = "time,Oven,Car,Laundry\n";
    for (int hour = 0; hour < 24; ++hour) {
      text += hxai::concat(year, "-03-01 ", hour, ":00,", hour == 18 ? 1680 : 0, ',',
                           hour == 18 ? car : "0", ',', laundry, '\n');
    }
    const auto id = hxai::concat("home", home);
    folder.write(id + ".csv", text);
    document["households"][static_cast<std::size_t>(home)] = {
        {"id", id},
        {"file", id + ".csv"},
        {"unit", "W"},
        {"columns", {{"Oven", "cooking"}, {"Car", "ev"}, {"Laundry", "laundry"}}}};
  }

  Words words(Words more) const {
    more.insert(more.begin(), {"zone", "--config", folder.write("zone.json", document.dump()),
                               "--state", folder / "state", "--trust", "split"});
    return more;
  }

  /// At epsilon 1000 one value's noise has a scale of 0.0001 caps.
  Finished ask(Words more = {}) const {
    more.insert(more.end(), {"--epsilon", "1000"});
    return run_hxai(words(std::move(more)), folder.path());
  }

  Scratch folder;
  hxai::Json document = {{"zone", "estate"},
                         {"timezone", "UTC"},
                         {"categories", {"laundry", "cooking", "ev"}},
                         {"period", {{"from", "2024-03-01"}, {"to", "2024-03-01"}}},
                         {"budget", 5000}};
};

}  // namespace

TEST_CASE_METHOD(Estate,
                 "six homes without readings leave the oven at 0.35 kW, from 70% of the homes") {
  for (int home = 0; home < 6; ++home) add(home, "0", "50", 2023);
  const auto finished = ask({"--cap", "1", "--json", "--report", folder / "page.html"});
  const auto answer = finished.json();
  CHECK_THAT(answer["estimate"][1].get<double>(), WithinAbs(0.35, 0.01));
  CHECK_THAT(answer["released"][1].get<double>(), WithinAbs(0.245, 0.01));
  CHECK_THAT(answer["with_data"]["estimate"].get<double>(), WithinAbs(0.7, 0.004));
  CHECK_THAT(answer["advice"].dump(), !mentions("loose"));
  CHECK_THAT(folder.read("page.html"), mentions("70% of the households have data"));
  CHECK_THAT(finished.err, mentions("6 households with notes such as home0: sent \"no data\""));
}

TEST_CASE_METHOD(Estate, "ten dead laundry meters leave the oven at 0.35 kW, and make few notes") {
  for (int home = 0; home < 10; ++home) add(home, "0", home % 2 == 0 ? "" : "unavailable");
  const auto finished = ask({"--cap", "1", "--json"});
  CHECK_THAT(finished.json()["estimate"][1].get<double>(), WithinAbs(0.35, 0.01));
  CHECK(finished.json()["with_data"]["estimate"] > 0.99);
  CHECK_THAT(finished.err, mentions("10 households with notes such as home0: unmetered"));
  CHECK(std::ranges::count(finished.err, '\n') <= 4);
  CHECK_THAT(ask({"--cap", "1", "--all-notes"}).err, mentions("home9: unmetered"));
}

TEST_CASE_METHOD(Estate, "a zone with no readings shows none") {
  for (int home = 0; home < 20; ++home) add(home, "0", "50", 2023);
  const auto answer = ask({"--json"}).json();
  CHECK(answer["with_data"]["high"] < 0.01);
  CHECK(answer["claims"]["orders"].empty());
}

TEST_CASE_METHOD(Estate, "a zone file without a cap gets one that holds its chargers, once") {
  for (int home = 0; home < 5; ++home) add(home, "22000", "50");
  const auto dry = ask({"--dry-run", "--json"}).json();
  CHECK((dry["cost"] == 1000 && dry["sizing_epsilon"] == 250 && dry["budget_left"] == 4000));

  const auto answer = ask({"--json"}).json();
  CHECK(answer["cap"] >= 8);
  CHECK_THAT(answer["estimate"][2].get<double>(),
             WithinAbs(22 * (1.0 / 4 - 1.0 / 24) / 4, 0.004 * answer["cap"].get<double>()));
  CHECK((answer["epsilon"] == 1000 && answer["cost"] == 1000 && answer["budget_left"] == 4000));

  document["categories"] = {"ev", "laundry", "cooking"};
  const auto again = ask({"--json"}).json();
  CHECK((again["charged"] == 0 && again["budget_left"] == 4000));
  CHECK(again["labels"][0] == "ev");
  CHECK(again["estimate"][0] == answer["estimate"][2]);

  const auto tight = ask({"--cap", "1", "--json"}).json();
  CHECK_THAT(tight["clipped"]["estimate"].get<double>(), WithinAbs(0.25, 0.04));
  CHECK(tight["claims"]["orders"].empty());
  CHECK(tight["claims"]["withheld"] == true);
  CHECK_THAT(tight["advice"].dump(), mentions("higher cap") && !mentions("unused"));
  CHECK(ask({"--json"}).json()["claims"] == again["claims"]);
}

TEST_CASE_METHOD(Estate, "on a terminal, a vague answer is paid for only after a yes") {
  const auto reply = [&](const std::string& typed, Words more) {
    const int keyboard = ::posix_openpt(O_RDWR | O_NOCTTY);
    REQUIRE((::grantpt(keyboard) == 0 && ::unlockpt(keyboard) == 0));
    const std::string terminal = ::ptsname(keyboard);  // NOLINT(concurrency-mt-unsafe)
    REQUIRE(::write(keyboard, typed.data(), typed.size()) == std::ssize(typed));
    more = words(std::move(more));
    more.insert(more.begin(), {"sh", "-c", R"(exec "$@" <"$0" 2>"$0")", terminal, HXAI_COMMAND});
    const int code = wait_for(start_program(more, folder / "out", folder / "err"));
    ::close(keyboard);
    return code;
  };
  CHECK(reply("\n", {"--epsilon", "1"}) == 3);
  CHECK_FALSE(std::filesystem::exists(folder / "state"));
  CHECK(reply("y\n", {"--epsilon", "1"}) == 0);
  CHECK(reply("n\n", {"--epsilon", "1"}) == 0);  // it is free now
  CHECK(reply("n\n", {"--epsilon", "1.1", "--yes"}) == 0);
  CHECK(reply("n\n", {"--epsilon", "2"}) == 0);  // ±0.21
}
