#pragma once
// What a household's model predicts. It is part of a query.

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <hxai/core/json.hpp>
#include <hxai/core/window.hpp>

namespace hxai {

/// A price per kWh by local time of day. The first rate whose window holds a time applies.
struct Tariff {
  struct Rate {
    Window window;
    double price;
  };
  double base = 0;
  std::vector<Rate> rates{};

  /// The shortest time between two of its changes: cost can single out a stretch that long.
  std::chrono::minutes granularity() const {
    std::vector<std::chrono::minutes> changes;
    for (const auto& rate : rates) {
      changes.push_back(rate.window.from());
      changes.push_back(rate.window.to());
    }
    auto shortest_stretch = whole_day;
    for (const auto from : changes) {
      for (const auto to : changes) {
        const auto stretch = (to - from + whole_day) % whole_day;
        if (stretch.count() > 0) shortest_stretch = std::min(shortest_stretch, stretch);
      }
    }
    return shortest_stretch;
  }

  /// The mean price over an interval that starts at that time of day.
  double price(std::chrono::seconds start, std::chrono::seconds length) const {
    constexpr std::chrono::minutes minute{1};
    const auto minutes = std::chrono::ceil<std::chrono::minutes>(length).count();
    double sum = 0;
    for (auto at = start; at < start + length; at += minute) {
      const auto rate = std::ranges::find_if(rates, [&](const Rate& candidate) {
        return candidate.window.overlap(at, std::chrono::seconds{1}).count() > 0;
      });
      sum += rate == rates.end() ? base : rate->price;
    }
    return sum / static_cast<double>(minutes);
  }
};

/// An interval's total load, from that interval's categories.
struct Load {};

/// An interval's cost an hour, from its categories and its price.
struct Cost {
  std::optional<Tariff> tariff{};  ///< Without one, each household's context called "price".
};

/// The total load some steps ahead, from earlier steps and the calendar.
struct Forecast {
  int horizon = 1;
  int lags = 6;
  std::vector<std::string> context{};  ///< Further players, such as "weather".
};

/// In the order of ModelKind.
using Model = std::variant<Load, Cost, Forecast>;

enum class ModelKind : std::uint8_t { load, cost, forecast };
constexpr std::array<std::string_view, 3> names_of(ModelKind /*tag*/) {
  return {"load", "cost", "forecast"};
}

inline ModelKind kind_of(const Model& model) { return static_cast<ModelKind>(model.index()); }

inline constexpr std::string_view price_player = "price";
inline constexpr std::string_view calendar_player = "calendar";

/// The players that follow the zone's categories.
inline std::vector<std::string> context_players(const Model& model) {
  std::vector<std::string> players;
  if (kind_of(model) == ModelKind::cost) players.emplace_back(price_player);
  if (const auto* forecast = std::get_if<Forecast>(&model)) {
    players.emplace_back(calendar_player);
    for (const auto& name : forecast->context) players.push_back(name);
  }
  return players;
}

/// The limits keep a query from making a box do unbounded work.
inline void check_model(const Model& model) {
  if (const auto* cost = std::get_if<Cost>(&model); cost != nullptr && cost->tariff) {
    const auto& [base, rates] = *cost->tariff;
    const auto priced = [](const Tariff::Rate& rate) { return std::isfinite(rate.price); };
    if (!std::isfinite(base) || rates.size() > 48 || !std::ranges::all_of(rates, priced)) {
      throw InputError{"a tariff has finite prices, and at most 48 rates"};
    }
  }
  if (const auto* forecast = std::get_if<Forecast>(&model)) {
    if (forecast->horizon < 1 || forecast->horizon > 168 || forecast->lags < 1 ||
        forecast->lags > 48 || forecast->context.size() > 8) {
      throw InputError{"a forecast has a horizon of 1 to 168, 1 to 48 lags and up to 8 contexts"};
    }
  }
}

inline Json json_of(const Model& model) {
  Json json{{"kind", kind_of(model)}};
  if (const auto* cost = std::get_if<Cost>(&model); cost != nullptr && cost->tariff) {
    json["base"] = shortest(cost->tariff->base);
    for (const auto& [window, price] : cost->tariff->rates) {
      json["rates"].push_back(to_string(window) + ' ' + shortest(price));
    }
  }
  if (const auto* forecast = std::get_if<Forecast>(&model)) {
    json["horizon"] = forecast->horizon;
    json["lags"] = forecast->lags;
    json["context"] = forecast->context;
  }
  return json;
}

}  // namespace hxai
