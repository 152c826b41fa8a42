#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <hxai/core/text.hpp>
#include <hxai/csv/reader.hpp>
#include <hxai/meter/settings.hpp>

namespace hxai::meter {

/// A time as a file gives it.
struct Stamp {
  LocalMoment clock;
  std::optional<std::chrono::seconds> utc_offset{};

  friend bool operator==(const Stamp&, const Stamp&) = default;
};

namespace detail {

class StampParser {
 public:
  explicit StampParser(std::string_view text) : rest_{text} {}

  std::optional<Stamp> parse(DateOrder order) {
    const auto day = date(order);
    if (!day) return std::nullopt;
    if (rest_.empty()) return Stamp{*day};  // spreadsheets drop the time at midnight
    if (!take("Tt ,")) return std::nullopt;
    rest_ = csv::trimmed(rest_);
    return parse_time_on(*day);
  }

  std::optional<Stamp> parse_time_on(Day day) {
    const auto time = time_of_day();
    if (!time) return std::nullopt;
    Stamp stamp{day + *time};
    if (!rest_.empty()) stamp.utc_offset = offset();
    return rest_.empty() && valid_ ? std::optional{stamp} : std::nullopt;
  }

 private:
  bool take(std::string_view any) {
    if (rest_.empty() || std::ranges::find(any, rest_.front()) == any.end()) return false;
    rest_.remove_prefix(1);
    return true;
  }

  bool take_word(std::string_view word) {
    if (rest_.size() < word.size() || (rest_.front() | 0x20) != word.front() ||
        lowercase(rest_.substr(0, word.size())) != word)
      return false;
    rest_ = csv::trimmed(rest_.substr(word.size()));
    return true;
  }

  int number(std::size_t most_digits) {
    int value = 0;
    for (digits_ = 0; digits_ < most_digits && !rest_.empty(); ++digits_) {
      if (rest_.front() < '0' || rest_.front() > '9') break;
      value = 10 * value + (rest_.front() - '0');
      rest_.remove_prefix(1);
    }
    valid_ = valid_ && digits_ > 0;
    return value;
  }

  /// From 1, for an English name or its first three letters; 0 if none comes next.
  int month_name() {
    if (rest_.empty() || rest_.front() < 'A') return 0;
    constexpr std::array<std::string_view, 12> names{
        "january", "february", "march",     "april",   "may",      "june",
        "july",    "august",   "september", "october", "november", "december"};
    for (int month = 1; const auto name : names) {
      if (take_word(name) || take_word(name.substr(0, 3))) return month;
      ++month;
    }
    return 0;
  }

  std::optional<Day> day_of(int year, int month, int day) const {
    const auto date = std::chrono::year{year} / month / day;
    return valid_ && date.ok() ? std::optional{Day{date}} : std::nullopt;
  }

  /// For a date whose year comes last.
  std::optional<Day> with_year(int month, int day) {
    const int year = number(4);
    return digits_ % 2 == 1 ? std::nullopt : day_of(digits_ == 2 ? 2000 + year : year, month, day);
  }

  std::optional<Day> date(DateOrder order) {
    if (const int month = month_name(); month > 0) {
      const int day = number(2);
      take(",");
      return take(" ") ? with_year(month, day) : std::nullopt;
    }
    const int first = number(4);
    const std::size_t first_digits = digits_;
    if (first_digits == 3 || !take("-/. ")) return std::nullopt;
    if (const int month = first_digits <= 2 ? month_name() : 0; month > 0) {
      take("-/");
      return with_year(month, first);
    }
    const int second = number(2);
    if (!take("-/.")) return std::nullopt;
    if (first_digits == 4) return day_of(first, second, number(2));
    return order == DateOrder::dmy ? with_year(second, first) : with_year(first, second);
  }

  std::optional<Duration> time_of_day() {
    int hour = number(2);
    const bool has_minutes = take(":.");
    const int minute = has_minutes ? number(2) : 0;
    const int second = take(":.") ? number(2) : 0;
    int thousandths = 0;
    if (take(".,")) {
      thousandths = number(3);
      for (auto digits = digits_; digits < 3; ++digits) thousandths *= 10;
      rest_.remove_prefix(std::min(rest_.find_first_not_of("0123456789"), rest_.size()));
    }
    rest_ = csv::trimmed(rest_.starts_with("\xE2\x80\xAF") ? rest_.substr(3) : rest_);
    if (const bool pm = take_word("pm"); pm || take_word("am")) {
      if (hour < 1 || hour > 12) return std::nullopt;
      hour = hour % 12 + (pm ? 12 : 0);
    } else if (!has_minutes) {
      return std::nullopt;
    }
    const std::chrono::seconds time{3600 * hour + 60 * minute + second};
    if (minute > 59 || second > 59 || time > std::chrono::hours{24}) return std::nullopt;
    return time + Duration{thousandths};
  }

  std::chrono::seconds offset() {
    if ((take_word("z") || take_word("utc") || take_word("gmt")) && rest_.empty()) return {};
    const int sign = rest_.starts_with('-') ? -1 : 1;
    valid_ = take("+-") && valid_;
    const int hours = number(2);
    const int minutes = take(":") || !rest_.empty() ? number(2) : 0;
    valid_ = valid_ && hours <= 14 && minutes <= 59;
    return std::chrono::minutes{sign * (60 * hours + minutes)};
  }

  std::string_view rest_;
  std::size_t digits_ = 0;  ///< Of the last number.
  bool valid_ = true;
};

}  // namespace detail

/// Reads ISO 8601, day-first or month-first dates with a 12- or 24-hour clock, and Unix times in
/// seconds or milliseconds from 2001 to next year. `order` matters only if the year comes last.
inline std::optional<Stamp> read_stamp(std::string_view cell, DateOrder order) {
  if (const auto stamp = detail::StampParser{cell}.parse(order)) return stamp;
  if (auto unix_time = parse_number<double>(cell)) {
    // Not far ahead, where 2024011500 would be: that is a date and an hour.
    static const auto latest = static_cast<double>(
        Moment{system_now() + std::chrono::years{1}}.time_since_epoch().count());
    if (*unix_time < 1e12) *unix_time *= 1000;
    if (*unix_time >= 1e12 && *unix_time < latest) {
      return Stamp{LocalMoment{Duration{std::llround(*unix_time)}}, std::chrono::seconds{0}};
    }
  }
  return std::nullopt;
}

inline bool is_stamp(std::string_view cell) {
  return read_stamp(cell, DateOrder::dmy) || read_stamp(cell, DateOrder::mdy);
}

/// A date with no time of day.
inline bool is_bare_date(std::string_view cell) {
  return is_stamp(cell) && is_stamp(std::string{cell} + " 0:00");
}

/// Such as "17:00" or "5 PM", as a stamp on the first day of 1970.
inline std::optional<Stamp> read_time_of_day(std::string_view cell) {
  if (cell.find_first_of(":Mm") == std::string_view::npos) return std::nullopt;
  // In "10:00-10:15" the second is an end, not an offset.
  if (const auto start = cell.substr(0, cell.find('-')); std::ranges::count(start, ':') < 2)
    cell = csv::trimmed(start);
  return detail::StampParser{cell}.parse_time_on({});
}

}  // namespace hxai::meter
