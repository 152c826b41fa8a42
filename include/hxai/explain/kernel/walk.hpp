#pragma once
// Picks the kernel for a tree. A program compiles only those of the kind of SHAP that it uses.

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include <hxai/explain/kernel/deep_interventional.hpp>
#include <hxai/explain/kernel/deep_path.hpp>
#include <hxai/explain/kernel/table_tree.hpp>

namespace hxai::kernel {

/// What all trees of a model share. It outlives their walks.
struct Game {
  Players players;
  InstructionSet set;
  std::vector<Block> background;
};

struct Shape {
  const RegressionTree* tree;
  std::size_t width;        ///< The most players on a path.
  std::size_t table_bytes;  ///< Zero if it gets no tables.
};

/// A tree that is ready for rows.
struct Walk {
  double baseline = 0;
  std::size_t nodes = 0;
  std::size_t pattern_columns = 0;
  /// Adds to the block's sums. A lone leaf has none.
  std::function<void(const Block&, const Columns<Pattern>&)> add{};
};

inline Walk walk_with(std::shared_ptr<const TableTree> tables, const Shape& shape, const Game& game,
                      double baseline) {
  const std::size_t columns = tables->depth() + 1;
  return {
      baseline, shape.tree->size(), columns,
      [tables = std::move(tables), &game](const Block& block, const Columns<Pattern>& patterns) {
        run_on(game.set, *tables, block, patterns);
      }};
}

inline Walk path_dependent_walk(const Shape& shape, const Game& game) {
  const RegressionTree& tree = *shape.tree;
  const double baseline = cover_mean(tree);
  if (shape.width == 0) return {baseline};
  if (shape.table_bytes > 0) {
    return walk_with(std::make_shared<const TableTree>(TablePlan{tree, game.players}, game.set),
                     shape, game, baseline);
  }
  return {baseline, tree.size(), 0,
          [deep = DeepPathTree{tree, game.players, shape.width}, &game](
              const Block& block, const auto& /*patterns*/) { run_on(game.set, deep, block); }};
}

inline Walk interventional_walk(const Shape& shape, const Game& game) {
  const RegressionTree& tree = *shape.tree;
  if (shape.width == 0) return {tree.front().value};
  if (shape.table_bytes > 0) {
    const auto tables =
        std::make_shared<const TableTree>(TablePlan{tree, game.players}, game.background);
    return walk_with(tables, shape, game, tables->background_mean());
  }
  return {background_mean(tree, game.background), tree.size(), 0,
          [shape, &game](const Block& block, const auto& /*patterns*/) {
            DeepInterventionalWalk{*shape.tree, game.players, shape.width, block, game.background}
                .run();
          }};
}

}  // namespace hxai::kernel
