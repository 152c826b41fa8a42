#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include <hxai/explain/ensemble.hpp>
#include <hxai/explain/saved_document.hpp>

namespace hxai::detail {

inline std::int32_t whole(double value, std::string_view what) {
  if (value != std::trunc(value) || value < INT32_MIN || value > INT32_MAX) {
    throw InputError{concat(what, " holds ", value, ", which is no index")};
  }
  return static_cast<std::int32_t>(value);
}

inline void read_category_sets(const Saved& saved, RegressionTree& tree) {
  const Saved* nodes = saved.find("categories_nodes");
  if (nodes == nullptr) return;
  const auto& codes = saved["categories"].numbers;
  const auto& starts = saved["categories_segments"].numbers;
  const auto& sizes = saved["categories_sizes"].numbers;
  if (starts.size() != nodes->numbers.size() || sizes.size() != starts.size())
    throw InputError{"its category lists differ in length"};
  std::size_t used = 0;
  for (std::size_t set = 0; set < starts.size(); ++set) {
    const auto node = static_cast<std::size_t>(whole(nodes->numbers[set], "categories_nodes"));
    const auto start = static_cast<std::size_t>(whole(starts[set], "categories_segments"));
    const auto size = static_cast<std::size_t>(whole(sizes[set], "categories_sizes"));
    if (node >= tree.size() || start > codes.size() ||
        size > codes.size() - std::max(start, used)) {
      throw InputError{"a set of categories is out of range"};
    }
    used += size;
    auto& categories = tree[node].categories.emplace();
    for (std::size_t at = start; at < start + size; ++at)
      categories.push_back(whole(codes[at], "categories"));
  }
}

/// One of a model's classes, quantiles or targets.
struct Output {
  std::size_t chosen = 0;
  std::size_t count = 1;
};

/// Whether each leaf has a value for every output.
inline bool has_vector_leaves(const Saved& tree) {
  const Saved* parameters = tree.find("tree_param");
  const Saved* size = parameters != nullptr ? parameters->find("size_leaf_vector") : nullptr;
  return size != nullptr && size->text != "0" && size->text != "1";
}

/// Such a leaf has its number in place of a right child.
inline void read_vector_leaves(const Saved& saved, double weight, Output output,
                               RegressionTree& tree) {
  const auto& values = saved["leaf_weights"].numbers;
  for (TreeNode& node : tree) {
    if (!node.is_leaf()) continue;
    const auto leaf = static_cast<std::size_t>(node.right);
    if (leaf >= values.size() / output.count)
      throw InputError{concat("leaf_weights has no leaf ", node.right)};
    node.value = weight * static_cast<float>(values[leaf * output.count + output.chosen]);
  }
}

/// One of XGBoost's trees, with its leaves times `weight`. Ensemble checks its shape.
inline RegressionTree tree_from(const Saved& saved, double weight, Output output = {}) {
  if (has_vector_leaves(saved) && saved.find("leaf_weights") == nullptr)
    throw InputError{"its vector leaves are from before XGBoost 3.2; train it with a later one"};
  const auto& left = saved["left_children"].numbers;
  const auto column = [&](std::string_view name) {
    const auto& numbers = saved[name].numbers;
    if (numbers.size() != left.size())
      throw InputError{
          concat(name, " has ", numbers.size(), " values for ", left.size(), " nodes")};
    return numbers.data();
  };
  const double* right = column("right_children");
  const double* features = column("split_indices");
  const double* conditions = column("split_conditions");  // a leaf keeps its value here too
  const double* default_left = column("default_left");
  const double* covers = column("sum_hessian");
  const double* types = saved.find("split_type") != nullptr ? column("split_type") : nullptr;

  RegressionTree tree(left.size());
  read_category_sets(saved, tree);
  for (std::size_t at = 0; at < tree.size(); ++at) {
    TreeNode& node = tree[at];
    node.left = whole(left[at], "left_children");
    if (node.left < -1) throw InputError{concat("node ", at, " has the child ", node.left)};
    node.right = whole(right[at], "right_children");
    node.feature = whole(features[at], "split_indices");
    node.threshold = static_cast<float>(conditions[at]);
    node.value = weight * node.threshold;
    node.missing_goes_left = default_left[at] != 0;
    node.cover = static_cast<float>(covers[at]);
    if (types == nullptr || types[at] != 1) {
      node.categories.reset();
    } else if (!node.categories && !node.is_leaf()) {
      throw InputError{concat("node ", at, " splits on categories that are not listed")};
    }
  }
  if (has_vector_leaves(saved)) read_vector_leaves(saved, weight, output, tree);
  return tree;
}

}  // namespace hxai::detail
