#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include <Eigen/Core>

#include <hxai/explain/ensemble.hpp>
#include <hxai/explain/kernel/instruction_set.hpp>

namespace hxai::kernel {

constexpr std::size_t padded(std::size_t count) {
  return (count + max_lanes - 1) / max_lanes * max_lanes;
}

/// Zeroed columns of one length, each starting on a cache line.
template <class T>
class Columns {
 public:
  Columns(std::size_t length, std::size_t count)
      : stride_{padded(length)}, storage_(stride_ * count + max_lanes) {
    void* first = storage_.data();
    std::size_t space = storage_.size() * sizeof(T);
    first_ = static_cast<T*>(std::align(max_lanes * sizeof(T), 0, first, space));
  }
  Columns(Columns&&) noexcept = default;
  Columns& operator=(Columns&&) noexcept = default;

  T* operator[](std::size_t column) const { return first_ + column * stride_; }

 private:
  std::size_t stride_;
  std::vector<T> storage_;
  T* first_;
};

/// Some rows as a model reads them, held column-wise so that they stay in cache.
class Block {
 public:
  Block(const Eigen::MatrixXd& source, const Inputs& inputs)
      : rows_{static_cast<std::size_t>(source.rows())},
        is_single_{inputs.precision == Precision::float32},
        floats_{rows_, is_single_ ? static_cast<std::size_t>(source.cols()) : 0},
        doubles_{rows_, is_single_ ? 0 : static_cast<std::size_t>(source.cols())} {
    is_single_ ? fill(floats_, source, inputs) : fill(doubles_, source, inputs);
  }

  std::size_t rows() const { return rows_; }

  /// Calls `use` with a feature's values, which are floats or doubles.
  template <class Use>
  [[gnu::always_inline]] void with_column(std::size_t feature, const Use& use) const {
    is_single_ ? use(floats_[feature]) : use(doubles_[feature]);
  }

  bool goes_left(std::size_t row, const TreeNode& split) const {
    const auto feature = static_cast<std::size_t>(split.feature);
    return split.goes_left(is_single_ ? floats_[feature][row] : doubles_[feature][row]);
  }

 private:
  template <class T>
  static void fill(const Columns<T>& columns, const Eigen::MatrixXd& source, const Inputs inputs) {
    for (Eigen::Index column = 0; column < source.cols(); ++column) {
      T* values = columns[static_cast<std::size_t>(column)];
      for (Eigen::Index row = 0; row < source.rows(); ++row)
        values[row] = static_cast<T>(inputs.read(source(row, column)));
    }
  }

  std::size_t rows_;
  bool is_single_;
  Columns<float> floats_;
  Columns<double> doubles_;
};

/// A split as the kernels need it.
class Test {
 public:
  explicit Test(const TreeNode& node)
      : threshold_{node.threshold},
        unusual_{node.categories || node.zero_is_missing ? &node : nullptr},
        feature_{static_cast<std::uint32_t>(node.feature)},
        missing_goes_left_{node.missing_goes_left} {}

  /// Calls `use` with a function from a row to whether it goes left, which has no needless branch.
  template <class Use>
  [[gnu::always_inline]] void apply(const Block& block, const Use& use) const {
    block.with_column(feature_, [&]<class Value>(const Value* values) HXAI_IN_KERNEL {
      const auto limit = static_cast<Value>(threshold_);
      if (unusual_ != nullptr) {
        use([values, node = unusual_](std::size_t row) { return node->goes_left(values[row]); });
      } else if (missing_goes_left_) {  // NaN fails both comparisons, so their choice routes it
        use([=](std::size_t row) { return !(values[row] >= limit); });
      } else {
        use([=](std::size_t row) { return values[row] < limit; });
      }
    });
  }

  /// Sets each row's `below` to `next(above, whether it goes left)`, padding included.
  template <class T, class Next>
  [[gnu::always_inline]] void route(const Block& block, const T* above, T* below,
                                    const Next next) const {
    apply(block, [above, below, next, rows = padded(block.rows())](const auto goes_left)
                     HXAI_IN_KERNEL { route_rows(goes_left, rows, above, below, next); });
  }

 private:
  template <class GoesLeft, class T, class Next>
  [[gnu::always_inline]] static void route_rows(const GoesLeft goes_left, std::size_t rows,
                                                const T* __restrict above, T* __restrict below,
                                                const Next next) {
    const std::size_t whole = rows / max_lanes * max_lanes;  // which spares the loop a remainder
    for (std::size_t row = 0; row < whole; ++row) below[row] = next(above[row], goes_left(row));
  }

  double threshold_;
  const TreeNode* unusual_;
  std::uint32_t feature_;
  bool missing_goes_left_;
};

}  // namespace hxai::kernel
