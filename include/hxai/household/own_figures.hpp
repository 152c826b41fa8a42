#pragma once

// What a household learns about itself. It is noise-free, so it never leaves the home.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include <Eigen/Core>

#include <hxai/household/shifting.hpp>
#include <hxai/household/statistics.hpp>
#include <hxai/meter/names.hpp>

namespace hxai {

struct OwnReportOptions {
  std::optional<Period> period{};
  std::optional<Cost> prices{};  ///< Without them, savings are not given in money.
  bool explain_cost = false;     ///< In place of load.
  Window peak = evening_peak();
  Window off_peak = night_hours();
  std::optional<Period> reference{};     ///< The days to compare with, if not the period.
  std::optional<bool> explain_causes{};  ///< By default, if the home has a meter and nothing else.
  std::optional<std::vector<std::string>> can_wait{};  ///< By default, those that `can_wait` names.
  std::string currency{};                              ///< Of the prices, such as "GBP".
};

/// Whether a category's name says that it can run at another time with no loss to anyone.
inline bool can_wait(std::string_view category) {
  const auto says = [&](std::initializer_list<std::string_view> words) {
    return meter::mentions_any(category, words);
  };
  return says({"dryer", "drier", "tumble", "washing", "washer", "laundry", "dishwasher", "car",
               "ev", "charger", "wallbox", "pool", "immersion"}) ||
         (says({"water"}) && says({"hot", "heater", "heating"}));
}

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
    double peak_kw;                ///< What it draws inside the peak.
    bool can_wait;
  };

  /// One of the causes model's players, in kW.
  struct Cause {
    std::string name;
    double at_peak;           ///< Its mean SHAP value inside the peak.
    Eigen::VectorXd by_hour;  ///< The same for each hour of the day, or NaN.
  };

  OwnReportOptions options;
  std::string target;  ///< "load" or "cost"
  std::string unit;
  double hours;           ///< That have complete readings.
  std::vector<Row> rows;  ///< Of the categories that it uses, with the largest at the peak first.
  double peak_kw = 0;     ///< The home's load inside the peak.
  double usual_kw = 0;    ///< Its load over the reference.
  bool has_sub_meters = true;
  std::vector<Cause> causes{};  ///< Those that are measured, if they were asked for. They add up to
                                ///< the difference.
  std::vector<std::string> caveats{};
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
OwnReport own_figures(const Readings& readings, const E& explainer,
                      const OwnReportOptions& options) {
  const auto observed_as = [&](const Model& model) {
    return observe(readings,
                   {.period = options.period, .model = model, .reference = options.reference});
  };
  const Dataset whole =
      observed_as(options.explain_cost ? Model{options.prices.value_or(Cost{})} : Model{Load{}});
  const Explanation explanation = explain_period(whole, explainer, /*needs_unit=*/true);
  const Dataset observed = in_period(whole);
  const auto priced =
      options.prices ? std::optional{in_period(observed_as(*options.prices))} : std::nullopt;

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
    report.usual_kw += whole.reference().of(whole.feature_of(category)).mean();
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
         shift(observed, category).off_the_peak, saving, kw, shap,
         observed.times.mean_inside(options.peak, kw),
         options.can_wait ? has_item(*options.can_wait, category) : can_wait(category)});
    report.peak_kw += report.rows.back().peak_kw;
  }
  if (report.rows.empty()) throw InputError{"every reading in the period is zero"};
  std::ranges::stable_sort(report.rows, std::greater{}, &OwnReport::Row::at_peak);
  report.has_sub_meters =
      readings.categories().size() > 1 && readings.during(options.period).has_sub_meters();
  return report;
}

template <Explainer E>
void add_causes(OwnReport& report, const Readings& readings, const E& explainer) {
  const OwnReportOptions& options = report.options;
  const Dataset whole = observe(
      readings, {.period = options.period, .model = Causes{}, .reference = options.reference});
  const Explanation explanation = explain_period(whole, explainer, /*needs_unit=*/true);
  const Dataset observed = in_period(whole);
  const auto is_measured = [&](const std::string& player) {
    return player == unexplained_player || whole.players.has_column(whole.player(player));
  };

  const Readings fitted = readings.during(options.reference ? options.reference : options.period);
  const auto days = Features{fitted, options.period, options.reference}.reference_days();
  const ModelFacts facts =
      Causes{.weather = days < Causes::for_weather || is_measured(weather_player),
             .price = is_measured(price_player)}
          .facts();
  for (const auto& caveat : facts.caveats_for(days)) {
    if (!caveat.player.empty()) report.caveats.push_back(caveat.text);
  }
  for (const auto& player : facts.players) {
    if (!is_measured(player)) continue;
    const Eigen::VectorXd shap = shap_of(player, observed, explanation);
    report.causes.push_back(
        {player, observed.times.mean_inside(options.peak, shap), by_hour(observed.times, shap)});
  }
}

}  // namespace detail

/// Throws InputError if the readings do not allow it.
template <Explainer E>
OwnReport own_report(const Readings& readings, const E& explainer,
                     const OwnReportOptions& options = {}) {
  check_apart(options.peak, options.off_peak);
  for (const auto& category : options.can_wait.value_or(std::vector<std::string>{}))
    static_cast<void>(readings.categories().index_of(category));
  try {
    OwnReport report = detail::own_figures(readings, explainer, options);
    if (options.explain_causes.value_or(!report.has_sub_meters && !options.explain_cost))
      detail::add_causes(report, readings, explainer);
    return report;
  } catch (const std::runtime_error& lack) {
    throw InputError{lack.what()};
  }
}

}  // namespace hxai
