#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include <hxai/explain/ensemble.hpp>

namespace hxai::kernel {

/// The players on the way from a root to a node, in the order of their first splits.
class Path {
 public:
  explicit Path(const Players& players) : players_{&players} {}

  std::size_t size() const { return size_; }
  std::size_t operator[](std::size_t place) const { return player_at_[place]; }

  /// Keeps a split's player on the path for as long as it lives.
  class Step {
   public:
    Step(Path& path, const TreeNode& split)
        : known{path.size_}, place{path.enter(split)}, path_{&path} {}
    Step(const Step&) = delete;
    Step& operator=(const Step&) = delete;
    ~Step() { path_->size_ = known; }

    bool is_new() const { return place == known; }

    std::size_t known;  ///< The players above the split.
    std::size_t place;

   private:
    Path* path_;
  };

 private:
  std::size_t enter(const TreeNode& split) {
    const auto player = static_cast<std::uint32_t>(players_->of(split.feature));
    std::size_t place = size_;
    // It does not stop at a match, as where that is could not be foreseen.
    for (std::size_t at = 0; at < size_; ++at) place = player_at_[at] == player ? at : place;
    player_at_[place] = player;
    size_ = std::max(size_, place + 1);
    return place;
  }

  const Players* players_;
  std::array<std::uint32_t, Ensemble::max_depth> player_at_{};
  std::size_t size_ = 0;
};

/// The part of two siblings' cover that the first has. An empty node has no say, so it halves.
inline double cover_ratio(const TreeNode& child, const TreeNode& sibling) {
  const double both = child.cover + sibling.cover;
  return both > 0 ? child.cover / both : 0.5;
}

struct Shape {
  std::size_t width;  ///< The most players on one path.
  std::size_t depth;
  /// Of the leaves, by cover. Single precision keeps its digits for what differs from this.
  double mean;

  /// Grows to the size of another.
  void hold(const Shape& other) {
    width = std::max(width, other.width);
    depth = std::max(depth, other.depth);
  }
};

inline Shape shape_of(const RegressionTree& tree, const TreeNode& node, Path& path) {
  if (node.is_leaf()) return {path.size(), 0, node.value};
  const Path::Step step{path, node};
  const TreeNode& left_child = node_at(tree, node.left);
  const TreeNode& right_child = node_at(tree, node.right);
  const Shape left = shape_of(tree, left_child, path);
  const Shape right = shape_of(tree, right_child, path);
  return {std::max(left.width, right.width), std::max(left.depth, right.depth) + 1,
          right.mean + cover_ratio(left_child, right_child) * (left.mean - right.mean)};
}

}  // namespace hxai::kernel
