#pragma once
// What one leaf gives each player on its path, for every pattern. docs/explanations.md derives
// both.

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include <hxai/explain/kernel/instruction_set.hpp>
#include <hxai/explain/kernel/quadrature.hpp>

namespace hxai::kernel {

inline constexpr std::size_t max_patterns = std::size_t{1} << max_bits;
template <class T>
using ByPattern = std::array<T, max_patterns>;

/// Bit i of a pattern is set if the row misses one of player i's conditions.
struct Leaf {
  double value;
  std::size_t players;
  std::array<double, max_bits>
      cover;  ///< The part of the cover that meets each player's conditions.
};

/// By player, then pattern.
using LeafTable = std::array<ByPattern<float>, max_bits>;

inline const Quadrature& table_quadrature() {
  static const Quadrature quadrature{max_bits};
  return quadrature;
}

/// By player, then pattern: 1 if the pattern meets that player's conditions.
inline constexpr LeafTable meets = [] {
  LeafTable table{};
  for (std::size_t player = 0; player < max_bits; ++player) {
    for (std::size_t pattern = 0; pattern < max_patterns; ++pattern) {
      table[player][pattern] = (pattern >> player & 1) == 0 ? 1 : 0;
    }
  }
  return table;
}();

[[gnu::always_inline]] inline void fill_path_dependent(const Leaf& leaf, LeafTable& table) {
  constexpr std::size_t points = (max_bits + 1) / 2;
  const Quadrature& quadrature = table_quadrature();
  const std::size_t patterns = (((std::size_t{1} << leaf.players) - 1) / max_lanes + 1) * max_lanes;
  std::array<ByPattern<float>, points> reach;  // the weighted chance of the leaf, at each point
  std::array<std::array<float, points>, max_bits> gain{};
  std::array<float, points> loss{};
  for (std::size_t point = 0; point < points; ++point) {
    const auto t = static_cast<float>(quadrature.points[point]);
    reach[point].fill(static_cast<float>(leaf.value * quadrature.weights[point]));
    for (std::size_t player = 0; player < leaf.players; ++player) {
      const float absent = static_cast<float>(leaf.cover[player]) * (1 - t);
      for (std::size_t pattern = 0; pattern < patterns; ++pattern)
        reach[point][pattern] *= absent + t * meets[player][pattern];
      gain[player][point] = static_cast<float>(1 - leaf.cover[player]) / (absent + t);
    }
    loss[point] = -1 / (1 - t);
  }
  for (std::size_t player = 0; player < leaf.players; ++player) {
    for (std::size_t pattern = 0; pattern < patterns; ++pattern) {
      float gained = 0;
      float lost = 0;
      for (std::size_t point = 0; point < points; ++point) {
        gained += reach[point][pattern] * gain[player][point];
        lost += reach[point][pattern] * loss[point];
      }
      table[player][pattern] =
          meets[player][pattern] * gained + (1 - meets[player][pattern]) * lost;
    }
  }
}

/// For a pattern with b bits set, at each point t: t^b, and w (1 - t)^(b - 1) / t.
struct PatternWeights {
  static constexpr std::size_t points = (max_bits + 1) / 2;
  using AtPoints = std::array<double, points + 1>;  // the spare one fills a vector

  PatternWeights() {
    const Quadrature& quadrature = table_quadrature();
    for (std::size_t point = 0; point < points; ++point) {
      const double t = quadrature.points[point];
      rest[point] = 1 - t;
      for (std::size_t pattern = 0; pattern < max_patterns; ++pattern) {
        needed[pattern][point] = std::pow(t, std::popcount(pattern));
        barred[pattern][point] =
            quadrature.weights[point] * std::pow(1 - t, std::popcount(pattern) - 1) / t;
      }
    }
  }

  std::array<AtPoints, max_patterns> needed{};
  std::array<AtPoints, max_patterns> barred{};
  AtPoints rest{};
};

/// `background` is the part of the background that has each pattern.
[[gnu::always_inline]] inline void fill_interventional(const Leaf& leaf,
                                                       const ByPattern<double>& background,
                                                       LeafTable& table) {
  static const PatternWeights weights;
  const std::size_t patterns = std::size_t{1} << leaf.players;
  // A sum over subsets: for each set of players, the background that needs no others.
  std::array<PatternWeights::AtPoints, max_patterns> within;
  for (std::size_t pattern = 0; pattern < patterns; ++pattern) {
    for (std::size_t point = 0; point <= PatternWeights::points; ++point) {
      within[pattern][point] = leaf.value * background[pattern] * weights.needed[pattern][point];
    }
  }
  for (std::size_t bit = 1; bit < patterns; bit *= 2) {
    for (std::size_t set = bit; set < patterns; set = (set + 1) | bit) {
      const auto without = within[set ^ bit];
      for (std::size_t point = 0; point <= PatternWeights::points; ++point)
        within[set][point] += without[point];
    }
  }

  ByPattern<double> with;
  ByPattern<double> without;
  for (std::size_t pattern = 0; pattern < patterns; ++pattern) {
    with[pattern] = without[pattern] = 0;
    for (std::size_t point = 0; point < PatternWeights::points; ++point) {
      const double term = within[patterns - 1 - pattern][point] * weights.barred[pattern][point];
      without[pattern] += term;
      with[pattern] += term * weights.rest[point];
    }
  }
  for (std::size_t player = 0; player < leaf.players; ++player) {
    for (std::size_t pattern = 0; pattern < patterns; ++pattern) {
      table[player][pattern] =
          static_cast<float>(with[pattern] - without[pattern | std::size_t{1} << player]);
    }
  }
}

}  // namespace hxai::kernel
