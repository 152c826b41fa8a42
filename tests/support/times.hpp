#pragma once

#include <chrono>
#include <string_view>

#include <hxai/core/hours.hpp>

inline hxai::Instant utc(std::string_view day, int hour) {
  return hxai::as_date(hxai::parse_day(day)) + std::chrono::hours{hour};
}

/// One unbroken run, in UTC.
inline hxai::Hours::Span run_of(std::string_view day, int hour, int hours) {
  return {utc(day, hour), utc(day, hour + hours)};
}
