#pragma once

#include <concepts>
#include <functional>
#include <optional>
#include <utility>

#include <hxai/household/readings.hpp>
#include <hxai/meter/settings.hpp>

namespace hxai::net {

/// What a household declares of its readings, and a way to them as they are now. That may throw.
struct ReadingsSource {
  /// Gives at least the readings of those days, and adds what their owner should know to the notes.
  using Read = std::function<Readings(const std::optional<Period>& days, meter::Notes& notes)>;

  /// For readings that the program holds. `now` is called on a thread of the box's own process.
  ReadingsSource(Categories declared, TimeZone time_zone, std::function<Readings()> now)
      : ReadingsSource{
            std::move(declared), std::move(time_zone),
            [now = std::move(now)](const auto& /*days*/, meter::Notes& /*none*/) { return now(); },
            false} {}

  /// Takes the categories and the clock from a first call, here and now.
  template <std::invocable Now>
  [[deprecated(
      "a first reading that throws keeps the box offline; give {categories, clock, function}")]]
  ReadingsSource(const Now& now)
      : ReadingsSource{now(), now} {}

  /// For readings that are in files. `read` is called in the process that does the work.
  static ReadingsSource in_files(Categories declared, TimeZone time_zone, Read read) {
    return {std::move(declared), std::move(time_zone), std::move(read), true};
  }

  Categories categories;
  TimeZone clock;
  Read read;
  bool is_in_files;

 private:
  ReadingsSource(Categories declared, TimeZone time_zone, Read reader, bool from_files)
      : categories{std::move(declared)},
        clock{std::move(time_zone)},
        read{std::move(reader)},
        is_in_files{from_files} {}

  ReadingsSource(const Readings& first, std::function<Readings()> now)
      : ReadingsSource{first.categories(), first.timeline().time_zone, std::move(now)} {}
};

}  // namespace hxai::net
