#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <hxai/explain/kernel/block.hpp>

namespace hxai::kernel {

/// A block's rows of the result, which kernels add to. Each function gives a column.
class Sums {
 public:
  /// With `has_pairs`, `values` has a column for each ordered pair of players.
  Sums(Eigen::MatrixXd& values, Eigen::Index first, std::size_t rows, std::size_t players,
       bool has_pairs)
      : values_{values.data() + first},
        stride_{static_cast<std::size_t>(values.rows())},
        rows_{rows},
        players_{players},
        has_pairs_{has_pairs},
        recent_{rows, players},
        terms_(players) {}

  bool has_pairs() const { return has_pairs_; }

  /// For a player's Shapley values.
  double* of(std::size_t player) const {
    return has_pairs_ ? pair(player, player) : values_ + player * stride_;
  }

  /// For the whole of two players' interaction.
  double* of(std::size_t a, std::size_t b) const { return pair(std::min(a, b), std::max(a, b)); }

  /// For one more term of a player's values, in single precision and with padding.
  [[gnu::always_inline]] float* for_term(std::size_t player) {
    if (terms_[player] == max_terms) settle(player);
    ++terms_[player];
    return recent_[player];
  }

  void finish() {
    for (std::size_t player = 0; player < players_; ++player) {
      if (terms_[player] > 0) settle(player);
    }
  }

 private:
  /// So few that their rounding stays under one part in a million, even if it all goes one way.
  static constexpr std::uint8_t max_terms = 32;

  double* pair(std::size_t a, std::size_t b) const {
    return values_ + (a * players_ + b) * stride_;
  }

  [[gnu::always_inline]] void settle(std::size_t player) {
    float* recent = recent_[player];
    double* total = of(player);
    for (std::size_t row = 0; row < rows_; ++row) total[row] += std::exchange(recent[row], 0);
    terms_[player] = 0;
  }

  double* values_;
  std::size_t stride_;
  std::size_t rows_;
  std::size_t players_;
  bool has_pairs_;
  Columns<float> recent_;
  std::vector<std::uint8_t> terms_;
};

/// Once all is summed, each order of a pair gets half of its interaction, and a player's own column
/// keeps the rest of its value.
inline void share_pairs(Eigen::MatrixXd& values, Eigen::Index players) {
  const auto pair = [&](Eigen::Index a, Eigen::Index b) {
    return values.col(a * players + b).data();
  };
  for (Eigen::Index a = 0; a < players; ++a) {
    for (Eigen::Index b = a + 1; b < players; ++b) {
      for (Eigen::Index row = 0; row < values.rows(); ++row) {
        const double half = pair(b, a)[row] = pair(a, b)[row] /= 2;
        pair(a, a)[row] -= half;
        pair(b, b)[row] -= half;
      }
    }
  }
}

}  // namespace hxai::kernel
