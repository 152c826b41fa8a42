#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include <hxai/explain/kernel/block.hpp>
#include <hxai/explain/kernel/shape.hpp>

namespace hxai::kernel {

/// One edge of a walk through a tree. It updates the rows' patterns, and at a leaf has a table.
struct Edge {
  Test test;
  std::uint32_t depth;  ///< Patterns go from this column to the next.
  Pattern if_left;      ///< The bit to set for a row that goes left.
  Pattern if_right;
  std::uint32_t table = 0;
  std::uint8_t bits = 0;
  std::uint8_t players = 0;  ///< None unless it ends at a leaf.
  std::array<std::uint32_t, max_bits> player{};

  std::size_t table_size() const { return padded(std::size_t{1} << bits); }

  [[gnu::always_inline]] const Pattern* follow(const Block& block,
                                               const Columns<Pattern>& patterns) const {
    test.route(block, patterns[depth], patterns[depth + 1],
               [left = if_left, right = if_right](Pattern above, bool goes_left) {
                 return above | (goes_left ? left : right);
               });
    return patterns[depth + 1];
  }
};

/// The leaf behind an edge, or two sibling leaves that share one table and so halve the look-ups.
/// The edge's highest bit then says that a row goes right.
struct Ending {
  double first;
  std::optional<double> second;
  std::size_t bit;  ///< Of the player that the last split is on.
};

/// The edges of a tree with at most six players on a path, in the order of a walk.
struct TablePlan {
  std::vector<Edge> edges;
  std::vector<Ending> endings;  ///< Of the edges that have players, in order.
  std::size_t floats = 0;       ///< In all tables.
  Shape shape;

  TablePlan(const RegressionTree& tree, const Players& players) {
    Path path{players};
    shape = shape_of(tree, tree.front(), path);
    edges.reserve(tree.size());
    endings.reserve(tree.size() / 2);
    add(tree, tree.front(), path, 0);
  }

 private:
  void add(const RegressionTree& tree, const TreeNode& node, Path& path, std::uint32_t level) {
    const Path::Step step{path, node};
    const TreeNode& left = node_at(tree, node.left);
    const TreeNode& right = node_at(tree, node.right);
    if (left.is_leaf() && right.is_leaf() && step.known < max_bits) {
      edges.push_back({Test{node}, level, 0, 1 << step.known});
      end(path, step.known + 1, {left.value, right.value, step.place});
      return;
    }
    const Pattern missed = 1 << step.place;
    for (const TreeNode* child : {&left, &right}) {
      edges.push_back(child == &left ? Edge{Test{node}, level, 0, missed}
                                     : Edge{Test{node}, level, missed, 0});
      if (child->is_leaf()) {
        end(path, path.size(), {child->value, std::nullopt, step.place});
      } else {
        add(tree, *child, path, level + 1);
      }
    }
  }

  void end(const Path& path, std::size_t bits, const Ending& ending) {
    Edge& edge = edges.back();
    edge.table = static_cast<std::uint32_t>(floats);
    edge.bits = static_cast<std::uint8_t>(bits);
    edge.players = static_cast<std::uint8_t>(path.size());
    for (std::size_t place = 0; place < path.size(); ++place)
      edge.player.at(place) = static_cast<std::uint32_t>(path[place]);
    floats += edge.players * edge.table_size();
    endings.push_back(ending);
  }
};

}  // namespace hxai::kernel
