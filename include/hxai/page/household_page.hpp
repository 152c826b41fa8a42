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
  const Scale power = power_scale_of(report);
  const Scale scale = scale_of(report);
  std::vector<Bar> drawn;
  std::vector<Bar> excess;
  std::vector<Bar> variation;
  std::vector<Bar> use;
  for (const auto& row : report.rows) {
    drawn.push_back({row.category, power(row.peak_kw), power.of(row.peak_kw)});
    excess.push_back({row.category, scale(row.at_peak), scale.of(row.at_peak)});
    variation.push_back({row.category, percent(row.importance), 100 * row.importance});
    use.push_back({row.category, format_fixed(row.kwh, 1) + " kWh", 100 * row.use});
  }
  return side_by_side(
      figure("What it draws at " + to_string(report.options.peak), bar_chart(power.unit(), drawn)) +
      figure("How far that is above its average", bar_chart(scale.unit(), excess)) +
      figure("What makes " + report.target + " vary", bar_chart("% of the variation", variation)) +
      figure("What it uses in all", bar_chart("% of the energy", use)));
}

inline Html causes_waterfall(const OwnReport& report) {
  const Scale power = power_scale_of(report);
  std::vector<Bar> bars{{.name = "usual",
                         .note = power(report.usual_kw),
                         .value = power.of(report.usual_kw),
                         .is_level = true}};
  for (const auto& cause : report.causes) {
    bars.push_back({.name = cause.name,
                    .note = power(cause.at_peak),
                    .value = power.of(cause.at_peak),
                    .from = bars.back().from + bars.back().value});
  }
  bars.push_back({.name = "= peak",
                  .note = power(report.peak_kw),
                  .value = power.of(report.peak_kw),
                  .is_level = true});
  return figure("From your usual load to that at " + to_string(report.options.peak),
                bar_chart(power.unit(), bars)) +
         list_of(report.caveats);
}

inline Html beeswarm(const OwnReport& report) {
  const Scale scale = scale_of(report);
  double low = 0;
  double high = 0;
  for (const auto& row : report.rows) {
    low = std::min(low, row.shap.minCoeff());
    high = std::max(high, row.shap.maxCoeff());
  }
  const Axis axis = Axis::linear(scale.unit() + " above or below average (SHAP value)",
                                 scale.of(low), scale.of(high));
  Html rows;
  for (const auto& row : report.rows)
    rows += chart_row(row.category, "up to " + scale(row.shap.maxCoeff()),
                      swarm(axis, scale.of(1) * row.shap, row.kw));
  return figure(
      "Each dot is one interval: how far the appliance moved the " + report.target,
      row_chart(axis, rows) + colour_key({{-1, "it used less than usual"}, {1, "it used more"}}));
}

/// Of categories or of causes.
template <class Row>
Html hour_map(const std::string& caption, const std::vector<Row>& all, std::string Row::* name,
              const Scale& scale) {
  double largest = 1e-9;
  for (const auto& row : all) {
    for (const double value : row.by_hour) largest = std::fmax(largest, std::abs(value));
  }
  Html rows;
  for (const auto& row : all)
    rows += chart_row(row.*name, "", hour_cells(row.by_hour, largest, scale));
  std::vector<std::pair<double, std::string>> key;
  for (const double shade : {-0.5, 0.0, 0.5, 1.0})
    key.emplace_back(shade, scale(shade * std::abs(shade) * largest));
  return figure(caption, row_chart(Axis::time_of_day("time of day"), rows) + colour_key(key));
}

inline Html demand_sections(const OwnReport& report) {
  Html sections;
  if (!report.causes.empty()) {
    sections += section(
        "What causes your peak",
        causes_waterfall(report) + hour_map("What each cause adds, by time of day", report.causes,
                                            &OwnReport::Cause::name, power_scale_of(report)));
    if (!report.has_sub_meters) return sections;
  }
  return sections + section("What drives your demand", use_against_influence(report)) +
         section(
             "Hour by hour",
             beeswarm(report) + hour_map("When each appliance runs above or below its average",
                                         report.rows, &OwnReport::Row::category, scale_of(report)));
}

inline Html shifting(const OwnReport& report) {
  const Scale power = power_scale_of(report);
  const std::string& currency = report.options.currency;
  std::vector<Bar> load;
  std::vector<Bar> money;
  for (const auto& row : worth_moving(report)) {
    load.push_back({row.category, power(row.shiftable_kw), power.of(row.shiftable_kw)});
    if (row.saving)
      money.push_back({row.category,
                       format_fixed(*row.saving, 2) + (currency.empty() ? "" : ' ' + currency),
                       *row.saving});
  }
  Html opening = paragraph(shifting_sentence(report));
  if (load.empty()) return opening;
  return opening +
         side_by_side(
             figure("Off the peak", bar_chart(power.unit(), load)) +
             (money.empty()
                  ? paragraph("With a tariff in the zone file, this shows money too.")
                  : figure("Off the bill for this period", bar_chart(currency_of(report), money))));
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
  return framed("Household " + id,
                warning("For your eyes only: these figures have no noise, and show how you live.") +
                    lead(findings(report)) + paragraph(coverage_of(report)) +
                    demand_sections(report) +
                    section("What shifting would save", shifting(report)) +
                    section("Your budget, and who has asked",
                            statement ? budget_of(*statement) : paragraph(unasked)));
}

}  // namespace hxai::page
