#pragma once
// Reads the models that XGBoost 1.7 to 3.4 save. It needs no libxgboost.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <hxai/core/file.hpp>
#include <hxai/explain/saved_json.hpp>
#include <hxai/explain/saved_trees.hpp>

namespace hxai {

struct XgboostModel {
  Ensemble ensemble;
  std::vector<std::string> feature_names;  ///< Empty if it was trained without any.
  /// For each feature, the name of each category code. Empty unless a data frame gave them.
  std::vector<std::vector<std::string>> category_names;

  /// The ensemble for rows whose columns have these names, in this order. Throws InputError if one
  /// of its features is not among them. A model without names goes by position.
  Ensemble for_columns(const std::vector<std::string>& columns) const {
    if (feature_names.empty()) {
      ensemble.check_columns(std::ssize(columns));
      return ensemble;
    }
    const auto positions = positions_in(columns);
    auto trees = ensemble.trees();
    for (auto& tree : trees) {
      for (auto& node : tree) {
        const auto feature = static_cast<std::size_t>(node.feature);
        if (feature < positions.size())
          node.feature = static_cast<std::int32_t>(positions[feature]);
      }
    }
    return {std::move(trees), std::ssize(columns), ensemble.intercept(), ensemble.link()};
  }

  /// Where each named feature is among these columns.
  std::vector<std::size_t> positions_in(const std::vector<std::string>& columns) const {
    std::multimap<std::string_view, std::size_t> by_name;
    for (const auto& name : columns) by_name.emplace(name, by_name.size());
    std::vector<std::size_t> positions;
    for (const auto& name : feature_names) {
      if (const auto count = by_name.count(name); count != 1) {
        throw InputError{concat("the model's feature ", quote(name),
                                " needs one column of that name, not ", count)};
      }
      positions.push_back(by_name.find(name)->second);
    }
    return positions;
  }
};

struct XgboostOptions {
  bool all_trees = false;  ///< Also those after an early-stopped model's best iteration.
};

namespace detail {

/// XGBoost keeps parameters as text, some in brackets.
inline double parameter(const Saved& parameters, std::string_view name,
                        std::optional<double> otherwise = {}) {
  if (otherwise && parameters.find(name) == nullptr) return *otherwise;
  std::string_view text = parameters[name].text;
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  const auto value = parse_number<double>(text);
  if (!value)
    throw InputError{concat(name, " is ", quote(parameters[name].text), ", not one number")};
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
  throw InputError{"the objective " + quote(objective) + " cannot be explained"};
}

inline std::size_t trees_in_use(const Saved& learner, const Saved& model,
                                const XgboostOptions& options) {
  const std::size_t all = model["trees"].parts.size();
  const Saved* attributes = learner.find("attributes");
  if (options.all_trees || attributes == nullptr || attributes->find("best_iteration") == nullptr)
    return all;
  const double rounds = parameter(*attributes, "best_iteration") + 1;
  const double trees = rounds * parameter(model["gbtree_model_param"], "num_parallel_tree", 1);
  if (rounds < 1 || trees < 1) throw InputError{"its best_iteration is before its first tree"};
  return std::min(all, static_cast<std::size_t>(whole(trees, "best_iteration")));
}

inline std::vector<RegressionTree> trees_from(const Saved& learner, const XgboostOptions& options) {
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

  std::vector<RegressionTree> trees(trees_in_use(learner, model, options));
  for (std::size_t index = 0; index < trees.size(); ++index) {
    trees[index] = at_place(concat("tree ", index), [&] {
      return tree_from(saved[index], weighted ? weights->numbers[index] : 1);
    });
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

inline XgboostModel model_from(const Saved& document, const XgboostOptions& options) {
  const Saved& learner = document["learner"];
  const Saved& parameters = learner["learner_model_param"];
  const double outputs =
      std::max(parameter(parameters, "num_class", 0), parameter(parameters, "num_target", 1));
  if (outputs > 1)
    throw InputError{
        concat("it has ", outputs, " outputs, and only a model with one output can be explained")};

  const Link link = link_of(learner["objective"]["name"].text);
  double intercept = static_cast<float>(parameter(parameters, "base_score"));
  if (link != Link::identity)
    intercept = std::log(link == Link::log ? intercept : intercept / (1 - intercept));
  XgboostModel model{{trees_from(learner, options),
                      whole(parameter(parameters, "num_feature"), "num_feature"), intercept, link},
                     {},
                     {}};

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
inline XgboostModel parse_xgboost(std::string_view bytes, const XgboostOptions& options = {}) {
  return detail::model_from(detail::parse_saved(bytes), options);
}

inline XgboostModel read_xgboost(const std::filesystem::path& path,
                                 const XgboostOptions& options = {}) {
  return at_place(printable(path.string()),
                  [&] { return parse_xgboost(read_file(path, max_model_bytes), options); });
}

}  // namespace hxai
