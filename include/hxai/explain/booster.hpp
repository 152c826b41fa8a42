#pragma once

#include <xgboost/c_api.h>

#include <hxai/explain/training.hpp>
#include <hxai/explain/xgboost_model.hpp>

namespace hxai {

/// A copy of the model in a booster that you already have. The booster is not changed.
inline TreeModel model_of(BoosterHandle booster, const ModelOptions& options = {}) {
  return detail::model_from(detail::saved_form_of(booster), options);
}

}  // namespace hxai
