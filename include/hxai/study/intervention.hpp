#pragma once
// What a programme aimed at one appliance does to a zone's peak and bills.

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#include <Eigen/Core>

#include <hxai/household/repertoire.hpp>
#include <hxai/household/shifting.hpp>
#include <hxai/study/dice.hpp>
#include <hxai/study/oracle.hpp>

namespace hxai::study {

/// A more efficient appliance, used as before.
struct Upgrade {
  double saving = 0.3;  ///< Of its energy.
};

/// The appliance waits out the peak, and all its off-peak use is cheaper.
struct Shift {
  Window off_peak = night_hours();
  double discount = 0.2;
};

struct Intervention {
  std::variant<Shift, Upgrade> measure{};
  double take_up = 0.5;  ///< The chance that a household joins.
  Window peak = evening_peak();
  Cost prices{};
  std::optional<Period> period{};
  std::uint64_t seed = 1;  ///< Decides who joins: the same households, whatever the target.

  void check() const {
    const auto* shift = std::get_if<Shift>(&measure);
    for (const double part :
         {take_up, shift ? shift->discount : std::get<Upgrade>(measure).saving}) {
      if (std::isnan(part) || part < 0 || part > 1) {
        throw InputError{"a take-up, saving or discount is from 0 to 1, not " + shortest(part)};
      }
    }
    if (shift) check_apart(peak, shift->off_peak);
  }
};

inline std::string to_string(const Intervention& intervention) {
  const auto* shift = std::get_if<Shift>(&intervention.measure);
  return percent(intervention.take_up) + " of households " +
         (shift
              ? concat("move the target from ", to_string(intervention.peak), " to ",
                       to_string(shift->off_peak), ", for a discount of ", percent(shift->discount))
              : concat("upgrade the target, which then uses ",
                       percent(std::get<Upgrade>(intervention.measure).saving), " less"));
}

/// Of the average household.
struct Demand {
  Eigen::VectorXd by_hour = Eigen::VectorXd::Zero(24);  ///< kW
  double peak = 0;                                      ///< The mean kW inside the peak window.
  double bill = 0;                                      ///< A day.

  void add(const Demand& other, double weight) {
    by_hour += weight * other.by_hour;
    peak += weight * other.peak;
    bill += weight * other.bill;
  }
};

/// A zone before an intervention, and after it for each possible target.
struct Effects {
  Intervention intervention;
  Categories categories;
  Demand before{};
  std::vector<Demand> after = std::vector<Demand>(categories.size());
  Eigen::VectorXd mean_kw = Eigen::VectorXd::Zero(std::ssize(after));  ///< Of each category.

  void add(const Effects& other, double weight) {
    before.add(other.before, weight);
    for (std::size_t target = 0; target < after.size(); ++target) {
      after[target].add(other.after[target], weight);
    }
    mean_kw += weight * other.mean_kw;
  }
};

namespace detail {

/// The household's days over again, the same but for the target.
inline Effects effects_on(const Readings& readings, const Intervention& plan, bool joins) {
  const Dataset data = observe(readings, {.period = plan.period, .model = plan.prices});
  const RowStarts& times = data.times;
  Eigen::MatrixXd kw(times.size(), readings.kwh().cols());
  for (Eigen::Index column = 0; const auto& category : readings.categories().names())
    kw.col(column++) = data.feature_of(category);
  const Eigen::VectorXd total = kw.rowwise().sum();
  const Eigen::VectorXd prices = data.feature_of(price_player);
  const auto demand_of = [&](const Eigen::VectorXd& load, const Eigen::VectorXd& billed) {
    return Demand{times.by_time(std::chrono::hours{1}, load), times.mean_inside(plan.peak, load),
                  24 * billed.cwiseProduct(prices).mean()};
  };

  Effects effects{plan, readings.categories(), demand_of(total, total)};
  effects.mean_kw = kw.colwise().mean();
  for (Eigen::Index target = 0; auto& after : effects.after) {
    const Eigen::VectorXd own = kw.col(target++);
    if (!joins) {
      after = effects.before;
    } else if (const auto* shift = std::get_if<Shift>(&plan.measure)) {
      const auto [moved, off_the_peak] = shifted(times, own, plan.peak, shift->off_peak);
      const Eigen::VectorXd load = total - own + moved;
      after = demand_of(
          load, load - shift->discount * moved.cwiseProduct(times.parts_inside(shift->off_peak)));
      after.peak = effects.before.peak - off_the_peak;  // exact even if the peak splits an interval
    } else {
      const Eigen::VectorXd load = total - std::get<Upgrade>(plan.measure).saving * own;
      after = demand_of(load, load);
    }
  }
  return effects;
}

}  // namespace detail

/// Leaves out households that lack readings or prices for some hour of the day, and throws
/// InputError if that is all of them.
template <Population P>
Effects intervene(const P& population, const Intervention& plan, const Workers& workers = {}) {
  plan.check();
  std::vector<std::variant<std::string, Effects>> each(population.size());
  parallel_for(each.size(), workers, [&](std::size_t index) {
    const Readings& readings = population[index];
    Dice dice{plan.seed, 2 * max_cohort + index};  // no simulated home has this stream
    try {
      each[index] = detail::effects_on(readings, plan, dice.chance(plan.take_up));
    } catch (const std::runtime_error& lack) {
      each[index] = lack.what();
    }
  });

  std::string cause = "there is none";
  std::erase_if(each, [&](const auto& one) {
    if (one.index() == 0) cause = std::get<std::string>(one);
    return one.index() == 0;
  });
  if (each.empty()) throw InputError{"no household can be studied: " + cause};
  Effects mean{plan, std::get<Effects>(each.front()).categories};
  for (const auto& one : each) {
    const auto& effects = std::get<Effects>(one);
    if (effects.categories != mean.categories) throw InputError{"households differ in categories"};
    mean.add(effects, 1 / static_cast<double>(each.size()));
  }
  return mean;
}

}  // namespace hxai::study
