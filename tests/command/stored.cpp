#include "support/catch.hpp"
#include "support/command.hpp"
#include "support/stored.hpp"

TEST_CASE_METHOD(StoredFormat1,
                 "files stored in format 1 open whole, and give their answers again for free") {
  for (const auto& answer : hxai::Json::parse(folder.read("answers.json"))) {
    auto arguments = answer["arguments"].get<std::vector<std::string>>();
    arguments.insert(arguments.begin(), {"zone", "--config", folder / "zone.json", "--state",
                                         folder / "state", "--json"});
    const auto again = run_hxai(arguments, folder.path()).json();
    CHECK(again["stored"] == 2);
    CHECK(again["budget_left"] == 3.23);
    CHECK(again["earlier_version"] == 2);
    CHECK(again["with_data"].is_null());
    CHECK_THAT(again["basis"].dump(), mentions("earlier version"));
    check_unchanged(again, answer);
  }

  const auto statement =
      run_hxai({"ledger", folder / "revoked.sqlite", "--json"}, folder.path()).json().at(0);
  std::vector<std::string> events;
  for (const auto& entry : statement["entries"]) events.push_back(entry["event"]);
  CHECK(events == std::vector<std::string>{"budget", "accepted", "answered", "repeated", "denied",
                                           "revoked"});
  CHECK(statement["left"] == 2);
  CHECK(statement["entries"][2]["payment"] == 2);
}

TEST_CASE_METHOD(StoredFormat1,
                 "an answer in format 1 is free also with no cap, or its categories reordered") {
  auto zone = hxai::Json::parse(folder.read("street/zone.json"));
  if (GENERATE(false, true)) zone["categories"] = {"cold", "cooking"};
  const auto again = run_hxai({"zone", "--config", folder.write("street/zone.json", zone.dump()),
                               "--state", folder / "street/state", "--epsilon", "500", "--json"},
                              folder.path())
                         .json();
  CHECK(again["charged"] == 0);
  check_unchanged(again, hxai::Json::parse(folder.read("street/answers.json"))["zone"]);
}

TEST_CASE_METHOD(StoredFormat1, "a newcomer to an answer in format 1 pays once, and nobody else") {
  auto zone = hxai::Json::parse(folder.read("street/zone.json"));
  zone["categories"] = {"cold", "cooking"};
  auto newcomer = zone["households"][0];
  newcomer.update({{"id", "new"}, {"file", folder.write("new.csv", folder.read("a.csv"))}});
  zone["households"].insert(zone["households"].begin(), newcomer);
  for (const int charged : {1, 0}) {
    const auto answer = run_hxai({"zone", "--config", folder.write("street/zone.json", zone.dump()),
                                  "--state", folder / "street/state", "--epsilon", "500", "--json"},
                                 folder.path())
                            .json();
    CHECK((answer["charged"] == charged && answer["households"] == 3 &&
           answer["earlier_version"] == 2));
  }
}
