#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include <hxai/explain/kernel/quadrature.hpp>

namespace hxai::kernel {

/// What one leaf gives the players on its path against a background, for every pattern that a row
/// can have; docs/tree-shap.md derives it. Bit i of a pattern is set if the row misses one of
/// player i's conditions.
class LeafTable {
 public:
  static constexpr std::size_t max_players = 16;
  /// Quadrature points that are worked on at once.
  static constexpr std::size_t together = 4;

  /// `background` has the leaf's value times the part of the background with each pattern.
  void fill(std::span<const double> background, bool has_pairs) {
    static const Quadrature narrow{2 * together};
    static const Quadrature wide{max_players};
    const Quadrature& quadrature = background.size() <= 1U << 2 * together ? narrow : wide;
    worth_.resize(std::max(worth_.size(), background.size()));
    for (std::size_t term = 0; term < (has_pairs ? terms_.size() : 2); ++term)
      terms_[term].assign(background.size(), 0);

    for (std::size_t first = 0; first < quadrature.points.size(); first += together) {
      std::array<AtPoints, 5> weights{};
      AtPoints points{};
      for (std::size_t point = 0; point < together; ++point) {
        const double t = points[point] = quadrature.points[first + point];
        weights[0][point] = quadrature.weights[first + point] / t;
        weights[1][point] = weights[0][point] / (1 - t);
        weights[2][point] = weights[0][point] / t;
        weights[3][point] = weights[1][point] / t;
        weights[4][point] = weights[3][point] / (1 - t);
      }
      mix(background, worth_.data(), points);
      for (std::size_t term = 0; term < (has_pairs ? terms_.size() : 2); ++term)
        integrate(weights[term], terms_[term]);
    }
  }

  /// The Shapley value of the player with that bit.
  double value(std::size_t pattern, std::size_t bit) const {
    return terms_[0][pattern] - terms_[1][pattern | bit];
  }

  /// The whole interaction of two players.
  double value(std::size_t pattern, std::size_t a, std::size_t b) const {
    return terms_[2][pattern] - terms_[3][pattern | a] - terms_[3][pattern | b] +
           terms_[4][pattern | a | b];
  }

 private:
  using AtPoints = std::array<double, together>;

  /// The leaf's expected worth for each pattern, if each player is present with chance t. Where the
  /// row meets a player, a background row that misses needs it present. Where the row misses, the
  /// player must be absent, and the background row must meet it.
  static void mix(std::span<const double> background, AtPoints* worth, const AtPoints t) {
    const std::size_t size = background.size();
    std::size_t bit = 1;
    if (size <= 64) {
      for (std::size_t pattern = 0; pattern < size; ++pattern)
        worth[pattern].fill(background[pattern]);
    } else {  // by halves, which stay in cache
      bit = size / 2;
      mix(background.first(bit), worth, t);
      mix(background.last(bit), worth + bit, t);
    }
    for (; bit < size; bit *= 2) {
      for (std::size_t pattern = bit; pattern < size; pattern = (pattern + 1) | bit) {
        const AtPoints meets = worth[pattern - bit];
        const AtPoints misses = worth[pattern];
        for (std::size_t point = 0; point < together; ++point) {
          worth[pattern - bit][point] = meets[point] + t[point] * misses[point];
          worth[pattern][point] = (1 - t[point]) * meets[point];
        }
      }
    }
  }

  void integrate(const AtPoints weights, std::vector<double>& sums) const {
    for (std::size_t pattern = 0; pattern < sums.size(); ++pattern) {
      const AtPoints& worth = worth_[pattern];
      sums[pattern] += (worth[0] * weights[0] + worth[2] * weights[2]) +
                       (worth[1] * weights[1] + worth[3] * weights[3]);
    }
  }

  std::vector<AtPoints> worth_;
  /// Integrals of the worth. A derivative in one player's t has two, and in two players' three.
  std::array<std::vector<double>, 5> terms_;
};

}  // namespace hxai::kernel
