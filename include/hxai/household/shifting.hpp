#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>

#include <Eigen/Core>

#include <hxai/core/window.hpp>
#include <hxai/household/features.hpp>

namespace hxai {

/// A load in kW after its use inside `from` is spread evenly over `to` on the same day. The day's
/// least draw cannot wait, so it stays. No energy is gained or lost.
inline Eigen::VectorXd shifted(const Observations& observed, Eigen::VectorXd kw, const Window& from,
                               const Window& to) {
  const Eigen::VectorXd leaving = observed.parts_inside(from);
  const Eigen::VectorXd room = observed.parts_inside(to);
  const auto& days = observed.days;
  for (auto day = days.begin(); day != days.end();) {
    const Eigen::Index first = day - days.begin();
    day = std::find_if(day, days.end(), [&](Day other) { return other != *day; });
    const Eigen::Index rows = day - days.begin() - first;
    const double all_room = room.segment(first, rows).sum();
    if (all_room == 0) continue;

    auto load = kw.segment(first, rows);
    const Eigen::VectorXd moved = leaving.segment(first, rows).array() *
                                  (load.array() - std::max(0.0, load.minCoeff())).max(0.0);
    load += moved.sum() / all_room * room.segment(first, rows) - moved;
  }
  return kw;
}

}  // namespace hxai
