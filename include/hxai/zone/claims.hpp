#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <hxai/zone/estimate.hpp>

namespace hxai {

/// What holds throughout an estimate's simultaneous intervals. With 95% confidence, every claim is
/// true at once. Values are positions in the estimate's labels.
struct Claims {
  std::vector<std::string> labels;
  std::vector<double> joint_half_width;  ///< Of the simultaneous intervals.
  /// Largest first. Each label is above all labels of later tiers; within a tier the order is not
  /// known, and labels keep the zone's order. So the first tiers together are a top-k set.
  std::vector<std::vector<std::size_t>> tiers;
  std::vector<std::pair<std::size_t, std::size_t>> orders;  ///< The first is above the second.
  std::vector<std::size_t> positive;
  std::vector<std::size_t> negative;

  bool above(std::size_t a, std::size_t b) const {
    return std::ranges::binary_search(orders, std::pair{a, b});
  }
  bool above(std::string_view a, std::string_view b) const {
    return above(position_of(labels, a), position_of(labels, b));
  }

  /// Nothing if noise hides which it is.
  std::optional<std::string> largest() const {
    return tiers.front().size() == 1 ? std::optional{labels[tiers.front().front()]} : std::nullopt;
  }
};

inline Claims claims_of(const ZoneEstimate& estimate) {
  const std::vector<double> mean(estimate.mean.begin(), estimate.mean.end());
  const double together = estimate.noise.simultaneous_half_width(mean.size());
  Claims claims;
  claims.labels = estimate.labels;
  for (const double reach : estimate.reach) claims.joint_half_width.push_back(reach * together);
  const auto& margin = claims.joint_half_width;

  std::vector<std::size_t> beaten(mean.size());
  for (std::size_t label = 0; label < mean.size(); ++label) {
    if (mean[label] > margin[label]) claims.positive.push_back(label);
    if (mean[label] < -margin[label]) claims.negative.push_back(label);
    for (std::size_t other = 0; other < mean.size(); ++other) {
      if (mean[label] - margin[label] <= mean[other] + margin[other]) continue;
      claims.orders.emplace_back(label, other);
      ++beaten[label];
    }
  }

  // The top k are a set of their own exactly if k labels are each above all but k.
  for (std::size_t k = 1, placed = 0; k <= mean.size(); ++k) {
    std::vector<std::size_t> tier;
    std::size_t top = 0;
    for (std::size_t label = 0; label < mean.size(); ++label) {
      if (beaten[label] < mean.size() - k) continue;
      ++top;
      if (beaten[label] < mean.size() - placed) tier.push_back(label);
    }
    if (top != k) continue;
    placed = k;
    claims.tiers.push_back(std::move(tier));
  }
  return claims;
}

/// Labels by place as far as the claims go, and otherwise in the zone's own order.
struct Ranking {
  std::vector<std::size_t> order;
  std::vector<std::string> places;  ///< Of each label: "1", "2-4", or "?" if no place is known.
};

inline Ranking ranking_of(const Claims& claims) {
  Ranking ranking{{}, std::vector<std::string>(claims.joint_half_width.size(), "?")};
  for (const auto& tier : claims.tiers) {
    const std::size_t first = ranking.order.size() + 1;
    ranking.order.insert(ranking.order.end(), tier.begin(), tier.end());
    if (claims.tiers.size() == 1) break;
    for (const auto label : tier) {
      ranking.places[label] =
          tier.size() == 1 ? concat(first) : concat(first, '-', ranking.order.size());
    }
  }
  return ranking;
}

}  // namespace hxai
