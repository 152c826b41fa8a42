#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include <hxai/explain/kernel/instruction_set.hpp>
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
  using AtPoints = std::array<double, together>;

  /// Some points t of a quadrature.
  struct Pass {
    Pass(std::size_t players, std::size_t first) {
      const Quadrature quadrature{players};
      for (std::size_t point = 0; point < together; ++point) {
        const double t = points[point] = quadrature.points[first + point];
        const std::array scales{1 / t, 1 / (t * (1 - t)), 1 / (t * t), 1 / (t * t * (1 - t)),
                                1 / (t * t * (1 - t) * (1 - t))};
        for (std::size_t missed = 0; missed <= max_players; ++missed) {
          const double absent = quadrature.weights[first + point] * std::pow(1 - t, missed);
          for (std::size_t term = 0; term < scales.size(); ++term)
            weights[term][missed][point] = absent * scales[term];
        }
      }
    }

    AtPoints points{};
    /// By term, and by how many players a row misses, which must all be absent.
    std::array<std::array<AtPoints, max_players + 1>, 5> weights{};
  };

  LeafTable(InstructionSet set, bool has_pairs) : set_{set}, terms_(has_pairs ? 5 : 2) {}

  /// `background` has the leaf's value times the part of the background with each pattern.
  void fill(std::span<const double> background) {
    static const std::array<Pass, 3> passes{Pass{2 * together, 0}, Pass{max_players, 0},
                                            Pass{max_players, together}};
    within_.resize(std::max(within_.size(), together * background.size()));
    for (auto& term : terms_) term.assign(background.size(), 0);
    const bool is_narrow = background.size() <= 1U << 2 * together;
    for (const Pass& pass : std::span{passes}.subspan(is_narrow ? 0 : 1, is_narrow ? 1 : 2))
      run_on(set_, *this, &pass, background);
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

  template <class Set>
  [[gnu::always_inline]] void run(const Pass* pass, std::span<const double> background) {
    // A sum over subsets: for each set of players, the background that misses no others, times the
    // chance that those which it misses are present.
    const std::size_t size = background.size();
    // NOLINTBEGIN(modernize-use-auto): it would drop the vector's attributes
    Vector* const within = reinterpret_cast<Vector*>(within_.data());
    const Vector t = *reinterpret_cast<const Vector*>(pass->points.data());
    for (std::size_t set = 0; set < size; set += 2) {
      within[set] = Vector{} + background[set];
      within[set + 1] = background[set] + t * background[set + 1];
      // Each half is joined to the other as soon as it is done, while both are in cache.
      for (std::size_t half = 2, end = set + 2; (end & half) == 0; half *= 2) {
        for (std::size_t with = end - half; with < end; ++with)
          within[with] = within[with - half] + t * within[with];
      }
    }

    for (std::size_t term = 0; term < terms_.size(); ++term) {
      const Vector* weights = reinterpret_cast<const Vector*>(pass->weights[term].data());
      double* sums = terms_[term].data();
      for (std::size_t pattern = 0; pattern < size; ++pattern) {
        const Vector parts = within[size - 1 - pattern] * weights[std::popcount(pattern)];
        sums[pattern] += (parts[0] + parts[2]) + (parts[1] + parts[3]);
      }
    }
    // NOLINTEND(modernize-use-auto)
  }

 private:
  using Vector [[gnu::vector_size(sizeof(AtPoints)), gnu::aligned(8), gnu::may_alias]] = double;

  InstructionSet set_;
  std::vector<double> within_;  ///< By set of players, and then by point.
  /// Integrals of the leaf's worth. A derivative in one player's t has two, and in two's three.
  std::vector<std::vector<double>> terms_;
};

}  // namespace hxai::kernel
