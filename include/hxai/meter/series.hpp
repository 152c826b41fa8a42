#pragma once

#include <chrono>
#include <cstddef>
#include <ostream>
#include <string>
#include <vector>

#include <Eigen/Core>

#include <hxai/core/csv_output.hpp>
#include <hxai/meter/csv.hpp>
#include <hxai/meter/settings.hpp>

namespace hxai::meter {

/// Readings as they were understood: a row for each step, with NaN where they do not say.
struct Series {
  std::vector<std::string> columns{};
  Instant start{};
  std::chrono::seconds step{};
  Eigen::MatrixXd values{};  ///< kWh, or for context the step's mean in its own unit.
  Notes notes{};

  Eigen::VectorXd column(const std::string& name) const {
    return values.col(static_cast<Eigen::Index>(find_name(columns, name)));
  }
};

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
