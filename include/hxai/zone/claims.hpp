#pragma once

#include <algorithm>
#include <cstddef>
#include <numbers>
#include <numeric>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <hxai/zone/estimate.hpp>

namespace hxai {

/// What holds throughout an estimate's simultaneous intervals, whatever the cap took from the homes
/// that are known to be clipped. With 95% confidence, every claim is true at once. Values are
/// positions in the estimate's labels.
struct Claims {
  std::vector<std::string> labels;
  std::vector<double> joint_half_width;  ///< Around the mean, it holds the simultaneous interval.
  bool are_withheld = false;             ///< Whether clipping rules out some that the noise allows.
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
    return above(position_of("label", labels, a), position_of("label", labels, b));
  }

  bool has_sign(std::size_t label) const {
    return has_item(positive, label) || has_item(negative, label);
  }

  /// Nothing if noise or clipping hides which it is.
  std::optional<std::string> largest() const {
    return tiers.front().size() == 1 ? std::optional{labels[tiers.front().front()]} : std::nullopt;
  }
};

/// What the cap may have taken from the homes that are known to be clipped, as a mean over all and
/// a sum over the labels. One under twice its cap keeps at least 7/8 of the cap, so it lost at most
/// 9/8. Nothing limits a larger one: it is taken to have lost 32 caps, as a 22 kW charger does
/// under one of 0.7.
inline double possibly_cut(const ZoneEstimate& estimate) {
  if (!estimate.clipped) return 0;
  return estimate.bound.extent() * (estimate.clipped->low * 9 / 8 + estimate.far_clipped->low * 32);
}

/// What an order must outlast. Under a cap that nobody chose or checked, far clipping is not
/// presumed absent: as many homes as the flag allows are taken to have lost three caps each.
inline double possibly_cut_from_order(const ZoneEstimate& estimate) {
  const double unseen = estimate.is_cap_unchecked && estimate.far_clipped
                            ? estimate.bound.extent() * estimate.far_clipped->high * 3
                            : 0;
  // What was cut in L2 can be shared by the two labels, and then moves their gap further.
  return std::max(possibly_cut(estimate), unseen) *
         (estimate.bound.ball() == Ball::l1 ? 1 : std::numbers::sqrt2);
}

/// The signs and orders that hold together with 95% confidence, whatever was clipped.
inline Claims claims_of(const ZoneEstimate& estimate) {
  const std::size_t size = estimate.labels.size();
  const double together = estimate.noise.simultaneous_half_width(size);
  Claims claims;
  claims.labels = estimate.labels;
  std::vector<ZoneEstimate::Value> values;
  for (std::size_t label = 0; label < size; ++label) {
    const auto& [mean, low, high] = values.emplace_back(estimate.at(label, together));
    claims.joint_half_width.push_back(std::max(mean - low, high - mean));
  }
  const double for_signs = possibly_cut(estimate);
  const double for_orders = possibly_cut_from_order(estimate);
  const auto holds = [&](double gap, double cut) {
    claims.are_withheld = claims.are_withheld || (gap > 0 && gap <= cut);
    return gap > cut;
  };

  std::vector<std::size_t> beaten(size);
  for (std::size_t label = 0; label < size; ++label) {
    if (holds(values[label].low, for_signs)) claims.positive.push_back(label);
    if (holds(-values[label].high, for_signs)) claims.negative.push_back(label);
    for (std::size_t other = 0; other < size; ++other) {
      if (!holds(values[label].low - values[other].high, for_orders)) continue;
      claims.orders.emplace_back(label, other);
      ++beaten[label];
    }
  }
  // The top k are a set of their own exactly if k labels are each above all but k.
  for (std::size_t k = 1, placed = 0; k <= size; ++k) {
    std::vector<std::size_t> tier;
    std::size_t top = 0;
    for (std::size_t label = 0; label < size; ++label) {
      if (beaten[label] < size - k) continue;
      ++top;
      if (beaten[label] < size - placed) tier.push_back(label);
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
