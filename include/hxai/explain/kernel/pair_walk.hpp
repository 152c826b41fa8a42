#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include <Eigen/Core>

#include <hxai/explain/kernel/sums.hpp>
#include <hxai/explain/kernel/wide_tree.hpp>

namespace hxai::kernel {

/// Interventional SHAP by one walk for each row. It carries down the background rows whose mix with
/// that row can still reach the node, and drops a branch once there are none.
///
/// A mix reaches a leaf only if the coalition holds every player that the background row misses,
/// which is then needed, and none that the row misses, which is barred.
class PairWalk {
 public:
  /// Each row of the background has that `weight`. There are at most 65,536.
  PairWalk(const Block& rows, const Block& background, double weight, Sums& sums,
           const Players& players, const Shape& largest)
      : rows_{&rows},
        background_{&background},
        sums_{&sums},
        path_{players},
        is_barred_(largest.width),
        lists_{background.rows(), 2 * largest.depth + 1},
        needs_{background.rows(), largest.width},
        needed_(background.rows()),
        gains_(background.rows()),
        order_{Eigen::MatrixXd::Zero(static_cast<Eigen::Index>(largest.width) + 3,
                                     static_cast<Eigen::Index>(largest.width) + 3)} {
    std::iota(lists_[0], lists_[0] + background.rows(), std::uint16_t{0});
    for (Eigen::Index after = 0; after + 2 < order_.rows(); ++after) {
      double chance = weight / static_cast<double>(after + 1);
      for (Eigen::Index before = 0; before + 2 < order_.cols(); ++before) {
        order_(after + 2, before + 2) = chance;
        chance *= static_cast<double>(before + 1) / static_cast<double>(after + before + 2);
      }
    }
  }

  /// Only the leaves of those widths.
  void add(const WideTree& tree, WideTree::Widths widths) {
    tree_ = &tree;
    widths_ = widths;
    for (row_ = 0; row_ < rows_->rows() && tree.has(widths, 0); ++row_) {
      std::ranges::fill(gains_, 0);
      visit(0, 0, {lists_[0], background_->rows()}, 0);
    }
  }

 private:
  /// Rows of the background.
  using Mixes = std::span<const std::uint16_t>;

  /// Gives what the leaves from here down take from each barred player.
  double visit(std::int32_t position, std::size_t level, Mixes mixes, int barred) {
    if (mixes.empty() || !tree_->has(widths_, position)) return 0;
    const TreeNode& node = tree_->node(position);
    if (node.is_leaf()) return add_leaf(node.value, mixes, barred);
    __builtin_prefetch(&tree_->node(node.left));
    __builtin_prefetch(&tree_->node(node.right));
    const Path::Step step{path_, node};
    const bool left = rows_->goes_left(row_, node);
    const std::int32_t own = left ? node.left : node.right;
    const std::int32_t other = left ? node.right : node.left;
    std::uint16_t* needs = needs_[step.place];
    const Mixes parted = going(node, !left, mixes, needs, lists_[2 * level + 1]);
    if (is_barred_[step.place] != 0) {  // so each mix goes its background row's way
      return visit(own, level + 1, going(node, left, mixes, needs, lists_[2 * level + 2]), barred) +
             visit(other, level + 1, parted, barred);
    }

    // Those that part from the row need the player to go its way, and bar it to go the other.
    double gain = 0;
    for (const auto mix : parted) {
      gain -= gains_[mix];
      needs[mix] = 1;
      ++needed_[mix];
    }
    const double own_loss = visit(own, level + 1, mixes, barred);
    for (const auto mix : parted) {
      gain += gains_[mix];
      needs[mix] = 0;
      --needed_[mix];
    }
    is_barred_[step.place] = 1;
    const double loss = visit(other, level + 1, parted, barred + 1);
    is_barred_[step.place] = 0;
    sums_->of(path_[step.place])[row_] += gain - loss;
    return own_loss + loss;
  }

  /// Lists those that go that way, and do not yet need the player. It has no branch on the data, as
  /// none could be foreseen.
  [[gnu::always_inline]] Mixes going(const TreeNode& split, bool left, Mixes mixes,
                                     const std::uint16_t* needs, std::uint16_t* list) const {
    std::size_t count = 0;
    Test{split}.apply(*background_, [&](const auto goes_left) HXAI_IN_KERNEL {
      for (const auto mix : mixes) {
        list[count] = mix;
        count += (goes_left(mix) == left ? 1U : 0U) & ~unsigned{needs[mix]};
      }
    });
    return {list, count};
  }

  /// For a set of players, by how many a mix needs, if `needed` of those are in the set and only
  /// `barred` others are barred.
  const double* chances(int needed, int barred) const { return &order_(2 - needed, 2 + barred); }

  double add_leaf(double value, Mixes mixes, int barred) {
    if (sums_->has_pairs()) add_pairs(value, mixes, barred);
    const double* if_needed = chances(1, barred);
    const double* if_barred = chances(0, barred - 1);
    double loss = 0;
    for (const auto mix : mixes) {
      gains_[mix] += value * if_needed[needed_[mix]];
      loss += if_barred[needed_[mix]];
    }
    return value * loss;
  }

  void add_pairs(double value, Mixes mixes, int barred) const {
    for (std::size_t a = 0; a < path_.size(); ++a) {
      for (std::size_t b = 0; b < a; ++b) {
        const int away = is_barred_[a] + is_barred_[b];
        const double* chance = chances(2 - away, barred - away);
        double sum = 0;
        for (const auto mix : mixes)
          sum += chance[needed_[mix]] * (needs_[a][mix] + needs_[b][mix] + away == 2 ? 1 : 0);
        sums_->of(path_[a], path_[b])[row_] += (away == 1 ? -value : value) * sum;
      }
    }
  }

  const Block* rows_;
  const Block* background_;
  Sums* sums_;
  Path path_;
  std::vector<int> is_barred_;    ///< By place on the path.
  Columns<std::uint16_t> lists_;  ///< Of all mixes, and then two for each level.
  Columns<std::uint16_t> needs_;  ///< By place and mix: 1 if it needs that player.
  // By mix.
  std::vector<std::uint16_t> needed_;
  std::vector<double> gains_;  ///< What the leaves so far gave each player that it then needed.
  /// At (a + 2, b + 2), the weight times a! b! / (a + b + 1)!: the chance that a player comes after
  /// a given others and before b. It is zero for fewer than none.
  Eigen::MatrixXd order_;

  const WideTree* tree_ = nullptr;
  WideTree::Widths widths_ = 0;
  std::size_t row_ = 0;
};

}  // namespace hxai::kernel
