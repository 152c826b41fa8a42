#pragma once
// Reads the text models that LightGBM saves. It needs no LightGBM.

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <hxai/explain/lightgbm_categories.hpp>
#include <hxai/explain/lightgbm_tree.hpp>
#include <hxai/explain/tree_model.hpp>

namespace hxai {

inline constexpr std::size_t max_lightgbm_trees = 1'000'000;

namespace detail {

/// Its line has a name, and then settings.
inline Link lightgbm_link(const LightgbmSection& header) {
  const std::string_view objective = header.has("objective") ? header["objective"] : "";
  if (has_item(std::array{"regression", "regression_l1", "huber", "fair", "quantile", "mape",
                          "lambdarank", "rank_xendcg"},
               objective))
    return Link::identity;
  if (has_item(std::array{"poisson", "gamma", "tweedie"}, objective)) return Link::log;
  return objective == "cross_entropy" || objective.ends_with(" sigmoid:1") ? Link::logit
                                                                           : Link::other;
}

/// Takes all trees from the text, and gives those of one output.
inline std::vector<RegressionTree> lightgbm_trees(const LightgbmSection& header,
                                                  std::string_view& text,
                                                  const ModelOptions& options) {
  const std::size_t outputs = header.count("num_tree_per_iteration", 1, max_lightgbm_trees);
  const std::size_t output = options.output_among(outputs);
  std::vector<RegressionTree> trees;
  std::size_t codes_left = LightgbmTree::max_codes;
  std::size_t count = 0;
  for (bool is_over = header.is_last(); !is_over; ++count) {
    if (count == max_lightgbm_trees) throw InputError{concat("it has more than ", count, " trees")};
    at_place("tree " + std::to_string(count), [&] {
      const LightgbmSection saved{text};
      if (count % outputs == output) trees.push_back(LightgbmTree{saved, codes_left}.take());
      is_over = saved.is_last();
    });
  }
  if (count % outputs != 0)
    throw InputError{concat("it has ", counted(count, "tree"), " for ", outputs, " outputs")};
  if (header.has("tree_sizes")) header.words("tree_sizes", count);  // or a tree has been lost

  if (header.has("average_output")) {  // a random forest
    for (auto& tree : trees) {
      for (auto& node : tree) node.value /= static_cast<double>(trees.size());
    }
  }
  return trees;
}

/// None if LightGBM made them up.
inline std::vector<std::string> lightgbm_names(const std::vector<std::string_view>& names) {
  for (std::size_t feature = 0; feature < names.size(); ++feature) {
    if (names[feature] != "Column_" + std::to_string(feature)) return {names.begin(), names.end()};
  }
  return {};
}

}  // namespace detail

/// Throws InputError for a model that is damaged or cannot be explained.
inline TreeModel parse_lightgbm(std::string_view text, const ModelOptions& options = {}) {
  if (text.size() > max_model_bytes)
    throw InputError{concat("it is larger than ", max_model_bytes, " bytes")};
  if (!detail::is_lightgbm(text)) throw InputError{R"(a LightGBM model begins with "tree")"};
  const detail::LightgbmSection header{text};
  if (!has_item(std::array{"v2", "v3", "v4"}, header["version"]))
    throw InputError{"it has LightGBM's format " + quote(header["version"]) + ", not v2 to v4"};
  const std::size_t features = header.count("max_feature_idx", 0, Ensemble::max_features - 1) + 1;
  TreeModel model{{detail::lightgbm_trees(header, text, options),
                   static_cast<Eigen::Index>(features),
                   0,
                   detail::lightgbm_link(header),
                   {Precision::float64, options.missing}},
                  detail::lightgbm_names(header.words("feature_names", features)),
                  {},
                  TreeLibrary::lightgbm};

  // Without its end, the names of categories would be read as codes.
  constexpr auto nowhere = std::string_view::npos;
  if (text.find("parameters:") != nowhere && text.find("end of parameters") == nowhere)
    throw InputError{R"(it is cut short: "end of parameters" is missing)"};
  model.category_names = detail::category_names_from(header, text, features);
  return model;
}

}  // namespace hxai
