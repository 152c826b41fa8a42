#pragma once

#include <cstddef>
#include <map>
#include <utility>

#include <hxai/explain/kernel/batches.hpp>
#include <hxai/explain/kernel/cover_walk.hpp>
#include <hxai/explain/kernel/method.hpp>

namespace hxai::kernel {

/// An absent player follows the cover.
class PathDependent final : public Method {
 public:
  explicit PathDependent(Game its_game) : Method{std::move(its_game)} {
    for (const auto& tree : game.model.trees()) {
      if (tree.front().is_leaf()) {
        constant_ += tree.front().value;
      } else if (tree.front().cover == 0) {
        throw InputError{"path-dependent SHAP needs covers, and a tree has none"};
      } else {
        trees_.add(tree, CoverTree::bytes_for(tree));
      }
    }
    trees_.prepare(game.threads,
                   [this](const auto& tree) { return CoverTree{tree, game.players}; });
  }

  double add(const Rows& rows) const override {
    double baseline = constant_;
    trees_.each([&](const auto& batch) {
      Shape largest{};
      std::map<std::size_t, Quadrature> by_width;
      for (const auto& tree : batch) {
        baseline += tree->shape().mean;
        largest.hold(tree->shape());
        by_width.try_emplace(tree->shape().width, tree->shape().width);
      }
      // The levels near a leaf, where most of the work is, then stay in the first-level cache.
      rows.sweep(256, [&](const Block& block, Sums& sums) {
        CoverWalk walk{block, sums, largest};
        for (const auto& tree : batch) walk.add(*tree, by_width.at(tree->shape().width), game.set);
      });
    });
    return baseline;
  }

 private:
  double constant_ = 0;
  Batches<CoverTree> trees_;
};

}  // namespace hxai::kernel
