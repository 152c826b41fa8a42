#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <hxai/explain/kernel/block.hpp>
#include <hxai/explain/kernel/quadrature.hpp>

namespace hxai::kernel {

/// Path-dependent SHAP of a tree with too many players on a path for tables. One walk carries the
/// chance of reaching a node down, and the sum of its leaves up, at each quadrature point.
class DeepPathTree {
 public:
  DeepPathTree(const RegressionTree& tree, const Players& players, std::size_t width) {
    const Quadrature quadrature{width};
    count_ = quadrature.points.size();
    points_.resize(padded(count_), 0.5F);
    weights_.resize(padded(count_));
    std::ranges::transform(quadrature.points, points_.begin(),
                           [](double t) { return static_cast<float>(t); });
    std::ranges::transform(quadrature.weights, weights_.begin(),
                           [](double w) { return static_cast<float>(w); });
    std::vector<Edge> path;
    edges_.reserve(tree.size());
    add(tree, players, tree.front(), path);
  }

  template <class Set>
  [[gnu::always_inline]] void run(const Block& block) const {
    // Few rows at a time keep a whole path's numbers in the first-level cache.
    const std::size_t part =
        std::min<std::size_t>(padded(block.rows), depth_ * count_ > 256 ? 16 : 32);
    const Levels walk{{part, depth_ + 1},
                      {part * count_, depth_ + 1},
                      {part * count_, depth_ + 1},
                      {count_, 4 * (depth_ + 1)}};
    std::fill_n(walk.meets[0], part, 1.0F);
    std::fill_n(walk.reach[0], part * count_, 1.0F);
    std::vector<const Edge*> open(depth_ + 1);

    for (std::size_t first = 0; first < block.rows; first += part) {
      const std::size_t rows = std::min(part, block.rows - first);
      std::size_t level = 0;
      for (const Edge& edge : edges_) {
        for (; level >= edge.level; --level)
          ascend<Set>(*open[level], walk, block.sums[open[level]->player] + first, rows, part);
        level = edge.level;
        open[level] = &edge;
        descend<Set>(edge, walk, block.features[edge.test.feature] + first, rows, part);
      }
      for (; level > 0; --level)
        ascend<Set>(*open[level], walk, block.sums[open[level]->player] + first, rows, part);
    }
  }

 private:
  struct Edge {
    Test test;
    bool is_left;
    std::uint32_t level;    ///< Of the node that it leads to.
    std::uint32_t earlier;  ///< The level of the last edge above with the same player, or 0.
    std::uint32_t player;
    float cover;  ///< The part that met the player's conditions before this edge.
    float ratio;  ///< The part of that which takes this edge.
    float value;  ///< Of the leaf that it leads to; 0 if it leads to a split.
  };

  /// Each has a column for each level.
  struct Levels {
    Columns<float> meets;  ///< 1 for a row that meets all conditions so far of that edge's player.
    Columns<float> reach;  ///< By point, then row.
    Columns<float> below;  ///< The same, times value, summed over the leaves below.
    Columns<float> rates;  ///< Four columns a level, by point.
  };

  void add(const RegressionTree& tree, const Players& players, const TreeNode& node,
           std::vector<Edge>& path) {
    for (const bool left : {true, false}) {
      const TreeNode& child = node_at(tree, left ? node.left : node.right);
      Edge edge{Test{node},
                left,
                static_cast<std::uint32_t>(path.size() + 1),
                0,
                static_cast<std::uint32_t>(players.of(node.feature)),
                1,
                static_cast<float>(cover_ratio(tree, node, left)),
                child.is_leaf() ? static_cast<float>(child.value) : 0};
      for (const Edge& above : path) {
        if (above.player != edge.player) continue;
        edge.earlier = above.level;
        edge.cover = above.cover * above.ratio;
      }
      edges_.push_back(edge);
      depth_ = std::max<std::size_t>(depth_, edge.level);
      path.push_back(edge);
      if (!child.is_leaf()) add(tree, players, child, path);
      path.pop_back();
    }
  }

  // At point t a player's factor in the chance is cover (1 - t), plus t if the row meets its
  // conditions. An edge replaces that factor: the row still meets them, now misses, or missed
  // before.
  template <class Set>
  [[gnu::always_inline]] void descend(const Edge& edge, const Levels& walk, const float* values,
                                      std::size_t rows, std::size_t part) const {
    using Floats = typename Set::Floats;
    constexpr std::size_t lanes = sizeof(Floats) / sizeof(float);
    const float after = edge.cover * edge.ratio;
    float* const rates = walk.rates[std::size_t{4} * edge.level];
    const std::size_t stride = padded(count_);
    for (std::size_t point = 0; point < count_; point += lanes) {
      const Floats t = *reinterpret_cast<const Floats*>(&points_[point]);
      const Floats weight = *reinterpret_cast<const Floats*>(&weights_[point]);
      const Floats undo = 1 / (edge.cover * (1 - t) + t);
      const Floats absent = after * (1 - t);
      *reinterpret_cast<Floats*>(rates + point) = (absent + t) * undo;
      *reinterpret_cast<Floats*>(rates + stride + point) = absent * undo;
      // What the player gains through the leaves below, less what its earlier edge credits for
      // them.
      const Floats both = undo / ((absent + t) * (1 - t));
      *reinterpret_cast<Floats*>(rates + 2 * stride + point) =
          weight * both * (1 - t) * (edge.cover - after);
      *reinterpret_cast<Floats*>(rates + 3 * stride + point) = -weight * both * (absent + t);
    }

    const float* before = walk.meets[edge.earlier];
    float* meets = walk.meets[edge.level];
    edge.test.route(
        values, padded(rows), before, meets,
        [left = edge.is_left](float met, bool goes_left) { return goes_left == left ? met : 0; });
    const float* above = walk.reach[edge.level - 1];
    float* reach = walk.reach[edge.level];
    float* below = walk.below[edge.level];
    const float ratio = edge.ratio;
    const float value = edge.value;
    for (std::size_t row = 0; row < rows; row += lanes) {
      const Floats still = *reinterpret_cast<const Floats*>(meets + row);
      const Floats met = *reinterpret_cast<const Floats*>(before + row);
      const Floats missed_before = (1 - met) * ratio;
      for (std::size_t point = 0, at = row, count = count_; point < count; ++point, at += part) {
        const Floats chance =
            *reinterpret_cast<const Floats*>(above + at) *
            (missed_before + still * rates[point] + (met - still) * rates[stride + point]);
        *reinterpret_cast<Floats*>(reach + at) = chance;
        *reinterpret_cast<Floats*>(below + at) = chance * value;
      }
    }
  }

  template <class Set>
  [[gnu::always_inline]] void ascend(const Edge& edge, const Levels& walk, float* sums,
                                     std::size_t rows, std::size_t part) const {
    using Floats = typename Set::Floats;
    const float* if_still = walk.rates[std::size_t{4} * edge.level + 2];
    const float* if_not = walk.rates[std::size_t{4} * edge.level + 3];
    const float* below = walk.below[edge.level];
    float* parent = walk.below[edge.level - 1];
    const float* meets = walk.meets[edge.level];
    const float* before = walk.meets[edge.earlier];
    for (std::size_t row = 0; row < rows; row += sizeof(Floats) / sizeof(float)) {
      Floats gain{};
      Floats loss{};
      for (std::size_t point = 0, at = row, count = count_; point < count; ++point, at += part) {
        const Floats leaves = *reinterpret_cast<const Floats*>(below + at);
        gain += leaves * if_still[point];
        loss += leaves * if_not[point];
        *reinterpret_cast<Floats*>(parent + at) += leaves;
      }
      const Floats still = *reinterpret_cast<const Floats*>(meets + row);
      *reinterpret_cast<Floats*>(sums + row) +=
          still * gain + (*reinterpret_cast<const Floats*>(before + row) - still) * loss;
    }
  }

  std::vector<Edge> edges_;
  std::vector<float> points_;
  std::vector<float> weights_;
  std::size_t count_ = 0;
  std::size_t depth_ = 0;
};

}  // namespace hxai::kernel
