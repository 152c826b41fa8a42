#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <hxai/core/window.hpp>
#include <hxai/query/model.hpp>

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

inline constexpr auto price_player = "price";

/// An interval's cost an hour, from its categories and its price.
struct Cost {
  static constexpr auto name = "cost";

  std::optional<Tariff> tariff{};  ///< Without one, each household's context called "price".

  Parameters parameters() const {
    if (!tariff) return {};
    Parameters given{{"base", tariff->base}};
    std::vector<std::string> rates;
    for (const auto& [window, price] : tariff->rates)
      rates.push_back(concat(to_string(window), ' ', shortest(price)));
    if (!rates.empty()) given.set("rates", rates);
    return given;
  }

  /// The limit keeps a query from making a box do unbounded work.
  static Cost from(const Parameters& given) {
    if (!given.has("base")) return {};
    Tariff read{given.number<double>("base")};
    bool is_finite = std::isfinite(read.base);
    for (const std::string_view rate : given.list("rates")) {
      const auto space = rate.find(' ');
      read.rates.push_back(
          {Window::parse(rate.substr(0, space)), number_in<double>(rate.substr(space + 1))});
      is_finite = is_finite && std::isfinite(read.rates.back().price);
    }
    if (!is_finite || read.rates.size() > 48)
      throw InputError{"a tariff has finite prices, and at most 48 rates"};
    return {std::move(read)};
  }

  /// Its caps range widely, as currencies differ.
  ModelFacts facts() const {
    return {.target = "cost",
            .unit = "money/h",
            .players = {price_player},
            .granularity = tariff ? tariff->granularity() : whole_day,
            .is_of_total = true,
            .cap_powers = {-10, 13}};
  }

  void build(auto& features) const {
    auto price = features.context(price_player);
    if (tariff) {
      const auto& times = features.times();
      price.resize(times.size(), 1);
      for (decltype(times.size()) row = 0; row < times.size(); ++row)
        price(row) = tariff->price(times.time_of_day(row), times.step);
    }
    if (price.cols() != 1)
      throw NoData{"the cost model needs a tariff, or one column of context called price"};
    features.add_sum_of_categories();
    features.add_factor(price_player, price);
  }
};

}  // namespace hxai
