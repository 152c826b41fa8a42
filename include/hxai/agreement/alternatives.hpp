#pragma once

#include <algorithm>
#include <chrono>
#include <optional>
#include <variant>
#include <vector>

#include <hxai/agreement/household_policy.hpp>
#include <hxai/agreement/request.hpp>
#include <hxai/agreement/terms.hpp>

namespace hxai::detail {

/// The question itself, then ever coarser forms of it.
inline std::vector<Question> coarser_questions(const Question& question) {
  using std::chrono::hours;
  std::vector<Question> questions{question};
  for (const auto step : {hours{1}, hours{2}, hours{3}, hours{4}, hours{6}, hours{8}, hours{12}}) {
    if (step <= granularity_of(question)) continue;
    Question& coarser = questions.emplace_back(question);
    if (auto* profile = std::get_if<Profile>(&coarser)) profile->step = step;
    if (auto* appliance = std::get_if<Appliance>(&coarser)) appliance->step = step;
    if (auto* drivers = std::get_if<Drivers>(&coarser)) {
      const auto middle = drivers->window.from() + drivers->window.length() / 2;
      const auto from = (middle - std::chrono::minutes{step} / 2 + whole_day) % whole_day;
      drivers->window = {from, (from + step) % whole_day};
    }
  }
  if (kind_of(question) != QueryKind::importance)
    questions.emplace_back(Importance{epsilon_of(question)});
  return questions;
}

/// The period nearest to the one asked for that has ended, lies in service and is long enough.
inline std::optional<Period> nearest_period(const std::optional<Period>& asked,
                                            std::chrono::days shortest_length,
                                            const HouseholdPolicy& policy, Instant now) {
  if (!policy.service) return std::nullopt;
  const std::chrono::days one{1};
  const Day first = policy.service->from();
  const Day last = std::min(policy.service->to(), policy.time_zone.day(now) - one);
  if (last - first + one < shortest_length) return asked;
  const Period wanted = asked.value_or(*policy.service);
  const Day to = std::clamp(wanted.to(), first + shortest_length - one, last);
  return Period{std::clamp(wanted.from(), first, to - shortest_length + one), to};
}

/// Requests that might be answered in its place, the nearest first. Their epsilon is yet to be cut.
inline std::vector<Request> alternatives_to(Request request, const Terms& terms,
                                            const HouseholdPolicy& policy, Instant now) {
  auto named = request.named_categories();
  if (!terms.categories.empty()) {
    std::erase_if(named, [&](const auto& name) { return !contains(terms.categories, name); });
    if (named.empty()) named = terms.categories;
  }
  Scope& scope = request.scope;
  scope.period = nearest_period(
      scope.period, std::max(terms.finest.period, policy.finest.period) + request.warm_up(), policy,
      now);
  scope.min_cohort = std::max(scope.min_cohort, terms.min_cohort);
  scope.floor.reset();
  scope.bid.reset();
  scope.allotments.clear();
  scope.sizes_for = scope.sized_with = std::nullopt;

  std::vector<Request> requests;
  for (const Model& model : {scope.model, Model{Load{}}}) {  // a tariff may be what is too fine
    for (const auto& question : coarser_questions(request.question)) {
      Request& other = requests.emplace_back(request);
      other.question = question;
      other.scope.model = model;
      if (!is_by_time(question)) other.scope.categories = named;
    }
  }
  return requests;
}

}  // namespace hxai::detail
