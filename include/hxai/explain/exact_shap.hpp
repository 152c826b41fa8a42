#pragma once

#include <bit>
#include <concepts>
#include <utility>

#include <Eigen/Core>

#include <hxai/explain/explainer.hpp>

namespace hxai {

/// Any function from a matrix of rows to a prediction for each.
template <class F>
concept Predictor = requires(const F& predict, const Eigen::MatrixXd& rows) {
  { predict(rows) } -> std::convertible_to<Eigen::VectorXd>;
};

/// Interventional SHAP of any model, by trying every coalition. Each row costs 2^players calls on
/// the whole background.
template <Predictor F>
class ExactShap {
 public:
  static constexpr Eigen::Index max_players = 16;

  explicit ExactShap(F predict) : predict_{std::move(predict)} {}

  Explanation explain(const Dataset& data) const {
    return explain(data.features, data.reference().of(data.features), data.players);
  }

  Explanation explain(const Eigen::MatrixXd& rows, const Eigen::MatrixXd& background,
                      const Players& players) const {
    const Eigen::Index count = players.count();
    if (count > max_players)
      throw InputError{
          concat("trying every coalition takes at most ", max_players, " players, not ", count)};
    if (background.rows() == 0 || rows.cols() != players.columns() ||
        background.cols() != players.columns()) {
      throw InputError{"the rows and a background that is not empty need the players' columns"};
    }
    Explanation explanation{Eigen::MatrixXd::Zero(rows.rows(), count), worth(background)};
    for (Eigen::Index row = 0; row < rows.rows(); ++row) {
      Eigen::MatrixXd mixed = background;
      // In Gray's order each coalition differs from the last by one player.
      for (unsigned step = 1; step < 1U << count; ++step) {
        const unsigned coalition = step ^ step >> 1;
        const int changed = std::countr_zero(step);
        for (Eigen::Index column = 0; column < mixed.cols(); ++column) {
          if (players.of(column) != changed) continue;
          mixed.col(column) = background.col(column);
          if ((coalition >> changed & 1U) != 0) mixed.col(column).setConstant(rows(row, column));
        }
        credit(coalition, worth(mixed) - explanation.baseline, explanation.values, row);
      }
    }
    return explanation;
  }

 private:
  double worth(const Eigen::MatrixXd& rows) const {
    const Eigen::VectorXd predictions = predict_(rows);
    if (predictions.size() != rows.rows())
      throw InputError{"the model must give a prediction for each row"};
    return predictions.mean();
  }

  static void credit(unsigned coalition, double value, Eigen::MatrixXd& values, Eigen::Index row) {
    const int in = std::popcount(coalition);
    const auto out = static_cast<int>(values.cols()) - in;
    for (int member = 1; member <= in; ++member)
      value *= static_cast<double>(member) / (out + member);
    for (Eigen::Index player = 0; player < values.cols(); ++player) {
      values(row, player) += (coalition >> player & 1U) != 0 ? value / in : -value / out;
    }
  }

  F predict_;
};

}  // namespace hxai
