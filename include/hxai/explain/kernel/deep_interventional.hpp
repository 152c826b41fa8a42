#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <Eigen/Core>

#include <hxai/explain/kernel/block.hpp>

namespace hxai::kernel {

/// Interventional SHAP of a tree with too many players on a path for tables. It evaluates only the
/// patterns that occur: on the way down, rows stay in one group for as long as they miss alike.
class DeepInterventionalWalk {
 public:
  DeepInterventionalWalk(const RegressionTree& tree, const Players& players, std::size_t width,
                         const Block& block, std::span<const Block> background)
      : tree_{&tree},
        players_{&players},
        words_{(width + 63) / 64},
        rows_{&block, 1},
        background_{background},
        order_weight_(width, width) {
    for (Eigen::Index in = 0; in < order_weight_.rows(); ++in) {
      order_weight_(in, 0) = 1 / static_cast<double>(in + 1);
      for (Eigen::Index away = 1; away < order_weight_.cols(); ++away) {
        order_weight_(in, away) = order_weight_(in, away - 1) * static_cast<double>(away) /
                                  static_cast<double>(in + away + 1);
      }
    }
  }

  /// Adds to the block's sums.
  void run() { visit(tree_->front(), one_group(rows_), one_group(background_)); }

 private:
  struct Groups {
    std::vector<std::uint32_t> of_row;
    std::vector<std::uint32_t> sizes;
    std::vector<std::uint64_t> patterns;  ///< `words_` for each group.
  };

  Groups one_group(std::span<const Block> blocks) const {
    std::uint32_t rows = 0;
    for (const Block& block : blocks) rows += static_cast<std::uint32_t>(block.rows);
    return {std::vector<std::uint32_t>(rows), {rows}, std::vector<std::uint64_t>(words_)};
  }

  Groups split(const Groups& above, std::span<const Block> blocks, const TreeNode& node, bool left,
               std::size_t bit) const {
    constexpr auto none = static_cast<std::uint32_t>(-1);
    const std::uint64_t mask = std::uint64_t{1} << bit % 64;
    std::vector<std::uint32_t> successor(2 * above.sizes.size(), none);
    Groups below{above.of_row, {}, {}};
    for (auto group = below.of_row.begin(); const Block& block : blocks) {
      const float* values = block.features[static_cast<std::size_t>(node.feature)];
      for (std::size_t row = 0; row < block.rows; ++row, ++group) {
        const auto pattern = std::span{above.patterns}.subspan(*group * words_, words_);
        const bool misses = (pattern[bit / 64] & mask) != 0 || node.goes_left(values[row]) != left;
        std::uint32_t& next = successor[2 * std::size_t{*group} + (misses ? 1 : 0)];
        if (next == none) {
          next = static_cast<std::uint32_t>(below.sizes.size());
          below.sizes.push_back(0);
          below.patterns.insert(below.patterns.end(), pattern.begin(), pattern.end());
          if (misses) below.patterns[next * words_ + bit / 64] |= mask;
        }
        ++below.sizes[*group = next];
      }
    }
    return below;
  }

  void visit(const TreeNode& node, const Groups& rows, const Groups& background) {
    if (node.is_leaf()) {
      add_leaf(node.value, rows, background);
      return;
    }
    const std::size_t known = path_.size();
    const auto player = static_cast<std::size_t>(players_->of(node.feature));
    const auto bit = static_cast<std::size_t>(std::ranges::find(path_, player) - path_.begin());
    if (bit == known) path_.push_back(player);
    for (const bool left : {true, false}) {
      visit(node_at(*tree_, left ? node.left : node.right), split(rows, rows_, node, left, bit),
            split(background, background_, node, left, bit));
    }
    path_.resize(known);
  }

  void add_leaf(double value, const Groups& rows, const Groups& background) const {
    std::vector<double> table(rows.sizes.size() * path_.size());
    for (std::size_t group = 0; group < rows.sizes.size(); ++group) {
      credit(std::span{rows.patterns}.subspan(group * words_, words_), background,
             std::span{table}.subspan(group * path_.size(), path_.size()));
    }
    const double share = value / static_cast<double>(background.of_row.size());
    for (std::size_t bit = 0; bit < path_.size(); ++bit) {
      float* sums = rows_.front().sums[path_[bit]];
      for (const auto group : rows.of_row)
        *sums++ += static_cast<float>(share * table[group * path_.size() + bit]);
    }
  }

  // Mixing a row with a background row reaches the leaf only if the coalition holds every player
  // that the background misses, and none that the row misses.
  void credit(std::span<const std::uint64_t> barred, const Groups& background,
              std::span<double> values) const {
    const auto count = [](std::span<const std::uint64_t> pattern) {
      Eigen::Index bits = 0;
      for (const auto word : pattern) bits += std::popcount(word);
      return bits;
    };
    const auto give = [&](std::span<const std::uint64_t> pattern, double amount) {
      for (std::size_t word = 0; word < words_; ++word) {
        for (auto bits = pattern[word]; bits != 0; bits &= bits - 1)
          values[64 * word + static_cast<std::size_t>(std::countr_zero(bits))] += amount;
      }
    };
    const Eigen::Index away = count(barred);
    double loss = 0;
    for (std::size_t group = 0; group < background.sizes.size(); ++group) {
      const auto needed = std::span{background.patterns}.subspan(group * words_, words_);
      if (!std::equal(needed.begin(), needed.end(), barred.begin(),
                      [](auto a, auto b) { return (a & b) == 0; }))
        continue;
      const Eigen::Index in = count(needed);
      if (in > 0) give(needed, background.sizes[group] * order_weight_(in - 1, away));
      if (away > 0) loss += background.sizes[group] * order_weight_(in, away - 1);
    }
    give(barred, -loss);
  }

  const RegressionTree* tree_;
  const Players* players_;
  std::size_t words_;
  std::span<const Block> rows_;
  std::span<const Block> background_;
  /// a! b! / (a + b + 1)!: the chance that a player comes after a given others and before b.
  Eigen::MatrixXd order_weight_;
  std::vector<std::size_t> path_;
};

/// The interventional baseline.
inline double background_mean(const RegressionTree& tree, std::span<const Block> background) {
  double sum = 0;
  double rows = 0;
  for (const Block& block : background) {
    for (std::size_t row = 0; row < block.rows; ++row, ++rows) {
      const TreeNode* node = tree.data();
      while (!node->is_leaf()) {
        const bool left =
            node->goes_left(block.features[static_cast<std::size_t>(node->feature)][row]);
        node = &node_at(tree, left ? node->left : node->right);
      }
      sum += node->value;
    }
  }
  return sum / rows;
}

}  // namespace hxai::kernel
