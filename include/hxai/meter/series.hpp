#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <ostream>
#include <string>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <hxai/csv/number.hpp>
#include <hxai/csv/output.hpp>
#include <hxai/csv/reader.hpp>
#include <hxai/meter/settings.hpp>

namespace hxai::meter {

inline constexpr Eigen::Index max_series_values = 20'000'000;

/// Readings as they were understood: a row for each step, with NaN where they do not say.
struct Series {
  std::vector<std::string> columns{};
  Instant start{};
  std::chrono::seconds step{};
  Eigen::MatrixXd values{};  ///< kWh, or for context the step's mean in its own unit.
  Notes notes{};
  Notes faults{};  ///< The last few that were forgiven.

  /// Of the step that holds a time. It is negative or past the last row outside the series, also
  /// where an index has 32 bits.
  Eigen::Index row_at(Moment time) const {
    constexpr auto most = std::numeric_limits<Eigen::Index>::max();
    return static_cast<Eigen::Index>(
        time < start ? -1 : std::min<std::int64_t>((time - start) / step, most));
  }

  /// Missing values up to and with the step of `last`. Throws InputError if they are too many.
  void make_room(Moment last) {
    const Eigen::Index row = row_at(last);
    if (row >= max_series_values / std::max<Eigen::Index>(1, std::ssize(columns)))
      throw InputError{concat("it would make more than ", max_series_values, " values")};
    values.setConstant(row + 1, std::ssize(columns), missing);
  }

  /// An empty column for each name that it lacks.
  void add_missing(const std::vector<std::string>& names) {
    for (const auto& name : names) {
      if (std::ranges::any_of(columns,
                              [&](const auto& held) { return csv::same_name(held, name); }))
        continue;
      columns.push_back(name);
      values.conservativeResize(values.rows(), values.cols() + 1);
      values.rightCols(1).setConstant(missing);
    }
  }

  Eigen::VectorXd column(const std::string& name) const {
    return values.col(static_cast<Eigen::Index>(csv::find_name(columns, name)));
  }
};

/// The columns of both, which have the same steps, over the time of both.
inline Series side_by_side(Series left, const Series& right) {
  const auto end_of = [](const Series& one) { return one.start + one.values.rows() * one.step; };
  const Instant start = std::min((left.values.rows() > 0 ? left : right).start,
                                 (right.values.rows() > 0 ? right : left).start);
  const Instant end = std::max({start, end_of(left), end_of(right)});
  const Series both{.start = start, .step = left.step};
  Eigen::MatrixXd values = Eigen::MatrixXd::Constant(
      both.row_at(end), left.values.cols() + right.values.cols(), missing);
  for (Eigen::Index column = 0; const Series* part : {&std::as_const(left), &right}) {
    const auto& own = part->values;
    if (own.rows() > 0)
      values.block(both.row_at(part->start), column, own.rows(), own.cols()) = own;
    column += own.cols();
  }
  left.start = start;
  left.values = std::move(values);
  left.columns.insert(left.columns.end(), right.columns.begin(), right.columns.end());
  left.notes.insert(left.notes.end(), right.notes.begin(), right.notes.end());
  left.faults.insert(left.faults.end(), right.faults.begin(), right.faults.end());
  return left;
}

/// As CSV, with each step's start in UTC.
inline std::ostream& operator<<(std::ostream& out, const Series& series) {
  out << "time";
  for (const auto& name : series.columns) out << ',' << csv_text(name);
  for (Eigen::Index row = 0; row < series.values.rows(); ++row) {
    out << '\n' << format_instant(series.start + row * series.step);
    for (Eigen::Index column = 0; column < series.values.cols(); ++column) {
      write_csv_number(out << ',', series.values(row, column), 10);
    }
  }
  return out << '\n';
}

}  // namespace hxai::meter
