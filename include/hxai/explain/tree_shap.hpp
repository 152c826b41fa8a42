#pragma once

#include <hxai/explain/explainer.hpp>
#include <hxai/explain/prepared_shap.hpp>
#include <hxai/explain/training.hpp>

namespace hxai {

/// Trains the household's model with XGBoost, and explains it with exact interventional TreeSHAP.
class TreeShap {
 public:
  TreeShap() = default;
  explicit TreeShap(const Training& training) : training_{training} { training.check(); }

  Explanation explain(const Dataset& data) const {
    return OwnTrees{train(data.features, data.target, training_)}.explain(data);
  }

 private:
  Training training_;
};

static_assert(Explainer<TreeShap>);

}  // namespace hxai
