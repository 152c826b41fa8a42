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

inline Json json_of(const Schedule& schedule) {
  return {{"every", schedule.every()}, {"period", schedule.days()}, {"answers", schedule.size()}};
}

namespace detail {

/// The totals of values that add up. Lists have an entry for each label.
inline Json totals_json(const ZoneEstimate& estimate) {
  const auto append = [](Json& lists, const Json& value) {
    for (const char* key : {"estimate", "low", "high"})
      lists[key].push_back(value.is_null() ? value : value[key]);
  };
  Json json{{"total", estimate.total()},
            {"whole_zone", {{"total", estimate.for_all(estimate.total())}}}};
  for (std::size_t label = 0; const auto& name : estimate.labels) {
    append(json["whole_zone"], estimate.for_all(estimate[name]));
    if (estimate.is_whole_target())
      append(json["part_of_peak"], or_null(estimate.part_of_total(label++)));
  }
  return json;
}

}  // namespace detail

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
          {"period", or_null(estimate.period)},
          {"reference", or_null(scope.reference ? scope.reference : estimate.period)},
          {"summary", summary(estimate, claims)},
          {"unmeasured", unmeasured(estimate)},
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
  if (scope.series) json["series"] = json_of(*scope.series);
  if (!estimate.refused_keys.empty()) json["refused_keys"] = estimate.refused_keys;
  if (estimate.pooled > 1) json["pooled"] = estimate.pooled;
  if (estimate.adds_up()) json.update(detail::totals_json(estimate));
  if (const auto& facts = estimate.query.question().facts(); facts.has_chosen_hours())
    json["hours"] = facts.when->hours.written();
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
          {"queries", plan.queries},       {"series", plan.answers},
          {"mechanism", plan.mechanism},   {"delta", plan.delta}};
}

inline void to_json(Json& json, const Prospect& prospect) {
  json = {{"half_width", prospect.half_width},
          {"unit", prospect.unit},
          {"sizing_epsilon", prospect.sizing_epsilon.value()},
          {"mechanism", prospect.mechanism.name()},
          {"delta", prospect.mechanism.delta()}};
  if (prospect.series) json["series"] = json_of(*prospect.series);
}

}  // namespace hxai
