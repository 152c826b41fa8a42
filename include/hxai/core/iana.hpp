#pragma once
// Opt-in: needs Abseil. Link hxai::timezones.

#include <chrono>
#include <string>

#include <absl/time/time.h>

#include <hxai/core/calendar.hpp>
#include <hxai/core/error.hpp>
#include <hxai/core/text.hpp>

namespace hxai {

/// The clock of a zone in the system's time zone database, such as "Europe/Oslo".
inline TimeZone iana_time_zone(const std::string& name) {
  // Abseil would also take a file's path or "localtime", which differ from machine to machine.
  const bool is_portable = !name.starts_with('/') && name != "localtime" &&
                           name.find_first_of(".:") == std::string::npos;
  absl::TimeZone zone;
  if (!is_portable || !absl::LoadTimeZone(name, &zone)) {
    throw InputError{"unknown time zone " + quote(name) + "; use a name like UTC or Europe/Oslo"};
  }
  return {name, [zone](Instant instant) {
            const auto time = absl::FromUnixSeconds(instant.time_since_epoch().count());
            return std::chrono::seconds{zone.At(time).offset};
          }};
}

}  // namespace hxai
