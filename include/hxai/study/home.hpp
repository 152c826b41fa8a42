#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <hxai/core/categories.hpp>
#include <hxai/study/conditions.hpp>
#include <hxai/study/dice.hpp>

namespace hxai::study {

/// The paper's seven appliances, in the order of a simulated home's columns.
inline Categories appliances() {
  return {"heating", "fridge", "fan", "oven", "washing machine", "dryer", "cooler"};
}

/// The law by which one load follows one cause: its mean kW in each hour, were the household out or
/// asleep, and were it in.
struct Response {
  std::string_view category;
  std::string_view cause;
  Eigen::MatrixX2d kw;
};

struct Home {
  Eigen::MatrixXd kwh;  ///< A row an hour, a column a category.
  std::vector<Response> responses{};
  std::vector<bool> is_in{};  ///< And awake, in each hour.
};

namespace detail {

/// One household: what it owns, when it is in, and what it then does. Times are in hours.
class HomeSimulation {
 public:
  HomeSimulation(const Conditions& conditions, const Dice& dice, bool has_one_meter)
      : conditions_{&conditions},
        dice_{dice},
        kwh_{Eigen::MatrixXd::Zero(conditions.hours(), 7)},
        has_one_meter_{has_one_meter} {}

  Home run() && {
    run_fridge();
    if (dice_.chance(0.7)) run_heating();
    if (dice_.chance(0.5)) run_when_warm(fan, "fan", 19, dice_.uniform(0.03, 0.08));
    if (dice_.chance(0.3)) run_when_warm(cooler, "cooler", 22, size_ * dice_.uniform(0.5, 0.9));
    if (dice_.chance(0.92)) run_oven();
    if (dice_.chance(0.9)) run_laundry(dice_.chance(0.65));
    if (has_one_meter_) run_unmetered();
    Home home{std::move(kwh_), std::move(responses_)};
    for (Eigen::Index at = 0; at < home.kwh.rows(); ++at) home.is_in.push_back(in_and_awake(at));
    return home;
  }

 private:
  enum Column : std::uint8_t { heating, fridge, fan, oven, washer, dryer, cooler };

  bool in_and_awake(Eigen::Index at) const {
    const auto hour = static_cast<double>(at % 24);
    if (conditions_->is_weekend(at / 24)) return hour >= wakes_ + 1;
    const bool at_work = commutes_ && hour >= wakes_ + 2 && hour < 17;
    return hour >= wakes_ && hour < 23 && !at_work;
  }

  /// A steady draw that starts some hours into a day.
  void cycle(Column column, Eigen::Index day, double start, double length, double kw) {
    const double from = static_cast<double>(24 * day) + start;
    const double to = std::min(from + length, static_cast<double>(kwh_.rows()));
    for (auto at = static_cast<Eigen::Index>(from); static_cast<double>(at) < to; ++at) {
      const auto hour = static_cast<double>(at);
      kwh_(at, column) += kw * std::max(0.0, std::min(to, hour + 1) - std::max(from, hour));
    }
  }

  /// A load whose mean is `law(hour, is_in)`, and which strays from that by up to a part of it.
  Eigen::VectorXd respond(std::string_view category, std::string_view cause, double stray,
                          const auto& law) {
    Response& response =
        responses_.emplace_back(Response{category, cause, Eigen::MatrixX2d(kwh_.rows(), 2)});
    Eigen::VectorXd kw(kwh_.rows());
    for (Eigen::Index at = 0; at < kw.size(); ++at) {
      response.kw(at, 0) = law(at, false);
      response.kw(at, 1) = law(at, true);
      kw[at] = response.kw(at, in_and_awake(at) ? 1 : 0) *
               (stray > 0 ? dice_.uniform(1 - stray, 1 + stray) : 1);
    }
    return kw;
  }

  void run_fridge() {
    const double kw = dice_.uniform(0.04, 0.09);
    kwh_.col(fridge) = respond("fridge", "weather", 0.3, [&](Eigen::Index at, bool is_in) {
      return kw * (1 + 0.01 * (conditions_->temperature[at] - 12) + (is_in ? 0.15 : 0));
    });
  }

  /// The thermostat is set back at night and when nobody is in, so it runs most in the morning.
  void run_heating() {
    const double kw_per_degree = size_ * dice_.uniform(0.12, 0.22);
    const double threshold = dice_.uniform(17, 20);
    kwh_.col(heating) = respond("heating", "weather", 0.15, [&](Eigen::Index at, bool is_in) {
      return kw_per_degree *
             std::max(0.0, threshold - (is_in ? 0 : 3) - conditions_->temperature[at]);
    });
  }

  void run_when_warm(Column column, std::string_view name, double threshold, double kw) {
    threshold += dice_.uniform(-2, 2);
    kwh_.col(column) = respond(name, "weather", 0, [&](Eigen::Index at, bool is_in) {
      return is_in ? kw * std::clamp((conditions_->temperature[at] - threshold) / 4, 0.0, 1.0) : 0;
    });
  }

  /// Lights that follow the season, and in some homes a load that gives way to price. All is then
  /// one column.
  void run_unmetered() {
    const double lights = size_ * dice_.uniform(0.1, 0.3);
    const double kw_per_price = dice_.chance(0.3) ? dice_.uniform(1, 3) : 0;
    Eigen::VectorXd kw = kwh_.rowwise().sum();
    kw += respond(unmetered_category, "season", 0.2, [&](Eigen::Index at, bool is_in) {
      return is_in ? lights * conditions_->darkness(at / 24) : 0;
    });
    kw += respond(unmetered_category, "price", 0.1, [&](Eigen::Index at, bool /*is_in*/) {
      return kw_per_price * (0.5 - conditions_->price[at]);
    });
    kwh_ = kw;
  }

  /// Dinner on most days, which is what makes the oven the town's evening peak driver.
  void run_oven() {
    const double kw = std::sqrt(size_) * dice_.uniform(1.7, 2.3);
    const double dinner = dice_.uniform(17.3, 19.3);
    const double habit = dice_.uniform(0.7, 1);
    for (Eigen::Index day = 0; day < conditions_->days(); ++day) {
      if (conditions_->is_weekend(day) && dice_.chance(0.4)) {
        cycle(oven, day, dice_.uniform(11, 13), 0.8, kw);
      }
      const double start = dice_.normal(dinner, 0.4);
      if (dice_.chance(habit)) cycle(oven, day, start, dice_.uniform(0.7, 1.5), kw);
    }
  }

  /// Some sub-metered homes watch the price, and put a wash off to the night when it is high.
  void run_laundry(bool has_dryer) {
    const double loads_a_day = size_ * dice_.uniform(0.45, 0.75);
    const bool watches_price = dice_.chance(0.2) && !has_one_meter_;
    for (Eigen::Index day = 0; day < conditions_->days(); ++day) {
      const bool weekend = conditions_->is_weekend(day);
      if (!dice_.chance(loads_a_day * (weekend ? 1.4 : 0.85))) continue;
      double start = commutes_ && !weekend ? dice_.uniform(17, 18.5) : dice_.uniform(9, 17);
      if (watches_price && conditions_->price[24 * day + static_cast<Eigen::Index>(start)] > 0.3) {
        start = dice_.uniform(22, 24);
      }
      cycle(washer, day, start, 1.5, dice_.uniform(0.6, 1));
      if (has_dryer && dice_.chance(0.75))
        cycle(dryer, day, start + 1.7, 1.2, dice_.uniform(1.6, 2.4));
    }
  }

  const Conditions* conditions_;
  Dice dice_;
  Eigen::MatrixXd kwh_;
  bool has_one_meter_;
  std::vector<Response> responses_;
  double size_ = std::exp(dice_.normal(0, 0.25));
  bool commutes_ = dice_.chance(0.65);
  double wakes_ = dice_.uniform(5.5, 7.5);
};

}  // namespace detail

/// It has a column for each appliance, or only one.
inline Home simulate_home(const Conditions& conditions, const Dice& dice,
                          bool has_one_meter = false) {
  return detail::HomeSimulation{conditions, dice, has_one_meter}.run();
}

}  // namespace hxai::study
