#include <regex>

#include <hxai/explain/model_file.hpp>

#include "support/catch.hpp"

using namespace hxai;

namespace {

struct LightgbmStump {
  /// Up to 0.15 gives 1, and above it 2.
  std::string text =
      "tree\nversion=v4\nnum_tree_per_iteration=1\nmax_feature_idx=1\nobjective=regression\n"
      "feature_names=out_side b\nfeature_infos=[0.1:0.2] -1:0:1\ntree_sizes=200\n\n"
      "Tree=0\nnum_leaves=2\nnum_cat=0\nsplit_feature=0\nthreshold=0.15\ndecision_type=2\n"
      "left_child=-1\nright_child=-2\nleaf_value=1 2\nleaf_count=1 1\ninternal_count=2\n"
      "is_linear=0\n\nend of trees\n\nparameters:\n[seed: 0]\nend of parameters\n\n"
      "pandas_categorical:null\n";

  void change(const std::string& from, const std::string& to) {
    text.replace(text.find(from), from.size(), to);
  }

  double at(double x, const ModelOptions& options = {}) const {
    return parse_model(text, options).ensemble.predict(Eigen::RowVector2d{x, 0})[0];
  }
};

}  // namespace

TEST_CASE_METHOD(LightgbmStump, "LightGBM's ties go left, in double precision") {
  CHECK(at(0.15) == 1);
  CHECK(at(0.15000000000000002) == 2);
  CHECK(parse_model(text).for_columns({"b", "out side"}).predict(Eigen::RowVector2d{9, 0.15})[0] ==
        1);
  change("threshold=0.15", "threshold=inf");
  CHECK(at(HUGE_VAL) == 1);
}

TEST_CASE_METHOD(LightgbmStump, "LightGBM has three rules for what is missing") {
  const auto [decision, if_missing, if_zero] = GENERATE(table<const char*, double, double>(
      {{"0", 1, 1}, {"4", 2, 2}, {"6", 1, 1}, {"8", 2, 1}, {"10", 1, 1}}));
  change("decision_type=2", concat("decision_type=", decision));
  CHECK(at(std::nan("")) == if_missing);
  CHECK(at(999, {.missing = 999}) == if_missing);
  CHECK(at(0) == if_zero);
}

TEST_CASE_METHOD(LightgbmStump, "LightGBM's objective gives the link") {
  const auto [objective, link] =
      GENERATE(table<const char*, Link>({{"huber", Link::identity},
                                         {"tweedie", Link::log},
                                         {"binary sigmoid:1", Link::logit},
                                         {"binary sigmoid:2", Link::other},
                                         {"regression sqrt", Link::other}}));
  change("regression", objective);
  CHECK(parse_model(text).ensemble.link() == link);
}

TEST_CASE_METHOD(LightgbmStump, "a LightGBM model reads the same after an editor has saved it") {
  change(":null", R"(:[["day", "night"]])");
  const std::string line_end = GENERATE(as<std::string>{}, " \r\n", "\r");
  text = "\xEF\xBB\xBF" + std::regex_replace(text, std::regex{"\n"}, line_end);
  CHECK(parse_model(text).category_names.at(1).size() == 2);
  CHECK(at(0.2) == 2);
}

TEST_CASE_METHOD(LightgbmStump, "names of categories go to the one feature that they fit best") {
  change(":null", R"(:[["day", 2.5, true]])");
  using Names = std::vector<std::vector<std::string>>;
  CHECK(parse_model(text).category_names == Names{{}, {"day", "2.5", "True"}});
  const Names first{{"day", "2.5", "True"}, {}};
  change("[0.1:0.2]", "[0:2]");  // ordered, or b has a rare category
  CHECK_THROWS_WITH(parse_model(text), mentions(R"(those of "out_side" or of "b")"));
  change("-1:0:1", "[0:1]");
  CHECK(parse_model(text).category_names == first);
  change("[0:2] [0:1]", "none none");
  change("[seed: 0]", "[categorical_feature: 0]");
  CHECK(parse_model(text).category_names == first);
}

TEST_CASE_METHOD(LightgbmStump, "a LightGBM model that cannot be explained is refused by cause") {
  const auto [from, to, cause] = GENERATE(table<const char*, const char*, const char*>(
      {{"v4", "v5", "not v2 to v4"},
       {"is_linear=0", "is_linear=1", "linear_tree"},
       {"iteration=1", "iteration=3", "3 outputs"},
       {"idx=1", "idx=9999999", "max_feature_idx"},
       {"num_leaves=2", "num_leaves=999999", "not 1 to 131072"},
       {"sizes=200", "sizes=200 200", "tree_sizes has more than 1 value"},
       {"value=1 2", "value=1 2 3", "leaf_value has more than 2"},
       {"value=1 2", "value=1 nan", "value of nan"},
       {"=0.15", "=0,15", R"(threshold cannot hold "0,15")"},
       {"left_child=-1", "left_child=-3", "no child -3"},
       {"left_child=-1", "left_child=0", "reached twice"},
       {"split_feature=0", "split_feature=2", "unknown feature 2"},
       {"decision_type=2", "decision_type=1", "of categories is missing"},
       {"num_cat=0", "num_cat=1\ncat_boundaries=0 4000000000", "out of range"},
       {"num_cat=0", "num_cat=0\nnum_cat=0", "repeated"},
       {":null", ":[[1]", "not valid JSON"}}));
  change(from, to);
  CHECK_THROWS_WITH(parse_model(text), mentions(cause));
}

TEST_CASE_METHOD(LightgbmStump, "a LightGBM model that is cut short is refused") {
  for (std::size_t size = 5; size < text.find("end of trees") + 10; ++size)
    CHECK_THROWS_AS(parse_model(text.substr(0, size)), InputError);
  CHECK_THROWS_WITH(parse_model(text.substr(0, text.find("[seed"))), mentions("cut short"));
}
