#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include <hxai/core/parallel.hpp>
#include <hxai/explain/kernel/batches.hpp>
#include <hxai/explain/kernel/method.hpp>
#include <hxai/explain/kernel/pair_walk.hpp>
#include <hxai/explain/kernel/table_tree.hpp>
#include <hxai/explain/kernel/table_walk.hpp>

namespace hxai::kernel {

/// An absent player takes its values from a background.
class Interventional final : public Method {
 public:
  /// Rows, or rows of the background, that a leaf's table serves at once.
  static constexpr std::size_t max_block = 8192;

  Interventional(Game its_game, std::vector<Block> background, std::size_t background_rows)
      : Method{std::move(its_game)},
        background_{std::move(background)},
        weight_{1 / static_cast<double>(background_rows)} {
    Path path{game.players};
    for (const auto& tree : game.model.trees()) sort_in(tree, path);
    narrow_.prepare(game.threads, [this](const auto& tree) {
      return TableTree{TablePlan{tree, game.players}, background_, weight_, game.set};
    });
  }

  double add(const Rows& rows) const override {
    double baseline = baseline_;
    narrow_.each([&](const auto& batch) {
      std::size_t depth = 0;
      for (const auto& tree : batch) {
        baseline += tree->baseline();
        depth = std::max(depth, tree->depth());
      }
      rows.sweep(512, [&](const Block& block, Sums& sums) {
        const Columns<Pattern> patterns{block.rows(), depth + 1};
        for (const auto& tree : batch) run_on(game.set, *tree, &block, &patterns, &sums);
      });
    });
    if (!wide_.empty()) walk(rows);
    return baseline;
  }

 private:
  void sort_in(const RegressionTree& tree, Path& path) {
    const Shape shape = shape_of(tree, tree.front(), path);
    if (shape.width == 0) {
      baseline_ += shape.mean;
    } else if (!game.has_pairs && shape.width <= max_bits &&
               TableTree::bytes_for(tree, shape.width) <= batch_bytes / 4) {
      narrow_.add(tree, TableTree::bytes_for(tree, shape.width));
    } else {
      baseline_ += weight_ * wide_.emplace_back(tree, background_, path).total();
      largest_.hold(shape);
    }
  }

  // A row's arithmetic is the same in any block, so blocks may be cut to give each thread one.
  void walk(const Rows& rows) const {
    const std::size_t served = std::min({rows.count, rows.room, max_block});
    const std::size_t threads = Workers{game.threads}.count();
    const std::size_t share = (rows.count + threads - 1) / threads;
    rows.sweep(std::min(served, share), [&](const Block& block, Sums& sums) {
      for (const Block& background : background_) {
        TableWalk by_table{block, background, weight_, sums, game, largest_.depth};
        PairWalk by_pairs{block, background, weight_, sums, game.players, largest_};
        for (const WideTree& tree : wide_) {
          const WideTree::Widths tabled = tree.tabled(served, background.rows(), game.has_pairs);
          by_table.add(tree, tabled);
          by_pairs.add(tree, ~tabled);
        }
      }
    });
  }

  std::vector<Block> background_;
  double weight_;        ///< Of each of its rows.
  double baseline_ = 0;  ///< Of all trees but the narrow ones.
  Batches<TableTree> narrow_;
  std::vector<WideTree> wide_;
  Shape largest_{};  ///< Of the wide ones.
};

}  // namespace hxai::kernel
