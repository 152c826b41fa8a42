#pragma once

#include <algorithm>
#include <chrono>
#include <string>

#include <Eigen/Core>

#include <hxai/core/canonical.hpp>
#include <hxai/core/hours.hpp>
#include <hxai/core/row_starts.hpp>
#include <hxai/core/window.hpp>

namespace hxai {

/// The times that a question is about: chosen hours if there are any, and else a daily window.
struct When {
  Window window = evening_peak();
  Hours hours{};

  Parameters parameters() const {
    if (hours.empty()) return {{"window", to_string(window)}};
    return {{"hours", hours.written()}};
  }

  static When from(const Parameters& given) {
    if (given.list("hours").empty()) return {Window::parse(given.text("window"))};
    return {.hours = Hours::parse(given.list("hours"))};
  }

  /// Values are measured against the day's mean, so a window also tells of the hours outside it.
  /// A request counts the same for chosen hours, as that takes its period.
  std::chrono::minutes granularity() const {
    if (!hours.empty()) return hours.own_fineness().shortest;
    return std::min(window.length(), whole_day - window.length());
  }

  /// A daily window of that length, around this one's middle or from the first chosen hour.
  Window widened(std::chrono::minutes length) const {
    const auto start =
        hours.empty() ? (window.from() + window.length() / 2 - length / 2 + whole_day) % whole_day
                      : hours.first_time();
    return {start, (start + length) % whole_day};
  }

  /// Of a value for each row. Throws NoData if no row lies in those times.
  double mean(const RowStarts& times, const Eigen::VectorXd& values) const {
    if (hours.empty()) return times.mean_inside(window, values);
    double sum = 0;
    double chosen = 0;
    for (Eigen::Index row = 0; const Instant start : times.instants) {
      const double part = hours_in(hours.overlap(start, start + times.step));
      sum += part * values[row++];
      chosen += part;
    }
    if (chosen == 0) throw NoData{"no complete reading lies in the chosen hours"};
    return sum / chosen;
  }
};

/// "17:00-21:00", or "10 chosen hours".
inline std::string to_string(const When& when) {
  if (when.hours.empty()) return to_string(when.window);
  const double hours = hours_in(when.hours.length());
  return concat(hours, hours == 1 ? " chosen hour" : " chosen hours");
}

}  // namespace hxai
