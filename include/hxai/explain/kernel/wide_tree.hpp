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

  WideTree(const RegressionTree& tree, std::span<const Block> background, Path& path)
      : tree_{&tree}, widths_(tree.size()) {
    std::vector<double> visits(tree.size());
    for (const Block& block : background) {
      for (std::size_t row = 0; row < block.rows(); ++row) total_ += predict(block, row, visits);
    }
    std::vector<double> parts(Ensemble::max_depth);
    survey(0, path, visits, parts);
  }

  const TreeNode& node(std::int32_t position) const { return node_at(*tree_, position); }

  /// The sum of its predictions for the background.
  double total() const { return total_; }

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
      const double table = (width > 2 * LeafTable::together ? 0.3 : 0.15) * (6 + players) *
                           static_cast<double>(std::size_t{1} << width);
      const double by_table = leaves_[width] * (table + background + rows * (1 + values / 2));
      const double by_pairs = met_[width] * rows * background * (has_pairs ? 10 + values : 10);
      if (by_table < by_pairs) widths |= Widths{1} << width;
    }
    return widths;
  }

 private:
  /// Counts the row at each node below the root.
  double predict(const Block& block, std::size_t row, std::vector<double>& visits) const {
    const TreeNode* at = &node(0);
    while (!at->is_leaf()) {
      const std::int32_t child = block.goes_left(row, *at) ? at->left : at->right;
      ++visits[static_cast<std::size_t>(child)];
      at = &node(child);
    }
    return at->value;
  }

  /// `parts` has the part of the rows that should meet each player of the path. It goes by the
  /// background, and by the cover where that has few rows. A mix needs one of its two rows to meet.
  Widths survey(std::int32_t position, Path& path, const std::vector<double>& visits,
                std::vector<double>& parts) {
    const TreeNode& here = node(position);
    Widths& widths = widths_[static_cast<std::size_t>(position)];
    if (here.is_leaf()) {
      const std::size_t width = std::min(path.size(), too_wide);
      double met = 1;
      for (const double part : std::span{parts}.first(path.size())) met *= part * (2 - part);
      leaves_[width] += 1;
      met_[width] += met;
      return widths = Widths{1} << width;
    }
    const Path::Step step{path, here};
    const double before = step.is_new() ? 1 : parts[step.place];
    const double went_left = visits[static_cast<std::size_t>(here.left)];
    const double left = (went_left + cover_ratio(node(here.left), node(here.right))) /
                        (went_left + visits[static_cast<std::size_t>(here.right)] + 1);
    parts[step.place] = before * left;
    widths = survey(here.left, path, visits, parts);
    parts[step.place] = before * (1 - left);
    widths |= survey(here.right, path, visits, parts);
    parts[step.place] = before;
    return widths;
  }

  static constexpr std::size_t too_wide = LeafTable::max_players + 1;

  const RegressionTree* tree_;
  double total_ = 0;
  std::vector<Widths> widths_;  ///< By node.
  // By width.
  std::array<double, too_wide + 1> leaves_{};
  std::array<double, too_wide + 1> met_{};  ///< The leaves that a mix of two rows should reach.
};

}  // namespace hxai::kernel
