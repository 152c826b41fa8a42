#pragma once
// An estimate as a terminal table and as JSON.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <ostream>
#include <string>
#include <vector>

#include <Eigen/Core>

#include <hxai/core/json.hpp>
#include <hxai/core/table.hpp>
#include <hxai/core/text.hpp>
#include <hxai/zone/claims.hpp>
#include <hxai/zone/estimate.hpp>
#include <hxai/zone/findings.hpp>

namespace hxai {
namespace detail {

inline std::string trust_name(const ZoneEstimate& estimate) {
  return estimate.trust ? to_string(*estimate.trust) : "mixed";
}

/// Draws values on an axis that holds zero and every interval.
class BarAxis {
 public:
  explicit BarAxis(const ZoneEstimate& estimate)
      : least_{std::min(0.0, estimate.low().minCoeff())},
        range_{std::max(0.0, estimate.high().maxCoeff()) - least_} {}

  /// Solid from zero only as far as the whole interval reaches, and only if its sign is claimed, so
  /// noise never looks like load.
  std::string bar(const ZoneEstimate::Value& value, bool is_solid) const {
    const auto [mean, low, high] = value;
    std::string drawn;
    for (long at = 0; at <= cells; ++at) {
      if (at == cell(mean)) {
        drawn += "●";
      } else if (at == cell(0)) {
        drawn += "│";
      } else if (cell(low) <= at && at <= cell(high)) {
        drawn += "─";
      } else {
        const bool is_short_of_it =
            (cell(0) < at && at < cell(low)) || (cell(high) < at && at < cell(0));
        drawn += is_solid && is_short_of_it ? "█" : " ";
      }
    }
    return drawn;
  }

  std::string heading() const { return std::string(static_cast<std::size_t>(cell(0)), ' ') + '0'; }

 private:
  static constexpr long cells = 30;
  long cell(double value) const { return std::lround((value - least_) / range_ * cells); }

  double least_;
  double range_;
};

inline Table table_of(const ZoneEstimate& estimate, const Claims& claims) {
  const int decimals = decimals_for(estimate.half_width.minCoeff());
  const BarAxis axis{estimate};
  auto [order, places] = ranking_of(claims);
  if (is_by_time(estimate.query.question())) std::iota(order.begin(), order.end(), 0);

  Table table{"llrrl", {"place", "", estimate.unit, "95% interval", axis.heading()}};
  for (const auto label : order) {
    const auto [mean, low, high] = estimate[estimate.labels[label]];
    table.add({places[label], estimate.labels[label], fixed(mean, decimals),
               concat(fixed(low, decimals), " to ", std::setw(decimals + 3), fixed(high, decimals)),
               axis.bar({mean, low, high}, claims.has_sign(label))});
  }
  return table;
}

}  // namespace detail

/// Lists labels by place only as far as the claims go, and otherwise in the zone's own order.
inline std::ostream& operator<<(std::ostream& out, const ZoneEstimate& estimate) {
  const Query& query = estimate.query;
  const Scope& scope = query.scope();
  const Claims claims = claims_of(estimate);

  out << "Zone " << estimate.zone << ", " << to_string(query.kind()) << ": " << estimate.quantity
      << '\n';
  if (scope.period) out << to_string(*scope.period) << " (" << scope.time_zone << "). ";
  out << "Mean of " << counted(estimate.households, "household") << ", epsilon "
      << detail::epsilons(estimate) << ", " << detail::trust_name(estimate) << " trust.\n";
  for (const auto& sentence : basis(estimate)) out << sentence << '\n';
  out << '\n' << confidence_in(estimate) << '\n';
  for (const auto& sentence : findings(estimate, claims)) out << "  " << sentence << '\n';
  out << '\n' << detail::table_of(estimate, claims);
  out << "  ● estimate   ─ interval   █ from zero to it, if its sign is claimed\n\n";
  for (const auto& sentence : advice(estimate, claims)) out << sentence << '\n';
  return out << "Answered on " << format_day(estimate.answered) << ", round " << scope.round
             << ".\n";
}

inline Json json_array(const Eigen::VectorXd& values) {
  return std::vector<double>(values.begin(), values.end());
}

inline void to_json(Json& json, const ZoneEstimate::Value& value) {
  json = {{"estimate", value.mean}, {"low", value.low}, {"high", value.high}};
}

inline void to_json(Json& json, const ZoneEstimate& estimate) {
  const Scope& scope = estimate.query.scope();
  const Claims claims = claims_of(estimate);
  Json tiers = Json::array();
  for (const auto& tier : claims.tiers) tiers.push_back(detail::labels_at(estimate, tier));
  Json orders = Json::array();
  for (const auto& [upper, lower] : claims.orders) {
    orders.push_back({{"above", estimate.labels[upper]}, {"below", estimate.labels[lower]}});
  }

  json = {{"zone", estimate.zone},
          {"query", estimate.query.kind()},
          {"quantity", estimate.quantity},
          {"unit", estimate.unit},
          {"period", or_null(scope.period)},
          {"round", scope.round},
          {"answered", format_day(estimate.answered)},
          {"households", estimate.households},
          {"epsilon",
           (std::max(estimate.query.epsilon(), estimate.most_epsilon) + estimate.sizing_epsilon)
               .value()},
          {"sizing_epsilon", estimate.sizing_epsilon.value()},
          {"least_epsilon", (estimate.least_epsilon + estimate.sizing_epsilon).value()},
          {"most_epsilon", (estimate.most_epsilon + estimate.sizing_epsilon).value()},
          {"advice", advice(estimate, claims)},
          {"trust", detail::trust_name(estimate)},
          {"model", kind_of(scope.model)},
          {"labels", estimate.labels},
          {"estimate", json_array(estimate.mean)},
          {"low", json_array(estimate.low())},
          {"high", json_array(estimate.high())},
          {"released", json_array(estimate.released)},
          {"with_data", or_null(estimate.with_data)},
          {"clipped", or_null(estimate.clipped)},
          {"earlier_version", estimate.earlier},
          {"refused", estimate.refused},
          {"basis", basis(estimate)},
          {"claims",
           {{"findings", findings(estimate, claims)},
            {"half_width", claims.joint_half_width},
            {"withheld", claims.are_withheld},
            {"tiers", tiers},
            {"orders", orders},
            {"positive", detail::labels_at(estimate, claims.positive)},
            {"negative", detail::labels_at(estimate, claims.negative)}}}};
  if (estimate.headroom) {
    json["cap"] = cap_of(estimate.query.question());
    json["headroom"] = *estimate.headroom;
  }
}

}  // namespace hxai
