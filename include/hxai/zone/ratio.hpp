#pragma once

#include <cmath>

namespace hxai {

struct Interval {
  double low;
  double high;
};

/// Fieller's interval: the ratios r for which part - r whole could be noise. Both are noised sums,
/// with independent errors that each stay within `margin`, so that difference stays within
/// margin sqrt(1 + r^2). Summing more Laplace terms thins the tails, so this errs on the wide side.
/// It is endless unless the whole can be told from zero.
inline Interval ratio_interval(double part, double whole, double margin) {
  if (whole <= margin) return {-HUGE_VAL, HUGE_VAL};
  const double room = whole * whole - margin * margin;
  const double spread = margin * std::sqrt(part * part + room);
  return {(part * whole - spread) / room, (part * whole + spread) / room};
}

}  // namespace hxai
