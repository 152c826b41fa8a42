#pragma once

#include <chrono>
#include <optional>
#include <utility>

#include <hxai/core/calendar.hpp>
#include <hxai/core/error.hpp>
#include <hxai/meter/stamp.hpp>

namespace hxai::meter {

/// Turns a series' stamps into instants. The order in which they come tells apart the two passes
/// through the hour that repeats when clocks go back.
class WallClock {
 public:
  /// The end of an interval may be the very moment at which the clocks jump.
  explicit WallClock(std::optional<TimeZone> zone, bool marks_ends = false)
      : zone_{std::move(zone)}, marks_ends_{marks_ends} {}

  Moment resolve(const Stamp& stamp) {
    if (stamp.utc_offset) {
      check_offset(*stamp.utc_offset);
      return face_of(stamp) - *stamp.utc_offset;
    }
    const auto previous = std::exchange(previous_, stamp.clock);
    if (const Day day = std::chrono::floor<std::chrono::days>(stamp.clock); day != day_) {
      offsets_ = offsets_around(day);
      day_ = day;
    }
    const Moment earlier = face_of(stamp) - offsets_.first;
    const Moment later = face_of(stamp) - offsets_.second;
    if (earlier == later || !shows(earlier, stamp) || !shows(later, stamp)) {
      repeating_ = false;
      if (earlier == later || shows(earlier, stamp)) return earlier;
      if (shows(later, stamp)) return later;
      if (marks_ends_ && shows(earlier - Duration{1}, {stamp.clock - Duration{1}})) return earlier;
      throw InputError{"the clocks skipped this time in " + zone_->name() +
                       R"(; if the file keeps another clock, set "timezone")"};
    }

    if (!std::exchange(repeating_, true)) {
      newest_first_ = previous && *previous > stamp.clock;
      second_pass_ = false;
    } else if (newest_first_ ? stamp.clock >= *previous : stamp.clock <= *previous) {
      second_pass_ = true;
    }
    return second_pass_ == newest_first_ ? earlier : later;
  }

  /// The end of an interval: of the instants that the stamp may mean, the first after its start.
  Moment first_after(Moment start, const Stamp& end) const {
    if (end.utc_offset) return face_of(end) - *end.utc_offset;
    const auto [before, after] = offsets_around(std::chrono::floor<std::chrono::days>(end.clock));
    const Moment earlier = face_of(end) - before;
    const Moment later = face_of(end) - after;
    return earlier > start && (shows(earlier, end) || !shows(later, end)) ? earlier : later;
  }

 private:
  using Offsets = std::pair<std::chrono::seconds, std::chrono::seconds>;

  /// Offsets that keep falling are the ends of ranges, as in "2024-03-01 10:00-10:15".
  void check_offset(std::chrono::seconds offset) {
    falling_offsets_ = offset < std::exchange(last_offset_, offset) ? falling_offsets_ + 1 : 0;
    if (falling_offsets_ > 2)
      throw InputError{"it looks like a range of times; put its start in a column of its own"};
  }

  static Moment face_of(const Stamp& stamp) { return Moment{stamp.clock.time_since_epoch()}; }

  std::chrono::seconds offset_at(Instant instant) const {
    return zone_->local(instant).time_since_epoch() - instant.time_since_epoch();
  }

  Offsets offsets_around(Day day) const {
    if (!zone_) throw InputError{R"(the time has no UTC offset; set "timezone")"};
    return {offset_at(as_date(day) - std::chrono::days{1}),
            offset_at(as_date(day) + std::chrono::days{2})};
  }

  bool shows(Moment moment, const Stamp& stamp) const {
    return moment + offset_at(std::chrono::floor<std::chrono::seconds>(moment)) == face_of(stamp);
  }

  std::optional<TimeZone> zone_;
  bool marks_ends_;
  std::optional<Day> day_;
  Offsets offsets_{};
  std::chrono::seconds last_offset_{};
  int falling_offsets_ = 0;
  std::optional<LocalMoment> previous_;
  bool repeating_ = false;
  bool newest_first_ = false;
  bool second_pass_ = false;
};

}  // namespace hxai::meter
