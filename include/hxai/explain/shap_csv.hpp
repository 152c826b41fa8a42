#pragma once

#include <ostream>
#include <string>
#include <vector>

#include <hxai/csv/output.hpp>
#include <hxai/explain/prepared_shap.hpp>

namespace hxai {

/// A column for each player, or "a:b" for each ordered pair, and then the baseline, written as the
/// rows are explained.
template <class Derived>
void write_shap_csv(std::ostream& out, const PreparedShap& shap,
                    const Eigen::DenseBase<Derived>& rows,
                    const std::vector<std::string>& players) {
  constexpr int digits = 9;
  for (const auto& name : players) {
    if (!shap.has_interactions()) {
      out << csv_text(name) << ',';
      continue;
    }
    for (const auto& other : players) out << csv_text(concat(name, ':', other)) << ',';
  }
  out << "baseline\n";
  shap.explain_in_parts(rows, [&](const Explanation& part) {
    for (Eigen::Index row = 0; row < part.values.rows(); ++row) {
      for (Eigen::Index column = 0; column < part.values.cols(); ++column) {
        write_csv_number(out, part.values(row, column), digits);
        out << ',';
      }
      write_csv_number(out, part.baseline, digits);
      out << '\n';
    }
  });
}

}  // namespace hxai
