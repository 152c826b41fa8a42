#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <hxai/core/error.hpp>
#include <hxai/core/signals.hpp>
#include <hxai/explain/explainer.hpp>

namespace hxai {

namespace detail {

/// Columns of the design of which each row has only one: `values`, in its own `slots`. So a year's
/// normal equations take a hundredth of the products that the whole design would.
struct CurveTerm {
  Eigen::Index player;
  Eigen::VectorXd values;
  std::vector<Eigen::Index> slots;
  double ridge;

  Eigen::Index slot(Eigen::Index row) const { return slots[static_cast<std::size_t>(row)]; }
};

class CurveDesign {
 public:
  explicit CurveDesign(const Dataset& data) : data_{&data} {
    for (const Curve& curve : data.curves) add(curve);
  }

  const std::vector<CurveTerm>& terms() const { return terms_; }

  /// A weight for each slot, from the reference's rows.
  Eigen::VectorXd fit(const Eigen::VectorXd& target) const {
    const auto [first, count] = data_->reference();
    Eigen::MatrixXd gram = Eigen::MatrixXd::Zero(size_, size_);
    Eigen::VectorXd moments = Eigen::VectorXd::Zero(size_);
    Eigen::VectorXd ridge = moments;
    for (Eigen::Index row = first; row < first + count; ++row) {
      for (const CurveTerm& a : terms_) {
        moments[a.slot(row)] += a.values[row] * target[row];
        ridge[a.slot(row)] = a.ridge;
        for (const CurveTerm& b : terms_)
          gram(b.slot(row), a.slot(row)) += a.values[row] * b.values[row];
      }
    }
    for (Eigen::Index slot = 0; slot < size_; ++slot) gram(slot, slot) += ridge[slot];
    return solved(std::move(gram), std::move(moments));
  }

 private:
  static constexpr Eigen::Index max_slots = 2000;

  Eigen::VectorXd column(Eigen::Index index) const {
    if (index < 0 || index >= data_->features.cols())
      throw InputError{"a curve names a column that the dataset lacks"};
    return data_->features.col(index);
  }

  void add(const Curve& curve) {
    const Eigen::VectorXd values = column(curve.column);
    if (curve.pieces == 0) add_term(curve, Eigen::VectorXd::Ones(values.size()), 0);
    const auto seen = sorted_known(data_->reference().of(values));
    if (seen.empty() || seen.front() == seen.back()) return;
    // A tenth of a row that shows no effect: enough to tame a piece that has few rows of its own.
    const double ridge = 0.1 * data_->reference().of(centred(values)).squaredNorm() /
                         static_cast<double>(seen.size());
    for (int piece = 0; piece < curve.pieces; ++piece) {
      const double bend = quantile_of(seen, static_cast<double>(piece) / curve.pieces);
      if (piece > 0 && bend == quantile_of(seen, (piece - 1.0) / curve.pieces)) continue;
      Eigen::VectorXd beyond = values;
      for (double& value : beyond) value = piece > 0 && value < bend ? bend : value;
      add_term(curve, centred(beyond), ridge);
    }
  }

  /// Less the reference's mean. What is unknown is taken to be that, and so has no effect.
  Eigen::VectorXd centred(Eigen::VectorXd values) const {
    double sum = 0;
    double known = 0;
    for (const double value : data_->reference().of(values)) {
      sum += std::isfinite(value) ? value : 0;
      known += std::isfinite(value) ? 1 : 0;
    }
    for (double& value : values) value = std::isfinite(value) ? value - sum / known : 0;
    return values;
  }

  void add_term(const Curve& curve, Eigen::VectorXd values, double ridge) {
    std::vector slots(static_cast<std::size_t>(values.size()), size_);
    if (curve.by) {
      for (std::size_t row = 0; const double value : column(*curve.by)) {
        const double stretch = value / curve.width;
        if (!std::isfinite(stretch) || stretch < 0 || stretch > max_slots)
          throw InputError{concat("a curve goes by 0 to ", max_slots, " stretches")};
        slots[row++] += static_cast<Eigen::Index>(stretch);
      }
    }
    size_ = std::ranges::max(slots) + 1;
    if (size_ > max_slots)
      throw InputError{concat("curves have at most ", max_slots, " weights in all")};
    terms_.push_back({data_->players.of(curve.column), std::move(values), std::move(slots), ridge});
  }

  /// Elimination in the curves' order, so that a column which earlier ones account for, or which
  /// the reference never shows, gets no weight. A pivoting solver would choose among them itself.
  static Eigen::VectorXd solved(Eigen::MatrixXd gram, Eigen::VectorXd weights) {
    const Eigen::VectorXd whole = gram.diagonal();
    const auto is_new = [&](Eigen::Index slot) { return gram(slot, slot) > 1e-10 * whole[slot]; };
    for (Eigen::Index slot = 0; slot < weights.size(); ++slot) {
      for (Eigen::Index later = slot + 1; later < weights.size() && is_new(slot); ++later) {
        const double part = gram(later, slot) / gram(slot, slot);
        weights[later] -= part * weights[slot];
        for (Eigen::Index row = later; row < weights.size(); ++row)
          gram(row, later) -= part * gram(row, slot);
      }
    }
    for (Eigen::Index slot = weights.size() - 1; slot >= 0; --slot) {
      for (Eigen::Index later = slot + 1; later < weights.size(); ++later)
        weights[slot] -= gram(later, slot) * weights[later];
      weights[slot] = is_new(slot) ? weights[slot] / gram(slot, slot) : 0;
    }
    return weights;
  }

  const Dataset* data_;
  std::vector<CurveTerm> terms_;
  Eigen::Index size_ = 0;
};

}  // namespace detail

/// Fits a dataset's curves to a target by least squares. The fit is linear in centred columns that
/// each have one player, so a player's SHAP value is its own terms less their mean.
inline Explanation explain_curves(const Dataset& data, const Eigen::VectorXd& target) {
  const RowRange reference = data.reference();
  if (target.size() != data.features.rows() || reference.count == 0 || !target.allFinite())
    throw InputError{"curves need a finite target for each row"};
  Explanation explanation{Eigen::MatrixXd::Zero(target.size(), data.players.count()),
                          reference.of(target).mean()};
  const detail::CurveDesign design{data};
  const Eigen::VectorXd weights = design.fit(target.array() - explanation.baseline);
  for (const auto& term : design.terms()) {
    for (Eigen::Index row = 0; row < target.size(); ++row)
      explanation.values(row, term.player) += weights[term.slot(row)] * term.values[row];
  }
  for (auto player : explanation.values.colwise()) player.array() -= reference.of(player).mean();
  return explanation;
}

}  // namespace hxai
