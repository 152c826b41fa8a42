#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include <Eigen/Core>

#include <hxai/explain/ensemble.hpp>
#include <hxai/explain/kernel/instruction_set.hpp>

namespace hxai::kernel {

constexpr std::size_t padded(std::size_t count) {
  return (count + max_lanes - 1) / max_lanes * max_lanes;
}

/// Zeroed columns of one length, each starting on a cache line.
template <class T>
class Columns {
 public:
  Columns(std::size_t length, std::size_t count)
      : stride_{padded(length)}, storage_(stride_ * count + max_lanes) {
    void* first = storage_.data();
    std::size_t space = storage_.size() * sizeof(T);
    first_ = static_cast<T*>(std::align(max_lanes * sizeof(T), 0, first, space));
  }
  Columns(Columns&&) noexcept = default;
  Columns& operator=(Columns&&) noexcept = default;

  T* operator[](std::size_t column) const { return first_ + column * stride_; }

 private:
  std::size_t stride_;
  std::vector<T> storage_;
  T* first_;
};

/// Some rows, held column-wise so that they stay in cache, and their running sums by player.
struct Block {
  template <class Derived>
  Block(const Eigen::DenseBase<Derived>& source, Eigen::Index players)
      : rows{static_cast<std::size_t>(source.rows())},
        features{rows, static_cast<std::size_t>(source.cols())},
        sums{rows, static_cast<std::size_t>(players)} {
    const Eigen::MatrixX<typename Derived::Scalar> copy = source;
    for (Eigen::Index column = 0; column < source.cols(); ++column) {
      float* values = features[static_cast<std::size_t>(column)];
      for (Eigen::Index row = 0; row < source.rows(); ++row)
        values[row] = static_cast<float>(copy(row, column));
    }
  }

  std::size_t rows;
  Columns<float> features;
  Columns<float> sums;
};

/// A split as the kernels need it.
struct Test {
  explicit Test(const TreeNode& node)
      : feature{static_cast<std::uint32_t>(node.feature)},
        threshold{node.threshold},
        missing_goes_left{node.missing_goes_left},
        categorical{node.categories ? &node : nullptr} {}

  /// Sets each row's `below` to `next(above, whether it goes left)`. The number of rows is padded.
  template <class T, class Next>
  [[gnu::always_inline]] void route(const float* __restrict values, std::size_t rows,
                                    const T* __restrict above, T* __restrict below,
                                    const Next& next) const {
    const float limit = threshold;
    if (categorical != nullptr) {
      for (std::size_t row = 0; row < rows; ++row)
        below[row] = next(above[row], categorical->goes_left(values[row]));
      return;
    }
    // NaN fails both comparisons, so the choice of comparison routes it.
    const std::size_t whole = rows / max_lanes * max_lanes;  // which spares the loops a remainder
    if (missing_goes_left) {
      for (std::size_t row = 0; row < whole; ++row)
        below[row] = next(above[row], !(values[row] >= limit));
    } else {
      for (std::size_t row = 0; row < whole; ++row)
        below[row] = next(above[row], values[row] < limit);
    }
  }

  std::uint32_t feature;
  float threshold;
  bool missing_goes_left;
  const TreeNode* categorical;
};

/// The part of a node's cover that goes to one child. An empty node has no say, so it halves.
inline double cover_ratio(const RegressionTree& tree, const TreeNode& node, bool left) {
  const double both = node_at(tree, node.left).cover + node_at(tree, node.right).cover;
  return both > 0 ? node_at(tree, left ? node.left : node.right).cover / both : 0.5;
}

/// The path-dependent baseline.
inline double cover_mean(const RegressionTree& tree, std::int32_t position = 0) {
  const TreeNode& node = node_at(tree, position);
  if (node.is_leaf()) return node.value;
  return cover_ratio(tree, node, true) * cover_mean(tree, node.left) +
         cover_ratio(tree, node, false) * cover_mean(tree, node.right);
}

/// The most players on one path.
inline std::size_t width_of(const RegressionTree& tree, const Players& players,
                            std::vector<Eigen::Index>& path, std::int32_t position = 0) {
  const TreeNode& node = node_at(tree, position);
  if (node.is_leaf()) return path.size();
  const bool is_new = !has_item(path, players.of(node.feature));
  if (is_new) path.push_back(players.of(node.feature));
  const auto width =
      std::max(width_of(tree, players, path, node.left), width_of(tree, players, path, node.right));
  if (is_new) path.pop_back();
  return width;
}

}  // namespace hxai::kernel
