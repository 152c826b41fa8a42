#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <deque>

#include <hxai/meter/settings.hpp>

namespace hxai::meter {

/// No home draws or makes more, so a counter that rises faster has jumped.
inline constexpr double max_kilowatts = 100;

/// How a column of energy moves from row to row.
struct Trend {
  std::size_t rises = 0;
  std::size_t falls = 0;
  double largest = 0;

  double previous = missing;
  Moment previous_time{};

  Trend() = default;

  explicit Trend(const std::deque<double>& values) {
    for (const double value : values) add({}, value);
  }

  /// Rows may come newest first.
  void add(Moment time, double value) {
    if (std::isnan(value)) return;
    const double rise = time < previous_time ? previous - value : value - previous;
    rises += rise > 0 ? 1 : 0;
    falls += rise < 0 ? 1 : 0;
    largest = std::max(largest, previous = value);
    previous_time = time;
  }

  /// Interval energy falls about as often as it rises.
  bool only_rises(double to_kwh) const {
    return rises >= 50 * falls && rises >= (largest * to_kwh >= max_kilowatts ? 2U : 12U);
  }
  /// Such as a counter that starts again each day.
  bool mostly_rises() const { return rises >= 12 && rises >= 8 * falls; }
};

}  // namespace hxai::meter
