#pragma once

#include <chrono>
#include <cmath>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include <Eigen/Core>

#include <hxai/core/calendar.hpp>
#include <hxai/core/categories.hpp>
#include <hxai/core/error.hpp>
#include <hxai/core/row_starts.hpp>
#include <hxai/core/text.hpp>

namespace hxai {

/// When the rows of a matrix were measured. The default suits undated hourly rows that start at
/// midnight.
struct Timeline {
  Instant start = std::chrono::sys_days{std::chrono::year{2001} / 1 / 1};  ///< A Monday.
  std::chrono::seconds step = std::chrono::hours{1};                       ///< At most an hour.
  TimeZone time_zone{};  ///< The zone's clock, on which queries give periods and windows.

  std::chrono::local_seconds local(Eigen::Index row) const {
    return time_zone.local(start + row * step);
  }
  Day day(Eigen::Index row) const { return std::chrono::floor<std::chrono::days>(local(row)); }
};

/// When each of so many rows began.
inline RowStarts starts_of(const Timeline& timeline, Eigen::Index rows) {
  RowStarts times{.step = timeline.step};
  for (Eigen::Index row = 0; row < rows; ++row) {
    times.instants.push_back(timeline.start + row * timeline.step);
    times.local.push_back(timeline.local(row));
  }
  return times;
}

/// Zeros in each column that has no reading at all.
inline Eigen::MatrixXd with_dead_as_zero(Eigen::MatrixXd kwh) {
  for (auto column : kwh.colwise()) {
    if (column.array().isNaN().all()) column.setZero();
  }
  return kwh;
}

/// A household's private energy use: a row for each interval and a column for each of the zone's
/// categories, in kWh. An appliance that it lacks is a zero column, and NaN means missing.
class Readings {
 public:
  template <class Derived>
  Readings(Categories categories, const Eigen::DenseBase<Derived>& kwh, Timeline timeline = {})
      : categories_{std::move(categories)},
        kwh_{kwh.derived().template cast<double>()},
        timeline_{std::move(timeline)} {
    if (std::cmp_not_equal(kwh_.cols(), categories_.size())) {
      throw InputError{concat("the readings have ", kwh_.cols(), " columns for ",
                              categories_.size(), " categories")};
    }
    if (timeline_.step.count() <= 0 || timeline_.step > std::chrono::hours{1}) {
      throw InputError{
          concat("a step must be from 1 s to 1 h, not ", timeline_.step.count(), " s")};
    }
  }

  /// What some rows of a home's meters, a column each, come to.
  struct Summing {
    std::function<Eigen::MatrixXd(const Eigen::MatrixXd&)> by_category;
    std::function<Eigen::VectorXd(const Eigen::MatrixXd&)> demand;  ///< NaN where it is unmetered.
  };

  /// Keeps the meters apart, since which of them are dead depends on the rows that are asked for.
  Readings(Categories categories, Eigen::MatrixXd meters, Summing summing, Timeline timeline)
      : Readings{std::move(categories), summing.by_category(meters), std::move(timeline)} {
    meters_ = std::make_shared<const Meters>(Meters{std::move(meters), std::move(summing)});
  }

  /// Adds a player that is no appliance, such as "price" or "weather", in its own units. It has the
  /// same rows, and any number of columns.
  template <class Derived>
  Readings& add_context(const std::string& name, const Eigen::DenseBase<Derived>& values) {
    if (values.rows() != kwh_.rows()) {
      throw InputError{
          concat("context ", quote(name), " has ", values.rows(), " rows, not ", kwh_.rows())};
    }
    context_[name] = values.derived().template cast<double>();
    return *this;
  }

  /// Some consecutive rows, with their context.
  Readings rows(Eigen::Index first, Eigen::Index count) const {
    Timeline timeline = timeline_;
    timeline.start += first * timeline.step;
    Readings part = meters_ ? Readings{categories_, meters_->kwh.middleRows(first, count),
                                       meters_->summing, timeline}
                            : Readings{categories_, kwh_.middleRows(first, count), timeline};
    for (const auto& [name, values] : context_)
      part.add_context(name, values.middleRows(first, count));
    return part;
  }

  /// The rows of those days, or else all. Days between two periods are missing. A category with no
  /// reading in them is unmetered, and so zero, if another shows use; the zeros of appliances that
  /// the home lacks are no data.
  Readings during(const std::optional<Period>& period,
                  const std::optional<Period>& also = {}) const {
    const auto is_wanted = [&](Day day) {
      return !period || period->contains(day) || (also && also->contains(day));
    };
    const auto [first, count] =
        period ? RowRange::within(spanning(*period, also.value_or(*period)), kwh_.rows(),
                                  [&](Eigen::Index row) { return timeline_.day(row); })
               : RowRange{0, kwh_.rows()};
    Readings part = count < kwh_.rows() ? rows(first, count) : *this;
    if (also) part.forget_unless(is_wanted);
    if ((part.kwh_.array().abs() > 0).any()) part.kwh_ = with_dead_as_zero(std::move(part.kwh_));
    return part;
  }

  /// The sum of the categories, or where a sub-meter has a gap, what the home's own meter shows.
  Eigen::VectorXd total() const {
    Eigen::VectorXd sum = kwh_.rowwise().sum();
    if (meters_) sum = sum.array().isNaN().select(meters_->summing.demand(meters_->kwh), sum);
    return sum;
  }

  /// Null if there is none of that name.
  const Eigen::MatrixXd* context(std::string_view name) const {
    const auto found = context_.find(name);
    return found == context_.end() ? nullptr : &found->second;
  }

  /// Whether any use is in a category other than that of unmetered load.
  bool has_sub_meters() const {
    for (Eigen::Index column = 0; const auto& name : categories_.names()) {
      if ((kwh_.col(column++).array().abs() > 0).any() && name != unmetered_category) return true;
    }
    return false;
  }

  const Categories& categories() const { return categories_; }
  const Eigen::MatrixXd& kwh() const { return kwh_; }
  const Timeline& timeline() const { return timeline_; }

 private:
  void forget_unless(const auto& is_wanted) {
    Eigen::MatrixXd meters = meters_ ? meters_->kwh : kwh_;
    for (Eigen::Index row = 0; row < meters.rows(); ++row) {
      if (is_wanted(timeline_.day(row))) continue;
      meters.row(row).setConstant(std::nan(""));
      for (auto& [name, values] : context_) values.row(row).setConstant(std::nan(""));
    }
    kwh_ = meters_ ? meters_->summing.by_category(meters) : meters;
    if (meters_)
      meters_ = std::make_shared<const Meters>(Meters{std::move(meters), meters_->summing});
  }

  struct Meters {
    Eigen::MatrixXd kwh;
    Summing summing;
  };

  Categories categories_;
  Eigen::MatrixXd kwh_;
  Timeline timeline_;
  std::shared_ptr<const Meters> meters_;  ///< Null if each category is its own meter.
  std::map<std::string, Eigen::MatrixXd, std::less<>> context_;
};

}  // namespace hxai
