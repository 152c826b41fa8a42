#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <hxai/core/error.hpp>
#include <hxai/core/text.hpp>
#include <hxai/explain/explainer.hpp>

namespace hxai {

/// A split, or a leaf if it has no children. Children are positions in the same tree.
struct TreeNode {
  std::int32_t feature = 0;
  double threshold = 0;  ///< Values below it go left.
  std::int32_t left = -1;
  std::int32_t right = -1;
  bool missing_goes_left = false;
  double value = 0;  ///< Of a leaf.
  double cover = 0;  ///< The training weight that reached it, for path-dependent SHAP.
  /// In place of the threshold: the category codes that go right. A value is truncated to its code,
  /// and -1 stands for those between -1 and 0.
  std::optional<std::vector<std::int32_t>> categories{};
  bool zero_is_missing = false;

  static constexpr double nearly_zero = 1e-35F;  // as LightGBM has it

  bool is_leaf() const { return left < 0; }

  /// For a value that the model's `Inputs` have read.
  bool goes_left(double x) const {
    if (std::isnan(x) || (zero_is_missing && std::abs(x) <= nearly_zero)) return missing_goes_left;
    if (!categories) return x < threshold;
    return x <= -1 || x >= 0x1p31 ||
           !std::ranges::binary_search(*categories, x < 0 ? -1 : static_cast<std::int32_t>(x));
  }
};

enum class Precision : std::uint8_t { float32, float64 };

/// How a model takes the values of a row. The defaults are XGBoost's.
struct Inputs {
  Precision precision = Precision::float32;  ///< Values and thresholds are rounded to it.
  double missing = std::numeric_limits<double>::quiet_NaN();  ///< NaN is missing in any case.

  double rounded(double x) const {
    return precision == Precision::float32 ? static_cast<float>(x) : x;
  }

  double read(double x) const {
    if (rounded(x) == rounded(missing)) return std::numeric_limits<double>::quiet_NaN();
    // Where ties go left, even infinity goes left of an infinite threshold.
    return precision == Precision::float32 ? rounded(x)
                                           : std::min(x, std::numeric_limits<double>::max());
  }
};

/// The root comes first. Nodes that it does not reach are ignored.
using RegressionTree = std::vector<TreeNode>;

inline const TreeNode& node_at(const RegressionTree& tree, std::int32_t position) {
  return tree[static_cast<std::size_t>(position)];
}

/// A sum of regression trees, whichever library trained them. Valid once constructed.
class Ensemble {
 public:
  static constexpr int max_depth = 512;
  static constexpr Eigen::Index max_features = 1 << 20;

  Ensemble(std::vector<RegressionTree> trees, Eigen::Index features, double intercept = 0,
           Link link = Link::identity, const Inputs& inputs = {})
      : features_{features}, intercept_{intercept}, link_{link}, inputs_{inputs} {
    if (features < 1 || features > max_features || !std::isfinite(intercept)) {
      throw InputError{
          concat("a model needs 1 to ", max_features, " features and a finite intercept")};
    }
    for (std::size_t index = 0; index < trees.size(); ++index) {
      std::vector<bool> reached(trees[index].size());
      at_place(concat("tree ", index), [&] { check(trees[index], 0, 0, reached); });
    }
    trees_ = std::make_shared<const std::vector<RegressionTree>>(std::move(trees));
  }

  const std::vector<RegressionTree>& trees() const { return *trees_; }
  Eigen::Index features() const { return features_; }
  double intercept() const { return intercept_; }
  Link link() const { return link_; }
  const Inputs& inputs() const { return inputs_; }

  void check_columns(Eigen::Index columns) const {
    if (columns != features_) {
      throw InputError{concat("the model has ", features_, " features, not ", columns)};
    }
  }

  /// The margin: in log or log-odds units if the model has such a link.
  template <class Derived>
  Eigen::VectorXd predict(const Eigen::DenseBase<Derived>& rows) const {
    check_columns(rows.cols());
    Eigen::MatrixXd values = rows.derived().template cast<double>();
    for (double& value : std::span{values.data(), static_cast<std::size_t>(values.size())})
      value = inputs_.read(value);
    Eigen::VectorXd predictions = Eigen::VectorXd::Constant(values.rows(), intercept_);
    for (const auto& tree : trees()) {
      for (Eigen::Index row = 0; row < values.rows(); ++row) {
        const TreeNode* node = tree.data();
        while (!node->is_leaf()) {
          node = &node_at(tree,
                          node->goes_left(values(row, node->feature)) ? node->left : node->right);
        }
        predictions[row] += node->value;
      }
    }
    return predictions;
  }

 private:
  void check(RegressionTree& tree, std::int32_t position, int depth,
             std::vector<bool>& reached) const {
    const auto index = static_cast<std::size_t>(position);
    const auto fault = [&](const auto&... what) {
      return InputError{concat("node ", position, what...)};
    };
    if (index >= tree.size()) throw fault(" does not exist");
    if (reached[index]) throw fault(" is reached twice");
    if (depth > max_depth) throw fault(" is more than ", max_depth, " deep");
    reached[index] = true;
    TreeNode& node = tree[index];
    if (!std::isfinite(node.cover) || node.cover < 0) throw fault(" has a cover of ", node.cover);
    if (node.is_leaf()) {
      if (!std::isfinite(static_cast<float>(node.value)))
        throw fault(" has a value of ", node.value);
      return;
    }
    if (node.feature < 0 || node.feature >= features_)
      throw fault(" splits on unknown feature ", node.feature);
    if (node.categories) {
      std::ranges::sort(*node.categories);
    } else if (std::isnan(node.threshold)) {
      throw fault(" has no threshold");
    }
    node.threshold = inputs_.rounded(node.threshold);
    check(tree, node.left, depth + 1, reached);
    check(tree, node.right, depth + 1, reached);
  }

  std::shared_ptr<const std::vector<RegressionTree>> trees_;  ///< Shared, so that a copy is cheap.
  Eigen::Index features_;
  double intercept_;
  Link link_;
  Inputs inputs_;
};

}  // namespace hxai
