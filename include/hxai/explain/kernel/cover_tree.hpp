#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <hxai/explain/kernel/block.hpp>
#include <hxai/explain/kernel/shape.hpp>

namespace hxai::kernel {

/// A tree's splits in the order of a walk, with all that path-dependent SHAP can know without rows.
class CoverTree {
 public:
  /// Where only one child is a split, that is the first.
  struct Split {
    Test test;
    std::uint32_t player;
    std::uint32_t second = 0;  ///< How far on the second child is. The first comes next.
    std::uint16_t earlier;     ///< The level of the player's last split above, or 0. A root's is 1.
    std::uint8_t splits;       ///< Among its children.
    bool left_is_first;
    float side;   ///< 1 if it is below the first child of that earlier split, and -1 if not.
    float cover;  ///< The part that meets the player's conditions above.
    /// Of that, by child. Neither is zero, so that their signs can tell where a row goes.
    std::array<float, 2> parts;
    std::array<double, 2> leaves;
  };

  static std::size_t bytes_for(const RegressionTree& tree) {
    return sizeof(CoverTree) + tree.size() / 2 * sizeof(Split);
  }

  /// The tree has a split.
  CoverTree(const RegressionTree& tree, const Players& players) {
    splits_.reserve(tree.size() / 2);
    Path path{players};
    std::vector<Condition> conditions;
    shape_.mean = add(tree, tree.front(), 1, path, conditions);
  }

  const Split& root() const { return splits_.front(); }
  const Shape& shape() const { return shape_; }

 private:
  /// The last on a player of the path.
  struct Condition {
    std::uint16_t level = 0;
    float side = 1;
    float cover = 1;
  };

  /// Gives the mean of the node's leaves.
  double add(const RegressionTree& tree, const TreeNode& node, std::uint16_t level, Path& path,
             std::vector<Condition>& conditions) {
    const Path::Step step{path, node};
    shape_.width = std::max(shape_.width, path.size());
    shape_.depth = std::max<std::size_t>(shape_.depth, level);
    conditions.resize(shape_.width);
    const Condition above = step.is_new() ? Condition{} : conditions[step.place];

    const bool left_is_first = !node_at(tree, node.left).is_leaf();
    const TreeNode& first = node_at(tree, left_is_first ? node.left : node.right);
    const TreeNode& second = node_at(tree, left_is_first ? node.right : node.left);
    const double ratio = cover_ratio(first, second);
    const std::array parts{static_cast<float>(std::max(ratio, 1e-15)),
                           static_cast<float>(std::max(1 - ratio, 1e-15))};
    std::array means{first.value, second.value};
    const std::size_t index = splits_.size();
    splits_.push_back({Test{node}, static_cast<std::uint32_t>(path[step.place]), 0, above.level, 0,
                       left_is_first, above.side, above.cover, parts, means});

    for (std::size_t child = 0; child < 2 && !(child == 0 ? first : second).is_leaf(); ++child) {
      ++splits_[index].splits;
      splits_[index].second = static_cast<std::uint32_t>(splits_.size() - index);
      conditions[step.place] = {level, child == 0 ? 1.0F : -1.0F, above.cover * parts[child]};
      means[child] = add(tree, child == 0 ? first : second, static_cast<std::uint16_t>(level + 1),
                         path, conditions);
    }
    conditions[step.place] = above;
    return means[1] + ratio * (means[0] - means[1]);
  }

  std::vector<Split> splits_;
  Shape shape_{};
};

}  // namespace hxai::kernel
