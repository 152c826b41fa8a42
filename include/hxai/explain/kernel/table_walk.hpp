#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <hxai/explain/kernel/method.hpp>
#include <hxai/explain/kernel/wide_tree.hpp>

namespace hxai::kernel {

/// Interventional SHAP by a table for each leaf, which serves all rows of a block and is dropped.
/// It costs rows plus background, and doubles with each player on the path.
class TableWalk {
 public:
  /// Each row of the background has that `weight`.
  TableWalk(const Block& rows, const Block& background, double weight, Sums& sums, const Game& game,
            std::size_t depth)
      : rows_{&rows},
        background_{&background},
        weight_{weight},
        sums_{&sums},
        path_{game.players},
        row_patterns_{rows.rows(), depth + 1},
        background_patterns_{background.rows(), depth + 1},
        table_{game.set, game.has_pairs} {}

  /// Only the leaves of those widths.
  void add(const WideTree& tree, WideTree::Widths widths, std::int32_t position = 0,
           std::size_t level = 0) {
    const TreeNode& node = tree.node(position);
    if (node.is_leaf()) {
      add_leaf(node.value, level);
      return;
    }
    const Path::Step step{path_, node};
    const Test test{node};
    for (const std::int32_t child : {node.left, node.right}) {
      if (!tree.has(widths, child)) continue;
      const Pattern missed = 1 << step.place;
      const auto next = [left = child == node.left ? 0 : missed,
                         right = child == node.left ? missed : 0](Pattern above, bool goes_left) {
        return above | (goes_left ? left : right);
      };
      test.route(*rows_, row_patterns_[level], row_patterns_[level + 1], next);
      test.route(*background_, background_patterns_[level], background_patterns_[level + 1], next);
      add(tree, widths, child, level + 1);
    }
  }

 private:
  void add_leaf(double value, std::size_t level) {
    parts_.assign(std::size_t{1} << path_.size(), 0);
    const double each = value * weight_;
    for (const Pattern pattern : std::span{background_patterns_[level], background_->rows()})
      parts_[static_cast<std::size_t>(pattern)] += each;
    table_.fill(parts_);

    const auto credit = [&](double* sums, auto... places) {
      for (const Pattern pattern : std::span{row_patterns_[level], rows_->rows()})
        *sums++ += table_.value(static_cast<std::size_t>(pattern), std::size_t{1} << places...);
    };
    for (std::size_t a = 0; a < path_.size(); ++a) {
      credit(sums_->of(path_[a]), a);
      for (std::size_t b = 0; sums_->has_pairs() && b < a; ++b)
        credit(sums_->of(path_[a], path_[b]), a, b);
    }
  }

  const Block* rows_;
  const Block* background_;
  double weight_;
  Sums* sums_;
  Path path_;
  Columns<Pattern> row_patterns_;  ///< By level.
  Columns<Pattern> background_patterns_;
  std::vector<double> parts_;
  LeafTable table_;
};

}  // namespace hxai::kernel
