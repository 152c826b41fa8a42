#include <cmath>

#include <hxai/explain/exact_shap.hpp>
#include <hxai/explain/linear_shap.hpp>
#include <hxai/explain/tree_shap.hpp>
#include <hxai/study/dice.hpp>

#include "support/catch.hpp"

using namespace hxai;

TEST_CASE("curves give what a dense least squares gives, on the reference alone") {
  study::Dice dice{1, 0};
  Eigen::MatrixXd features(600, 2);
  Eigen::VectorXd target(600);
  for (Eigen::Index row = 0; row < 600; ++row) {
    features.row(row) << static_cast<double>(row % 2), dice.normal(10, 4);
    target[row] = features(row, 0) + std::abs(features(row, 1) - 11) + dice.normal(0, 1) +
                  (row < 401 ? 0 : 50);
  }
  Dataset data{features, target, Players::one_per_column(2)};
  data.curves = {{.column = 0, .pieces = 0, .by = 0}, {.column = 1, .pieces = 2}};
  data.periods = {{0, 401}, {401, 199}};

  Eigen::MatrixXd design(600, 3);
  design << features, features.col(1).cwiseMax(sorted_known(features.col(1).head(401))[200]);
  Dataset dense{design, target, {{0, 1, 1}, 2}};
  dense.periods = data.periods;
  const Explanation expected = LinearShap{}.explain(dense);
  const Explanation found = explain_curves(data, target);
  CHECK(found.values.isApprox(expected.values, 0.01));  // the ridge is a tenth of a row
  CHECK_THAT(found.baseline, WithinAbs(target.head(401).mean(), 1e-9));

  data.curves = {{.column = 2}};
  CHECK_THROWS_AS(explain_curves(data, target), InputError);
}

TEST_CASE("a known sum against a reference is what trying every coalition gives") {
  study::Dice dice{2, 0};
  const Eigen::MatrixXd features =
      Eigen::MatrixXd::NullaryExpr(12, 3, [&] { return dice.uniform(); });
  const auto cost = [](const Eigen::MatrixXd& rows) -> Eigen::VectorXd {
    return (rows.col(0) + rows.col(1)).cwiseProduct(rows.col(2));
  };
  Dataset data{features, cost(features), Players::one_per_column(3), {{0, 1}, 2}};
  data.periods = {{4, 8}, {0, 4}};
  CHECK(TreeShap{}.explain(data).values.isApprox(
      ExactShap{cost}.explain(features, features.bottomRows(8), data.players).values, 1e-9));
}
