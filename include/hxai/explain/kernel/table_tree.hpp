#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <hxai/explain/kernel/leaf_table.hpp>
#include <hxai/explain/kernel/sums.hpp>
#include <hxai/explain/kernel/table_plan.hpp>

namespace hxai::kernel {

/// Interventional SHAP of a tree with at most six players on a path, as tables that are kept. A row
/// then costs one look-up for each player of each table.
class TableTree {
 public:
  /// A background row has that `weight`.
  TableTree(TablePlan plan, std::span<const Block> background, double weight, InstructionSet set)
      : edges_{std::move(plan.edges)},
        tables_{plan.floats + ahead + max_patterns, 1},
        depth_{plan.shape.depth},
        baseline_{plan.shape.mean} {
    const double centre = plan.shape.mean;
    std::vector<Counts> counts(plan.endings.size());
    for (const Block& block : background) count(block, counts);
    LeafTable values{set, false};
    for (std::size_t index = 0; const Edge& edge : edges_) {
      if (edge.players == 0) continue;
      const auto& [first, second, bit] = plan.endings[index];
      const std::size_t missed = second ? std::size_t{1} << bit : 0;
      add_leaf(edge, (first - centre) * weight, {0, missed}, counts[index], values);
      if (second) add_leaf(edge, (*second - centre) * weight, {missed, 0}, counts[index], values);
      ++index;
    }
  }

  /// An upper bound on its size.
  static std::size_t bytes_for(const RegressionTree& tree, std::size_t width) {
    const std::size_t floats = (tree.size() + 1) / 2 * width * padded(std::size_t{1} << width);
    return sizeof(TableTree) + tree.size() * sizeof(Edge) +
           (floats + ahead + max_patterns + max_lanes) * sizeof(float);
  }

  double baseline() const { return baseline_; }
  std::size_t depth() const { return depth_; }

  /// `patterns` has more columns than the tree is deep, and the first is zero.
  template <class Set>
  [[gnu::always_inline]] void run(const Block* block, const Columns<Pattern>* patterns,
                                  Sums* all_sums) const {
    const std::size_t rows = block->rows();
    for (const Edge& edge : edges_) {
      const Pattern* found = edge.follow(*block, *patterns);
      const float* table = tables_[0] + edge.table;
      for (std::size_t player = 0; player < edge.players; ++player, table += edge.table_size()) {
        float* sums = all_sums->for_term(edge.player[player]);
        if (rows == 1) {  // which would not repay loading a whole table
          sums[0] += table[found[0]];
        } else {
          for (std::size_t line = 0; line < max_patterns; line += max_lanes)
            __builtin_prefetch(table + ahead + line);
          Set::add(table, edge.bits, found, sums, rows);
        }
      }
    }
  }

 private:
  /// Tables are read in order, and fetched this many floats early.
  static constexpr std::size_t ahead = 128;
  using Counts = std::array<std::uint32_t, max_patterns>;

  void count(const Block& block, std::vector<Counts>& counts) const {
    const Columns<Pattern> patterns{block.rows(), depth_ + 1};
    for (auto ending = counts.begin(); const Edge& edge : edges_) {
      const Pattern* found = edge.follow(block, patterns);
      if (edge.players == 0) continue;
      std::uint32_t* seen = (ending++)->data();
      for (std::size_t row = 0, rows = block.rows(); row < rows; ++row) ++seen[found[row]];
    }
  }

  /// Where siblings share the edge, a row that goes left or right misses what `missed` says.
  void add_leaf(const Edge& edge, double value, std::array<std::size_t, 2> missed,
                const Counts& counts, LeafTable& values) {
    const std::size_t size = std::size_t{1} << edge.bits;
    const std::size_t side = missed[0] == missed[1] ? size : size / 2;
    std::array<std::size_t, max_patterns> own;  // the leaf's pattern for each of the edge's
    std::array<double, max_patterns> background{};
    for (std::size_t pattern = 0; pattern < size; ++pattern) {
      own[pattern] = (pattern & (side - 1)) | missed[pattern < side ? 0 : 1];
      background[own[pattern]] += value * counts[pattern];
    }
    baseline_ += background[0];
    values.fill(std::span{background}.first(std::size_t{1} << edge.players));
    for (std::size_t player = 0; player < edge.players; ++player) {
      float* table = tables_[0] + edge.table + player * edge.table_size();
      for (std::size_t pattern = 0; pattern < size; ++pattern)
        table[pattern] += static_cast<float>(values.value(own[pattern], std::size_t{1} << player));
    }
  }

  std::vector<Edge> edges_;
  Columns<float> tables_;
  std::size_t depth_;
  double baseline_;
};

}  // namespace hxai::kernel
