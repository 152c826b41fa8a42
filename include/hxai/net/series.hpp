#pragma once

// A series on a network. The entity's history says how it was begun, and what is still to ask.

#include <algorithm>
#include <array>
#include <concepts>
#include <optional>
#include <ostream>
#include <utility>
#include <vector>

#include <hxai/history/store.hpp>
#include <hxai/json/history.hpp>
#include <hxai/net/sized_answer.hpp>
#include <hxai/query/series.hpp>

namespace hxai::net {

struct SeriesAnswer {
  SeriesProgress progress;
  std::optional<Turnout> turnout{};  ///< Of the last call, if one was made.
};

/// The first request of a series over a query's period, with what delta the agreement allows.
/// Throws InputError if the agreement ends first, as homes would pay for answers that never come.
inline Request series_under(const Terms& terms, const Query& whole, const Repetition& repetition) {
  Request first = series_over(whole.request(), repetition.every,
                              repetition.delta.value_or(terms.series_delta()));
  // Not counting the wait, which may be raised once the series is paid for.
  const Day last = first.scope.series->days().to();
  if (terms.validity && last >= terms.validity->to()) {
    throw InputError{concat("the series runs to ", format_day(last), ", but its agreement ends on ",
                            format_day(terms.validity->to()),
                            "; end the series sooner, or get an agreement that lasts longer")};
  }
  return first;
}

namespace detail {

/// Whether a call failed for a reason that later periods would not share.
inline bool is_own_failure(const Answer& answer) {
  if (!answer.turnout) return false;
  const Reason reason = answer.estimate.denial().reason;
  const auto& denials = answer.turnout->denials.by_reason;
  return reason == Reason::not_published || reason == Reason::too_fine ||
         std::ranges::any_of(
             std::array{Reason::outside_service_period, Reason::too_fine, Reason::not_in_series},
             [&](Reason own) { return denials.contains(own); });
}

}  // namespace detail

/// The entity that asks, with what it has got so far.
struct Asker {
  Querier querier;
  Categories categories;
  History history;
  Catalogue parts{};
};

/// One call for each period that is due and not in the history, which gets each answer at once.
/// `ask` takes a call to its end. `first` is from `series_under`.
template <std::invocable<Query> Ask>
SeriesAnswer ask_every(Asker& asker, const Request& first, const Repetition& repetition, Day today,
                       bool size_cap, const Ask& ask) {
  SeriesAnswer answer{{first.scope.series.value(), today, repetition.wait}};
  if (answer.progress.refusal) return answer;
  auto kept = asker.history.estimates(asker.parts);
  std::vector<Query> earlier;
  earlier.reserve(kept.size());
  for (const auto& estimate : kept) earlier.push_back(estimate.query);
  const auto route = as_begun(first, earlier, size_cap, repetition.delta);
  if (!route) {
    answer.progress.refusal = route.denial();
    return answer;
  }
  auto begun = *route;
  for (const Period& period :
       answer.progress.recall({begun.value_or(first), {}}, std::move(kept))) {
    const Query query = asker.querier.sign(begun.value_or(first).about(period));
    const Answer one = size_cap && !begun ? sized_answer(asker.querier, query, ask) : ask(query);
    answer.turnout = one.turnout;
    if (!one.estimate) {
      answer.progress.add(period, one.estimate);
      if (detail::is_own_failure(one)) continue;
      break;
    }
    ZoneEstimate estimate = *one.estimate;
    if (size_cap) note_sizing(estimate, estimate.households);
    begun = estimate.query.request();
    asker.history.add(asker.categories, {estimate});
    answer.progress.add(period, std::move(estimate));
  }
  return answer;
}

inline std::ostream& operator<<(std::ostream& out, const SeriesAnswer& answer) {
  out << answer.progress;
  return answer.turnout ? out << *answer.turnout : out;
}

inline void to_json(Json& json, const SeriesAnswer& answer) {
  json =
      answer.turnout ? Json(*answer.turnout) : Json{{"stored", !answer.progress.answers.empty()}};
  json.update(Json(answer.progress));
}

}  // namespace hxai::net
