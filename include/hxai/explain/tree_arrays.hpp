#pragma once
// An ensemble from the arrays that any tree library can give.

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include <hxai/explain/ensemble.hpp>

namespace hxai {

/// Where a value goes that equals a split's threshold.
enum class Ties : std::uint8_t { go_left, go_right };

/// The least value of that precision that goes right, which is what a TreeNode holds.
inline double strict_threshold(double threshold, Ties ties, Precision precision) {
  const double nearest = Inputs{precision}.rounded(threshold);
  if (ties == Ties::go_left ? nearest > threshold : nearest >= threshold) return nearest;
  return precision == Precision::float32 ? std::nextafter(static_cast<float>(nearest), HUGE_VALF)
                                         : std::nextafter(nearest, HUGE_VAL);
}

/// A value for each node, of which the first is the root.
struct TreeArrays {
  std::vector<std::int32_t> left;  ///< Negative for a leaf.
  std::vector<std::int32_t> right;
  std::vector<std::int32_t> feature;
  std::vector<double> threshold;
  std::vector<double> value;    ///< Only a leaf's counts.
  std::vector<double> cover{};  ///< The training weight. Only path-dependent SHAP needs it.
  std::vector<bool> missing_goes_left{};  ///< Without it, missing values go right.
};

struct ArrayOptions {
  bool average = false;  ///< The prediction is the trees' mean, as in a forest, and not their sum.
  double intercept = 0;
  Link link = Link::identity;
  double missing = std::numeric_limits<double>::quiet_NaN();
};

namespace detail {

inline RegressionTree tree_from(const TreeArrays& arrays, Ties ties, Precision precision,
                                double weight) {
  const std::size_t size = arrays.left.size();
  const auto check = [&](const char* name, const auto& values, bool is_optional = false) {
    if (values.size() != size && !(is_optional && values.empty()))
      throw InputError{concat(name, " has ", values.size(), " values for ", size, " nodes")};
  };
  check("right", arrays.right);
  check("feature", arrays.feature);
  check("threshold", arrays.threshold);
  check("value", arrays.value);
  check("cover", arrays.cover, true);
  check("missing_goes_left", arrays.missing_goes_left, true);

  RegressionTree tree(size);
  for (std::size_t at = 0; at < size; ++at) {
    tree[at] = {arrays.feature[at],
                strict_threshold(arrays.threshold[at], ties, precision),
                arrays.left[at],
                arrays.right[at],
                !arrays.missing_goes_left.empty() && arrays.missing_goes_left[at],
                weight * arrays.value[at],
                arrays.cover.empty() ? 0 : arrays.cover[at]};
  }
  return tree;
}

}  // namespace detail

/// A row's values are rounded to `precision`, and compared with the thresholds exactly as they are
/// given. Libraries differ in both rules, so neither has a default.
inline Ensemble ensemble_from(const std::vector<TreeArrays>& arrays, Eigen::Index features,
                              Ties ties, Precision precision, const ArrayOptions& options = {}) {
  std::vector<RegressionTree> trees(arrays.size());
  for (std::size_t index = 0; index < trees.size(); ++index) {
    const double weight = options.average ? 1 / static_cast<double>(trees.size()) : 1;
    trees[index] = at_place(concat("tree ", index), [&] {
      return detail::tree_from(arrays[index], ties, precision, weight);
    });
  }
  return {
      std::move(trees), features, options.intercept, options.link, {precision, options.missing}};
}

}  // namespace hxai
