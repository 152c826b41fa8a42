#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <hxai/explain/ensemble.hpp>

namespace hxai::kernel {

/// The players on the way from a root to a node, in the order of their first splits.
class Path {
 public:
  explicit Path(const Players& players)
      : players_{&players}, place_of_(static_cast<std::size_t>(players.count())) {}

  std::size_t size() const { return size_; }
  std::size_t operator[](std::size_t place) const { return player_at_[place]; }

  /// Keeps a split's player on the path for as long as it lives.
  class Step {
   public:
    [[gnu::always_inline]] Step(Path& path, const TreeNode& split)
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
  [[gnu::always_inline]] std::size_t enter(const TreeNode& split) {
    const auto player = static_cast<std::uint32_t>(players_->of(split.feature));
    std::uint32_t& place = place_of_[player];  // stale unless the path agrees
    if (place >= size_ || player_at_[place] != player) {
      place = static_cast<std::uint32_t>(size_++);
      player_at_[place] = player;
    }
    return place;
  }

  const Players* players_;
  std::vector<std::uint32_t> place_of_;
  std::vector<std::uint32_t> player_at_ = std::vector<std::uint32_t>(Ensemble::max_depth);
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
