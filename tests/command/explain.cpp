#include <filesystem>
#include <sstream>

#include <hxai/core/file.hpp>

#include "support/catch.hpp"
#include "support/command.hpp"
#include "support/stump.hpp"

namespace {

std::vector<double> numbers_after_header(std::string csv) {
  std::ranges::replace(csv, ',', ' ');
  std::istringstream in{csv.substr(csv.find('\n'))};
  return {std::istream_iterator<double>{in}, {}};
}

}  // namespace

TEST_CASE("hxai explain matches every reference model in all four forms") {
  const Scratch home;
  const auto models = std::filesystem::path{HXAI_SOURCE_DIR} / "tests/stored/models";
  int checked = 0;
  for (const auto& entry : std::filesystem::directory_iterator{models}) {
    if (!entry.is_directory()) continue;
    const auto& folder = entry.path();
    const auto model =
        folder / (std::filesystem::exists(folder / "model.ubj") ? "model.ubj" : "model.json");
    for (const std::string form :
         {"path", "path-grouped", "interventional", "interventional-grouped"}) {
      CAPTURE(folder, form);
      std::vector<std::string> arguments{"explain", "--model", model, "--rows",
                                         folder / "rows.csv"};
      if (form.starts_with("inter"))
        arguments.insert(arguments.end(), {"--background", models / "background.csv"});
      if (form.ends_with("grouped"))
        arguments.insert(arguments.end(), {"--groups", models / "groups.json"});
      const std::string ours = run_hxai(arguments, home.path()).out;
      const std::string right = hxai::read_file(folder / (form + ".csv"), 1 << 20);
      REQUIRE(ours.substr(0, ours.find('\n')) == right.substr(0, right.find_first_of("\r\n")));
      CHECK(std::ranges::equal(numbers_after_header(ours), numbers_after_header(right),
                               [](double a, double b) { return std::abs(a - b) < 1e-5; }));
      ++checked;
    }
  }
  CHECK(checked == 64);
}

TEST_CASE("hxai explain reads rows as people save them, and keeps names as text") {
  const Scratch folder;
  auto model = saved_stump();
  model["learner"]["learner_model_param"]["num_feature"] = "2";
  model["learner"]["feature_names"] = {"=1+1", "b, \"c\""};
  const auto explain = [&](const std::string& rows) {
    const auto finished = run_hxai({"explain", "--model", folder.write("model.json", model.dump()),
                                    "--rows", folder.write("rows.csv", rows)},
                                   folder.path());
    return finished.code == 0 ? finished.out : finished.err;
  };
  const std::string header = "'=1+1,\"b, \"\"c\"\"\",baseline\n";
  CHECK(explain("My rows\r\nid;B, \"c\";=1+1\r\nx;9;4,5\r\n\r\n;;\r\ny;1;1\r\n;;\r\n") ==
        header + "-5,0,5\n5,0,5\n-5,0,5\n");
  CHECK_THAT(explain("=1+1,b\n1,2\n"), mentions("no column \"b, \"c\"\""));
  CHECK_THAT(explain("=1+1;b, \"c\"\nhigh;2\n"),
             mentions("line 2: column \"=1+1\" holds \"high\""));

  auto& trees = model["learner"]["gradient_booster"]["model"];
  trees["trees"][0].update({{"split_type", {1, 0, 0}},
                            {"categories", {1}},
                            {"categories_nodes", {0}},
                            {"categories_segments", {0}},
                            {"categories_sizes", {1}}});
  trees["cats"]["enc"] = {{{"offsets", {0, 1, 3}}, {"values", {'a', -61, -92}}},
                          {{"type", 3}, {"values", {7, 3}}}};
  CHECK(explain("=1+1;b, \"c\"\nä;3.0\na;7\n") == header + "5,0,5\n-5,0,5\n");
  CHECK_THAT(explain("=1+1;b, \"c\"\n1;3\n"), mentions("not one of the model's categories"));

  model = saved_stump();
  CHECK(explain("x\n1\n\n1\n\n") == "x,baseline\n-5,5\n5,5\n-5,5\n");
  CHECK_THAT(explain("7\n1\n"), mentions("must name the columns"));
}
