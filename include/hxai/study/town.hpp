#pragma once

#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include <hxai/core/error.hpp>
#include <hxai/core/inline.hpp>
#include <hxai/household/readings.hpp>
#include <hxai/privacy/limits.hpp>
#include <hxai/study/home.hpp>

namespace hxai::study {

struct TownOptions {
  std::size_t households = 1000;
  std::uint64_t seed = 1;
  /// Four weeks of spring, in which both heating and cooling occur. The clock is UTC.
  Period period{"2024-04-29", "2024-05-26"};
  /// The share of homes with one meter. With any, the town has the category "other" for their load.
  double whole_house = 0;
};

/// A town's homes. Each is simulated when it is asked for, and is the same every time.
class Homes {
 public:
  class Iterator {
   public:
    using value_type = Home;
    using difference_type = std::ptrdiff_t;

    Iterator() = default;
    Iterator(const Homes& homes, std::size_t index) : homes_{&homes}, index_{index} {}

    Home operator*() const { return (*homes_)[index_]; }
    Iterator& operator++() { return *this = {*homes_, index_ + 1}; }
    Iterator operator++(int) { return std::exchange(*this, {*homes_, index_ + 1}); }
    friend bool operator==(const Iterator&, const Iterator&) = default;

   private:
    const Homes* homes_ = nullptr;
    std::size_t index_ = 0;
  };

  explicit Homes(const TownOptions& options)
      : conditions_{std::make_shared<const Conditions>(
            simulate_conditions(options.period, Dice{options.seed, 0}))},
        seed_{options.seed},
        size_{options.households},
        whole_house_{options.whole_house} {}

  std::size_t size() const { return size_; }
  HXAI_INLINE Home operator[](std::size_t index) const {
    const auto among = [&](std::size_t homes) {
      return std::floor(whole_house_ * static_cast<double>(homes));
    };
    const bool has_one_meter = among(index + 1) > among(index);
    Home home = simulate_home(*conditions_, {seed_, index + 1}, has_one_meter);
    if (whole_house_ == 0) return home;
    Eigen::MatrixXd kwh = Eigen::MatrixXd::Zero(home.kwh.rows(), 8);
    kwh.middleCols(has_one_meter ? 7 : 0, home.kwh.cols()) = home.kwh;
    home.kwh = std::move(kwh);
    return home;
  }
  Iterator begin() const { return {*this, 0}; }
  Iterator end() const { return {*this, size_}; }

  const Conditions& conditions() const { return *conditions_; }
  std::uint64_t seed() const { return seed_; }

 private:
  std::shared_ptr<const Conditions> conditions_;
  std::uint64_t seed_;
  std::size_t size_;
  double whole_house_;
};

/// Simulated homes. `town[index]` gives one's `Readings`, with the weather and the price.
struct Town {
  /// By construction, the appliance that runs furthest above its average from 17:00 to 21:00.
  static constexpr std::string_view peak_driver = "oven";

  Categories categories;
  Homes homes;

  const Conditions& conditions() const { return homes.conditions(); }
  std::size_t size() const { return homes.size(); }
  Readings operator[](std::size_t index) const {
    Readings readings{categories, homes[index].kwh, {as_date(conditions().period.from())}};
    readings.add_context("price", conditions().price)
        .add_context("weather", conditions().temperature);
    return readings;
  }
};

/// The same options give the same town. Throws InputError if they are out of range.
HXAI_INLINE Town simulate(const TownOptions& options = {}) {
  if (options.households == 0 || options.households > max_cohort) {
    throw InputError{
        concat("a town has 1 to ", max_cohort, " households, not ", options.households)};
  }
  if (options.period.length() > std::chrono::years{10}) {
    throw InputError{"a town is simulated for at most 10 years"};
  }
  if (std::isnan(options.whole_house) || options.whole_house < 0 || options.whole_house > 1)
    throw InputError{"the share of whole-house homes is from 0 to 1"};
  auto categories = appliances().names();
  if (options.whole_house > 0) categories.emplace_back(unmetered_category);
  return {Categories{std::move(categories)}, Homes{options}};
}

}  // namespace hxai::study
