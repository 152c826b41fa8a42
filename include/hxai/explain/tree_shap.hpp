#pragma once

#include <algorithm>

#include <Eigen/Core>

#include <hxai/core/inline.hpp>
#include <hxai/explain/curves.hpp>
#include <hxai/explain/explainer.hpp>
#include <hxai/explain/known_shap.hpp>
#include <hxai/explain/prepared_shap.hpp>
#include <hxai/explain/training.hpp>

namespace hxai {

/// Computes the known part of a household's model, fits its curves, and trains XGBoost on what is
/// left, if anything is. All three get exact interventional SHAP values, which add.
class TreeShap {
 public:
  TreeShap() = default;
  explicit TreeShap(const Training& training) : training_{training} { training.check(); }

  HXAI_INLINE Explanation explain(const Dataset& data) const {
    if (data.target.size() != data.features.rows() || data.target.size() == 0) {
      throw InputError{"a dataset needs rows, and a target for each"};
    }
    Explanation explanation = explain_known(data);
    Eigen::VectorXd rest = explanation.rest_of(data.target);
    const auto add = [&](const Explanation& more) {
      explanation.values += more.values;
      explanation.baseline += more.baseline;
      rest = more.rest_of(rest);
    };
    if (!data.curves.empty()) add(explain_curves(data, rest));
    if (data.least_leaf_rows && !is_rounding(rest, data.target)) add(fit(data, rest));
    return explanation;
  }

 private:
  static bool is_rounding(const Eigen::VectorXd& rest, const Eigen::VectorXd& target) {
    return rest.allFinite() && rest.lpNorm<1>() <= 1e-9 * target.lpNorm<1>();
  }

  Explanation fit(const Dataset& data, const Eigen::VectorXd& target) const {
    Training training = training_;
    training.least_leaf_rows = std::max(training.least_leaf_rows, *data.least_leaf_rows);
    const RowRange reference = data.reference();
    return OwnTrees{train(reference.of(data.features), reference.of(target), training)}.explain(
        data);
  }

  Training training_;
};

static_assert(Explainer<TreeShap>);

}  // namespace hxai
