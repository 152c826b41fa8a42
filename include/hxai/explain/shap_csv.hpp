#pragma once

#include <ostream>
#include <string>
#include <vector>

#include <hxai/csv/output.hpp>
#include <hxai/explain/prepared_shap.hpp>

namespace hxai {

/// A column for each player and then the baseline, written as the rows are explained.
template <class Derived>
void write_shap_csv(std::ostream& out, const PreparedShap& shap,
                    const Eigen::DenseBase<Derived>& rows,
                    const std::vector<std::string>& players) {
  constexpr int digits = 9;
  for (const auto& name : players) out << csv_text(name) << ',';
  out << "baseline\n";
  shap.explain_in_parts(rows, [&](const Explanation& part) {
    for (Eigen::Index row = 0; row < part.values.rows(); ++row) {
      for (Eigen::Index player = 0; player < part.values.cols(); ++player) {
        write_csv_number(out, part.values(row, player), digits);
        out << ',';
      }
      write_csv_number(out, part.baseline, digits);
      out << '\n';
    }
  });
}

}  // namespace hxai
