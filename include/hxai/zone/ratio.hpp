#pragma once

#include <algorithm>
#include <cmath>

namespace hxai {

struct Interval {
  double low;
  double high;
};

/// Fieller's interval: the ratios r for which part - r whole could be noise. The part's error stays
/// within `margin`. The whole's has `spread` times its variance, and either includes it or is
/// independent of it. Summing more Laplace terms thins the tails, so this errs on the wide side.
/// It is endless unless the whole can be told from zero.
inline Interval ratio_interval(double part, double whole, double margin, double spread = 1,
                               bool includes = false) {
  const double square = margin * margin;
  const double room = whole * whole - spread * square;
  if (whole <= 0 || room <= 0) return {-HUGE_VAL, HUGE_VAL};
  const double shared = includes ? 1 : 0;
  const double middle = part * whole - shared * square;
  const double reach =
      margin *
      std::sqrt(std::max(0.0, room + spread * part * part - shared * (2 * part * whole - square)));
  return {(middle - reach) / room, (middle + reach) / room};
}

}  // namespace hxai
