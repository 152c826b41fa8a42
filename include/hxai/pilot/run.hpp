#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <mutex>
#include <optional>
#include <ostream>
#include <span>
#include <utility>
#include <vector>

#include <hxai/core/parallel.hpp>
#include <hxai/explain/tree_shap.hpp>
#include <hxai/household/box.hpp>
#include <hxai/pilot/state.hpp>
#include <hxai/pilot/tally.hpp>
#include <hxai/zone/report.hpp>
#include <hxai/zone/split_aggregator.hpp>
#include <hxai/zone/zonal_aggregator.hpp>

namespace hxai::pilot {

/// What a query would cost, and how exact its answer would be.
struct Preview {
  Tally tally;
  std::optional<double> half_width;  ///< Of the widest 95% interval; none if too few would answer.
  std::string unit;
  meter::Notes notes{};  ///< What asking would change.
};

struct Answer {
  Tally tally;
  std::optional<ZoneEstimate> estimate;  ///< None if too few would answer.
  meter::Notes notes;                    ///< For the households only: never publish them.
};

struct AskOptions {
  Weighting weighting = Weighting::plain;
  Workers workers{};
};

namespace detail {

/// Under split trust a round closes when an aggregator answers, and a latecomer would pay for
/// nothing.
template <State S>
bool is_closed(const S& state, const Query& query) {
  if (query.trust() == Trust::local) return false;
  const auto answered = [&](std::size_t role) {
    return AggregatorParty{state.aggregator_ledger(role)}.published(query).has_value();
  };
  return answered(0) || answered(1);
}

inline Outcome<Quote> unless_too_late(bool closed, Outcome<Quote> decision) {
  if (!closed || !decision || decision->stored) return decision;
  return Denial{Reason::expired, "the round was answered before it took part"};
}

}  // namespace detail

/// Reads no readings, and changes no ledger.
template <State S>
Preview preview(const Zone& zone, const S& state, const Query& query,
                Weighting weighting = Weighting::plain) {
  const Layout layout{zone.categories, query};
  const bool closed = detail::is_closed(state, query);
  Preview preview{.tally = {}, .half_width = {}, .unit = layout.unit()};
  for (const auto& member : zone.members) {
    MemoryLedger copy;
    if (state.has_ledger(member.id)) {
      auto ledger = state.ledger(member.id);
      copy.transact(0, [&](std::span<const Entry> /*none*/) { return entries_of(ledger); });
    }
    follow_budget(member, copy, preview.notes);
    auto accountant = accountant_for(member, copy, state.asker().agreement, system_now());
    preview.tally.count(detail::unless_too_late(closed, accountant.quote(query)));
  }
  preview.tally.require(query.scope().min_cohort);
  if (preview.tally.refusal) return preview;

  const NoiseSum noise =
      query.trust() == Trust::local
          ? mean_noise(preview.tally.epsilons, weighting)
          : predicted_noise(1, query.epsilon(), preview.tally.answering(), Trust::split);
  const double width = noise.half_width();
  for (std::size_t label = 0; label < layout.labels().size(); ++label) {
    preview.half_width =
        std::max(preview.half_width.value_or(0), width * layout.bound().reach(label));
  }
  return preview;
}

namespace detail {

/// Puts the query to each box that would answer it.
template <State S, Explainer E, Summarizer Z, Aggregator A>
Answer collect(const Zone& zone, const S& state, const Query& query, const Workers& workers,
               const E& explainer, const Z& summarizer, A aggregator) {
  const Instant now = system_now();
  const bool closed = is_closed(state, query);
  const auto accountant_of = [&](const Member& member) {
    return accountant_for(member, state.ledger(member.id), state.asker().agreement, now);
  };
  Answer answer;
  Tally expected;
  std::vector<std::pair<std::size_t, Quote>> willing;
  for (std::size_t index = 0; index < zone.size(); ++index) {
    const auto decision =
        unless_too_late(closed, accountant_of(zone.members[index]).consider(query));
    expected.count(decision);
    if (decision) {
      willing.emplace_back(index, *decision);
    } else {
      answer.tally.count(decision);
    }
  }
  expected.require(query.scope().min_cohort);
  if (expected.refusal) return {expected, {}, {}};

  std::mutex mutex;
  parallel_for(willing.size(), workers, [&](std::size_t position) {
    const auto& [index, quote] = willing[position];
    PrivateDataBox box{zone[index], explainer, summarizer, accountant_of(zone.members[index])};
    if constexpr (trust_of<typename Z::Payload> == Trust::split) aggregator.enrol(box.public_key());
    const auto release = box.answer(query);  // another run may have spent the budget meanwhile
    const std::scoped_lock lock{mutex};
    answer.tally.count(release ? Outcome<Quote>{quote} : release.denial());
    if (release) aggregator.add(*release);
    for (const auto& failure : box.failures()) {
      answer.notes.push_back(zone.members[index].id + " sent only noise: " + failure.cause);
    }
  });
  if (aggregator.ready()) {
    answer.estimate = std::move(aggregator).finish();
  } else {
    answer.tally.refusal = {Reason::cohort_too_small, "too few answered after all"};
  }
  return answer;
}

}  // namespace detail

/// One private query through the whole hierarchy. Each thread holds one household at a time. Call
/// `check_readings` first, or a faulty file stops the query after others have paid.
template <State S, Explainer E = TreeShap>
Answer ask(const Zone& zone, const S& state, const Query& query, const AskOptions& options = {},
           const E& explainer = {}) {
  if (query.trust() == Trust::local) {
    return detail::collect(zone, state, query, options.workers, explainer, LaplaceSummarizer{},
                           ZonalAggregator{zone.categories, query, options.weighting});
  }
  const std::array parties{AggregatorParty{state.aggregator_ledger(0)},
                           AggregatorParty{state.aggregator_ledger(1)}};
  for (const auto& party : parties) party.accept(state.asker().agreement);
  return detail::collect(zone, state, query, options.workers, explainer, SplitSummarizer{},
                         SplitAggregator{zone.categories, query, parties[0], parties[1]});
}

inline std::ostream& operator<<(std::ostream& out, const Preview& preview) {
  out << "Dry run: nothing is charged or stored.\n" << preview.tally;
  if (const auto width = preview.half_width) {
    out << "A 95% interval would be ±" << fixed(*width, decimals_for(*width)) << " ("
        << preview.unit << ").\n";
  }
  return out;
}

inline void to_json(Json& json, const Preview& preview) {
  json = preview.tally;
  json.update({{"dry_run", true},
               {"households", preview.tally.answering()},
               {"half_width", or_null(preview.half_width)},
               {"unit", preview.unit}});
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
