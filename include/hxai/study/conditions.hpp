#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include <Eigen/Core>

#include <hxai/core/calendar.hpp>
#include <hxai/study/dice.hpp>

namespace hxai::study {

/// What all homes of a simulated town share, a value an hour.
struct Conditions {
  Period period;
  Eigen::VectorXd temperature;  ///< Outdoors, in degrees Celsius.
  Eigen::VectorXd price;        ///< Per kWh, from 0.1 to 0.5.

  /// From 0 at midsummer to 1 at midwinter.
  double darkness(Eigen::Index day) const {
    return (1 + std::cos(2 * std::numbers::pi *
                         static_cast<double>(period.from().time_since_epoch().count() + day + 10) /
                         365.2425)) /
           2;
  }

  Eigen::Index days() const { return static_cast<Eigen::Index>(period.length().count()); }
  Eigen::Index hours() const { return 24 * days(); }
  bool is_weekend(Eigen::Index day) const {
    return std::chrono::weekday{period.from() + std::chrono::days{day}}.iso_encoding() > 5;
  }
};

/// A temperate northern year with warm and cold spells, and a price that follows the peaks at
/// 07:00-10:00 and 17:00-22:00 and the cold.
inline Conditions simulate_conditions(const Period& period, Dice dice) {
  constexpr double turn = 2 * std::numbers::pi;
  Conditions conditions{period, {}, {}};
  conditions.temperature.resize(conditions.hours());
  conditions.price.resize(conditions.hours());

  double spell = dice.normal(0, 3);
  double market = 0;
  for (Eigen::Index at = 0; at < conditions.hours(); ++at) {
    const auto hour = static_cast<double>(at % 24);
    const double day = static_cast<double>(24 * period.from().time_since_epoch().count() + at) / 24;
    spell = dice.normal(0.985 * spell, 0.6);
    market = dice.normal(0.9 * market, 0.012);
    const double temperature = 12 - 9 * std::cos(turn * (day - 20) / 365.2425) +
                               5 * std::cos(turn * (hour - 15) / 24) + spell;
    const auto peak = [&](double centre, double width) {
      return std::exp(-std::pow((hour - centre) / width, 2));
    };
    const double demand =
        (conditions.is_weekend(at / 24) ? 0.7 : 1) * (0.14 * peak(8, 1.8) + 0.25 * peak(19, 2.6));
    conditions.temperature[at] = temperature;
    conditions.price[at] =
        std::clamp(0.16 + demand + 0.003 * std::max(0.0, 12 - temperature) + market, 0.1, 0.5);
  }
  return conditions;
}

}  // namespace hxai::study
