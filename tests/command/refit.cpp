#include <vector>

#include "support/catch.hpp"
#include "support/command.hpp"
#include "support/data.hpp"

TEST_CASE("on REFIT, the noise-free answers match those taken straight from the readings",
          "[.data]") {
  const Scratch home;
  const auto check = [&](const char* kind, const std::vector<double>& expected, double unit,
                         double margin) {
    const auto study = run_hxai({"study", "--config", data_folder() / "refit/zone.json", "--query",
                                 kind, "--trials", "1", "--json"},
                                home.path())
                           .json()
                           .at(0);
    CHECK(study["capped"] == 0);
    for (std::size_t label = 0; label < expected.size(); ++label) {
      CHECK_THAT(study["oracle"][label].get<double>() / unit, WithinAbs(expected[label], margin));
    }
  };
  check("importance", {0.161, 0.112, 0.187, 0.207, 0.180, 0.100, 0.044, 0.009}, 1, 0.02);
  check("drivers", {6.1, 7.1, 4.4, 24.3, 12.6, 14.6, -1.4, 0.3}, 0.001, 2);
}

TEST_CASE("on REFIT, a query is answered once and its next round is denied", "[.data]") {
  const Scratch home;
  const auto ask = [&](const char* round) {
    return run_hxai({"zone", "--config", data_folder() / "refit/zone.json", "--epsilon", "5",
                     "--round", round, "--json"},
                    home.path());
  };
  const auto first = ask("1").json();
  CHECK(first["households"] == 18);
  CHECK(ask("1").json()["estimate"] == first["estimate"]);
  CHECK(ask("2").code == 3);
}

TEST_CASE("on REFIT, split trust gives answers worth acting on", "[.data]") {
  const Scratch home;
  const auto study =
      run_hxai({"study", "--config", data_folder() / "refit/zone.json", "--query", "importance",
                "--trust", "split", "--epsilon", "6.73", "--trials", "2000", "--json"},
               home.path());
  CHECK(study.json()[0]["cosine"]["mean"] >= 0.97);
}
