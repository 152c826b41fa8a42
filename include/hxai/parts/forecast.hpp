#pragma once

#include <chrono>
#include <string>
#include <utility>
#include <vector>

#include <hxai/query/model.hpp>

namespace hxai {

/// The total load some steps ahead, from earlier steps and the calendar.
struct Forecast {
  static constexpr auto name = "forecast";

  int horizon = 1;
  int lags = 6;
  std::vector<std::string> context{};  ///< Further players, such as "weather".

  Parameters parameters() const {
    return {{"horizon", horizon}, {"lags", lags}, {"context", context}};
  }

  /// The limits keep a query from making a box do unbounded work.
  static Forecast from(const Parameters& given) {
    Forecast read{given.number<int>("horizon"), given.number<int>("lags"), given.list("context")};
    if (read.horizon < 1 || read.horizon > 168 || read.lags < 1 || read.lags > 48 ||
        read.context.size() > 8) {
      throw InputError{"a forecast has a horizon of 1 to 168, 1 to 48 lags and up to 8 contexts"};
    }
    return read;
  }

  ModelFacts facts() const {
    std::vector<std::string> players{"calendar"};
    for (const auto& player : context) players.push_back(player);
    return {.target = "forecast load",
            .players = std::move(players),
            .warm_up = std::chrono::days{(horizon + lags - 1) / 24},
            .is_prediction = true};
  }

  void build(auto& features) const {
    features.add_categories({horizon, lags});
    features.add("calendar", features.calendar());
    for (const auto& player : context)
      features.add(player, features.context(player), {horizon, lags});
  }
};

}  // namespace hxai
