#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <vector>

#include <hxai/explain/ensemble.hpp>
#include <hxai/explain/explainer.hpp>
#include <hxai/study/dice.hpp>

inline int roll(hxai::study::Dice& dice, Eigen::Index sides) {
  return static_cast<int>(dice.bits() % static_cast<std::uint64_t>(sides));
}

/// Thresholds and values are small whole numbers, so that ties are common.
inline std::int32_t grow(hxai::RegressionTree& tree, hxai::study::Dice& dice, int features,
                         int depth) {
  const auto at = tree.size();
  tree.push_back(
      {.value = dice.uniform(-5, 5), .cover = dice.chance(0.05) ? 0 : dice.uniform(1, 9)});
  if (depth > 0 && dice.chance(0.8)) {
    hxai::TreeNode split{roll(dice, features), static_cast<double>(roll(dice, 5)),
                         grow(tree, dice, features, depth - 1),
                         grow(tree, dice, features, depth - 1), dice.chance(0.5)};
    split.cover =
        1e-9 + hxai::node_at(tree, split.left).cover + hxai::node_at(tree, split.right).cover;
    if (dice.chance(0.2)) split.categories = {roll(dice, 5), roll(dice, 5)};
    split.zero_is_missing = dice.chance(0.1);
    tree[at] = split;
  }
  return static_cast<std::int32_t>(at);
}

inline hxai::Ensemble random_ensemble(hxai::study::Dice& dice, int features, int depth) {
  std::vector<hxai::RegressionTree> trees(static_cast<std::size_t>(1 + roll(dice, 4)));
  for (auto& tree : trees) grow(tree, dice, features, depth);
  return {trees,
          features,
          dice.uniform(-1, 1),
          hxai::Link::identity,
          {dice.chance(0.5) ? hxai::Precision::float32 : hxai::Precision::float64}};
}

inline Eigen::MatrixXd random_rows(hxai::study::Dice& dice, int rows, int features) {
  Eigen::MatrixXd matrix(rows, features);
  for (double& value : matrix.reshaped()) {
    value = dice.chance(0.1) ? std::numeric_limits<double>::quiet_NaN() : roll(dice, 5);
  }
  return matrix;
}

/// Shapley's formula, over every coalition. A coalition is a bit for each player.
inline Eigen::VectorXd shapley_by_enumeration(Eigen::Index players,
                                              const std::function<double(unsigned)>& worth) {
  Eigen::VectorXd values = Eigen::VectorXd::Zero(players);
  const auto factorial = [](Eigen::Index n) {
    return n < 0 ? 0 : std::tgamma(static_cast<double>(n + 1));
  };
  for (unsigned coalition = 0; coalition < 1U << players; ++coalition) {
    const Eigen::Index size = std::popcount(coalition);
    const double value = worth(coalition) / factorial(players);
    for (Eigen::Index player = 0; player < players; ++player) {
      values[player] += (coalition >> player & 1U) != 0
                            ? value * factorial(size - 1) * factorial(players - size)
                            : -value * factorial(size) * factorial(players - size - 1);
    }
  }
  return values;
}

/// As Lundberg, Erion and Lee define them: half of what one player's presence adds to the other's
/// value in the game of the rest. A player keeps what is left of its value.
inline Eigen::MatrixXd interactions_by_enumeration(Eigen::Index players,
                                                   const std::function<double(unsigned)>& worth) {
  Eigen::MatrixXd pairs = Eigen::MatrixXd::Zero(players, players);
  for (Eigen::Index a = 0; a < players && players > 1; ++a) {
    const unsigned own = 1U << a;
    const Eigen::VectorXd others = shapley_by_enumeration(players - 1, [&](unsigned rest) {
      const unsigned coalition = (rest & (own - 1)) | (rest & ~(own - 1)) << 1;
      return (worth(coalition | own) - worth(coalition)) / 2;
    });
    for (Eigen::Index b = 0; b < others.size(); ++b) pairs(a, b < a ? b : b + 1) = others[b];
  }
  const Eigen::VectorXd kept = shapley_by_enumeration(players, worth) - pairs.rowwise().sum();
  pairs.diagonal() = kept;
  return pairs;
}

/// The mean prediction when the coalition's columns come from `row` and the rest from the
/// background.
inline double interventional_worth(const hxai::Ensemble& model, const Eigen::RowVectorXd& row,
                                   Eigen::MatrixXd background, const hxai::Players& players,
                                   unsigned coalition) {
  for (Eigen::Index column = 0; column < row.size(); ++column) {
    if ((coalition >> players.of(column) & 1U) != 0)
      background.col(column).setConstant(row[column]);
  }
  return model.predict(background).mean();
}

/// The mean prediction when the coalition follows `row` and other players follow the cover.
inline double path_worth(const hxai::RegressionTree& tree, const Eigen::RowVectorXd& row,
                         const hxai::Players& players, unsigned coalition, std::int32_t at = 0) {
  const hxai::TreeNode& node = hxai::node_at(tree, at);
  if (node.is_leaf()) return node.value;
  const auto below = [&](std::int32_t child) {
    return path_worth(tree, row, players, coalition, child);
  };
  if ((coalition >> players.of(node.feature) & 1U) != 0) {
    return below(node.goes_left(row[node.feature]) ? node.left : node.right);
  }
  const double left = hxai::node_at(tree, node.left).cover;
  const double right = hxai::node_at(tree, node.right).cover;
  if (left + right == 0) return (below(node.left) + below(node.right)) / 2;
  return (left * below(node.left) + right * below(node.right)) / (left + right);
}
