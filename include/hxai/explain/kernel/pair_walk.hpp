#pragma once

#include <cstddef>
#include <cstdint>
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
        places_(largest.width),
        mixes_{background.rows(), largest.depth + 1},
        needs_{background.rows(), largest.depth + 1},
        gains_(background.rows()),
        order_{Eigen::MatrixXd::Zero(static_cast<Eigen::Index>(largest.width) + 3,
                                     static_cast<Eigen::Index>(largest.width) + 3)} {
    for (std::size_t row = 0; row < background.rows(); ++row)
      mixes_[0][row] = {static_cast<std::uint16_t>(row), 0};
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
    for (row_ = 0; row_ < rows_->rows(); ++row_) visit(tree.node(0), 0, background_->rows(), 0);
  }

 private:
  struct Mix {
    std::uint16_t row;  ///< Of the background.
    std::uint16_t needed;
  };

  /// A player on the path.
  struct Place {
    std::size_t level = 0;  ///< Below its last split.
    bool is_barred = false;
  };

  void visit(const TreeNode& node, std::size_t level, std::size_t count, int barred) {
    if (node.is_leaf()) {
      add_leaf(node.value, {mixes_[level], count}, barred);
      return;
    }
    const Path::Step step{path_, node};
    const Place above = step.is_new() ? Place{} : places_[step.place];
    const Test test{node};
    const bool row_goes_left = rows_->goes_left(row_, node);
    for (const bool left : {true, false}) {
      const std::int32_t child = left ? node.left : node.right;
      if (!tree_->has(widths_, child)) continue;
      const Place below{level + 1, above.is_barred || row_goes_left != left};
      places_[step.place] = below;
      if (const std::size_t kept = follow(test, left, {mixes_[level], count}, above, below))
        visit(tree_->node(child), level + 1, kept,
              barred + (below.is_barred && !above.is_barred ? 1 : 0));
    }
    places_[step.place] = above;
  }

  /// How many mixes can take the edge. It has no branch on the data, as none could be foreseen.
  std::size_t follow(const Test& test, bool left, std::span<const Mix> mixes, Place above,
                     Place below) const {
    const std::uint16_t* needed = needs_[above.level];
    std::uint16_t* needs = needs_[below.level];
    Mix* next = mixes_[below.level];
    const unsigned is_barred = below.is_barred ? 1 : 0;
    std::size_t kept = 0;
    test.apply(*background_, [&](const auto goes_left) {
      for (const Mix mix : mixes) {
        const unsigned before = needed[mix.row];
        const unsigned now = before | (goes_left(mix.row) != left ? 1U : 0U);
        needs[mix.row] = static_cast<std::uint16_t>(now);
        next[kept] = {mix.row, static_cast<std::uint16_t>(mix.needed + now - before)};
        kept += 1 - (now & is_barred);
      }
    });
    return kept;
  }

  /// Notes what each mix gives to a set of players, which leaves `needed` fewer that are needed and
  /// only `barred` that are barred, and gives the sum.
  double weigh(std::span<const Mix> mixes, int needed, int barred) {
    const double* chances = &order_(2 - needed, 2 + barred);
    double sum = 0;
    for (double* gain = gains_.data(); const Mix mix : mixes) sum += * gain++ = chances[mix.needed];
    return sum;
  }

  /// Of the mixes that need all these players.
  template <class... Needs>
  double gain_of(std::span<const Mix> mixes, const Needs*... needs) const {
    double sum = 0;
    for (const double* gain = gains_.data(); const Mix mix : mixes)
      sum += *gain++ * (needs[mix.row] & ...);
    return sum;
  }

  const std::uint16_t* needs_of(std::size_t place) const { return needs_[places_[place].level]; }

  void add_leaf(double value, std::span<const Mix> mixes, int barred) {
    const double loss = weigh(mixes, 0, barred - 1);
    weigh(mixes, 1, barred);
    for (std::size_t place = 0; place < path_.size(); ++place) {
      sums_->of(path_[place])[row_] +=
          value * (places_[place].is_barred ? -loss : gain_of(mixes, needs_of(place)));
    }
    if (sums_->has_pairs()) add_pairs(value, mixes, barred);
  }

  void add_pairs(double value, std::span<const Mix> mixes, int barred) {
    const auto each_pair = [&](bool first_is_barred, bool second_is_barred, const auto& gain) {
      for (std::size_t a = 0; a < path_.size(); ++a) {
        if (places_[a].is_barred != first_is_barred) continue;
        for (std::size_t b = 0; b < (first_is_barred == second_is_barred ? a : path_.size()); ++b) {
          if (places_[b].is_barred == second_is_barred)
            sums_->of(path_[a], path_[b])[row_] += value * gain(needs_of(a), needs_of(b));
        }
      }
    };
    const double both_barred = weigh(mixes, 0, barred - 2);
    each_pair(true, true, [&](auto /*a*/, auto /*b*/) { return both_barred; });
    weigh(mixes, 1, barred - 1);
    each_pair(true, false, [&](auto /*a*/, auto b) { return -gain_of(mixes, b); });
    weigh(mixes, 2, barred);
    each_pair(false, false, [&](auto a, auto b) { return gain_of(mixes, a, b); });
  }

  const Block* rows_;
  const Block* background_;
  Sums* sums_;
  Path path_;
  std::vector<Place> places_;
  Columns<Mix> mixes_;            ///< By level.
  Columns<std::uint16_t> needs_;  ///< By level and background row: 1 if it needs that player.
  std::vector<double> gains_;     ///< By mix.
  /// At (a + 2, b + 2), the weight times a! b! / (a + b + 1)!: the chance that a player comes after
  /// a given others and before b. It is zero for fewer than none.
  Eigen::MatrixXd order_;

  const WideTree* tree_ = nullptr;
  WideTree::Widths widths_ = 0;
  std::size_t row_ = 0;
};

}  // namespace hxai::kernel
