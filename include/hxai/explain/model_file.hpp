#pragma once

#include <filesystem>
#include <string_view>

#include <hxai/core/file.hpp>
#include <hxai/explain/lightgbm_model.hpp>
#include <hxai/explain/xgboost_model.hpp>

namespace hxai {

/// What `save_model` wrote, in XGBoost or in LightGBM.
inline TreeModel parse_model(std::string_view bytes, const ModelOptions& options = {}) {
  return detail::is_lightgbm(bytes) ? parse_lightgbm(bytes, options)
                                    : parse_xgboost(bytes, options);
}

/// From the file that XGBoost or LightGBM saved. Throws InputError with the cause.
inline TreeModel read_model(const std::filesystem::path& path, const ModelOptions& options = {}) {
  return at_place(printable(path.string()),
                  [&] { return parse_model(read_file(path, max_model_bytes), options); });
}

}  // namespace hxai
