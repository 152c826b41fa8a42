#pragma once

#include <cmath>
#include <compare>
#include <cstdint>
#include <ostream>
#include <string>
#include <string_view>

#include <hxai/core/error.hpp>
#include <hxai/core/inline.hpp>
#include <hxai/core/text.hpp>

namespace hxai {

/// An amount of privacy loss, in whole millionths so that charges add up exactly.
class Epsilon {
 public:
  static constexpr std::int64_t millionths_per_unit = 1'000'000;

  /// Zero: an empty balance. No query or budget takes it.
  constexpr Epsilon() = default;

  /// Rounds down to a millionth. Throws unless the value lies from 0.000001 to 1,000,000.
  HXAI_INLINE explicit Epsilon(double value) {
    // The nudge keeps a decimal such as 0.29, stored as 0.28999..., from losing a millionth.
    const double millionths = std::floor(value * millionths_per_unit + 1e-3);
    if (std::isnan(millionths) || millionths < 1 ||
        millionths > static_cast<double>(largest().millionths_)) {
      throw InputError{"epsilon must be from 0.000001 to 1000000, not " + shortest(value)};
    }
    millionths_ = static_cast<std::int64_t>(millionths);
  }

  static Epsilon parse(std::string_view text) {
    const auto value = parse_number<double>(text);
    if (!value) throw InputError{"epsilon must be a number such as 0.5, not " + quote(text)};
    return Epsilon{*value};
  }

  /// Zero for a negative count: a balance never goes below it.
  static constexpr Epsilon from_millionths(std::int64_t millionths) {
    Epsilon epsilon;
    epsilon.millionths_ = millionths > 0 ? millionths : 0;
    return epsilon;
  }

  static constexpr Epsilon largest() { return from_millionths(1'000'000 * millionths_per_unit); }

  constexpr std::int64_t millionths() const { return millionths_; }
  constexpr double value() const { return static_cast<double>(millionths_) / millionths_per_unit; }

  constexpr Epsilon& operator+=(Epsilon other) { return *this = *this + other; }
  friend constexpr Epsilon operator+(Epsilon a, Epsilon b) {
    return from_millionths(a.millionths_ + b.millionths_);
  }
  friend constexpr Epsilon operator-(Epsilon a, Epsilon b) {
    return from_millionths(a.millionths_ - b.millionths_);
  }
  friend constexpr auto operator<=>(Epsilon, Epsilon) = default;

 private:
  std::int64_t millionths_ = 0;
};

/// Exact, with no trailing zeros: "6.73", "2".
inline std::string to_string(Epsilon epsilon) {
  std::string text = format_fixed(epsilon.value(), 6);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

inline std::ostream& operator<<(std::ostream& out, Epsilon epsilon) {
  return out << to_string(epsilon);
}

}  // namespace hxai
