#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <hxai/history/pooling.hpp>
#include <hxai/privacy/split.hpp>
#include <hxai/study/dice.hpp>
#include <hxai/zone/noised_sum.hpp>

#include "support/series.hpp"

/// A daily series in a zone under split trust, whose answers a test dictates.
struct Course {
  explicit Course(int days, double epsilon = 4, std::string zone = "default", double cap = 1,
                  hxai::Scope scope = {}) {
    scope.mechanism = hxai::GaussianMechanism{};
    hxai::Terms terms = with_delta();
    terms.zones = {std::move(zone)};
    terms.trusts = {hxai::Trust::split};
    terms.aggregators = {hxai::SigningKey{}.public_key(), hxai::SigningKey{}.public_key()};
    queries = daily(Parties{terms}, hxai::Drivers{.epsilon = hxai::Epsilon{epsilon}, .cap = cap},
                    days, std::move(scope));
    enrol(1000);
  }

  void enrol(std::size_t households) {
    std::vector keys(members ? *members : std::vector<hxai::PublicKey>{});
    while (keys.size() < households) keys.push_back(hxai::PublicKey::random());
    keys.resize(households);
    std::ranges::sort(keys);
    members = std::make_shared<const std::vector<hxai::PublicKey>>(std::move(keys));
  }

  /// That part of the homes has that vector, and the rest no data. Without `random` it has no
  /// noise.
  hxai::ZoneEstimate answer(std::size_t day, const Eigen::VectorXd& kw, double with_data = 1,
                            hxai::Randomness* random = nullptr) const {
    const hxai::Query& query = queries.at(day);
    const hxai::Layout layout{categories, query};
    const auto homes = std::llround(with_data * static_cast<double>(members->size()));
    const auto vector = layout.bound().enforce(kw);
    std::vector<std::int64_t> sums;
    for (const auto step : vector.steps()) sums.push_back(homes * step);
    sums.back() = (std::ssize(*members) - homes) * hxai::grid_steps;
    for (int aggregator = 0; aggregator < 2 && random != nullptr; ++aggregator)
      add_aggregator_noise(sums, query.scope().mechanism, query.epsilon(), *random);
    auto estimate = split_estimate(query, layout, sums, members->size());
    estimate.members = members;
    return estimate;
  }

  hxai::Categories categories{"oven", "sauna", "=car"};
  std::vector<hxai::Query> queries;
  std::shared_ptr<const std::vector<hxai::PublicKey>> members;
};
