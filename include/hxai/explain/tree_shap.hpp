#pragma once

#include <Eigen/Core>

#include <hxai/core/inline.hpp>
#include <hxai/explain/explainer.hpp>
#include <hxai/explain/known_shap.hpp>
#include <hxai/explain/prepared_shap.hpp>
#include <hxai/explain/training.hpp>

namespace hxai {

/// Computes the known part of a household's model, and trains XGBoost on what is left, if anything
/// is. Both parts get exact interventional SHAP values, which add.
class TreeShap {
 public:
  TreeShap() = default;
  explicit TreeShap(const Training& training) : training_{training} { training.check(); }

  HXAI_INLINE Explanation explain(const Dataset& data) const {
    if (data.known.terms.empty()) return fit(data, data.target);
    if (data.target.size() != data.features.rows()) {
      throw InputError{"a dataset needs a target for each row"};
    }
    Explanation explanation = explain_known(data);
    const Eigen::VectorXd rest =
        (data.target - explanation.values.rowwise().sum()).array() - explanation.baseline;
    if (rest.lpNorm<1>() <= rounding * data.target.lpNorm<1>()) return explanation;
    const Explanation fitted = fit(data, rest);
    explanation.values += fitted.values;
    explanation.baseline += fitted.baseline;
    return explanation;
  }

 private:
  static constexpr double rounding = 1e-9;

  Explanation fit(const Dataset& data, const Eigen::VectorXd& target) const {
    return OwnTrees{train(data.features, target, training_)}.explain(data);
  }

  Training training_;
};

static_assert(Explainer<TreeShap>);

}  // namespace hxai
