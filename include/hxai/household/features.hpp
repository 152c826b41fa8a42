#pragma once

#include <chrono>
#include <cstddef>
#include <limits>
#include <utility>
#include <variant>
#include <vector>

#include <Eigen/Core>

#include <hxai/agreement/request.hpp>
#include <hxai/explain/explainer.hpp>
#include <hxai/household/readings.hpp>

namespace hxai {

/// The rows that a household's model learns from, and when each began on the zone's clock. The
/// players are the zone's categories in order, and then the model's context players.
struct Observations {
  Dataset data;
  std::vector<Day> days;
  std::vector<std::chrono::seconds> times_of_day;
  std::chrono::seconds step;

  /// Under the cost model.
  Eigen::VectorXd prices() const { return data.features.rightCols(1); }

  /// How much of each row lies inside, from 0 to 1.
  Eigen::VectorXd parts_inside(const Window& window) const {
    Eigen::VectorXd parts(times_of_day.size());
    for (Eigen::Index row = 0; const auto time : times_of_day) {
      parts[row++] = hours_in(window.overlap(time, step)) / hours_in(step);
    }
    return parts;
  }

  /// Of a value for each row. Throws if no row lies inside.
  double mean_inside(const Window& window, const Eigen::VectorXd& values) const {
    const Eigen::VectorXd parts = parts_inside(window);
    if (parts.sum() == 0) {
      throw NoData{"no complete reading lies in the window " + to_string(window)};
    }
    return parts.dot(values) / parts.sum();
  }

  /// The same for each part of the day.
  Eigen::VectorXd by_time(std::chrono::minutes length, const Eigen::VectorXd& values) const {
    Eigen::VectorXd means(whole_day / length);
    for (Eigen::Index part = 0; part < means.size(); ++part) {
      means[part] = mean_inside({part * length, (part + 1) * length}, values);
    }
    return means;
  }
};

namespace detail {

/// Gathers feature columns over all rows, with NaN wherever a value is unknown.
class FeatureBuilder {
 public:
  explicit FeatureBuilder(const Readings& readings)
      : readings_{&readings},
        kw_{readings.kwh() / hours_in(readings.timeline().step)},
        calendar_(kw_.rows(), 2) {
    for (Eigen::Index row = 0; row < kw_.rows(); ++row) {
      const auto time = readings.timeline().local(row);
      const Day day = std::chrono::floor<std::chrono::days>(time);
      times_.push_back(time - day);
      calendar_(row, 0) = hours_in(time - day);
      calendar_(row, 1) = std::chrono::weekday{day}.iso_encoding();
    }
    target_ = kw_.rowwise().sum();
  }

  void add(const Load& /*model*/) {
    for (Eigen::Index category = 0; category < kw_.cols(); ++category) {
      add_player(kw_.col(category));
      known_.terms.push_back(category);
    }
  }

  void add(const Cost& model) {
    add(Load{});
    const Eigen::VectorXd price = model.tariff ? prices_under(*model.tariff) : price_series();
    known_.factor = std::ssize(columns_);
    add_player(price);
    target_.array() *= price.array();
  }

  void add(const Forecast& model) {
    for (Eigen::Index category = 0; category < kw_.cols(); ++category) {
      add_player(kw_.col(category), model.horizon, model.lags);
    }
    add_player(calendar_);
    for (const auto& name : model.context) {
      const auto* context = readings_->context(name);
      add_player(context != nullptr ? *context : Eigen::MatrixXd(kw_.rows(), 0), model.horizon,
                 model.lags);
    }
  }

  /// Keeps the rows in which everything is known.
  Observations finish() && {
    const auto keep_out = [&](const Eigen::VectorXd& column) {
      for (Eigen::Index row = 0; row < column.size(); ++row) {
        if (!std::isfinite(column[row])) target_[row] = unknown;
      }
    };
    for (const auto& column : columns_) keep_out(column);
    std::vector<Eigen::Index> rows;
    for (Eigen::Index row = 0; row < target_.size(); ++row) {
      if (std::isfinite(target_[row])) rows.push_back(row);
    }
    if (rows.empty()) throw NoData{"no complete reading lies in the period"};

    Observations observed{{Eigen::MatrixXd(rows.size(), columns_.size()),
                           Eigen::VectorXd(rows.size()),
                           {std::move(player_of_column_), players_},
                           std::move(known_)},
                          {},
                          {},
                          readings_->timeline().step};
    for (Eigen::Index kept = 0; const auto row : rows) {
      for (Eigen::Index at = 0; const auto& column : columns_)
        observed.data.features(kept, at++) = column[row];
      observed.data.target[kept++] = target_[row];
      observed.days.push_back(readings_->timeline().day(row));
      observed.times_of_day.push_back(times_[static_cast<std::size_t>(row)]);
    }
    return observed;
  }

 private:
  static constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

  void add_player(const Eigen::MatrixXd& values, int first_lag = 0, int lags = 1) {
    for (Eigen::Index source = 0; source < values.cols(); ++source) {
      for (int lag = first_lag; lag < first_lag + lags; ++lag) {
        auto& column = columns_.emplace_back(values.rows());
        for (Eigen::Index row = 0; row < values.rows(); ++row) {
          column[row] = row < lag ? unknown : values(row - lag, source);
        }
        player_of_column_.push_back(players_);
      }
    }
    ++players_;
  }

  Eigen::VectorXd prices_under(const Tariff& tariff) const {
    Eigen::VectorXd prices(kw_.rows());
    for (Eigen::Index row = 0; const auto time : times_) {
      prices[row++] = tariff.price(time, readings_->timeline().step);
    }
    return prices;
  }

  Eigen::VectorXd price_series() const {
    const auto* price = readings_->context(price_player);
    if (price == nullptr || price->cols() != 1) {
      throw NoData{"the cost model needs a tariff, or one column of context called price"};
    }
    return *price;
  }

  const Readings* readings_;
  Eigen::MatrixXd kw_;
  Eigen::MatrixXd calendar_;  ///< Hour of day and day of week.
  Eigen::VectorXd target_;
  std::vector<std::chrono::seconds> times_;
  std::vector<Eigen::VectorXd> columns_;
  std::vector<Eigen::Index> player_of_column_;
  Eigen::Index players_ = 0;
  KnownSum known_;
};

}  // namespace detail

/// The problem that the scope's model solves, over the complete rows of its period, with load in
/// kW. Throws NoData if there are none.
inline Observations observe(const Readings& readings, const Scope& scope) {
  const Readings part = readings.during(scope.period);  // not even a lag may reach outside it
  detail::FeatureBuilder builder{part};
  std::visit([&](const auto& model) { builder.add(model); }, scope.model);
  return std::move(builder).finish();
}

}  // namespace hxai
