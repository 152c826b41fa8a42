#include <filesystem>

#include "support/catch.hpp"
#include "support/command.hpp"

TEST_CASE("files stored in format 1 open whole, and give their answers again for free") {
  const Scratch folder;
  std::filesystem::copy(std::filesystem::path{HXAI_SOURCE_DIR} / "tests/stored/format-1",
                        folder.path(), std::filesystem::copy_options::recursive);
  for (const auto& answer : hxai::Json::parse(folder.read("answers.json"))) {
    auto arguments = answer["arguments"].get<std::vector<std::string>>();
    arguments.insert(arguments.begin(), {"zone", "--config", folder / "zone.json", "--state",
                                         folder / "state", "--json"});
    const auto again = run_hxai(arguments, folder.path()).json();
    CHECK(again["stored"] == 2);
    CHECK(again["budget_left"] == 3.23);
    CHECK_THAT(again["estimate"][0].get<double>(),
               WithinRel(answer["estimate"][0].get<double>(), 1e-12));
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
