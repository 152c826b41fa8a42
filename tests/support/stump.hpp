#pragma once

#include <hxai/json/fields.hpp>

/// As XGBoost saves it: feature 0 under 5 gives 0, and otherwise 10, with equal covers.
inline hxai::Json saved_stump() {
  return hxai::Json::parse(R"({"learner": {
    "attributes": {}, "objective": {"name": "reg:squarederror"},
    "learner_model_param": {"base_score": "0E0", "num_class": "0", "num_feature": "1"},
    "gradient_booster": {"name": "gbtree", "model": {"gbtree_model_param": {}, "trees": [{
      "left_children": [1, -1, -1], "right_children": [2, -1, -1], "split_indices": [0, 0, 0],
      "split_conditions": [5, 0, 10], "default_left": [0, 0, 0], "sum_hessian": [2, 1, 1]}]}}}})");
}
