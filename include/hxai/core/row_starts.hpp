#pragma once

#include <chrono>
#include <cstddef>
#include <vector>

#include <Eigen/Core>

#include <hxai/core/calendar.hpp>
#include <hxai/core/error.hpp>
#include <hxai/core/window.hpp>

namespace hxai {

/// When each row of a dataset began.
struct RowStarts {
  std::vector<Instant> instants{};
  std::vector<std::chrono::local_seconds> local{};    ///< The same, on the zone's clock.
  std::chrono::seconds step = std::chrono::hours{1};  ///< How long a row lasts.

  Eigen::Index size() const { return std::ssize(local); }

  Day day(Eigen::Index row) const {
    return std::chrono::floor<std::chrono::days>(local[static_cast<std::size_t>(row)]);
  }
  std::chrono::seconds time_of_day(Eigen::Index row) const {
    return local[static_cast<std::size_t>(row)] - day(row);
  }

  bool is_weekend(Eigen::Index row) const {
    return std::chrono::weekday{day(row)}.iso_encoding() > 5;
  }

  /// How much of each row lies inside, from 0 to 1.
  Eigen::VectorXd parts_inside(const Window& window) const {
    Eigen::VectorXd parts(size());
    for (Eigen::Index row = 0; row < size(); ++row)
      parts[row] = hours_in(window.overlap(time_of_day(row), step)) / hours_in(step);
    return parts;
  }

  /// Of a value for each row. Throws NoData if no row lies inside.
  double mean_inside(const Window& window, const Eigen::VectorXd& values) const {
    const Eigen::VectorXd parts = parts_inside(window);
    if (parts.sum() == 0)
      throw NoData{"no complete reading lies in the window " + to_string(window)};
    return parts.dot(values) / parts.sum();
  }

  /// The same for each part of the day.
  Eigen::VectorXd by_time(std::chrono::minutes length, const Eigen::VectorXd& values) const {
    Eigen::VectorXd means(whole_day / length);
    for (Eigen::Index part = 0; part < means.size(); ++part)
      means[part] = mean_inside({part * length, (part + 1) * length}, values);
    return means;
  }
};

}  // namespace hxai
