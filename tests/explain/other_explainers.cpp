#include <hxai/explain/exact_shap.hpp>
#include <hxai/explain/linear_shap.hpp>
#include <hxai/explain/prepared_shap.hpp>

#include "support/catch.hpp"
#include "support/explainers.hpp"
#include "support/trees.hpp"

using namespace hxai;

TEST_CASE("trying every coalition of a callable agrees with TreeSHAP") {
  study::Dice dice{3, 0};
  const auto model = random_ensemble(dice, 5, 5);
  const Dataset data{random_rows(dice, 12, 5), {}, {{0, 1, 2, 0, 3}, 4}};
  const ExactShap exact{[&](const Eigen::MatrixXd& rows) { return model.predict(rows); }};
  static_assert(Explainer<ExactShap<Eigen::VectorXd (*)(const Eigen::MatrixXd&)>>);
  CHECK(exact.explain(data).values.isApprox(OwnTrees{model}.explain(data).values, 1e-5));
  CHECK_THROWS_WITH(exact.explain({data.features, {}, {{0, 1, 2, 3, 4}, 17}}),
                    mentions("16 players"));
}

TEST_CASE("a linear explainer recovers a sum, with absent, steady and repeated columns") {
  study::Dice dice{4, 0};
  Eigen::MatrixXd parts = Eigen::MatrixXd::Zero(200, 5);
  for (auto row : parts.rowwise()) {
    const double twin = dice.uniform(0, 3);
    row << dice.uniform(0, 0.01), twin, twin, 0.1, 0;
  }
  const Dataset data{parts, parts.rowwise().sum(), Players::one_per_column(5)};
  CHECK((LinearShap{}.explain(data).values - Excess::explain(data).values).cwiseAbs().maxCoeff() <
        1e-5);

  const auto own = LinearShap{{Eigen::VectorXd::Constant(5, 2), 1}}.explain(data);
  CHECK(own.values.isApprox(2 * Excess::explain(data).values));
  CHECK_THAT(own.baseline, WithinAbs(1 + 2 * data.target.mean(), 1e-12));
}
