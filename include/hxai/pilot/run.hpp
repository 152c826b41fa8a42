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
#include <hxai/pilot/preview.hpp>
#include <hxai/zone/collector.hpp>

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
    const Readings readings = zone.members[index].load(query.scope().days(), told_before);
    statistics[index] =
        statistic_of(readings, explainer, query, layout_for(readings, query), zone.parts);
    if (statistics[index]->fault) std::rethrow_exception(statistics[index]->fault);
  });
  return statistics;
}

/// The members that would answer, with what each would pay.
using Willing = std::vector<std::pair<std::size_t, Quote>>;

/// It starts the tally afresh, with the denials.
template <State S>
Willing poll(const Zone& zone, const S& state, const Query& query, const Statistics& statistics,
             Instant now, Tally& tally) {
  const bool closed = is_closed(state, query);
  Tally expected;
  Willing willing;
  for (std::size_t index = 0; const auto& member : zone.members) {
    auto gate = gate_for(zone, member, state.ledger(member.id), state.entity().agreement, now);
    auto decision = unless_too_late(closed, gate.consider(query));
    if (decision && !decision->stored && !statistics[index])
      decision = Denial{Reason::expired, "it could not answer when the query began"};
    expected.count(decision);
    if (decision) willing.emplace_back(index, *decision);
    ++index;
  }
  expected.require(query.scope().min_cohort);
  tally = {};
  tally.denials = expected.denials;
  tally.refusal = expected.refusal;
  return willing;
}

/// One query from poll to estimate, with an aggregator for each ledger.
template <State S, Ledger L>
Outcome<ZoneEstimate> collect(const Zone& zone, const S& state, const Query& query,
                              const Statistics& statistics, const AskOptions& options,
                              const std::vector<L>& ledgers, Tally& tally) {
  const Instant now = system_now();
  const Agreement& agreement = state.entity().agreement;
  const Willing willing = poll(zone, state, query, statistics, now, tally);
  if (tally.refusal) return *tally.refusal;

  std::vector<AggregatorParty<L>> parties;
  std::vector<Collector<L>> collectors;
  for (const auto& ledger : ledgers) {
    parties.emplace_back(ledger).accept(agreement);
    collectors.emplace_back(zone.categories, query, parties.back(), options.weighting);
  }
  const Layout layout{zone.categories, query};
  std::mutex mutex;
  parallel_for(willing.size(), options.workers, [&](std::size_t position) {
    const auto& [index, quote] = willing[position];
    const Member& member = zone.members[index];
    auto gate = gate_for(zone, member, state.ledger(member.id), agreement, now);
    // Another run may have spent the budget meanwhile.
    const auto paid = gate.commit(query, layout, [&] { return statistics[index].value().values; });
    const std::scoped_lock lock{mutex};
    tally.count(paid ? Outcome<Quote>{quote} : paid.denial());
    for (std::size_t role = 0; paid && role < parties.size(); ++role) {
      parties[role].enrol(query.scope().zone, gate.accountant().public_key());
      collectors[role].add(gate.accountant().public_key(), (*paid)[role]);
    }
  });
  auto estimate = conclude(zone.categories, query, collectors);
  if (!estimate) tally.refusal = estimate.denial();
  return estimate;
}

/// A local sum has no noise of its own to repeat, so it is not kept, and latecomers count next
/// time.
template <State S>
Outcome<ZoneEstimate> collect(const Zone& zone, const S& state, const Query& query,
                              const Statistics& statistics, const AskOptions& options,
                              Tally& tally) {
  if (query.trust() == Trust::local)
    return collect(zone, state, query, statistics, options, std::vector<MemoryLedger>(1), tally);
  return collect(zone, state, query, statistics, options,
                 std::vector{state.aggregator_ledger(0), state.aggregator_ledger(1)}, tally);
}

}  // namespace detail

/// One private query through the whole hierarchy. Every household's vector is computed before any
/// is charged, so a faulty file, an explainer that throws or a lack of memory costs nothing. Each
/// thread holds one household's readings at a time.
template <State S, Explainer E = TreeShap>
Answer ask(const Zone& zone, const S& state, const Query& asked, const AskOptions& options = {},
           const E& explainer = {}) {
  const Layout layout{zone.categories, asked};  // throws if it does not fit the zone
  const auto [query, sizing] = detail::route_for(zone, state, asked, options.size_cap);
  // Whoever would answer the sizing would answer this too, and no vector depends on the cap.
  const auto statistics =
      detail::compute_all(zone, state, query, sizing.has_value(), explainer, options.workers);
  Answer answer;
  const auto collect = [&](const Query& next) {
    const Tally sizing_cost = answer.tally;
    auto estimate = detail::collect(zone, state, next, statistics, options, answer.tally);
    answer.tally.add_sizing(sizing_cost);
    return estimate;
  };
  const auto estimate =
      !sizing ? collect(query) : ask_sized(asked.request(), [&](const Request& request) {
        return collect(state.entity().querier.sign(request));
      });
  if (!estimate) return answer;
  answer.estimate = *estimate;
  if (options.size_cap && !sizing) {
    const bool is_recalled = query.scope().sized_with && !asked.scope().sized_with;
    note_sizing(*answer.estimate, is_recalled ? detail::sized_by(zone, state, asked) : 0);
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
