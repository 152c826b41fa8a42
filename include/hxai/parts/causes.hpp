#pragma once

#include <algorithm>
#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include <Eigen/Core>

#include <hxai/core/signals.hpp>
#include <hxai/parts/cost.hpp>
#include <hxai/query/model.hpp>

namespace hxai {

inline constexpr auto weather_player = "weather";

/// A home's load from what its zone shares, so one meter is enough. Least squares comes first, as
/// trees alone lose a third of a response to price, and trees then learn what is left.
struct Causes {
  static constexpr auto name = "causes";

  // A shorter reference teaches less: more would be noise with a cause's name.
  static constexpr std::chrono::days for_weather{7};
  static constexpr std::chrono::days for_price{10};
  static constexpr std::chrono::days for_bends{28};
  static constexpr std::chrono::days for_season{90};  ///< Also for trees, and weather by hour.

  static constexpr Eigen::Index max_series = 8;  ///< Of weather, and of price.

  std::string category{};  ///< One to explain in place of the total.
  bool weather = true;     ///< Whether the zone has a context of that name.
  bool price = true;       ///< The same, and that it varies from day to day.

  Parameters parameters() const {
    return {{"category", category}, {"weather", weather}, {"price", price}};
  }

  static Causes from(const Parameters& given) {
    return {given.text("category"), given.number<int>("weather") != 0,
            given.number<int>("price") != 0};
  }

  ModelFacts facts() const {
    return {.target = category.empty() ? "load" : category + " load",
            .has_categories = false,
            .players = {"routine", "season", weather_player, price_player, unexplained_player},
            .is_of_total = category.empty(),
            .category = category,
            .caveats = caveats()};
  }

  void build(auto& features) const {
    if (!category.empty()) {
      if (!features.has_sub_meters())
        throw NoData{"the home has no sub-meter to tell " + category + " by"};
      features.target() = features.kw(category);
    }
    const RowStarts& times = features.times();
    const auto days = features.reference_days();
    const bool is_long = days >= for_season;

    Eigen::MatrixXd calendar = features.calendar();
    for (Eigen::Index row = 0; row < times.size(); ++row)
      calendar(row, 1) = times.is_weekend(row) ? 1 : 0;
    const Eigen::Index hour = features.add("routine", calendar);
    features.add_curve({.column = hour, .pieces = 0, .by = hour});
    features.add_curve({.column = hour + 1, .by = hour});

    // A curve for each column and each block of so many hours.
    const auto add = [&](const char* player, const std::vector<Eigen::VectorXd>& columns,
                         int pieces, double block) {
      const Eigen::Index first = features.add_with_gaps(player, columns);
      for (Eigen::Index column = first; column < first + std::ssize(columns); ++column)
        features.add_curve({.column = column, .pieces = pieces, .by = hour, .width = block});
    };
    std::vector<Eigen::VectorXd> season;
    if (is_long) season.push_back(within_reference(features, season_of(times)));
    add("season", season, 1, 1);
    add(weather_player, weather_of(features), days >= for_bends ? 4 : 1, is_long ? 4 : 24);
    add(price_player, prices_of(features), 2, 24);
    features.boost(is_long ? std::optional{least_leaf_rows} : std::nullopt);
  }

 private:
  static constexpr int least_leaf_rows = 20;

  /// The home's series of that name, if it has them for at least half of its reference.
  static std::vector<Eigen::VectorXd> series_of(const auto& features, const char* player) {
    const Eigen::MatrixXd context = features.context(player);
    const auto rows = features.in_reference(features.calendar().col(0)).array().isFinite().count();
    std::vector<Eigen::VectorXd> columns;
    for (Eigen::Index column = 0; column < std::min(context.cols(), max_series); ++column) {
      if (2 * features.in_reference(context.col(column)).array().isFinite().count() >= rows)
        columns.emplace_back(context.col(column));
    }
    return columns;
  }

  std::vector<Eigen::VectorXd> weather_of(const auto& features) const {
    std::vector<Eigen::VectorXd> columns;
    if (!weather || features.reference_days() < for_weather) return columns;
    for (const auto& series : series_of(features, weather_player)) {
      columns.push_back(without_outliers(series));
      columns.push_back(smoothed(columns.back(), features.times().step));
    }
    return columns;
  }

  std::vector<Eigen::VectorXd> prices_of(const auto& features) const {
    std::vector<Eigen::VectorXd> columns;
    for (const auto& series : series_of(features, price_player)) {
      if (price && varies_from_day_to_day(features.times(), features.in_reference(series)))
        columns.push_back(within_reference(features, series));
    }
    return columns;
  }

  /// Heating goes on rising past the coldest day seen, but nothing says that of a season or a
  /// price.
  static Eigen::VectorXd within_reference(const auto& features, Eigen::VectorXd values) {
    const auto seen = sorted_known(features.in_reference(values));
    for (double& value : values) {
      if (!seen.empty() && std::isfinite(value))
        value = std::clamp(value, seen.front(), seen.back());
    }
    return values;
  }

  std::vector<Caveat> caveats() const {
    std::vector<Caveat> all;
    const auto too_short = [&](const char* player, std::chrono::days needed, const char* instead) {
      all.push_back({concat("Under ", needed.count(), " days of reference, ", player,
                            " is not measured: it counts as ", instead, '.'),
                     player, needed});
    };
    too_short("season", for_season, "weather or as usual load");
    if (weather) {
      too_short(weather_player, for_weather, "usual load or as unexplained");
    } else {
      all.push_back(
          {"There is no weather series, so weather is not measured: it counts as season or as "
           "unexplained.",
           weather_player});
    }
    if (price) {
      too_short(price_player, for_price, "routine or as unexplained");
    } else {
      all.push_back(
          {"No price varies enough from day to day, so price is not measured: a fixed tariff "
           "counts as routine.",
           price_player});
    }
    all.push_back({concat(
        "Causes are what a fitted model attributes, and intervals leave out that model's error.",
        price ? " Where a price is the same every day, it counts as routine and shows as zero."
              : "")});
    return all;
  }
};

}  // namespace hxai
