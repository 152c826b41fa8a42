#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <hxai/explain/kernel/block.hpp>
#include <hxai/explain/kernel/leaf_table.hpp>
#include <hxai/explain/kernel/shape.hpp>

namespace hxai::kernel {

/// A tree that keeps no tables. Interventional values add over leaves, so each leaf gets whichever
/// of two walks should cost less: a table that is made on the spot, or each pair of rows by itself.
class WideTree {
 public:
  /// A bit for each number of players on a leaf's path. One stands for all that no table can hold.
  using Widths = std::uint32_t;

  WideTree(const RegressionTree& tree, Path& path) : tree_{&tree}, widths_(tree.size()) {
    std::vector<double> covers(Ensemble::max_depth);
    survey(0, path, covers);
  }

  const TreeNode& node(std::int32_t position) const { return node_at(*tree_, position); }

  /// Whether a leaf of one of these widths is at or below that node.
  bool has(Widths widths, std::int32_t position) const {
    return (widths_[static_cast<std::size_t>(position)] & widths) != 0;
  }

  /// The leaves that should get tables. Costs are in nanoseconds, as measured on one machine; only
  /// their ratios matter.
  Widths tabled(std::size_t row_count, std::size_t background_count, bool has_pairs) const {
    const auto rows = static_cast<double>(row_count);
    const auto background = static_cast<double>(background_count);
    Widths widths = 0;
    for (std::size_t width = 1; width <= LeafTable::max_players; ++width) {
      const auto players = static_cast<double>(width);
      const double values = has_pairs ? players * (players + 1) / 2 : players;
      const double table = (width > 2 * LeafTable::together ? 1.2 : 0.6) * (6 + players) *
                           static_cast<double>(std::size_t{1} << width);
      const double by_table = leaves_[width] * (table + background + rows * (1 + values / 2));
      const double by_pairs = met_[width] * rows * background * (8 + values / 4);
      if (by_table < by_pairs) widths |= Widths{1} << width;
    }
    return widths;
  }

  /// The sum of its predictions.
  double total(const Block& block) const {
    double sum = 0;
    for (std::size_t row = 0; row < block.rows(); ++row) {
      const TreeNode* at = &node(0);
      while (!at->is_leaf()) at = &node(block.goes_left(row, *at) ? at->left : at->right);
      sum += at->value;
    }
    return sum;
  }

 private:
  /// `covers` has the part of the cover that meets each player of the path.
  Widths survey(std::int32_t position, Path& path, std::vector<double>& covers) {
    const TreeNode& here = node(position);
    Widths& widths = widths_[static_cast<std::size_t>(position)];
    if (here.is_leaf()) {
      const std::size_t width = std::min(path.size(), too_wide);
      double met = 1;
      for (const double cover : std::span{covers}.first(path.size())) met *= cover * (2 - cover);
      leaves_[width] += 1;
      met_[width] += met;
      return widths = Widths{1} << width;
    }
    const Path::Step step{path, here};
    const double before = step.is_new() ? 1 : covers[step.place];
    const double left = cover_ratio(node(here.left), node(here.right));
    covers[step.place] = before * left;
    widths = survey(here.left, path, covers);
    covers[step.place] = before * (1 - left);
    widths |= survey(here.right, path, covers);
    covers[step.place] = before;
    return widths;
  }

  static constexpr std::size_t too_wide = LeafTable::max_players + 1;

  const RegressionTree* tree_;
  std::vector<Widths> widths_;  ///< By node.
  // By width.
  std::array<double, too_wide + 1> leaves_{};
  std::array<double, too_wide + 1> met_{};  ///< The leaves that a mix of two rows should reach.
};

}  // namespace hxai::kernel
