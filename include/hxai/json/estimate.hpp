#pragma once

// Estimates, plans and prospects as JSON.

#include <algorithm>
#include <vector>

#include <Eigen/Core>

#include <hxai/json/fields.hpp>
#include <hxai/zone/planner.hpp>
#include <hxai/zone/prospect.hpp>
#include <hxai/zone/report.hpp>

namespace hxai {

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
          {"model", scope.model.name()},
          {"mechanism", estimate.mechanism},
          {"delta", estimate.delta},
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
    json["cap"] = estimate.query.question().cap;
    json["headroom"] = *estimate.headroom;
  }
}

inline void to_json(Json& json, const Plan& plan) {
  json = {{"trust", plan.trust},           {"feasible", plan.feasible},
          {"households", plan.households}, {"epsilon", plan.epsilon.value()},
          {"accuracy", plan.accuracy},     {"deviation", plan.deviation},
          {"least_gap", plan.least_gap},   {"error_bound", plan.error_bound},
          {"queries", plan.queries}};
}

inline void to_json(Json& json, const Prospect& prospect) {
  json = {{"half_width", prospect.half_width},
          {"unit", prospect.unit},
          {"sizing_epsilon", prospect.sizing_epsilon.value()}};
}

}  // namespace hxai
