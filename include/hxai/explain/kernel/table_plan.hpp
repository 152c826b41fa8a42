#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include <hxai/explain/kernel/block.hpp>
#include <hxai/explain/kernel/leaf_table.hpp>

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
    test.route(block.features[test.feature], padded(block.rows), patterns[depth],
               patterns[depth + 1],
               [left = if_left, right = if_right](Pattern above, bool goes_left) {
                 return above | (goes_left ? left : right);
               });
    return patterns[depth + 1];
  }
};

/// The leaf behind an edge, or two sibling leaves that share one table and so halve the look-ups.
/// The edge's highest bit then says that a row goes right.
struct Ending {
  Leaf first;
  std::optional<Leaf> second;
  std::size_t bit;  ///< Of the player that the last split is on.
};

/// The edges of a tree with at most six players on a path, in the order of a walk.
struct TablePlan {
  std::vector<Edge> edges;
  std::vector<Ending> endings;  ///< Of the edges that have players, in order.
  std::size_t floats = 0;       ///< In all tables.
  std::size_t depth = 0;

  TablePlan(const RegressionTree& tree, const Players& players) {
    edges.reserve(tree.size());
    endings.reserve(tree.size() / 2);
    add(tree, players, tree.front(), {}, 0);
  }

 private:
  struct Path {
    Leaf leaf{};
    std::array<std::uint32_t, max_bits> player{};
  };

  void add(const RegressionTree& tree, const Players& players, const TreeNode& node,
           const Path& above, std::uint32_t level) {
    depth = std::max<std::size_t>(depth, level + 1);
    const std::size_t known = above.leaf.players;
    const auto player = static_cast<std::uint32_t>(players.of(node.feature));
    std::size_t bit = 0;
    while (bit < known && above.player.at(bit) != player) ++bit;
    const auto path_to = [&](bool left) {
      Path path = above;
      path.player.at(bit) = player;
      path.leaf.players = std::max(known, bit + 1);
      path.leaf.cover.at(bit) =
          (bit < known ? path.leaf.cover.at(bit) : 1) * cover_ratio(tree, node, left);
      path.leaf.value = node_at(tree, left ? node.left : node.right).value;
      return path;
    };

    if (node_at(tree, node.left).is_leaf() && node_at(tree, node.right).is_leaf() &&
        known < max_bits) {
      edges.push_back({Test{node}, level, 0, 1 << known});
      end(path_to(true), known + 1, path_to(false).leaf, bit);
      return;
    }
    for (const bool left : {true, false}) {
      const Pattern missed = 1 << bit;
      edges.push_back(left ? Edge{Test{node}, level, 0, missed}
                           : Edge{Test{node}, level, missed, 0});
      const Path path = path_to(left);
      if (const TreeNode& child = node_at(tree, left ? node.left : node.right); child.is_leaf()) {
        end(path, path.leaf.players, std::nullopt, bit);
      } else {
        add(tree, players, child, path, level + 1);
      }
    }
  }

  void end(const Path& path, std::size_t bits, const std::optional<Leaf>& second, std::size_t bit) {
    Edge& edge = edges.back();
    edge.table = static_cast<std::uint32_t>(floats);
    edge.bits = static_cast<std::uint8_t>(bits);
    edge.players = static_cast<std::uint8_t>(path.leaf.players);
    edge.player = path.player;
    floats += edge.players * edge.table_size();
    endings.push_back({path.leaf, second, bit});
  }
};

}  // namespace hxai::kernel
