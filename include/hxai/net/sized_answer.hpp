#pragma once

#include <concepts>
#include <cstddef>

#include <hxai/agreement/querier.hpp>
#include <hxai/net/entity_node.hpp>
#include <hxai/zone/sizing.hpp>

namespace hxai::net {

/// Sizes the query's cap, and asks it with the rest of its epsilon. If the aggregators find sizing
/// not worth it, which is free, it is asked as it stands. `ask` takes one call to its end.
template <std::invocable<Query> Ask>
Answer sized_answer(const Querier& querier, const Query& query, const Ask& ask) {
  const auto finish = [&](const Query& last, std::size_t sized_by = 0) -> Answer {
    const Answer answer = ask(last);
    if (!answer.estimate) {
      Denial denial = answer.estimate.denial();
      if (sized_by > 0)
        denial.message += concat("; the sizing of its cap, paid for by ",
                                 counted(sized_by, "household"), ", stays stored");
      return {denial, answer.turnout};
    }
    ZoneEstimate estimate = *answer.estimate;
    note_sizing(estimate, sized_by);
    return {estimate, answer.turnout};
  };
  const auto sizing = sizing_of(query.request());
  if (!sizing) return finish(query);
  const Answer sizes = ask(querier.sign(*sizing));
  if (sizes.estimate)
    return finish(querier.sign(sized(*sizing, cap_from(*sizes.estimate))),
                  sizes.estimate->households);
  return sizes.estimate.denial().reason == Reason::not_sized ? finish(query) : sizes;
}

}  // namespace hxai::net
