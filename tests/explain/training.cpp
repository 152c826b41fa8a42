#include <hxai/explain/tree_shap.hpp>

#include "support/catch.hpp"
#include "support/explainers.hpp"
#include "support/trees.hpp"

using namespace hxai;

namespace {

struct ReturnsMatrix {
  Eigen::MatrixXd explain(const Dataset&) const;
};
struct ChangesItself {
  Explanation explain(const Dataset&);
};
struct ChangesTheData {
  Explanation explain(Dataset&) const;
};

static_assert(Explainer<Excess> && Explainer<Arbitrary>);
static_assert(!Explainer<ReturnsMatrix> && !Explainer<ChangesItself> && !Explainer<ChangesTheData>);

}  // namespace

TEST_CASE("the demand model recovers each part of a sum, in any unit") {
  const double unit = GENERATE(1e-6, 1.0, 1e6);
  study::Dice dice{1, 0};
  Eigen::MatrixXd parts = Eigen::MatrixXd::Zero(1000, 4);
  for (auto row : parts.rowwise()) {
    row.head(3) << dice.uniform(0, 1), dice.chance(0.2) ? 2 : 0, dice.uniform(0, 0.5);
  }
  const Dataset data{unit * parts, unit * parts.rowwise().sum(), Players::one_per_column(4)};

  const auto explanation = TreeShap{}.explain(data);
  CHECK((explanation.values - Excess::explain(data).values).cwiseAbs().mean() < 0.01 * unit);
  CHECK(explanation.values.col(3).isZero(0));
  CHECK_THAT(explanation.baseline, WithinRel(data.target.mean(), 1e-3));
}

TEST_CASE("training learns where missing values go") {
  study::Dice dice{2, 0};
  const Eigen::MatrixXd rows = random_rows(dice, 500, 2);
  const Eigen::VectorXd target =
      rows.col(0).array().isNaN().select(Eigen::VectorXd::Constant(500, -7), rows.col(0));
  CHECK((train(rows, target).predict(rows) - target).cwiseAbs().maxCoeff() < 0.05);
}

TEST_CASE("training refuses what it cannot learn from") {
  const Eigen::Vector2d column{1, 2};
  CHECK(train(column, Eigen::Vector2d{3, 3}).predict(column).isConstant(3));
  CHECK_THROWS_WITH(train(column, Eigen::Vector2d{1, std::nan("")}), mentions("not finite"));
  CHECK_THROWS_AS(train(column, Eigen::VectorXd::Ones(3)), InputError);
  CHECK_THROWS_AS(TreeShap{{.trees = 0}}, InputError);
}
