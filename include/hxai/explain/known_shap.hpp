#pragma once

#include <Eigen/Core>

#include <hxai/core/error.hpp>
#include <hxai/explain/explainer.hpp>

namespace hxai {

/// Interventional SHAP of a dataset's known sum, in closed form.
///
/// Shapley values add over terms. A term x times the factor p is a game of two, in which each gets
/// the mean of what it adds first and what it adds last. Without a factor that is x less its mean.
inline Explanation explain_known(const Dataset& data) {
  const auto column = [&](Eigen::Index index) -> Eigen::ArrayXd {
    if (index < 0 || index >= data.features.cols()) {
      throw InputError{"the known sum names a column that the dataset lacks"};
    }
    return data.features.col(index);
  };
  const auto& [terms, factor] = data.known;
  const Eigen::Index rows = data.features.rows();
  Explanation explanation{Eigen::MatrixXd::Zero(rows, data.players.count())};
  if (rows == 0) return explanation;
  const Eigen::ArrayXd p = factor ? column(*factor) : Eigen::ArrayXd::Ones(rows);
  const auto mean = [&](const Eigen::ArrayXd& values) {
    return data.reference().of(values).mean();
  };
  for (const auto term : terms) {
    const Eigen::ArrayXd x = column(term);
    const double usual = mean(x * p);
    const Eigen::ArrayXd own = (x * mean(p) - usual + (x - mean(x)) * p) / 2;
    explanation.values.col(data.players.of(term)).array() += own;
    if (factor) explanation.values.col(data.players.of(*factor)).array() += x * p - usual - own;
    explanation.baseline += usual;
  }
  return explanation;
}

}  // namespace hxai
