#pragma once

#include <optional>

#include <hxai/pilot/preview.hpp>

namespace hxai::pilot {

/// The latest query of that kind and period that the zone has answered, if asking it again is free.
template <State S>
std::optional<Query> recall(const Zone& zone, const S& state, QueryKind kind,
                            const Period& period) {
  for (const auto& [query, id] : answered_queries(zone, state)) {
    if (query.kind() != kind || query.scope().period != period) continue;
    const Tally tally = preview(zone, state, query).tally;
    return tally.charged == 0 && !tally.refusal ? std::optional{query} : std::nullopt;
  }
  return std::nullopt;
}

}  // namespace hxai::pilot
