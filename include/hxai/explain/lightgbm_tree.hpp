#pragma once

#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <hxai/explain/lightgbm_text.hpp>
#include <hxai/explain/tree_arrays.hpp>

namespace hxai::detail {

/// One of LightGBM's trees: its splits, and then its leaves. Ensemble checks its shape.
class LightgbmTree {
 public:
  static constexpr std::size_t max_leaves = 1 << 17;  // as in LightGBM
  static constexpr std::size_t max_codes = 1 << 24;   // in all splits of a model

  /// It takes its splits' categories from those that the model has left.
  LightgbmTree(const LightgbmSection& saved, std::size_t& codes_left)
      : codes_left_{&codes_left},
        splits_{saved.count("num_leaves", 1, max_leaves) - 1},
        nodes_(2 * splits_ + 1) {
    if (saved.has("is_linear") && saved["is_linear"] != "0")
      throw InputError{"it has linear leaves (linear_tree), which TreeSHAP cannot explain"};
    for (std::size_t at = splits_;
         const double value : saved.numbers<double>("leaf_value", splits_ + 1))
      nodes_[at++].value = value;
    if (splits_ > 0) read_splits(saved);
  }

  RegressionTree take() && { return std::move(nodes_); }

 private:
  // The bits of a decision_type.
  static constexpr unsigned categorical = 1;
  static constexpr unsigned default_left = 2;
  static constexpr unsigned missing_zero = 4;
  static constexpr unsigned missing_nan = 8;

  void read_splits(const LightgbmSection& saved) {
    std::size_t at = 0;
    for (const double rows : saved.numbers<double>("internal_count", splits_))
      nodes_[at++].cover = rows;
    for (const double rows : saved.numbers<double>("leaf_count", splits_ + 1))
      nodes_[at++].cover = rows;
    if (const std::size_t sets = saved.count("num_cat", 0, splits_); sets > 0) {
      starts_ = saved.numbers<std::size_t>("cat_boundaries", sets + 1);
      if (!std::ranges::is_sorted(starts_) || starts_.back() > max_codes)
        throw InputError{"a set of categories is out of range"};
      words_ = saved.numbers<std::uint32_t>("cat_threshold", starts_.back());
      is_used_.resize(sets);
    }
    const auto features = saved.numbers<std::int32_t>("split_feature", splits_);
    const auto thresholds = saved.numbers<double>("threshold", splits_);
    const auto decisions = saved.numbers<unsigned>("decision_type", splits_);
    const auto left = saved.numbers<std::int32_t>("left_child", splits_);
    const auto right = saved.numbers<std::int32_t>("right_child", splits_);
    for (at = 0; at < splits_; ++at) {
      nodes_[at].feature = features[at];
      nodes_[at].left = position_of(left[at]);
      nodes_[at].right = position_of(right[at]);
      decide(nodes_[at], decisions[at], thresholds[at]);
    }
  }

  /// A leaf goes by the complement of its number.
  std::int32_t position_of(std::int32_t child) const {
    const auto splits = static_cast<std::int32_t>(splits_);
    if (child >= splits || ~child > splits) throw InputError{concat("it has no child ", child)};
    return child < 0 ? splits + ~child : child;
  }

  void decide(TreeNode& node, unsigned decision, double threshold) {
    if (decision >= (missing_zero | missing_nan))
      throw InputError{concat("decision_type cannot hold ", decision)};
    if ((decision & categorical) != 0) {
      // LightGBM sends its set left, and all else right, missing values too.
      std::swap(node.left, node.right);
      node.categories = take_set(threshold);
      node.missing_goes_left = true;
      return;
    }
    // It takes all that is nearly zero as zero, so the lower edge of that goes right.
    const bool is_lower_edge = threshold == -TreeNode::nearly_zero;
    node.threshold = strict_threshold(threshold, is_lower_edge ? Ties::go_right : Ties::go_left,
                                      Precision::float64);
    node.zero_is_missing = (decision & missing_zero) != 0;
    // A feature that had no missing values in training takes one as zero.
    node.missing_goes_left = (decision & (missing_zero | missing_nan)) != 0
                                 ? (decision & default_left) != 0
                                 : 0 <= threshold;
  }

  /// Each set is one split's, which keeps the work in proportion to the file.
  std::vector<std::int32_t> take_set(double number) {
    const bool exists = number >= 0 && number < static_cast<double>(is_used_.size());
    const auto set = exists ? static_cast<std::size_t>(number) : 0;
    if (!exists || is_used_[set])
      throw InputError{concat("set ", number, " of categories is missing, or used twice")};
    is_used_[set] = true;
    std::vector<std::int32_t> codes;
    for (std::size_t word = starts_[set]; word < starts_[set + 1]; ++word) {
      const auto first = static_cast<std::int32_t>(32 * (word - starts_[set]));
      for (std::uint32_t bits = words_[word]; bits != 0; bits &= bits - 1) {
        if ((*codes_left_)-- == 0)
          throw InputError{concat("the splits list more than ", max_codes, " categories")};
        const std::int32_t code = first + std::countr_zero(bits);
        if (code == 0) codes.push_back(-1);  // as it truncates -0.5 to 0
        codes.push_back(code);
      }
    }
    return codes;
  }

  std::size_t* codes_left_;
  std::size_t splits_;
  RegressionTree nodes_;
  // Sets of categories, as bits.
  std::vector<std::size_t> starts_;
  std::vector<std::uint32_t> words_;
  std::vector<bool> is_used_;
};

}  // namespace hxai::detail
