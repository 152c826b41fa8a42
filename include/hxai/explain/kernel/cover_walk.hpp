#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

#include <hxai/explain/kernel/cover_tree.hpp>
#include <hxai/explain/kernel/quadrature.hpp>
#include <hxai/explain/kernel/sums.hpp>

namespace hxai::kernel {

/// Path-dependent SHAP for a block of rows; docs/tree-shap.md derives it. At each quadrature point
/// t, one walk carries the chance of reaching a node down, and the mean of its leaves up.
///
/// The first child's chance is its part of the cover, plus a row's lean times the chance that the
/// split's player is present. The lean is what following the row would add to that part.
class CoverWalk {
 public:
  CoverWalk(const Block& block, Sums& sums, const Shape& largest)
      : block_{&block},
        sums_{&sums},
        levels_(largest.depth + 1),
        leans_{block.rows(), levels_.size()},
        reach_{level_size(largest), levels_.size()},
        means_{level_size(largest), levels_.size()},
        shifts_{level_size(largest), sums.has_pairs() ? levels_.size() : 0} {}

  void add(const CoverTree& tree, const Quadrature& quadrature, InstructionSet set) {
    centre_ = tree.shape().mean;
    for (std::size_t done = 0; done < quadrature.points.size(); done += points_) {
      points_ = std::min(max_points, quadrature.points.size() - done);
      for (std::size_t point = 0; point < points_; ++point) {
        t_[point] = static_cast<float>(quadrature.points[done + point]);
        weights_[point] = static_cast<float>(quadrature.weights[done + point]);
      }
      run_on(set, *this, &tree.root(), std::size_t{1}, means_[0]);
    }
  }

  /// Credits the splits from this one down, and writes the mean of their leaves.
  template <class Set>
  [[gnu::always_inline]] void run(const CoverTree::Split* split, std::size_t level, float* mean) {
    if (level == 1) begin<Set>();
    enter(*split, level);
    const auto leaf = [&](std::size_t child) {
      return Leaf{static_cast<float>(split->leaves[child] - centre_)};
    };
    if (split->splits == 0) {
      ascend<Set>(level, leaf(0), leaf(1), mean);
      return;
    }
    reach_first<Set>(level);
    if (sums_->has_pairs()) note_shifts<Set>(level, 0);
    Set::run(*this, split + 1, level + 1, mean);
    if (split->splits == 1) {
      ascend<Set>(level, Subtree{mean}, leaf(1), mean);
      return;
    }
    reach_second<Set>(level);
    if (sums_->has_pairs()) note_shifts<Set>(level, 1);
    Set::run(*this, split + split->second, level + 1, means_[level]);
    ascend<Set>(level, Subtree{mean}, Subtree{means_[level]}, mean);
  }

 private:
  /// Wider trees take several walks.
  static constexpr std::size_t max_points = 8;
  using AtPoints = std::array<float, max_points>;

  /// A split on the way to the node that is visited.
  struct Level {
    const CoverTree::Split* split = nullptr;
    AtPoints present{};  ///< Its player's chance, for a row that has met its conditions above.
    AtPoints slope{};    ///< Of that chance, in t.
  };

  // A child's mean.
  struct Subtree {
    const float* means;
    template <class Set>
    [[gnu::always_inline]] const auto& at(std::size_t index) const {
      return Set::at(means + index);
    }
  };
  struct Leaf {
    float value;
    template <class Set>
    [[gnu::always_inline]] float at(std::size_t /*index*/) const {
      return value;
    }
  };

  std::size_t level_size(const Shape& largest) const {
    return padded(block_->rows()) * std::min(max_points, Quadrature::points_for(largest.width));
  }

  /// Calls `visit(row, point, index)` for each vector of a level's column.
  template <class Set, class Visit>
  [[gnu::always_inline]] void each_vector(const Visit& visit) const {
    const std::size_t points = points_;
    for (std::size_t row = 0, rows = block_->rows(), index = 0; row < rows; row += Set::lanes) {
      for (std::size_t point = 0; point < points; ++point, index += Set::lanes)
        visit(row, point, index);
    }
  }

  /// Calls `use` with the number of points as a constant, so that their factors stay in registers.
  template <std::size_t Points = 1, class Use>
  [[gnu::always_inline]] void with_points(const Use& use) const {
    if (points_ == Points) {
      use(std::integral_constant<std::size_t, Points>{});
    } else if constexpr (Points < max_points) {
      with_points<Points + 1>(use);
    }
  }

  template <class Set>
  [[gnu::always_inline]] void begin() const {
    each_vector<Set>(
        [&, reach = reach_[0]](std::size_t /*row*/, std::size_t point, std::size_t index)
            HXAI_IN_KERNEL { Set::at(reach + index) = typename Set::Floats{} + weights_[point]; });
  }

  [[gnu::always_inline]] void enter(const CoverTree::Split& split, std::size_t level) {
    Level& here = levels_[level];
    here.split = &split;
    const auto [part, rest] = split.parts;
    const auto lean = [left = split.left_is_first ? rest : -part,
                       right = split.left_is_first ? -part : rest](
                          float /*earlier*/, bool is_left) { return is_left ? left : right; };
    if (split.earlier == 0) {
      here.present = t_;
      here.slope.fill(1);
      split.test.route(*block_, leans_[0], leans_[level], lean);
      return;
    }
    const AtPoints t = t_;
    const float cover = split.cover;
    for (std::size_t point = 0; point < max_points; ++point) {
      const float scale = 1 / (cover * (1 - t[point]) + t[point]);
      here.present[point] = t[point] * scale;
      here.slope[point] = cover * scale * scale;
    }
    // A row that went the other way before has no lean. A mask, unlike a choice, is vectorized.
    split.test.route(*block_, leans_[split.earlier], leans_[level],
                     [lean, side = split.side](float earlier, bool is_left) {
                       return std::bit_cast<float>(std::bit_cast<std::int32_t>(lean(0, is_left)) &
                                                   -static_cast<std::int32_t>(earlier * side > 0));
                     });
  }

  template <class Set>
  [[gnu::always_inline]] void reach_first(std::size_t level) const {
    const float part = levels_[level].split->parts[0];
    const AtPoints present = levels_[level].present;
    const float* leans = leans_[level];
    const float* above = reach_[level - 1];
    float* reach = reach_[level];
    with_points([=, rows = block_->rows()](auto points) HXAI_IN_KERNEL {
      for (std::size_t row = 0; row < rows; row += Set::lanes) {
        const typename Set::Floats lean = Set::at(leans + row);
#pragma GCC unroll 8
        for (std::size_t point = 0; point < points.value; ++point) {
          const std::size_t index = row * points + point * Set::lanes;
          Set::at(reach + index) = Set::at(above + index) * (part + lean * present[point]);
        }
      }
    });
  }

  template <class Set>
  [[gnu::always_inline]] void reach_second(std::size_t level) const {
    const float* above = reach_[level - 1];
    float* reach = reach_[level];
    const std::size_t end = (block_->rows() + Set::lanes - 1) / Set::lanes * Set::lanes * points_;
#pragma GCC unroll 2
    for (std::size_t index = 0; index < end; index += Set::lanes)
      Set::at(reach + index) = Set::at(above + index) - Set::at(reach + index);
  }

  template <class Set, class First, class Second>
  [[gnu::always_inline]] void ascend(std::size_t level, First first, Second second, float* mean) {
    if (sums_->has_pairs()) credit_pairs<Set>(level, first, second);
    const float part = levels_[level].split->parts[0];
    const AtPoints present = levels_[level].present;
    const AtPoints slope = levels_[level].slope;
    const float* leans = leans_[level];
    const float* reach = reach_[level - 1];
    float* sums = sums_->for_term(levels_[level].split->player);
    with_points([=, rows = block_->rows()](auto points) HXAI_IN_KERNEL {
      for (std::size_t row = 0; row < rows; row += Set::lanes) {
        const typename Set::Floats lean = Set::at(leans + row);
        typename Set::Floats gain{};
#pragma GCC unroll 8
        for (std::size_t point = 0; point < points.value; ++point) {
          const std::size_t index = row * points + point * Set::lanes;
          const auto other = second.template at<Set>(index);
          const auto gap = first.template at<Set>(index) - other;
          gain += Set::at(reach + index) * (gap * slope[point]);
          if constexpr (std::is_same_v<First, Leaf>) {  // where all but the lean is constant
            Set::at(mean + index) = other + gap * part + lean * (gap * present[point]);
          } else {
            Set::at(mean + index) = other + gap * (part + lean * present[point]);
          }
        }
        Set::at(sums + row) += lean * gain;
      }
    });
  }

  /// How the logarithm of a child's chance moves with its player's t.
  template <class Set>
  [[gnu::always_inline]] void note_shifts(std::size_t level, std::size_t child) const {
    const Level& here = levels_[level];
    const float part = here.split->parts[child];
    const float rest = here.split->parts[1 - child];
    AtPoints if_follows;
    AtPoints if_leaves;
    for (std::size_t point = 0; point < max_points; ++point) {
      if_follows[point] = rest * here.slope[point] / (part + rest * here.present[point]);
      if_leaves[point] = -here.present[point] / (t_[point] * (1 - t_[point]));
    }
    each_vector<Set>(
        [&, side = child == 0 ? 1.0F : -1.0F, leans = leans_[level], shifts = shifts_[level]](
            std::size_t row, std::size_t point, std::size_t index) HXAI_IN_KERNEL {
          const typename Set::Floats lean = Set::at(leans + row) * side;
          const typename Set::Floats none{};
          Set::at(shifts + index) = (lean > 0 ? none + if_follows[point] : none) +
                                    (lean < 0 ? none + if_leaves[point] : none);
        });
  }

  /// The split's interaction with each one above it. It reuses the level's own columns.
  template <class Set, class First, class Second>
  [[gnu::always_inline]] void credit_pairs(std::size_t level, First first, Second second) const {
    const Level& here = levels_[level];
    float* gains = shifts_[level];
    each_vector<Set>([=, slope = here.slope, leans = leans_[level], reach = reach_[level - 1]](
                         std::size_t row, std::size_t point, std::size_t index) HXAI_IN_KERNEL {
      Set::at(gains + index) = Set::at(leans + row) * slope[point] * Set::at(reach + index) *
                               (first.template at<Set>(index) - second.template at<Set>(index));
    });
    const std::size_t rows = block_->rows();
    float* shared = reach_[level];
    for (std::size_t above = 1; above < level; ++above) {
      const std::size_t other = levels_[above].split->player;
      if (other == here.split->player) continue;
      const float* shifts = shifts_[above];
      for (std::size_t row = 0, index = 0, points = points_; row < rows; row += Set::lanes) {
        typename Set::Floats sum{};
        for (std::size_t point = 0; point < points; ++point, index += Set::lanes)
          sum += Set::at(gains + index) * Set::at(shifts + index);
        Set::at(shared + row) = sum;
      }
      double* sums = sums_->of(other, here.split->player);
      for (std::size_t row = 0; row < rows; ++row) sums[row] += shared[row];
    }
  }

  const Block* block_;
  Sums* sums_;
  std::vector<Level> levels_;
  // Each has a column for each level. All but the first go by vector of rows, and then by point.
  Columns<float> leans_;
  Columns<float> reach_;  ///< Of the child that is visited, times the point's weight.
  Columns<float> means_;
  Columns<float> shifts_;

  double centre_ = 0;
  std::size_t points_ = 0;
  AtPoints t_{0.5F, 0.5F, 0.5F, 0.5F, 0.5F, 0.5F, 0.5F, 0.5F};
  AtPoints weights_{};
};

}  // namespace hxai::kernel
