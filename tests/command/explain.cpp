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

/// As a part of the largest value that is expected. The last column is the baseline.
double worst_error(const std::vector<double>& found, const std::vector<double>& expected,
                   std::size_t columns) {
  REQUIRE(found.size() == expected.size());
  double largest = 0;
  double worst = 0;
  for (std::size_t at = 0; at < found.size(); ++at) {
    if ((at + 1) % columns != 0) largest = std::max(largest, std::abs(expected[at]));
    worst = std::max(worst, std::abs(found[at] - expected[at]));
  }
  return worst / largest;
}

}  // namespace

TEST_CASE("hxai explain matches every reference model in all four forms") {
  const Scratch home;
  const auto models = std::filesystem::path{HXAI_SOURCE_DIR} / "tests/stored/models";
  int checked = 0;
  for (const auto& entry : std::filesystem::directory_iterator{models}) {
    if (!entry.path().filename().string().starts_with("xgboost")) continue;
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

TEST_CASE("hxai explain gives LightGBM's and XGBoost's own values and interactions") {
  const Scratch home;
  const auto peers = std::filesystem::path{HXAI_SOURCE_DIR} / "tests/stored/models/peers";
  int checked = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator{peers}) {
    const std::string form = entry.path().stem();
    if (!form.starts_with("values-") && !form.starts_with("interactions-")) continue;
    CAPTURE(entry.path());
    const auto folder = entry.path().parent_path();
    const auto model =
        folder / (std::filesystem::exists(folder / "model.txt") ? "model.txt" : "model.json");
    std::vector<std::string> arguments{"explain",
                                       "--model",
                                       model,
                                       "--rows",
                                       folder / "rows.csv",
                                       "--output",
                                       form.substr(form.size() - 1)};
    if (form.starts_with("interactions")) arguments.emplace_back("--interactions");
    const std::string ours = run_hxai(arguments, home.path()).out;
    const std::string theirs = hxai::read_file(entry.path(), 1 << 20);
    const std::string header = theirs.substr(0, theirs.find('\n') + 1);
    REQUIRE(ours.starts_with(header));
    CHECK(worst_error(numbers_after_header(ours), numbers_after_header(theirs),
                      static_cast<std::size_t>(std::ranges::count(header, ',')) + 1) < 1e-5);
    ++checked;
  }
  CHECK(checked == 25);
}

TEST_CASE("hxai explain takes a mark for missing, asks for one, and knows a dump") {
  const Scratch home;
  const auto cases = std::filesystem::path{HXAI_SOURCE_DIR} / "tests/stored/models/cases";
  for (const auto& each : hxai::Json::parse(hxai::read_file(cases / "expected.json", 1 << 20))) {
    CAPTURE(each["model"]);
    std::vector<std::string> arguments{"explain", "--model", cases / each.value("model", ""),
                                       "--rows", cases / each.value("rows", "")};
    const Finished plain = run_hxai(arguments, home.path());
    CHECK_THAT(plain.err, mentions(each.value("refused_naming", "--missing")));
    if (!each.contains("values")) continue;
    for (const auto& argument : each["args"]) arguments.push_back(argument);
    std::vector<double> expected;
    for (const auto& row : each["values"]) expected.insert(expected.end(), row.begin(), row.end());
    const Finished told = run_hxai(arguments, home.path());
    CHECK(told.err.empty());
    CHECK(worst_error(numbers_after_header(told.out), expected, 3) < 1e-5);
  }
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

  trees["cats"]["enc"][0] = {{"offsets", {0, 1, 3, 5}}, {"values", {'a', 'b', ' ', 'a', ' '}}};
  CHECK(explain("=1+1;b, \"c\"\nb ;3\n") == header + "5,0,5\n");
  CHECK_THAT(explain("=1+1;b, \"c\"\na ;3\n"), mentions("differ only in spaces"));

  model = saved_stump();
  CHECK(explain("x\n1\n\n1\n\n") == "x,baseline\n-5,5\n5,5\n-5,5\n");
  CHECK_THAT(explain("7\n1\n"), mentions("must name the columns"));
}
