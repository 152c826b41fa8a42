#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include <Eigen/Core>

#include <hxai/core/error.hpp>
#include <hxai/core/text.hpp>

namespace hxai::study {
namespace detail {

inline void check_comparable(const Eigen::VectorXd& a, const Eigen::VectorXd& b) {
  if (a.size() != b.size() || a.size() == 0) {
    throw InputError{concat("cannot compare ", a.size(), " values with ", b.size())};
  }
}

}  // namespace detail

inline double mean_absolute_error(const Eigen::VectorXd& a, const Eigen::VectorXd& b) {
  detail::check_comparable(a, b);
  return (a - b).cwiseAbs().mean();
}

/// Zero if either vector is zero.
inline double cosine(const Eigen::VectorXd& a, const Eigen::VectorXd& b) {
  detail::check_comparable(a, b);
  const double lengths = a.norm() * b.norm();
  return lengths == 0 ? 0 : a.dot(b) / lengths;
}

/// A cosine of shares says little without this beside it.
inline std::string describe_guess(double cosine_of_equal_shares) {
  return "Guessing equal shares has a cosine of " + format_fixed(cosine_of_equal_shares, 3) + '.';
}

/// From 1 for the smallest. Ties share the mean of their ranks.
inline Eigen::VectorXd ranks(const Eigen::VectorXd& values) {
  return values.unaryExpr([&](double value) {
    return static_cast<double>((values.array() < value).count() +
                               (values.array() <= value).count() + 1) /
           2;
  });
}

/// The correlation of the ranks of the signed values. Zero if either vector is constant.
inline double spearman(const Eigen::VectorXd& a, const Eigen::VectorXd& b) {
  const double middle = static_cast<double>(a.size() + 1) / 2;
  return cosine(ranks(a).array() - middle, ranks(b).array() - middle);
}

/// The fraction of values with the same sign in both.
inline double sign_agreement(const Eigen::VectorXd& a, const Eigen::VectorXd& b) {
  detail::check_comparable(a, b);
  return static_cast<double>((a.array().sign() == b.array().sign()).count()) /
         static_cast<double>(a.size());
}

/// Each value's place, from 0 for the largest. Of equal values, the earlier comes first.
inline std::vector<Eigen::Index> places(const Eigen::VectorXd& values) {
  std::vector<Eigen::Index> found;
  found.reserve(static_cast<std::size_t>(values.size()));
  for (Eigen::Index index = 0; index < values.size(); ++index) {
    found.push_back((values.array() > values[index]).count() +
                    (values.head(index).array() == values[index]).count());
  }
  return found;
}

/// The fraction of the k largest in one that are among the k largest in the other.
inline double top_k_overlap(const Eigen::VectorXd& a, const Eigen::VectorXd& b, Eigen::Index k) {
  detail::check_comparable(a, b);
  if (k < 1) throw InputError{"the top k needs a k of at least 1"};
  const auto in_a = places(a);
  const auto in_b = places(b);
  double shared = 0;
  for (std::size_t index = 0; index < in_a.size(); ++index)
    shared += in_a[index] < k && in_b[index] < k ? 1 : 0;
  return shared / static_cast<double>(std::min(k, a.size()));
}

}  // namespace hxai::study
