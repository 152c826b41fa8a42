#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <hxai/explain/kernel/table_plan.hpp>

namespace hxai::kernel {

/// A tree with at most six players on a path, as tables. A row then costs one look-up for each
/// player of each table, whichever kind of SHAP filled them.
class TableTree {
 public:
  /// Path-dependent.
  TableTree(TablePlan plan, InstructionSet set) : TableTree{plan} {
    run_on(set, CoverFiller{}, *this, plan.endings);
  }

  /// Interventional. Counting and sums over subsets gain nothing from wider vectors.
  TableTree(TablePlan plan, std::span<const Block> background) : TableTree{plan} {
    std::vector<Counts> counts(plan.endings.size());
    double rows = 0;
    for (const Block& block : background) {
      count(block, counts);
      rows += static_cast<double>(block.rows);
    }
    fill(plan.endings, [&](const Leaf& leaf, std::size_t ending, const Halves& halves,
                           LeafTable& values) {
      ByPattern<double> parts{};
      const double each = 1 / rows;
      for (std::size_t which = 0; which < halves.count; ++which) {
        for (std::size_t low = 0; low < halves.size; ++low) {
          parts[low | halves.missed[which]] += each * counts[ending][which * halves.size + low];
        }
      }
      background_mean_ += leaf.value * parts[0];
      fill_interventional(leaf, parts, values);
    });
  }

  /// An upper bound on the size of its tables.
  static std::size_t bytes_for(const RegressionTree& tree, std::size_t width) {
    return (tree.size() + 1) / 2 * width * padded(std::size_t{1} << width) * sizeof(float);
  }

  double background_mean() const { return background_mean_; }
  std::size_t depth() const { return depth_; }

  /// `patterns` has more columns than the tree is deep, and the first is zero.
  template <class Set>
  [[gnu::always_inline]] void run(const Block& block, const Columns<Pattern>& patterns) const {
    for (const Edge& edge : edges_) {
      const Pattern* found = edge.follow(block, patterns);
      const float* table = tables_[0] + edge.table;
      for (std::size_t player = 0; player < edge.players; ++player, table += edge.table_size()) {
        float* sums = block.sums[edge.player[player]];
        if (block.rows == 1) {  // which would not repay loading a whole table
          sums[0] += table[found[0]];
        } else {
          for (std::size_t line = 0; line < max_patterns; line += max_lanes)
            __builtin_prefetch(table + ahead + line);
          Set::add(table, edge.bits, found, sums, block.rows);
        }
      }
    }
  }

 private:
  /// Tables are read in order, and fetched this many floats early.
  static constexpr std::size_t ahead = 128;
  using Counts = std::array<std::uint32_t, max_patterns>;

  /// How an edge's patterns map to those of one of its leaves: in one piece, or in two halves that
  /// may each set a bit.
  struct Halves {
    std::size_t count;
    std::size_t size;
    std::array<std::size_t, 2> missed;
  };

  struct CoverFiller {
    template <class Set>
    [[gnu::always_inline]] void run(TableTree& tree, const std::vector<Ending>& endings) const {
      tree.fill(endings, [](const Leaf& leaf, std::size_t /*ending*/, const Halves& /*halves*/,
                            LeafTable& values) { fill_path_dependent(leaf, values); });
    }
  };

  /// Takes the plan's edges.
  explicit TableTree(TablePlan& plan)
      : edges_{std::move(plan.edges)},
        tables_{plan.floats + ahead + max_patterns, 1},
        depth_{plan.depth} {}

  void count(const Block& block, std::vector<Counts>& counts) const {
    const Columns<Pattern> patterns{block.rows, depth_ + 1};
    for (auto ending = counts.begin(); const Edge& edge : edges_) {
      const Pattern* found = edge.follow(block, patterns);
      if (edge.players == 0) continue;
      std::uint32_t* seen = (ending++)->data();
      for (std::size_t row = 0; row < block.rows; ++row) ++seen[found[row]];
    }
  }

  /// Adds what `evaluate` gives for each leaf to its edge's table.
  template <class Evaluate>
  [[gnu::always_inline]] void fill(const std::vector<Ending>& endings, const Evaluate& evaluate) {
    for (std::size_t index = 0; const Edge& edge : edges_) {
      if (edge.players == 0) continue;
      const Ending& ending = endings[index];
      const std::size_t leaves = ending.second ? 2 : 1;
      for (std::size_t leaf = 0; leaf < leaves; ++leaf) {
        Halves halves{leaves, (std::size_t{1} << edge.bits) / leaves, {}};
        if (ending.second) halves.missed[1 - leaf] = std::size_t{1} << ending.bit;
        LeafTable values;
        evaluate(leaf == 0 ? ending.first : *ending.second, index, halves, values);
        for (std::size_t part = 0; part < edge.players * leaves; ++part) {
          const std::size_t player = part >> (leaves - 1);
          const std::size_t which = part & (leaves - 1);
          add_half(values[player], halves.missed[which], halves.size,
                   tables_[0] + edge.table + player * edge.table_size() + which * halves.size);
        }
      }
      ++index;
    }
  }

  [[gnu::always_inline]] static void add_half(const ByPattern<float>& values, std::size_t missed,
                                              std::size_t half, float* table) {
    if ((missed & (half - 1)) == 0) {  // the usual case, which needs no gather
      for (std::size_t low = 0; low < half; ++low) table[low] += values[low + missed];
    } else {
      for (std::size_t low = 0; low < half; ++low) table[low] += values[low | missed];
    }
  }

  std::vector<Edge> edges_;
  Columns<float> tables_;
  std::size_t depth_;
  double background_mean_ = 0;
};

}  // namespace hxai::kernel
