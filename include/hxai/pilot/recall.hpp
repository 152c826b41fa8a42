#pragma once

#include <algorithm>
#include <concepts>
#include <optional>
#include <string_view>

#include <hxai/pilot/run.hpp>

namespace hxai::pilot {

/// The latest query of that kind and period that the zone has answered, if asking it again is free.
template <State S>
std::optional<Query> recall(const Zone& zone, const S& state, std::string_view kind,
                            const Period& period) {
  for (const auto& [query, id] : answered_queries(zone, state)) {
    if (query.kind() != kind || query.scope().period != period || query.request().unknown_part())
      continue;
    const Tally tally = preview(zone, state, query).tally;
    return tally.charged == 0 && !tally.refusal ? std::optional{query} : std::nullopt;
  }
  return std::nullopt;
}

/// A time-of-day profile to show beside an answer. Real households pay for one only at `epsilon`,
/// and else it is one that they have answered. Simulated ones pay as much again, or what they have
/// left.
template <State S>
std::optional<Answer> profile_beside(const Zone& zone, const S& state, const Query& query,
                                     const Tally& cost, std::optional<Epsilon> epsilon,
                                     const Workers& workers = {}) {
  constexpr bool is_simulated = std::same_as<S, NoState>;
  if (!epsilon && is_simulated && *cost.least_left >= min_query_epsilon)
    epsilon = std::min(query.epsilon(), *cost.least_left);
  Scope scope = zone.scope();
  scope.categories.clear();
  scope.period = query.scope().period;
  scope.trust = query.trust();
  const std::chrono::hours step{
      query.trust() == Trust::split ? 1 : 3};  // local noise would drown single hours
  const auto profile = epsilon ? state.entity().ask(Profile{*epsilon, step}, scope)
                               : recall(zone, state, Profile::name, scope.period.value());
  if (!profile) return std::nullopt;
  Answer answer = ask(zone, state, *profile, {.workers = workers});
  // With no ledgers, the second tally does not know of the first.
  if (is_simulated && answer.estimate)
    answer.tally.least_left = *cost.least_left - answer.tally.most_cost;
  return answer;
}

}  // namespace hxai::pilot
