#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <utility>

#include <Eigen/Core>

#include <hxai/core/row_starts.hpp>
#include <hxai/core/window.hpp>

namespace hxai {

/// The night, or for a peak that reaches into it, the rest of the day.
inline Window off_peak_for(const Window& peak) {
  const Window night = night_hours();
  if (peak.overlap(night.from(), night.length()).count() == 0) return night;
  return {peak.to() % whole_day, peak.from()};
}

struct Shifted {
  Eigen::VectorXd kw;
  double off_the_peak;  ///< In mean kW inside it.
};

/// A load after its use inside `from` is spread evenly over `to` on the same day. The day's least
/// draw cannot wait, so it stays. No energy is gained or lost.
inline Shifted shifted(const RowStarts& times, Eigen::VectorXd kw, const Window& from,
                       const Window& to) {
  Eigen::VectorXd movable = Eigen::VectorXd::Zero(kw.size());
  const Eigen::VectorXd leaving = times.parts_inside(from);
  const Eigen::VectorXd room = times.parts_inside(to);
  for (Eigen::Index first = 0, end = 0; first < times.size(); first = end) {
    while (end < times.size() && times.day(end) == times.day(first)) ++end;
    const Eigen::Index rows = end - first;
    const double all_room = room.segment(first, rows).sum();
    if (all_room == 0) continue;

    auto load = kw.segment(first, rows);
    movable.segment(first, rows) = (load.array() - std::max(0.0, load.minCoeff())).max(0.0);
    const Eigen::VectorXd moved =
        leaving.segment(first, rows).cwiseProduct(movable.segment(first, rows));
    load += moved.sum() / all_room * room.segment(first, rows) - moved;
  }
  return {std::move(kw), times.mean_inside(from, movable)};
}

}  // namespace hxai
