#pragma once

// "Polynomial Representation" in the VDAF draft.

#include <cstddef>
#include <utility>

#include <hxai/prio3/field.hpp>

namespace hxai::prio3 {

/// Polynomials of degree under n, each held as its values at the powers of the n-th root of unity.
class Lagrange {
 public:
  /// `n` is a power of two, and at least 2.
  explicit Lagrange(std::size_t n)
      : root_{Field128::nth_root(2 * n)},
        n_inverse_{Field128{n}.inverse()},
        nodes_(n, Field128{1}) {
    for (std::size_t at = 1; at < n; ++at) nodes_[at] = nodes_[at - 1] * root_ * root_;
  }

  std::size_t size() const { return nodes_.size(); }

  /// A polynomial's value at `x` is its `dot` with these. Weight i is the product of x less each
  /// other node, times node i over n, which takes no division.
  Vector weights_at(const Field128& x) const {
    Vector weights = nodes_;
    Field128 before = n_inverse_;
    Field128 after{1};
    for (std::size_t up = 0, down = size() - 1; up < size(); ++up, --down) {
      weights[up] *= before;
      before *= x - nodes_[up];
      weights[down] *= after;
      after *= x - nodes_[down];
    }
    return weights;
  }

  /// The last value of a polynomial of degree under n - 1, from the others. Its top coefficient,
  /// which is zero, is in proportion to the `dot` of all values with the nodes.
  Field128 last_value(VectorView others) const {
    return Field128{} - dot(others, nodes_) * nodes_[1];
  }

  /// Its 2n values at the powers of the 2n-th root.
  Vector double_evaluations(const Vector& even) const {
    // With its result read backwards, the transform is its own inverse but for a factor of n.
    Vector shifted = ntt(even);
    std::reverse(shifted.begin() + 1, shifted.end());
    Field128 factor = n_inverse_;
    for (auto& coefficient : shifted) coefficient *= std::exchange(factor, factor * root_);
    const Vector odd = ntt(shifted);

    Vector values(2 * size());
    for (std::size_t at = 0; at < values.size(); ++at)
      values[at] = (at % 2 == 0 ? even : odd)[at / 2];
    return values;
  }

 private:
  /// From coefficients to values, in Stockham's form. After each pass, entry
  /// k * stride + j is value k of the polynomial with every stride-th coefficient from j on.
  Vector ntt(Vector from) const {
    const std::size_t half = size() / 2;
    Vector to(size());
    for (std::size_t count = 1, stride = half; stride > 0; count *= 2, stride /= 2) {
      for (std::size_t k = 0; k < count; ++k) {
        for (std::size_t j = 0; j < stride; ++j) {
          const Field128 even = from[2 * k * stride + j];
          const Field128 odd = from[(2 * k + 1) * stride + j] * nodes_[k * stride];
          to[k * stride + j] = even + odd;
          to[k * stride + j + half] = even - odd;
        }
      }
      from.swap(to);
    }
    return from;
  }

  Field128 root_;  ///< The 2n-th.
  Field128 n_inverse_;
  Vector nodes_;
};

}  // namespace hxai::prio3
