#pragma once
// Charts place things by percentages, so they fit any width and their text keeps its size.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <hxai/core/calendar.hpp>
#include <hxai/page/html.hpp>

namespace hxai::page {

class Axis {
 public:
  struct Tick {
    double value;
    std::string label;
    bool is_minor = false;  ///< Its label goes where there is no room for it.
  };

  /// From `first` to `last`, which may be the smaller.
  Axis(std::string title, double first, double last, std::vector<Tick> ticks, bool is_log = false)
      : title_{std::move(title)},
        first_{first},
        last_{last},
        ticks_{std::move(ticks)},
        is_log_{is_log} {}

  /// Holds zero and the range, with round ticks.
  static Axis linear(std::string title, double low, double high) {
    low = std::min(low, 0.0);
    high = std::max({high, 0.0, low + 1e-9});
    const double rough = (high - low) / 5.6;
    double step = std::pow(10, std::floor(std::log10(rough)));
    for (const double factor : {2.0, 2.5, 2.0}) step *= step < rough ? factor : 1;
    std::vector<Tick> ticks;
    for (auto at = std::lround(std::ceil(low / step)); static_cast<double>(at) * step <= high;
         ++at) {
      ticks.push_back(tick_at(static_cast<double>(at) * step));
      ticks.back().is_minor = at % 2 != 0 && high - low > 3.5 * step;
    }
    return {std::move(title), low, high, std::move(ticks)};
  }

  static Axis logarithmic(std::string title, double low, double high) {
    low = std::max(low, 1e-12);
    if (high < 1.5 * low) return {std::move(title), low / 2, high * 2, {tick_at(low)}, true};
    const double decades = std::log10(high / low);
    std::vector multiples{1.0, 2.0, 5.0};
    if (decades > 1.5) multiples = {1, 3};
    if (decades > 2.5) multiples = {1};
    std::vector<Tick> ticks;
    for (int power = -12; power <= 12; power += decades > 7 ? 2 : 1) {
      for (const double multiple : multiples) {
        const double value = multiple * std::pow(10, power);
        if (value > 0.999 * low && value < 1.001 * high) ticks.push_back(tick_at(value));
      }
    }
    if (ticks.size() < 2) ticks = {tick_at(low), tick_at(high)};
    return {std::move(title), low, high, std::move(ticks), true};
  }

  static Axis time_of_day(std::string title) {
    std::vector<Tick> ticks;
    for (int hour = 0; hour <= 24; hour += 6)
      ticks.push_back({1.0 * hour, fmt::format("{:02}:00", hour)});
    return {std::move(title), 0, 24, std::move(ticks)};
  }

  /// In days since 1970. It is labelled at the starts of years or months, or else at some days.
  static Axis dates(std::string title, const Period& period) {
    const auto number = [](Day day) { return static_cast<double>(day.time_since_epoch().count()); };
    const auto length = static_cast<int>(period.length().count());
    int months = 12 * (length / 1800 + 1);
    for (const int fewer : {6, 3, 2, 1}) months = length <= 125 * fewer ? fewer : months;
    std::vector<Tick> ticks;
    for (Day day = period.from(); day <= period.to(); day += std::chrono::days{1}) {
      const std::chrono::year_month_day date{day};
      const int month = 12 * int{date.year()} + static_cast<int>(unsigned{date.month()}) - 1;
      if (length < 62 ? (day - period.from()).count() % (length / 4 + 1) == 0
                      : unsigned{date.day()} == 1 && month % months == 0)
        ticks.push_back({number(day), length < 62
                                          ? format_day(day).substr(5)
                                          : format_day(day).substr(0, months < 12 ? 7 : 4)});
    }
    return {std::move(title), number(period.from()), number(period.to()) + 1, std::move(ticks)};
  }

  /// Whole numbers, with at most eight of them labelled.
  static Axis counting(std::string title, int first, int last) {
    const int low = std::min(first, last);
    const int high = std::max({first, last, low + 1});
    std::vector<Tick> ticks;
    for (int at = low; at <= high; at += (high - low) / 8 + 1) ticks.push_back(tick_at(at));
    return {std::move(title), 1.0 * (first > last ? high : low), 1.0 * (first > last ? low : high),
            std::move(ticks)};
  }

  /// From 0 to 100. A value off the axis is put at its end.
  double place(double value) const {
    const auto scaled = [&](double x) { return is_log_ ? std::log(std::max(x, 1e-300)) : x; };
    return 100 * std::clamp((scaled(value) - scaled(first_)) / (scaled(last_) - scaled(first_)),
                            0.0, 1.0);
  }

  const std::string& title() const { return title_; }

  /// For an axis that runs across.
  Html grid() const {
    Html lines;
    for (const auto& tick : ticks_) {
      lines += Html{R"(<line x1="{0:.2f}%" x2="{0:.2f}%" y2="100%" stroke="{1}"/>)",
                    place(tick.value), stroke_of(tick)};
    }
    return lines;
  }

  /// Below a height, for an axis that runs across.
  Html labels(const char* height) const {
    Html texts;
    for (const auto& [value, label, is_minor] : ticks_) {
      texts += Html{R"(<text x="{:.2f}%" y="{}" dy="16" text-anchor="middle"{}>{}</text>)",
                    place(value), height, is_minor ? Html{R"( class="minor")"} : Html{}, label};
    }
    return texts;
  }

  /// Its grid and labels, for an axis that runs up.
  Html upright() const {
    Html marks;
    for (const auto& tick : ticks_) {
      marks += Html{
          R"(<line y1="{0:.2f}%" y2="{0:.2f}%" x2="100%" stroke="{1}"/><text y="{0:.2f}%" dx="-6" dy="4" text-anchor="end">{2}</text>)",
          100 - place(tick.value), stroke_of(tick), tick.label};
    }
    return marks;
  }

 private:
  static Tick tick_at(double value) { return {value, fmt::format("{:.4g}", value)}; }
  static const char* stroke_of(const Tick& tick) { return tick.value == 0 ? "#8a929c" : "#e3e6ea"; }

  std::string title_;
  double first_;
  double last_;
  std::vector<Tick> ticks_;
  bool is_log_;
};

}  // namespace hxai::page
