#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <string_view>
#include <utility>

#include <hxai/core/text.hpp>

namespace hxai {

/// Enough decimals to show two digits of a half-width.
inline int decimals_for(double half_width) {
  return half_width > 0 ? std::clamp(1 - static_cast<int>(std::floor(std::log10(half_width))), 2, 9)
                        : 4;
}

/// Reads "50W" or "0.05 kW" as kW. A bare number stays as it is, unless it is too large to be meant
/// as kW.
inline double parse_power(std::string_view text) {
  const auto number = text.substr(0, text.find_first_of(" kKwW"));
  const std::string unit =
      lowercase(text.substr(std::min(text.size(), text.find_first_not_of(' ', number.size()))));
  const auto value = parse_number<double>(number);
  if (!value || (unit != "w" && unit != "kw" && !unit.empty()))
    throw InputError{quote(text) + " is not an amount like 50W or 0.05kW"};
  if (unit.empty() && *value >= 10)
    throw InputError{concat("write ", number, "W or ", number, "kW")};
  return unit == "w" ? *value / 1000 : *value;
}

/// How people read some amounts: 23 W for 0.0228 kW, and 31% for a share of 0.31.
class Scale {
 public:
  /// For amounts of up to `largest`, known to within `half_width`.
  Scale(std::string unit, double largest, double half_width)
      : unit_{std::move(unit)}, decimals_{decimals_for(half_width)} {
    if (unit_ == "share") {
      read_as("%", 100, largest, half_width);
    } else if (unit_ == "kW" && largest < 5) {
      read_as("W", 1000, largest, half_width);
    } else if (unit_ == "kW") {
      read_as(largest < 5000 ? "kW" : "MW", largest < 5000 ? 1 : 1e-3, largest, half_width);
    }
  }

  const std::string& unit() const { return unit_; }
  double of(double value) const { return factor_ * value; }
  std::string number(double value) const { return format_fixed(of(value), decimals_); }
  std::string operator()(double value) const {
    return number(value) + (unit_ == "%" ? "" : " ") + unit_;
  }
  std::string range(double low, double high) const { return number(low) + " to " + number(high); }

 private:
  /// Digits go down to a third of the half-width, and the largest amount has at most four.
  void read_as(const char* unit, double factor, double largest, double half_width) {
    unit_ = unit;
    factor_ = factor;
    const double least = std::max({half_width / 3, largest / 1000, 1e-9}) * factor;
    decimals_ = std::max(0, static_cast<int>(std::ceil(-std::log10(least))));
  }

  std::string unit_;
  double factor_ = 1;
  int decimals_;
};

}  // namespace hxai
