#include <map>
#include <set>
#include <sstream>

#include <hxai/study/paper/sweep.hpp>

#include "support/catch.hpp"
#include "support/command.hpp"
#include "support/data.hpp"
#include "support/small_zone.hpp"

namespace {

/// Every element is one of ours, and none can load or run anything.
void check_inert(const std::string& page) {
  const std::set<std::string> ours{
      "!doctype", "html", "meta",   "title", "style",   "h1",      "h2",
      "h3",       "p",    "ul",     "li",    "section", "figure",  "figcaption",
      "div",      "span", "small",  "table", "tr",      "th",      "td",
      "svg",      "line", "circle", "rect",  "text",    "polygon", "polyline"};
  std::set<std::string> found;
  for (auto at = page.find('<'); at != std::string::npos; at = page.find('<', at)) {
    at += page[at + 1] == '/' ? 2U : 1U;
    found.insert(page.substr(at, page.find_first_of(" />", at) - at));
  }
  CHECK(std::ranges::includes(ours, found));
  CHECK(found.contains("svg"));
  for (const auto* text :
       {"href", "src=", "url(", "http:", "https:", "nan%", "nan,", "inf%", "\"groß\""})
    CHECK(page.find(text) == std::string::npos);
}

struct OddlyNamedZone : SmallZone {
  OddlyNamedZone() {
    document["zone"] = "</title><script>";
    document["categories"] = {"<script>", "=1+1", "Kühlschrank, \"groß\""};
    document["tariff"] = {{"base", 0.2}, {"rates", {{{"window", "17-21"}, {"price", 0.5}}}}};
    for (auto& home : document["households"])
      home["columns"] = {
          {"Oven", "<script>"}, {"Mains", "=1+1"}, {"Fridge", "Kühlschrank, \"groß\""}};
  }

  std::string report(std::vector<std::string> words) {
    words.insert(words.end(), {"--config", save(), "--report", folder / "page.html"});
    last = run_hxai(words, folder.path());
    INFO(last.err);
    REQUIRE(last.code == 0);
    return folder.read("page.html");
  }

  Finished last{};
};

/// By "set,setting,method,epsilon": cosine, Spearman, MAE and their deviations.
std::map<std::string, std::vector<double>> results_in(const std::string& csv) {
  std::map<std::string, std::vector<double>> results;
  std::istringstream lines{csv.substr(csv.find('\n') + 1)};
  for (std::string line; std::getline(lines, line);) {
    std::size_t end = 0;
    for (int cell = 0; cell < 4; ++cell) end = line.find(',', end + 1);
    results[line.substr(0, end)] =
        hxai::Json::parse('[' + line.substr(end + 1) + ']').get<std::vector<double>>();
  }
  return results;
}

}  // namespace

TEST_CASE_METHOD(OddlyNamedZone, "names stay text in every report") {
  using Words = std::vector<std::string>;
  for (const Words& words :
       {Words{"zone", "--epsilon", "1"}, Words{"zone", "--epsilon", "1", "--query", "peak"},
        Words{"household", "--id", "a"}, Words{"study", "--epsilon", "1,2", "--trials", "3"}}) {
    const std::string page = report(words);
    check_inert(page);
    CHECK_THAT(page, mentions("&#60;script&#62;") && mentions("=1+1") &&
                         mentions("Kühlschrank, &#34;groß&#34;"));
  }
  std::ostringstream csv;
  write_csv(csv, "=1+1",
            hxai::study::paper::Sweep{{"<script>", "Kühlschrank, \"groß\"", {}, {}},
                                      {{hxai::Epsilon{1}}}});
  CHECK(csv.str() == "'=1+1,<script>,\"Kühlschrank, \"\"groß\"\"\",1,0,0,0,0,0,0\n");
}

TEST_CASE_METHOD(OddlyNamedZone, "a zone's report is made of released values alone") {
  CHECK_THAT(report({"zone", "--epsilon", "1"}), mentions("No time-of-day profile"));
  report({"zone", "--epsilon", "1", "--profile-epsilon", "2"});
  const std::string page = report({"zone", "--epsilon", "1"});
  CHECK_THAT(page,
             mentions("The profile query") && mentions("at least 3.73") && !mentions("Cost:"));

  // With other readings under the same stored releases, not a byte changes.
  for (const auto* file : {"a.csv", "b.csv"})
    folder.write(file, "time,Oven,Fridge,Mains\n2024-03-01 00:00,7,8,9\n2024-03-01 01:00,1,2,3\n");
  CHECK(report({"zone", "--epsilon", "1"}) == page);
}

TEST_CASE_METHOD(OddlyNamedZone, "a report that cannot be written costs nothing") {
  const auto failed = run_hxai(
      {"zone", "--config", save(), "--epsilon", "1", "--report", folder / "missing/page.html"},
      folder.path());
  CHECK(failed.code == 2);
  CHECK_THAT(failed.err, mentions("cannot write"));
  CHECK_FALSE(std::filesystem::exists(folder / "hxai"));
}

TEST_CASE_METHOD(OddlyNamedZone, "a household sees its own figures, its budget and who asked") {
  report({"zone", "--epsilon", "1.5"});
  CHECK_THAT(report({"household", "--id", "b", "--json"}),
             mentions("zone operator") && mentions("5.23"));
  CHECK(std::filesystem::status(folder / "page.html").permissions() ==
        std::filesystem::perms{0600});
  const auto own = last.json();
  const auto& oven =
      own["categories"][0]["category"] == "<script>" ? own["categories"][0] : own["categories"][1];
  CHECK(oven["kwh"] == 6);
  CHECK_THAT(oven["saving"].get<double>(), WithinAbs(6 * 0.3, 1e-9));
  CHECK(own["ledger"]["spent"] == 1.5);
  CHECK_THAT(run_hxai({"household", "--config", save(), "--id", "c"}, folder.path()).err,
             mentions("no household \"c\""));
}

TEST_CASE("without data, hxai paper runs the system level") {
  const Scratch folder;
  const auto finished =
      run_hxai({"paper", "--out", folder / "out", "--seeds", "30"}, folder.path());
  REQUIRE(finished.code == 0);
  CHECK_THAT(finished.out, mentions("NOT PRIVATE") && mentions("Agreed on epsilon 6.73") &&
                               mentions("spends 6 of 6.73. Number 4 is denied"));
  check_inert(folder.read("out/report.html"));
  const auto results = results_in(folder.read("out/results.csv"));
  CHECK(results.size() == 70);
  // A sum of 50 Laplace variables of scale b is nearly normal, with a mean magnitude of 7.98 b.
  // Over 240 values, 25% is five deviations.
  CHECK_THAT(results.at("system,published,uniform,20")[2], WithinRel(7.98 / 20, 0.25));
  CHECK_THAT(results.at("system,enforced,uniform,20")[2], WithinRel(7.98 * 2 / 20 / 50, 0.25));

  folder.write("hour.csv", "instant,dteday,hr,casual,registered,cnt\n1,2011-01-01,0,3,13,16\n");
  const auto refusal = [&](const char* set) {
    return run_hxai({"paper", "--out", folder / "none", "--data", folder.path(), "--sets", set},
                    folder.path())
        .err;
  };
  CHECK_THAT(refusal("bike"), mentions("the set has 12"));
  CHECK_THAT(refusal("power"), mentions("household_power_consumption.txt"));
}

TEST_CASE("on Bike Sharing, the published setting matches an independent rerun", "[.data][slow]") {
  const Scratch folder;
  REQUIRE(run_hxai({"paper", "--out", folder.path(), "--data", data_folder() / "uci", "--sets",
                    "bike", "--seeds", "20"},
                   folder.path())
              .code == 0);
  const auto results = results_in(folder.read("results.csv"));
  CHECK_THAT(results.at("bike,published,uniform,20")[0], WithinAbs(1, 0.01));
  CHECK_THAT(results.at("bike,published,uniform,20")[2], WithinAbs(0.25, 0.03));
  CHECK_THAT(results.at("bike,published,central,20")[0], WithinAbs(0.89, 0.08));
  CHECK_THAT(results.at("bike,enforced,uniform,20")[0], WithinAbs(0.76, 0.05));
}

TEST_CASE("on REFIT, private targeting gets 95% of the noise-free reduction", "[.data][slow]") {
  const Scratch folder;
  const auto study =
      run_hxai({"study", "--config", data_folder() / "refit/zone.json", "--resample", "1000",
                "--trust", "split", "--epsilon", "0.5", "--intervention", "shift", "--json"},
               folder.path());
  CHECK(study.json()["targeting"]["methods"][1]["of_noise_free"] >= 0.95);
}
