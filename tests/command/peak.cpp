#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/command.hpp"
#include "support/small_zone.hpp"

TEST_CASE_METHOD(SmallZone,
                 "the command answers about listed hours, and about a substation's highest") {
  document["cap_kw"] = 0.2;  // which is for drivers, and would cut off this peak
  const auto hours =
      folder.write("hours.csv", "2024-03-01 18:00\n2024-03-03 18:00\n2024-03-02 04:00\n");
  const auto run = [&](std::vector<std::string> words) {
    words.insert(words.end(), {"--config", save(), "--query", "peak", "--json"});
    return run_hxai(words, folder.path());
  };
  const auto study = run({"study", "--hours", hours, "--trials", "1"}).json().at(0);
  CHECK_THAT(study["oracle"][0].get<double>(), WithinAbs(4.0 / 3, 1e-6));
  CHECK_THAT(study["oracle"][1].get<double>(), WithinAbs(0.05, 1e-6));

  const auto late = run({"zone", "--hours", hours, "--to", "2024-03-02", "--epsilon", "1"});
  CHECK_THAT(late.err, mentions("must lie in the period"));
  CHECK_FALSE(std::filesystem::exists(folder / "hxai"));

  const auto answer = run({"zone", "--substation", folder / "a.csv", "--substation-column", "Mains",
                           "--highest", "3", "--epsilon", "1"})
                          .json();
  CHECK(answer["hours"][2] == "2024-03-03T18:00+01:00/2024-03-03T19:00+01:00");
  CHECK(answer["cap"] == 4);
  CHECK(answer["whole_zone"]["estimate"][0] == 2 * answer["estimate"][0].get<double>());
  const auto same =
      folder.write("same.csv", "2024-03-03T17:00Z\n2024-03-02T17:00Z\n2024-03-01T17:00Z\n");
  CHECK(run({"zone", "--hours", same, "--epsilon", "1"}).json()["charged"] == 0);
}

TEST_CASE_METHOD(SmallZone,
                 "a zone file with no categories gets causes, and says what it cannot measure") {
  document.erase("categories");
  for (auto& home : document["households"]) {
    home.erase("columns");
    home["total"] = "Mains";
  }
  const auto study =
      run_hxai({"study", "--config", save(), "--query", "peak", "--from", "2024-03-03",
                "--reference", "2024-03-02,2024-03-03", "--trials", "1", "--json"},
               folder.path())
          .json()
          .at(0);
  CHECK(study["labels"] ==
        hxai::Json{"usual", "routine", "season", "weather", "price", "unexplained"});
  CHECK_THAT(study["oracle"][0].get<double>(), WithinAbs(0.15 + 2.0 / 24, 1e-6));
  CHECK_THAT(study["oracle"][1].get<double>(), WithinAbs(0.5 - 2.0 / 24, 1e-6));

  const auto answer =
      run_hxai({"zone", "--config", save(), "--epsilon", "1", "--json"}, folder.path()).json();
  CHECK(answer["unmeasured"] == hxai::Json{"season", "weather", "price"});
  CHECK(run_hxai({"household", "--config", save(), "--id", "a", "--json"}, folder.path())
            .json()["model"] == "causes");
}
