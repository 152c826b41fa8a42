#include <filesystem>

#include <hxai/explain/named_rows.hpp>
#include <hxai/explain/prepared_shap.hpp>
#include <hxai/explain/tree_arrays.hpp>
#include <hxai/json/parser.hpp>

#include "support/catch.hpp"

using namespace hxai;

TEST_CASE("arrays follow the tie rule and the precision that they are given") {
  const double threshold = GENERATE(0.1, 0.7, 0.5, 0.0, -0.1, 1e30);
  const TreeArrays arrays{{1, -1, -1}, {2, -1, -1}, {0, 0, 0}, {threshold, 0, 0}, {0, 0, 1}};
  const auto near = static_cast<float>(threshold);
  const Eigen::Vector<double, 6> values{
      threshold, std::nextafter(threshold, HUGE_VAL), std::nextafter(threshold, -HUGE_VAL),
      near,      std::nextafter(near, HUGE_VALF),     std::nextafter(near, -HUGE_VALF)};
  for (const Precision precision : {Precision::float32, Precision::float64}) {
    const auto left = ensemble_from({arrays}, 1, Ties::go_left, precision).predict(values);
    const auto right = ensemble_from({arrays}, 1, Ties::go_right, precision).predict(values);
    for (Eigen::Index row = 0; row < values.size(); ++row) {
      const double x =
          precision == Precision::float32 ? static_cast<float>(values[row]) : values[row];
      CHECK(left[row] == (x <= threshold ? 0 : 1));
      CHECK(right[row] == (x < threshold ? 0 : 1));
    }
  }
}

TEST_CASE("arrays of different lengths are refused") {
  CHECK_THROWS_WITH(
      ensemble_from({{{-1}, {-1}, {0}, {0}, {}}}, 1, Ties::go_left, Precision::float32),
      mentions("tree 0: value has 0 values for 1 nodes"));
}

TEST_CASE("a scikit-learn forest has its own predictions, and shap's values") {
  const auto folder =
      std::filesystem::path{HXAI_SOURCE_DIR} / "tests/stored/models/peers/scikit-learn";
  const Json saved = parse_json(read_file(folder / "forest.json", 1 << 20));
  std::vector<TreeArrays> trees;
  for (const Json& tree : saved["trees"]) {
    trees.push_back({tree["left"], tree["right"], tree["feature"], tree["threshold"], tree["value"],
                     tree["cover"], tree["missing_goes_left"]});
  }
  const auto forest = ensemble_from(trees, 8, Ties::go_left, Precision::float32, {.average = true});
  const auto rows = read_rows(folder / "rows.csv", {forest}).values;
  const Eigen::MatrixXd theirs = read_rows(folder / "values.csv", {Ensemble{{}, 9}}).values;
  CHECK(((forest.predict(rows) - theirs.col(8)).array() - 1000).abs().maxCoeff() < 1e-6);
  const Eigen::MatrixXd ours = PreparedShap::path_dependent(forest).explain(rows).values;
  CHECK((ours - theirs.leftCols(8)).cwiseAbs().maxCoeff() < 2e-6 * ours.cwiseAbs().maxCoeff());
}
