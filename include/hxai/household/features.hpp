#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <hxai/core/row_starts.hpp>
#include <hxai/explain/explainer.hpp>
#include <hxai/household/readings.hpp>

namespace hxai {

/// Which earlier rows of a series are a player's features: `count` of them, from `first` rows back.
struct Lags {
  int first = 0;
  int count = 1;
};

/// What a household model builds its dataset with. Every series has a value for each row of the
/// readings, and NaN where that is unknown.
class Features {
 public:
  explicit Features(const Readings& readings)
      : readings_{&readings},
        kw_{readings.kwh() / hours_in(readings.timeline().step)},
        target_{kw_.rowwise().sum()} {
    const Timeline& timeline = readings.timeline();
    times_.step = timeline.step;
    for (Eigen::Index row = 0; row < kw_.rows(); ++row) {
      times_.instants.push_back(timeline.start + row * timeline.step);
      times_.local.push_back(timeline.local(row));
    }
  }

  const RowStarts& times() const { return times_; }

  /// One category's load.
  Eigen::VectorXd kw(std::string_view category) const {
    return kw_.col(static_cast<Eigen::Index>(readings_->categories().index_of(category)));
  }

  /// It has no column if the household has none of that name.
  Eigen::MatrixXd context(std::string_view name) const {
    const auto* found = readings_->context(name);
    return found != nullptr ? *found : Eigen::MatrixXd(kw_.rows(), 0);
  }

  /// The hour of the day, and the day of the week from 1 for Monday.
  Eigen::MatrixXd calendar() const {
    Eigen::MatrixXd values(kw_.rows(), 2);
    for (Eigen::Index row = 0; row < kw_.rows(); ++row) {
      values(row, 0) = hours_in(times_.time_of_day(row));
      values(row, 1) = std::chrono::weekday{times_.day(row)}.iso_encoding();
    }
    return values;
  }

  /// What is explained. It starts as the total load in kW.
  Eigen::VectorXd& target() { return target_; }

  /// A player, with features from each column of its values.
  void add(const std::string& player, const Eigen::MatrixXd& values, Lags lags = {}) {
    if (values.rows() != kw_.rows() || lags.first < 0 || has_item(names_, player)) {
      throw InputError{"player " + quote(player) + " must be new, and have a value for each row"};
    }
    for (Eigen::Index source = 0; source < values.cols(); ++source) {
      for (int lag = lags.first; lag < lags.first + lags.count; ++lag) {
        auto& column = columns_.emplace_back(values.rows());
        for (Eigen::Index row = 0; row < values.rows(); ++row)
          column[row] = row < lag ? std::nan("") : values(row - lag, source);
        player_of_column_.push_back(std::ssize(names_));
      }
    }
    names_.push_back(player);
  }

  void add_categories(Lags lags = {}) {
    for (const auto& category : readings_->categories().names()) add(category, kw(category), lags);
  }

  /// The same, for a target of which their sum is known to be a part.
  void add_sum_of_categories() {
    for (Eigen::Index term = 0; term < kw_.cols(); ++term)
      known_.terms.push_back(std::ssize(columns_) + term);
    add_categories();
  }

  /// A player of one column, by which the target and that sum are multiplied.
  void add_factor(const std::string& player, const Eigen::VectorXd& values) {
    known_.factor = std::ssize(columns_);
    add(player, values);
    target_.array() *= values.array();
  }

  /// Of the rows in which everything is known. Throws NoData if there are none.
  Dataset finish() && {
    if (target_.size() != kw_.rows()) throw InputError{"the target must have a value for each row"};
    std::vector<Eigen::Index> rows;
    for (Eigen::Index row = 0; row < target_.size(); ++row) {
      const auto is_known = [&](const Eigen::VectorXd& column) {
        return std::isfinite(column[row]);
      };
      if (is_known(target_) && std::ranges::all_of(columns_, is_known)) rows.push_back(row);
    }
    if (rows.empty()) throw NoData{"no complete reading lies in the period"};
    Dataset data{Eigen::MatrixXd(rows.size(), columns_.size()),
                 Eigen::VectorXd(rows.size()),
                 {std::move(player_of_column_), std::ssize(names_)},
                 std::move(known_),
                 {.step = times_.step},
                 std::move(names_)};
    for (Eigen::Index kept = 0; const auto row : rows) {
      for (Eigen::Index at = 0; const auto& column : columns_)
        data.features(kept, at++) = column[row];
      data.target[kept++] = target_[row];
      data.times.instants.push_back(times_.instants[static_cast<std::size_t>(row)]);
      data.times.local.push_back(times_.local[static_cast<std::size_t>(row)]);
    }
    return data;
  }

 private:
  const Readings* readings_;
  Eigen::MatrixXd kw_;
  Eigen::VectorXd target_;
  RowStarts times_;
  std::vector<Eigen::VectorXd> columns_;
  std::vector<Eigen::Index> player_of_column_;
  std::vector<std::string> names_;
  KnownSum known_;
};

}  // namespace hxai
