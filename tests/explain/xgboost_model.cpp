#include <hxai/explain/booster.hpp>
#include <hxai/explain/prepared_shap.hpp>

#include "support/catch.hpp"
#include "support/stump.hpp"

using namespace hxai;

namespace {

struct SavedStump {
  Json document = saved_stump();
  Json& learner = document["learner"];
  Json& booster = learner["gradient_booster"];
  Json& tree = booster["model"]["trees"][0];

  /// "value + baseline", the same from JSON and from UBJSON.
  std::string at(double x, const XgboostOptions& options = {}) const {
    const auto explained = [&](const std::string& bytes) {
      const auto found = PreparedShap::path_dependent(parse_xgboost(bytes, options).ensemble)
                             .explain(Eigen::Matrix<double, 1, 1>{x});
      return concat(std::setprecision(4), found.values(0, 0), " + ", found.baseline);
    };
    const auto binary = Json::to_ubjson(document, true, true);
    const std::string result = explained(document.dump());
    CHECK(explained({binary.begin(), binary.end()}) == result);
    return result;
  }

  void check_refused(const std::string& cause) const {
    CHECK_THROWS_WITH(parse_xgboost(document.dump()), mentions(cause));
  }
};

}  // namespace

TEST_CASE_METHOD(SavedStump, "splits compare as XGBoost does") {
  CHECK(at(5) == "5 + 5");
  CHECK(at(std::nan("")) == "5 + 5");
  CHECK(at(0) == "-5 + 5");
  tree["split_conditions"][0] = 0.1F;
  CHECK(at(0.1) == "5 + 5");

  tree.update({{"split_type", {1, 0, 0}},
               {"categories", {40, 0}},
               {"categories_nodes", {0}},
               {"categories_segments", {0}},
               {"categories_sizes", {2}}});
  for (const double right : {0.0, 40.0, 40.9}) CHECK(at(right) == "5 + 5");
  for (const double left : {1.0, 99.0, -0.5, 1e30}) CHECK(at(left) == "-5 + 5");
}

TEST_CASE_METHOD(SavedStump, "the base score is read in both forms, through the link") {
  learner["learner_model_param"]["base_score"] = GENERATE("2E0", "[2E0]");
  CHECK(at(5) == "5 + 7");
  learner["objective"]["name"] = "count:poisson";
  tree["split_conditions"][2] = std::log(4);
  CHECK(at(5) == "0.6931 + 1.386");
  CHECK(parse_xgboost(document.dump()).ensemble.link() == Link::log);
}

TEST_CASE_METHOD(SavedStump, "an early-stopped model ends at its best iteration") {
  booster["model"]["trees"].push_back(Json(tree));
  learner["attributes"]["best_iteration"] = "0";
  CHECK(at(5) == "5 + 5");
  CHECK(at(5, {.all_trees = true}) == "10 + 10");
}

TEST_CASE_METHOD(SavedStump, "dropout weights are found in each layout") {
  SECTION("up to 3.2") {
    booster = {{"name", "dart"}, {"gbtree", Json(booster)}, {"weight_drop", {0.5}}};
  }
  SECTION("3.3") { booster["weight_drop"] = {0.5}; }
  SECTION("3.4") { booster["model"]["weight_drop"] = {0.5}; }
  CHECK(at(5) == "2.5 + 2.5");
}

TEST_CASE_METHOD(SavedStump, "another value can stand for missing, and is rounded like the rest") {
  CHECK(at(-999.1) == "-5 + 5");
  CHECK(at(-999.1F, {.missing = -999.1}) == "5 + 5");
  CHECK(at(std::nan(""), {.missing = -999.1}) == "5 + 5");
}

TEST_CASE_METHOD(SavedStump, "an output has its own trees, and its own base score if any has") {
  learner["learner_model_param"].update({{"num_class", "2"}, {"base_score", "5E-1"}});
  learner["objective"]["name"] = "multi:softprob";
  Json other = tree;
  other["split_conditions"][2] = 4;
  booster["model"]["trees"].push_back(other);
  booster["model"]["tree_info"] = {0, 1};
  CHECK(at(5, {.output = 0}) == "5 + 5.5");
  CHECK(at(5, {.output = 1}) == "2 + 2.5");
  learner["learner_model_param"]["base_score"] = "[1E0,3E0]";
  CHECK(at(5, {.output = 1}) == "2 + 5");
  CHECK_THROWS_WITH(at(5, {.output = 2}), mentions("from 0 to 1"));
}

TEST_CASE_METHOD(SavedStump, "bare NaN and Infinity load, and stay as they are inside names") {
  learner["feature_names"] = {"a \" NaN"};
  std::string text = document.dump();
  text.replace(text.find("[5,"), 3, R"([-Infinity,)");
  text.replace(text.find("\"attributes\""), 0, R"("loss": [NaN], )");
  const auto model = parse_xgboost(text);
  CHECK(model.feature_names[0] == "a \" NaN");
  CHECK(model.ensemble.predict(Eigen::Matrix<double, 1, 1>{-1e30})[0] == 10);
}

TEST_CASE_METHOD(SavedStump, "features are matched by name") {
  learner["learner_model_param"]["num_feature"] = "2";
  learner["feature_names"] = {"a", "b"};
  const auto model = parse_xgboost(document.dump());
  CHECK(model.for_columns({"b", "c", "a"}).predict(Eigen::RowVector3d{0, 0, 9})[0] == 10);
  CHECK_THROWS_WITH(model.for_columns({"a", "c"}), mentions("\"b\""));
}

TEST_CASE_METHOD(SavedStump, "what cannot be explained is refused by name") {
  const auto [pointer, value, cause] = GENERATE(table<const char*, Json, const char*>(
      {{"/gradient_booster/name", "gblinear", "gblinear"},
       {"/learner_model_param/num_class", "3", "3 outputs"},
       {"/learner_model_param/num_target", "2", "2 outputs"},
       {"/learner_model_param/num_feature", "1e12", "num_feature"},
       {"/objective/name", "reg:novel", "reg:novel"},
       {"/gradient_booster/model/trees/0/left_children/0", 0, "reached twice"},
       {"/gradient_booster/model/trees/0/right_children/0", 3, "node 3 does not exist"},
       {"/gradient_booster/model/trees/0/split_indices/0", 1, "unknown feature 1"},
       {"/gradient_booster/model/trees/0/sum_hessian/3", 1, "4 values for 3 nodes"},
       {"/gradient_booster/model/trees/0/split_conditions/1", nullptr, "value of nan"}}));
  learner[Json::json_pointer{pointer}] = value;
  check_refused(cause);
}

TEST_CASE("a corrupt file gets a quick error") {
  using namespace std::string_literals;
  const std::string text = saved_stump().dump();
  for (std::size_t size = 0; size < text.size(); size += 7)
    CHECK_THROWS_AS(parse_xgboost(text.substr(0, size)), InputError);
  CHECK_THROWS_WITH(parse_xgboost("{\"a\":" + std::string(1'000'000, '[')), mentions("nested"));
  CHECK_THROWS_WITH(parse_xgboost("{U\1a" + std::string(1'000'000, '[')), mentions("nested"));
  CHECK_THROWS_WITH(parse_xgboost("{U\1a[$Z#L\x7f\0\0\0\0\0\0\0"s), mentions("more values"));
  CHECK_THROWS_WITH(parse_xgboost("binf"), mentions(".json or .ubj"));
  for (const auto* dump : {"booster[0]:\n0:leaf=1", R"({"name": "tree", "tree_info": []})"})
    CHECK_THROWS_WITH(parse_xgboost(dump), mentions("use save_model"));
}

TEST_CASE("a booster in hand is explained as XGBoost itself explains it") {
  const auto path =
      std::filesystem::path{HXAI_SOURCE_DIR} / "tests/stored/models/xgboost1.7-plain/model.json";
  Json unnamed = Json::parse(read_file(path, max_model_bytes));
  unnamed["learner"].erase("feature_names");
  const std::string bytes = unnamed.dump();
  BoosterHandle booster = nullptr;
  DMatrixHandle data = nullptr;
  const Eigen::RowVectorXf row = Eigen::RowVectorXf::LinSpaced(6, 0.5F, 3);
  REQUIRE(XGBoosterCreate(nullptr, 0, &booster) == 0);
  REQUIRE(XGBoosterLoadModelFromBuffer(booster, bytes.data(), bytes.size()) == 0);
  REQUIRE(XGDMatrixCreateFromMat(row.data(), 1, 6, std::nanf(""), &data) == 0);
  const bst_ulong* shape = nullptr;
  bst_ulong dimensions = 0;
  const float* theirs = nullptr;
  REQUIRE(
      XGBoosterPredictFromDMatrix(
          booster, data,
          R"({"type":2,"training":false,"iteration_begin":0,"iteration_end":0,"strict_shape":true})",
          &shape, &dimensions, &theirs) == 0);
  const Eigen::RowVectorXd expected = Eigen::RowVectorXf::Map(theirs, 7).cast<double>();

  const auto ours = PreparedShap::path_dependent(model_of(booster).ensemble).explain(row);
  CHECK((ours.values - expected.head(6)).norm() < 1e-5);
  CHECK_THAT(ours.baseline, WithinAbs(expected[6], 1e-5));
  XGDMatrixFree(data);
  XGBoosterFree(booster);
}
