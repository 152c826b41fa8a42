#pragma once

#include <optional>
#include <string>
#include <vector>

#include <hxai/household/own_report.hpp>
#include <hxai/ledger/statement.hpp>
#include <hxai/page/frame.hpp>
#include <hxai/page/row_charts.hpp>

namespace hxai::page {

/// What each appliance uses, beside what it explains.
inline Html use_against_influence(const OwnReport& report) {
  std::vector<Bar> use;
  std::vector<Bar> variation;
  std::vector<Bar> peak;
  for (const auto& row : report.rows) {
    use.push_back({row.category, format_fixed(row.kwh, 1) + " kWh", 100 * row.use});
    variation.push_back({row.category, percent(row.importance), 100 * row.importance});
    peak.push_back({row.category, format_fixed(row.at_peak, 3) + ' ' + report.unit, row.at_peak});
  }
  return side_by_side(
      figure("What drives the peak, " + to_string(report.options.peak),
             bar_chart(report.unit + " above average", peak)) +
      figure("What makes " + report.target + " vary", bar_chart("% of the variation", variation)) +
      figure("What it merely uses", bar_chart("% of the energy", use)));
}

inline Html beeswarm(const OwnReport& report) {
  double low = 0;
  double high = 0;
  for (const auto& row : report.rows) {
    low = std::min(low, row.shap.minCoeff());
    high = std::max(high, row.shap.maxCoeff());
  }
  const Axis axis = Axis::linear(report.unit + " above or below average (SHAP value)", low, high);
  Html rows;
  for (const auto& row : report.rows) {
    rows +=
        chart_row(row.category, "up to " + format_fixed(row.shap.maxCoeff(), 2) + ' ' + report.unit,
                  swarm(axis, row.shap, row.kw));
  }
  return figure(
      "Each dot is one interval: how far the appliance moved the " + report.target,
      row_chart(axis, rows) + colour_key({{-1, "it used less than usual"}, {1, "it used more"}}));
}

inline Html hour_map(const OwnReport& report) {
  double largest = 1e-9;
  for (const auto& row : report.rows) {
    for (const double value : row.by_hour) largest = std::fmax(largest, std::abs(value));
  }
  Html rows;
  for (const auto& row : report.rows)
    rows += chart_row(row.category, "", hour_cells(row.by_hour, largest));
  std::vector<std::pair<double, std::string>> key;
  for (const double shade : {-0.5, 0.0, 0.5, 1.0}) {
    key.emplace_back(shade, format_fixed(shade * std::abs(shade) * largest, 2) + ' ' + report.unit);
  }
  return figure("When each appliance runs above or below its average",
                row_chart(Axis::time_of_day("time of day"), rows) + colour_key(key));
}

inline Html shifting(const OwnReport& report) {
  std::vector<Bar> load;
  std::vector<Bar> money;
  for (const auto& row : report.rows) {
    load.push_back({row.category, format_fixed(row.shiftable_kw, 3) + " kW", row.shiftable_kw});
    if (row.saving) money.push_back({row.category, format_fixed(*row.saving, 2), *row.saving});
  }
  return paragraph(
             "If an appliance's use moves from " + to_string(report.options.peak) + " to " +
             to_string(report.options.off_peak) + ". What it draws all day long is not moved." +
             (money.empty() ? " With a tariff in the zone file, this shows money too." : "")) +
         side_by_side(figure("Off the peak", bar_chart("kW", load)) +
                      (money.empty()
                           ? Html{}
                           : figure("Off the bill for this period", bar_chart("money", money))));
}

inline Html budget_of(const Statement& statement) {
  const auto& accounts = statement.accounts();
  const Axis axis = Axis::linear("epsilon", 0, accounts.budget().value());
  return figure("Your lifetime budget is epsilon " + to_string(accounts.budget()),
                bar_chart(axis, {{"spent", to_string(accounts.spent()), accounts.spent().value()},
                                 {"left", to_string(accounts.left()), accounts.left().value()}})) +
         table_from(table_of(statement));
}

inline std::string household_page(const std::string& id, const OwnReport& report,
                                  const std::optional<Statement>& statement,
                                  const std::string& unasked) {
  const auto& period = report.options.period;
  return framed("Household " + id,
                warning("For your eyes only: these figures have no noise, and show how you live.") +
                    paragraph((period ? to_string(*period) + ": " : "") +
                              format_fixed(report.hours, 0) + " hours of complete readings.") +
                    section("What drives your demand",
                            list_of(findings(report)) + use_against_influence(report)) +
                    section("Hour by hour", beeswarm(report) + hour_map(report)) +
                    section("What shifting would save", shifting(report)) +
                    section("Your budget, and who has asked",
                            statement ? budget_of(*statement) : paragraph(unasked)));
}

}  // namespace hxai::page
