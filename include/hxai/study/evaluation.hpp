#pragma once

#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <hxai/study/metrics.hpp>
#include <hxai/study/oracle.hpp>
#include <hxai/zone/claims.hpp>

namespace hxai::study {

/// A running mean and standard deviation (Welford's method).
class Score {
 public:
  void add(double value) {
    const double before = value - mean_;
    mean_ += before / static_cast<double>(++count_);
    squares_ += before * (value - mean_);
  }

  std::size_t count() const { return count_; }
  double mean() const { return mean_; }
  double deviation() const {
    return count_ < 2 ? 0 : std::sqrt(squares_ / static_cast<double>(count_ - 1));
  }

 private:
  std::size_t count_ = 0;
  double mean_ = 0;
  double squares_ = 0;
};

/// How close noisy answers came to the noise-free one, over trials. It is not private.
struct Evaluation {
  Evaluation(const Oracle& explained, Query asked, Eigen::VectorXd truth, Eigen::Index k)
      : query{std::move(asked)},
        layout{explained.layout},
        households{explained.vectors.size()},
        capped{explained.capped},
        failed{explained.failures.size()},
        oracle{std::move(truth)},
        cut_off{explained.cut_off},
        top{k},
        rank_flow{Eigen::MatrixXi::Zero(oracle.size(), oracle.size())} {}

  Query query;
  Layout layout;
  std::size_t households;
  std::size_t capped;
  std::size_t failed;
  Eigen::VectorXd oracle;
  Eigen::VectorXd cut_off;
  Eigen::Index top;
  Eigen::MatrixXi rank_flow;  ///< How often each label, a row, came in each place, a column.

  bool is_uncapped = false;  ///< If caps were to be sized, `oracle` is the mean with no cap.
  Eigen::VectorXd sample;    ///< The first trial's estimate.
  std::string method;        ///< A name for its row in a table.
  std::optional<Eigen::VectorXd> simulated;  ///< What a simulator knows to be true.

  Score paid;  ///< The epsilon of each household that answers.
  Score mae;
  Score cosine;
  Score spearman;
  Score error;      ///< Of single values; its deviation is the noise as measured.
  Score top_found;  ///< Whether the largest label came first.
  Score signs;      ///< Sign agreement.
  Score top_overlap;
  // These stay empty unless the results are ZoneEstimates.
  Score predicted;  ///< The standard deviation that an estimate states, as a mean over its values.
  Score coverage;   ///< Whether an interval held its true value.
  Score joint_coverage;  ///< Whether all simultaneous intervals did.
  Score top_claimed;     ///< Whether the largest label with no cap was claimed to be the largest.
  Score false_winner;    ///< Whether another was.
  Score half_width;
  Score cap;

  /// For trials that each have their own cap.
  void lift_cap() {
    is_uncapped = true;
    oracle += cut_off;
    cut_off.setZero();
    capped = 0;
  }

  double with_data() const {
    return 1 - static_cast<double>(failed) / static_cast<double>(households);
  }
  /// What guessing equal shares would score, if the values are shares.
  std::optional<double> cosine_of_equal_shares() const {
    if (!layout.bound().is_shares()) return std::nullopt;
    return study::cosine(Eigen::VectorXd::Ones(oracle.size()), oracle);
  }

  std::size_t trials() const { return mae.count(); }

  /// From 1 for the largest.
  double mean_place(Eigen::Index label) const {
    double sum = 0;
    for (Eigen::Index place = 0; place < rank_flow.cols(); ++place)
      sum += static_cast<double>((place + 1) * rank_flow(label, place));
    return sum / static_cast<double>(trials());
  }

  void score(const Eigen::VectorXd& estimate) {
    if (trials() == 0) sample = estimate;
    mae.add(mean_absolute_error(estimate, oracle));
    cosine.add(study::cosine(estimate, oracle));
    spearman.add(study::spearman(estimate, oracle));
    signs.add(sign_agreement(estimate, oracle));
    top_overlap.add(top_k_overlap(estimate, oracle, top));
    top_found.add(top_k_overlap(estimate, oracle, 1));
    for (Eigen::Index label = 0; const auto place : places(estimate)) {
      error.add(estimate[label] - oracle[label]);
      ++rank_flow(label++, place);
    }
  }

  void score_intervals(const ZoneEstimate& estimate) {
    const Claims claims = claims_of(estimate);
    const Eigen::VectorXd low = estimate.low();
    const Eigen::VectorXd high = estimate.high();
    bool all_held = true;
    double variance = 0;
    for (Eigen::Index label = 0; const double together : claims.joint_half_width) {
      coverage.add(low[label] <= oracle[label] && oracle[label] <= high[label] ? 1 : 0);
      all_held = all_held && std::abs(estimate.mean[label] - oracle[label]) <= together;
      variance += std::pow(estimate.deviation(static_cast<std::size_t>(label++)), 2);
    }
    joint_coverage.add(all_held ? 1 : 0);
    const auto& first = claims.tiers.front();
    const bool is_right = places(oracle + cut_off)[first[0]] == 0;
    top_claimed.add(first.size() == 1 && is_right ? 1 : 0);
    false_winner.add(first.size() == 1 && !is_right ? 1 : 0);
    predicted.add(std::sqrt(variance / static_cast<double>(oracle.size())));
    half_width.add(estimate.half_width.mean());
    cap.add(estimate.query.question().cap);
  }
};

}  // namespace hxai::study
