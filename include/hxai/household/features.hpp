#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <optional>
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
  explicit Features(const Readings& readings, std::optional<Period> period = {},
                    std::optional<Period> reference = {})
      : readings_{&readings},
        kw_{readings.kwh() / hours_in(readings.timeline().step)},
        target_{readings.total() / hours_in(readings.timeline().step)},
        times_{starts_of(readings.timeline(), kw_.rows())},
        period_{period},
        reference_{reference ? reference : period} {}

  const RowStarts& times() const { return times_; }

  bool has_sub_meters() const { return readings_->has_sub_meters(); }

  /// A series in the rows that are fitted on, and NaN in the others.
  Eigen::VectorXd in_reference(Eigen::VectorXd values) const {
    for (Eigen::Index row = 0; row < values.size(); ++row) {
      if (!std::isfinite(target_[row]) || (reference_ && !reference_->contains(times_.day(row))))
        values[row] = std::nan("");
    }
    return values;
  }

  /// How many days are fitted on. A home with gaps counts no more than twice what it has.
  std::chrono::days reference_days() const {
    const auto known = std::chrono::ceil<std::chrono::days>(
        in_reference(target_).array().isFinite().count() * times_.step);
    return reference_ ? std::min(reference_->length(), 2 * known) : known;
  }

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

  /// A player, with features from each column of its values. It gives the place of the first.
  Eigen::Index add(const std::string& player, const Eigen::MatrixXd& values, Lags lags = {}) {
    if (values.rows() != kw_.rows() || lags.first < 0 || has_item(names_, player)) {
      throw InputError{"player " + quote(player) + " must be new, and have a value for each row"};
    }
    const Eigen::Index first = std::ssize(columns_);
    for (Eigen::Index source = 0; source < values.cols(); ++source) {
      for (int lag = lags.first; lag < lags.first + lags.count; ++lag) {
        auto& column = columns_.emplace_back(values.rows());
        for (Eigen::Index row = 0; row < values.rows(); ++row)
          column[row] = row < lag ? std::nan("") : values(row - lag, source);
        player_of_column_.push_back(std::ssize(names_));
      }
    }
    names_.push_back(player);
    may_lack_.resize(columns_.size());
    return first;
  }

  /// The same, for features without which a row is still used.
  Eigen::Index add_with_gaps(const std::string& player,
                             const std::vector<Eigen::VectorXd>& columns) {
    Eigen::MatrixXd values(kw_.rows(), std::ssize(columns));
    for (Eigen::Index at = 0; const auto& column : columns) {
      if (column.size() != kw_.rows())
        throw InputError{"player " + quote(player) + " must have a value for each row"};
      values.col(at++) = column.array().isFinite().select(column, std::nan(""));
    }
    const Eigen::Index first = add(player, values);
    std::fill(may_lack_.begin() + first, may_lack_.end(), true);
    return first;
  }

  void add_curve(const Curve& curve) { curves_.push_back(curve); }

  /// With leaves of at least so many rows, or not at all.
  void boost(std::optional<int> least_leaf_rows) { least_leaf_rows_ = least_leaf_rows; }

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
      if (is_complete(row)) rows.push_back(row);
    }
    if (rows.empty()) throw NoData{"no complete reading lies in the period"};
    Dataset data{Eigen::MatrixXd(rows.size(), columns_.size()),
                 Eigen::VectorXd(rows.size()),
                 {std::move(player_of_column_), std::ssize(names_)},
                 std::move(known_),
                 {.step = times_.step},
                 std::move(names_),
                 std::move(curves_),
                 least_leaf_rows_};
    for (Eigen::Index kept = 0; const auto row : rows) {
      for (Eigen::Index at = 0; const auto& column : columns_)
        data.features(kept, at++) = column[row];
      data.target[kept++] = target_[row];
      data.times.instants.push_back(times_.instants[static_cast<std::size_t>(row)]);
      data.times.local.push_back(times_.local[static_cast<std::size_t>(row)]);
    }
    if (reference_ != period_)
      data.periods = {data.times.rows_in(reference_, "reference"),
                      data.times.rows_in(period_, "period")};
    return data;
  }

 private:
  bool is_complete(Eigen::Index row) const {
    for (std::size_t at = 0; at < columns_.size(); ++at) {
      if (!std::isfinite(columns_[at][row]) && !may_lack_[at]) return false;
    }
    return std::isfinite(target_[row]);
  }

  const Readings* readings_;
  Eigen::MatrixXd kw_;
  Eigen::VectorXd target_;
  RowStarts times_;
  std::optional<Period> period_;
  std::optional<Period> reference_;
  std::vector<Eigen::VectorXd> columns_;
  std::vector<bool> may_lack_;
  std::vector<Eigen::Index> player_of_column_;
  std::vector<std::string> names_;
  KnownSum known_;
  std::vector<Curve> curves_;
  std::optional<int> least_leaf_rows_ = 1;
};

}  // namespace hxai
