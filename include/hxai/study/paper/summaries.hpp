#pragma once
// The paper's models and their explanations, before any noise.

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include <Eigen/Core>

#include <hxai/explain/tree_shap.hpp>
#include <hxai/study/paper/data_set.hpp>

namespace hxai::study::paper {

/// Each is a mean absolute SHAP value for each feature.
struct Summaries {
  std::vector<std::string> features;
  std::vector<Eigen::VectorXd> households;
  Eigen::VectorXd pooled;  ///< Of one model on all rows.

  Eigen::VectorXd sum() const {
    Eigen::VectorXd all = Eigen::VectorXd::Zero(pooled.size());
    for (const auto& summary : households) all += summary;
    return all;
  }

  /// The largest L1 distance between two households: a floor under the true sensitivity.
  double widest_gap() const {
    double widest = 0;
    for (const auto& a : households) {
      for (const auto& b : households) widest = std::max(widest, (a - b).lpNorm<1>());
    }
    return widest;
  }
};

inline constexpr Eigen::Index blocks = 20;
inline constexpr Eigen::Index lags = 6;
inline constexpr Training training{
    .trees = 300, .depth = 6, .learning_rate = 0.08, .least_leaf_rows = 20};

namespace detail {

/// Up to `most` of the rows, evenly spaced from the first to the last.
inline Eigen::MatrixXf evenly_spaced(const Eigen::Ref<const Eigen::MatrixXf>& rows,
                                     Eigen::Index most) {
  Eigen::MatrixXf chosen(std::min(most, rows.rows()), rows.cols());
  for (Eigen::Index row = 0; row < chosen.rows(); ++row) {
    chosen.row(row) =
        rows.row(row * (rows.rows() - 1) / std::max<Eigen::Index>(1, chosen.rows() - 1));
  }
  return chosen;
}

/// Example i has the `lags` rows from i on as features, and as target the step after the next.
inline Eigen::Index examples_in(const DataSet& set) { return set.target.size() - lags - 1; }

/// Trains on the first 80% of some examples, and explains the rest.
inline Eigen::VectorXd summary_of(const DataSet& set, Eigen::Index first, Eigen::Index count,
                                  Eigen::Index background) {
  Eigen::MatrixXf features(count, set.columns.cols() * lags);
  for (Eigen::Index feature = 0; feature < features.cols(); ++feature) {
    const Eigen::Index lag = feature % lags + 1;
    features.col(feature) = set.columns.col(feature / lags).segment(first + lags - lag, count);
  }
  const Eigen::Index known = count * 4 / 5;
  const Ensemble model =
      train(features.topRows(known), set.target.segment(first + lags + 1, known), training);
  return PreparedShap::interventional(model, evenly_spaced(features.topRows(known), background))
      .summarize(evenly_spaced(features.bottomRows(count - known), 2 * background))
      .mean_absolute;
}

}  // namespace detail

/// Consecutive blocks of rows stand for households.
inline Summaries summarize(const DataSet& set, const Workers& workers = {}) {
  const Eigen::Index examples = detail::examples_in(set);
  if (constexpr Eigen::Index least = blocks * 3 * training.least_leaf_rows; examples < least) {
    throw InputError{
        concat("the set has ", set.target.size(), " complete rows, and needs over ", least + lags)};
  }
  Summaries summaries{{}, std::vector<Eigen::VectorXd>(blocks), {}};
  for (const auto& name : set.names) {
    for (int lag = 1; lag <= lags; ++lag) summaries.features.push_back(concat(name, ", lag ", lag));
  }
  // The pooled model takes longest, so it starts first.
  parallel_for(blocks + 1, workers, [&](std::size_t job) {
    if (job == 0) {
      summaries.pooled = detail::summary_of(set, 0, examples, 512);
      return;
    }
    const auto start = [&](std::size_t block) {
      return static_cast<Eigen::Index>(block) * examples / blocks;
    };
    summaries.households[job - 1] =
        detail::summary_of(set, start(job - 1), start(job) - start(job - 1), 256);
  });
  return summaries;
}

}  // namespace hxai::study::paper
