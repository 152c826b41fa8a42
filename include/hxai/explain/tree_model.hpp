#pragma once
// A model as its file has it, whichever library saved that.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <hxai/explain/ensemble.hpp>

namespace hxai {

inline constexpr std::size_t max_model_bytes = std::size_t{512} << 20;

enum class TreeLibrary : std::uint8_t { xgboost, lightgbm };

/// An ensemble with what its file says of it, such as the names of its features.
struct TreeModel {
  Ensemble ensemble;
  std::vector<std::string> feature_names{};  ///< Empty if it was trained without any.
  /// For each feature, the name of each category code. Empty unless a data frame gave them.
  std::vector<std::vector<std::string>> category_names{};
  TreeLibrary library = TreeLibrary::xgboost;

  /// What the model calls a column of that name.
  std::string name_for(std::string column) const {
    if (library == TreeLibrary::lightgbm) std::ranges::replace(column, ' ', '_');
    return column;
  }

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
    return {std::move(trees), std::ssize(columns), ensemble.intercept(), ensemble.link(),
            ensemble.inputs()};
  }

  /// Where each named feature is among these columns.
  std::vector<std::size_t> positions_in(const std::vector<std::string>& columns) const {
    std::multimap<std::string, std::size_t> by_name;
    for (const auto& name : columns) by_name.emplace(name_for(name), by_name.size());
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

struct ModelOptions {
  bool all_trees = false;  ///< Also those after an early-stopped model's best iteration.
  /// The class, quantile or target, from 0, of a model that has several.
  std::optional<std::size_t> output{};
  /// What stood for a missing value in training, which no file records: -999, say, or 0 for an
  /// XGBoost model that was trained on a sparse matrix.
  double missing = std::numeric_limits<double>::quiet_NaN();

  std::size_t output_among(std::size_t outputs) const {
    if (output ? *output < outputs : outputs == 1) return output.value_or(0);
    if (outputs == 1) throw InputError{concat("it has one output, and so no output ", *output)};
    throw InputError{concat("it has ", outputs,
                            " outputs; choose one as the option --output, from 0 to ",
                            outputs - 1)};
  }
};

}  // namespace hxai
