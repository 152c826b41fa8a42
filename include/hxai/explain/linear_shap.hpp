#pragma once

#include <concepts>
#include <optional>
#include <utility>

#include <Eigen/Cholesky>

#include <hxai/explain/curves.hpp>
#include <hxai/explain/explainer.hpp>

namespace hxai {

struct LinearModel {
  Eigen::VectorXd weights;
  double intercept = 0;
};

/// Least squares. A trace of ridge shares the weight evenly between columns that repeat each other.
template <class Features, class Target>
LinearModel fit_linear(const Eigen::MatrixBase<Features>& features,
                       const Eigen::MatrixBase<Target>& target) {
  using Matrix = Eigen::MatrixX<std::common_type_t<double, typename Features::Scalar>>;
  if (features.rows() != target.size() || !features.allFinite() || !target.allFinite()) {
    throw InputError{"a linear model needs a finite target for each row, and no missing values"};
  }
  Matrix centred = features.template cast<double>();
  const Eigen::RowVectorXd means = centred.colwise().mean();
  centred.rowwise() -= means;
  Matrix gram = centred.transpose().lazyProduct(centred);
  // The second term keeps the rounding error of a constant column from getting any weight.
  gram.diagonal() += 1e-10 * gram.diagonal() +
                     1e-16 * static_cast<double>(centred.rows()) * means.cwiseAbs2().transpose();
  const Eigen::VectorXd& wanted = target.template cast<double>();
  const Eigen::VectorXd weights =
      gram.ldlt().solve(centred.transpose().lazyProduct((wanted.array() - wanted.mean()).matrix()));
  return {weights, wanted.mean() - means.dot(weights)};
}

/// Exact SHAP of a linear model, which needs no XGBoost. For plain load it is the exact answer.
class LinearShap {
 public:
  /// Fits each dataset: its curves if it has any, and else a weight for each column.
  LinearShap() = default;
  explicit LinearShap(LinearModel model) : model_{std::move(model)} {}

  // A template, so that only programs that use it compile the solver.
  template <std::same_as<Dataset> Data>
  Explanation explain(const Data& data) const {
    if (!model_ && !data.curves.empty() && data.known.terms.empty())
      return explain_curves(data, data.target);
    const RowRange reference = data.reference();
    const LinearModel model =
        model_ ? *model_ : fit_linear(reference.of(data.features), reference.of(data.target));
    if (model.weights.size() != data.features.cols()) {
      throw InputError{
          concat("the model has ", model.weights.size(), " features, not ", data.features.cols())};
    }
    Explanation explanation{Eigen::MatrixXd::Zero(data.features.rows(), data.players.count()),
                            model.intercept};
    for (Eigen::Index column = 0; column < model.weights.size(); ++column) {
      const double mean = reference.of(data.features).col(column).mean();
      explanation.values.col(data.players.of(column)).array() +=
          model.weights[column] * (data.features.col(column).array() - mean);
      explanation.baseline += model.weights[column] * mean;
    }
    return explanation;
  }

 private:
  std::optional<LinearModel> model_;
};

static_assert(Explainer<LinearShap>);

}  // namespace hxai
