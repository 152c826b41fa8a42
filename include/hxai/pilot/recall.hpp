#pragma once

#include <optional>
#include <ranges>
#include <variant>

#include <hxai/agreement/query_json.hpp>
#include <hxai/core/json_parser.hpp>
#include <hxai/pilot/run.hpp>

namespace hxai::pilot {

/// The latest query of that kind and period that the zone has answered, if asking it again is free.
template <State S>
std::optional<Query> recall(const Zone& zone, const S& state, QueryKind kind,
                            const Period& period) {
  for (const auto& member : zone.members) {
    if (!state.has_ledger(member.id)) continue;
    auto ledger = state.ledger(member.id);
    const auto entries = entries_of(ledger);
    for (const auto& entry : entries | std::views::reverse) {
      const auto* charged = std::get_if<event::Charged>(&entry.event);
      if (charged == nullptr) continue;
      const Query query = state.asker().querier.sign(request_from(parse_json(charged->request)));
      if (query.kind() != kind || query.scope().period != period) continue;
      const Tally tally = preview(zone, state, query).tally;
      return tally.charged == 0 && !tally.refusal ? std::optional{query} : std::nullopt;
    }
  }
  return std::nullopt;
}

}  // namespace hxai::pilot
