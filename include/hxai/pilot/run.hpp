#pragma once

#include <array>
#include <cstddef>
#include <exception>
#include <mutex>
#include <optional>
#include <ostream>
#include <utility>
#include <vector>

#include <hxai/core/parallel.hpp>
#include <hxai/explain/tree_shap.hpp>
#include <hxai/household/box.hpp>
#include <hxai/pilot/preview.hpp>
#include <hxai/zone/report.hpp>
#include <hxai/zone/split_aggregator.hpp>
#include <hxai/zone/zonal_aggregator.hpp>

namespace hxai::pilot {

struct Answer {
  Tally tally;
  std::optional<ZoneEstimate> estimate;  ///< None if too few would answer.
  meter::Notes notes;                    ///< For the households only: never publish them.
};

namespace detail {

/// Each member's vector, where it would be charged for one.
using Statistics = std::vector<std::optional<Statistic>>;

/// A box must hide even a fault of its machine, but here the operator holds the readings anyway. So
/// that is thrown, before anyone has paid.
template <State S, Explainer E>
Statistics compute_all(const Zone& zone, const S& state, const Query& query, bool may_change,
                       const E& explainer, const Workers& workers) {
  Statistics statistics(zone.size());
  meter::Notes unread;
  const auto quotes = quotes_for(zone, state, query, unread);
  parallel_for(zone.size(), workers, [&](std::size_t index) {
    if (!quotes[index] || (quotes[index]->stored && !may_change)) return;
    meter::Notes told_before;
    const Readings readings = zone.members[index].load(query.scope().period, told_before);
    statistics[index] = statistic_of(readings, explainer, query, layout_for(readings, query));
    if (statistics[index]->fault) std::rethrow_exception(statistics[index]->fault);
  });
  return statistics;
}

/// Has each member that would answer pay for its vector.
template <State S, Summarizer Z, Aggregator A>
Answer collect(const Zone& zone, const S& state, const Query& query, const Statistics& statistics,
               const Workers& workers, const Z& summarizer, A aggregator) {
  const Instant now = system_now();
  const bool closed = is_closed(state, query);
  const auto accountant_of = [&](std::size_t index) {
    const Member& member = zone.members[index];
    return accountant_for(member, state.ledger(member.id), state.asker().agreement, now);
  };
  Answer answer;
  Tally expected;
  std::vector<std::pair<std::size_t, Quote>> willing;
  for (std::size_t index = 0; index < zone.size(); ++index) {
    auto decision = unless_too_late(closed, accountant_of(index).consider(query));
    if (decision && !decision->stored && !statistics[index]) {
      decision = Denial{Reason::expired, "it could not answer when the query began"};
    }
    expected.count(decision);
    if (decision) {
      willing.emplace_back(index, *decision);
    } else {
      answer.tally.count(decision);
    }
  }
  expected.require(query.scope().min_cohort);
  if (expected.refusal) return {expected, {}, {}};

  const Layout layout{zone.categories, query};
  std::mutex mutex;
  parallel_for(willing.size(), workers, [&](std::size_t position) {
    const auto& [index, quote] = willing[position];
    auto accountant = accountant_of(index);
    if constexpr (trust_of<typename Z::Payload> == Trust::split)
      aggregator.enrol(accountant.public_key());
    // Another run may have spent the budget meanwhile.
    const auto paid = paid_release(accountant, summarizer, query, layout,
                                   [&] { return statistics[index].value().values; });
    const std::scoped_lock lock{mutex};
    answer.tally.count(paid ? Outcome<Quote>{quote} : paid.denial());
    if (paid) aggregator.add(ReleaseOf<Z>::decode(*paid));
  });
  if (aggregator.ready()) {
    answer.estimate = std::move(aggregator).finish();
  } else {
    answer.tally.refusal = {Reason::cohort_too_small, "too few answered after all"};
  }
  return answer;
}

template <State S>
Answer collect(const Zone& zone, const S& state, const Query& query, const Statistics& statistics,
               const AskOptions& options) {
  if (query.trust() == Trust::local) {
    return collect(zone, state, query, statistics, options.workers, LaplaceSummarizer{},
                   ZonalAggregator{zone.categories, query, options.weighting});
  }
  const std::array parties{AggregatorParty{state.aggregator_ledger(0)},
                           AggregatorParty{state.aggregator_ledger(1)}};
  for (const auto& party : parties) party.accept(state.asker().agreement);
  return collect(zone, state, query, statistics, options.workers, SplitSummarizer{},
                 SplitAggregator{zone.categories, query, parties[0], parties[1]});
}

}  // namespace detail

/// One private query through the whole hierarchy. Every household's vector is computed before any
/// is charged, so a faulty file, an explainer that throws or a lack of memory costs nothing. Each
/// thread holds one household's readings at a time.
template <State S, Explainer E = TreeShap>
Answer ask(const Zone& zone, const S& state, const Query& asked, const AskOptions& options = {},
           const E& explainer = {}) {
  auto [query, sizing] = detail::route_for(zone, state, asked, options.size_cap);
  // Whoever would answer the sizing would answer this too, and no vector depends on the cap.
  const auto statistics =
      detail::compute_all(zone, state, query, sizing.has_value(), explainer, options.workers);
  Tally sizing_cost;
  if (sizing) {
    Answer sizes = detail::collect(zone, state, *sizing, statistics, options);
    if (!sizes.estimate) return sizes;
    sizing_cost = sizes.tally;
    query = state.asker().querier.sign(sized(sizing->request(), cap_from(*sizes.estimate)));
  }
  Answer answer = detail::collect(zone, state, query, statistics, options);
  answer.tally.add_sizing(sizing_cost);
  if (!answer.estimate) return answer;
  if (options.size_cap) {
    const bool is_recalled = !sizing && query.scope().sized_with && !asked.scope().sized_with;
    note_sizing(*answer.estimate,
                is_recalled ? detail::sized_by(zone, state, asked) : sizing_cost.answering());
  }
  NotePile notes;
  for (std::size_t index = 0; const auto& statistic : statistics) {
    const Member& member = zone.members[index++];
    if (statistic && statistic->failure)
      notes.add(member.id, "sent \"no data\": " + *statistic->failure);
  }
  answer.notes = notes.lines(options.notes);
  return answer;
}

/// Without the notes.
inline std::ostream& operator<<(std::ostream& out, const Answer& answer) {
  if (answer.estimate) out << *answer.estimate;
  return out << answer.tally;
}

inline void to_json(Json& json, const Answer& answer) {
  json = answer.tally;
  json.update(answer.estimate ? Json(*answer.estimate) : Json{{"households", 0}});
}

}  // namespace hxai::pilot
