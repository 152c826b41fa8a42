#pragma once

#include <concepts>
#include <cstddef>

#include <hxai/agreement/querier.hpp>
#include <hxai/net/entity_node.hpp>
#include <hxai/zone/sizing.hpp>

namespace hxai::net {

/// `ask_sized` on a network, where `ask` takes one call to its end.
template <std::invocable<Query> Ask>
Answer sized_answer(const Querier& querier, const Query& query, const Ask& ask) {
  std::optional<Turnout> last;
  const auto estimate = ask_sized(query.request(), [&](const Request& request) {
    const Answer answer = ask(querier.sign(request));
    last = answer.turnout;
    return answer.estimate;
  });
  return {estimate, last};
}

}  // namespace hxai::net
