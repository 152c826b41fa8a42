#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <deque>

#include <hxai/meter/energy_grid.hpp>
#include <hxai/meter/trend.hpp>

namespace hxai::meter {

struct CounterFaults {
  std::size_t resets = 0;
  std::size_t jumps = 0;
  std::size_t strays = 0;
};

/// The first later row with another value, or the end.
inline std::size_t next_change(const std::deque<double>& values, std::size_t row) {
  std::size_t next = row + 1;
  while (next < values.size() && (std::isnan(values[next]) || values[next] == values[row])) ++next;
  return next;
}

/// Adds a counter's rises, in kWh. A fall or a jump is a stray reading if the counter comes back,
/// and otherwise a new level. No energy is counted across a new level.
inline CounterFaults add_counter(EnergyGrid& grid, const std::deque<Moment>& times,
                                 const std::deque<double>& values, double to_kwh,
                                 const Resampling& settings) {
  CounterFaults faults;
  double level = missing;
  Moment since{};
  const auto follows = [&](std::size_t row, double from, Moment then) {
    const double rise = to_kwh * values[row] - from;
    const double rounding = 0.005 + 1e-6 * std::abs(from);
    return rise >= -rounding &&
           rise < max_kilowatts *
                      hours_of(std::max<Duration>(times[row] - then, std::chrono::minutes{1}));
  };

  for (std::size_t row = 0; row < times.size(); ++row) {
    const double value = to_kwh * values[row];
    if (std::isnan(value)) continue;
    if (!std::isnan(level) && !follows(row, level, since)) {
      const std::size_t next = next_change(values, row);
      if (next == values.size() || follows(next, level, since)) {
        ++faults.strays;
        row = next - 1;
        continue;
      }
      ++(value < level ? faults.resets : faults.jumps);
      level = missing;
    }
    // Over a longer gap the energy is known but not when it was used, unless there was next to
    // none.
    const Duration gap = times[row] - since;
    const bool idle = value - level <= 0.02 && gap <= settings.longest_gap;
    if (!std::isnan(level) &&
        (idle || 2 * gap < 3 * std::max<Duration>(settings.step, std::chrono::hours{1}))) {
      grid.add(since, times[row], std::max(value - level, 0.0));
    }
    level = value < level ? level : value;
    since = times[row];
  }
  return faults;
}

}  // namespace hxai::meter
