#pragma once
// Reads the models that XGBoost 1.7 to 3.4 save. It needs no libxgboost.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <hxai/core/file.hpp>
#include <hxai/explain/saved_json.hpp>
#include <hxai/explain/saved_trees.hpp>
#include <hxai/explain/tree_model.hpp>

namespace hxai {

using XgboostModel = TreeModel;
using XgboostOptions = ModelOptions;

namespace detail {

/// XGBoost keeps parameters as text, some in brackets with a number for each output.
inline double parameter(const Saved& parameters, std::string_view name,
                        std::optional<double> otherwise = {}, std::size_t output = 0) {
  if (otherwise && parameters.find(name) == nullptr) return *otherwise;
  std::string_view text = parameters[name].text;
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  if (has_item(text, ',')) {
    for (; output > 0 && !text.empty(); --output)
      text.remove_prefix(std::min(text.find(','), text.size() - 1) + 1);
    text = text.substr(0, text.find(','));
  }
  const auto value = parse_number<double>(text);
  if (!value)
    throw InputError{concat(name, " is ", quote(parameters[name].text), ", not a number")};
  return *value;
}

inline Link link_of(const std::string& objective) {
  constexpr std::array identity{
      "reg:squarederror",     "reg:linear",          "reg:absoluteerror", "reg:quantileerror",
      "reg:pseudohubererror", "reg:squaredlogerror", "binary:logitraw",   "binary:hinge",
      "rank:pairwise",        "rank:ndcg",           "rank:map"};
  if (has_item(identity, objective)) return Link::identity;
  if (has_item(
          std::array{"count:poisson", "reg:gamma", "reg:tweedie", "survival:cox", "survival:aft"},
          objective))
    return Link::log;
  if (has_item(std::array{"reg:logistic", "binary:logistic"}, objective)) return Link::logit;
  if (objective == "multi:softprob" || objective == "multi:softmax") return Link::other;
  throw InputError{"the objective " + quote(objective) + " cannot be explained"};
}

/// Of all outputs.
inline std::size_t trees_in_use(const Saved& learner, const Saved& model, std::size_t outputs,
                                const ModelOptions& options) {
  const auto& all = model["trees"].parts;
  const Saved* attributes = learner.find("attributes");
  if (all.empty() || options.all_trees || attributes == nullptr ||
      attributes->find("best_iteration") == nullptr)
    return all.size();
  const double rounds = parameter(*attributes, "best_iteration") + 1;
  const double trees = rounds * parameter(model["gbtree_model_param"], "num_parallel_tree", 1) *
                       static_cast<double>(has_vector_leaves(all.front()) ? 1 : outputs);
  if (rounds < 1 || trees < 1) throw InputError{"its best_iteration is before its first tree"};
  return std::min(all.size(), static_cast<std::size_t>(whole(trees, "best_iteration")));
}

inline std::vector<RegressionTree> trees_from(const Saved& learner, Output output,
                                              const ModelOptions& options) {
  const Saved& booster = learner["gradient_booster"];
  if (const auto& name = booster["name"].text; name != "gbtree" && name != "dart") {
    throw InputError{"a " + quote(name) + " booster has no trees to explain"};
  }
  const Saved& model =
      booster.find("gbtree") != nullptr ? booster["gbtree"]["model"] : booster["model"];
  const auto& saved = model["trees"].parts;
  // Dropout's weights moved from the booster to its model in 3.4.
  const Saved* weights = booster.find("weight_drop") != nullptr ? booster.find("weight_drop")
                                                                : model.find("weight_drop");
  const bool weighted = weights != nullptr && !weights->numbers.empty();
  if (weighted && weights->numbers.size() != saved.size())
    throw InputError{"weight_drop does not have a weight for each tree"};

  if (output.count > 1 && model["tree_info"].numbers.size() != saved.size())
    throw InputError{"tree_info does not have an output for each tree"};

  std::vector<RegressionTree> trees;
  const std::size_t in_use = trees_in_use(learner, model, output.count, options);
  for (std::size_t index = 0; index < in_use; ++index) {
    if (output.count > 1 && !has_vector_leaves(saved[index]) &&
        model["tree_info"].numbers[index] != static_cast<double>(output.chosen))
      continue;
    trees.push_back(at_place(concat("tree ", index), [&] {
      return tree_from(saved[index], weighted ? weights->numbers[index] : 1, output);
    }));
  }
  return trees;
}

/// One feature's category names: integers as they are, or strings as offsets into their bytes.
inline std::vector<std::string> category_names_from(const Saved& encoding) {
  std::vector<std::string> names;
  const auto& values = encoding["values"].numbers;
  const Saved* offsets = encoding.find("offsets");
  if (offsets == nullptr) {
    for (const double value : values) names.push_back(format_fixed(value, 0));
    return names;
  }
  for (std::size_t at = 0, code = 1; code < offsets->numbers.size(); ++code) {
    const auto end = static_cast<std::size_t>(whole(offsets->numbers[code], "offsets"));
    if (end < at || end > values.size() || code > max_model_parts)
      throw InputError{"a category's name is out of range"};
    for (auto& name = names.emplace_back(); at < end; ++at)
      name += static_cast<char>(whole(values[at], "a category's name"));
  }
  return names;
}

inline TreeModel model_from(const Saved& document, const ModelOptions& options) {
  if (document.find("tree_info") != nullptr) refuse_dump();
  const Saved& learner = document["learner"];
  const Saved& parameters = learner["learner_model_param"];
  const auto outputs = static_cast<std::size_t>(
      std::max({1, whole(parameter(parameters, "num_class", 0), "num_class"),
                whole(parameter(parameters, "num_target", 1), "num_target")}));
  const Output output{options.output_among(outputs), outputs};

  const Link link = link_of(learner["objective"]["name"].text);
  double intercept = static_cast<float>(parameter(parameters, "base_score", {}, output.chosen));
  if (link == Link::log || link == Link::logit)
    intercept = std::log(link == Link::log ? intercept : intercept / (1 - intercept));
  TreeModel model{{trees_from(learner, output, options),
                   whole(parameter(parameters, "num_feature"), "num_feature"),
                   intercept,
                   link,
                   {Precision::float32, options.missing}}};

  if (const Saved* names = learner.find("feature_names")) {
    for (const auto& name : names->parts) model.feature_names.push_back(name.text);
  }
  const Saved* trees = learner["gradient_booster"].find("gbtree");
  if (const Saved* categories =
          (trees != nullptr ? *trees : learner["gradient_booster"])["model"].find("cats")) {
    for (const auto& encoding : (*categories)["enc"].parts)
      model.category_names.push_back(category_names_from(encoding));
  }
  for (const auto count : {std::ssize(model.feature_names), std::ssize(model.category_names)}) {
    if (count != 0) model.ensemble.check_columns(count);
  }
  return model;
}

}  // namespace detail

/// From JSON or UBJSON. Throws InputError for a model that is damaged or cannot be explained.
inline TreeModel parse_xgboost(std::string_view bytes, const ModelOptions& options = {}) {
  return detail::model_from(detail::parse_saved(bytes), options);
}

inline TreeModel read_xgboost(const std::filesystem::path& path, const ModelOptions& options = {}) {
  return at_place(printable(path.string()),
                  [&] { return parse_xgboost(read_file(path, max_model_bytes), options); });
}

}  // namespace hxai
