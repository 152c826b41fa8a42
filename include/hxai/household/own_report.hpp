#pragma once
// What a household learns about itself. It is noise-free, so it never leaves the home.

#include <chrono>
#include <cmath>
#include <cstddef>
#include <optional>
#include <ostream>
#include <stdexcept>
#include <string>
#include <vector>

#include <Eigen/Core>

#include <hxai/core/text_table.hpp>
#include <hxai/household/shifting.hpp>
#include <hxai/household/statistics.hpp>
#include <hxai/json/fields.hpp>

namespace hxai {

struct OwnReportOptions {
  std::optional<Period> period{};
  std::optional<Cost> prices{};  ///< Without them, savings are not given in money.
  bool explain_cost = false;     ///< In place of load.
  Window peak = evening_peak();
  Window off_peak = night_hours();
};

struct OwnReport {
  struct Row {
    std::string category;
    double kwh;
    double use;                    ///< Its share of the energy drawn; export is none.
    double importance;             ///< Its share of the categories' mean absolute SHAP values.
    double at_peak;                ///< Its mean SHAP value inside the peak, in `unit`.
    Eigen::VectorXd by_hour;       ///< The same for each hour of the day, or NaN.
    double shiftable_kw;           ///< What moving it off-peak takes from the load at the peak.
    std::optional<double> saving;  ///< What that takes from the period's bill.
    Eigen::VectorXd kw;            ///< In each interval.
    Eigen::VectorXd shap;          ///< In each interval.
  };

  OwnReportOptions options;
  std::string target;  ///< "load" or "cost"
  std::string unit;
  double hours;           ///< That have complete readings.
  std::vector<Row> rows;  ///< Of the categories that it uses, with the largest at the peak first.
};

namespace detail {

inline Eigen::VectorXd by_hour(const RowStarts& times, const Eigen::VectorXd& values) {
  Eigen::VectorXd means(24);
  for (std::chrono::hours hour{0}; double& mean : means) {
    const Eigen::VectorXd parts = times.parts_inside({hour, hour + std::chrono::hours{1}});
    mean = parts.sum() > 0 ? parts.dot(values) / parts.sum() : std::nan("");
    ++hour;
  }
  return means;
}

template <Explainer E>
OwnReport own_report(const Readings& readings, const E& explainer,
                     const OwnReportOptions& options) {
  const auto observed_as = [&](const Model& model) {
    return observe(readings, {.period = options.period, .model = model});
  };
  const Dataset observed =
      observed_as(options.explain_cost ? Model{options.prices.value_or(Cost{})} : Model{Load{}});
  const Explanation explanation = explainer.explain(observed);
  check_explanation(explanation, observed, /*needs_unit=*/true);
  const auto priced = options.prices ? std::optional{observed_as(*options.prices)} : std::nullopt;

  const double step = hours_in(observed.times.step);
  double all_use = 0;
  double all_shap = 0;
  for (const auto& category : readings.categories().names()) {
    all_use += observed.feature_of(category).cwiseMax(0).sum();
    all_shap += explanation.values.col(observed.player(category)).cwiseAbs().sum();
  }
  const auto shift = [&](const Dataset& from, const std::string& category) {
    return shifted(from.times, from.feature_of(category), options.peak, options.off_peak);
  };

  OwnReport report{options,
                   options.explain_cost ? "cost" : "load",
                   options.explain_cost ? "money/h" : "kW",
                   step * static_cast<double>(observed.times.size()),
                   {}};
  for (const auto& category : readings.categories().names()) {
    const Eigen::VectorXd kw = observed.feature_of(category);
    const Eigen::VectorXd shap = explanation.values.col(observed.player(category));
    if (kw.isZero(0)) continue;
    std::optional<double> saving;
    if (priced) {
      saving = step * (priced->feature_of(category) - shift(*priced, category).kw)
                          .dot(priced->feature_of(price_player));
    }
    report.rows.push_back(
        {category, step * kw.sum(), all_use > 0 ? kw.cwiseMax(0).sum() / all_use : 0,
         all_shap > 0 ? shap.cwiseAbs().sum() / all_shap : 0,
         observed.times.mean_inside(options.peak, shap), by_hour(observed.times, shap),
         shift(observed, category).off_the_peak, saving, kw, shap});
  }
  if (report.rows.empty()) throw InputError{"every reading in the period is zero"};
  std::ranges::stable_sort(report.rows, std::greater{}, &OwnReport::Row::at_peak);
  return report;
}

}  // namespace detail

/// Throws InputError if the readings do not allow it.
template <Explainer E>
OwnReport own_report(const Readings& readings, const E& explainer,
                     const OwnReportOptions& options = {}) {
  check_apart(options.peak, options.off_peak);
  try {
    return detail::own_report(readings, explainer, options);
  } catch (const std::runtime_error& lack) {
    throw InputError{lack.what()};
  }
}

/// The report in a few sentences.
inline std::vector<std::string> findings(const OwnReport& report) {
  using Row = OwnReport::Row;
  const Row& driver = report.rows.front();
  const Row& user = *std::ranges::max_element(report.rows, {}, &Row::use);
  const Row& swing = *std::ranges::max_element(report.rows, {}, &Row::importance);
  const auto peak = to_string(report.options.peak);
  std::vector<std::string> sentences{
      driver.at_peak < 0.0005 ? "Nothing runs above its own average at " + peak + '.'
                              : concat(driver.category, " drives your peak: at ", peak, " it adds ",
                                       format_fixed(driver.at_peak, 3), ' ', report.unit,
                                       " to your average ", report.target, '.'),
      concat(user.category, " uses the most energy: ", percent(user.use), " of it.")};
  if (swing.importance > 0) {
    sentences.push_back(concat(swing.category, " makes your ", report.target, " vary the most: ",
                               percent(swing.importance), " of the variation."));
  }
  return sentences;
}

inline std::ostream& operator<<(std::ostream& out, const OwnReport& report) {
  const auto& options = report.options;
  out << "For your eyes only: these figures have no noise.\n";
  if (options.period) out << to_string(*options.period) << ": ";
  out << format_fixed(report.hours, 0) << " hours of complete readings.\n\n";
  for (const auto& sentence : findings(report)) out << "  " << sentence << '\n';

  TextTable drivers{"lrrrr", {"", "kWh", "of use", "of variation", report.unit + " at the peak"}};
  TextTable savings{"lrr", {"", "kW off the peak", options.prices ? "off the bill" : ""}};
  for (const auto& row : report.rows) {
    drivers.add({row.category, format_fixed(row.kwh, 1), percent(row.use), percent(row.importance),
                 format_fixed(row.at_peak, 3)});
    savings.add({row.category, format_fixed(row.shiftable_kw, 3),
                 row.saving ? format_fixed(*row.saving, 2) : ""});
  }
  return out << '\n'
             << drivers << "\nIf its use moves from " << to_string(options.peak) << " to "
             << to_string(options.off_peak) << ":\n"
             << savings;
}

inline void to_json(Json& json, const OwnReport& report) {
  json = {{"private", false},
          {"findings", findings(report)},
          {"period", or_null(report.options.period)},
          {"hours", report.hours},
          {"peak", to_string(report.options.peak)},
          {"unit", report.unit}};
  for (const auto& row : report.rows) {
    json["categories"].push_back({{"category", row.category},
                                  {"kwh", row.kwh},
                                  {"use", row.use},
                                  {"importance", row.importance},
                                  {"at_peak", row.at_peak},
                                  {"by_hour", json_array(row.by_hour)},
                                  {"shiftable_kw", row.shiftable_kw},
                                  {"saving", or_null(row.saving)}});
  }
}

}  // namespace hxai
