#pragma once

// Queries of one question from poll to estimate. Each step opens a ledger once for all of them.

#include <cstddef>
#include <exception>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <hxai/core/parallel.hpp>
#include <hxai/ledger/batch.hpp>
#include <hxai/pilot/preview.hpp>
#include <hxai/zone/collector.hpp>

namespace hxai::pilot {

struct Answer {
  Tally tally;
  std::optional<ZoneEstimate> estimate{};  ///< None if too few would answer.
  meter::Notes notes{};                    ///< For the households only: never publish them.

  Outcome<ZoneEstimate> outcome() const {
    return estimate ? Outcome<ZoneEstimate>{*estimate} : tally.refusal.value();
  }
};

namespace detail {

/// By query and then by member: the vector, where it would give a new one.
using Statistics = std::vector<std::vector<std::optional<Statistic>>>;

/// A box must hide even a fault of its machine, but here the operator holds the readings anyway. So
/// that is thrown, before anyone has paid. The queries' periods ascend.
template <State S, Explainer E>
Statistics compute_all(const Zone& zone, const S& state, std::span<const Query> queries,
                       bool may_change, const E& explainer, const Workers& workers) {
  Statistics statistics(queries.size(), std::vector<std::optional<Statistic>>(zone.size()));
  const auto closed = closed_among(state, queries);
  auto days = queries.front().scope().days();
  if (days) days = spanning(*days, *queries.back().scope().days());
  parallel_for(zone.size(), workers, [&](std::size_t index) {
    meter::Notes told_before;
    auto gate = trial_gate(zone, state, zone.members[index], system_now(), told_before);
    std::optional<Readings> readings;
    SeriesFit fit;
    for (std::size_t at = 0; at < queries.size(); ++at) {
      const auto quote = unless_too_late(closed[at], gate.quote(queries[at]));
      if (!quote || (quote->stored && !may_change)) continue;
      if (!readings) readings = zone.members[index].load(days, told_before);
      auto& statistic = statistics[at][index];
      statistic = statistic_of(*readings, explainer, queries[at],
                               layout_for(*readings, queries[at]), zone.parts, &fit);
      if (statistic->fault) std::rethrow_exception(statistic->fault);
    }
  });
  return statistics;
}

inline meter::Notes notes_on(const Zone& zone, const Statistics& statistics, NoteDetail detail) {
  NotePile notes;
  for (std::size_t index = 0; index < zone.size(); ++index) {
    std::map<std::string, std::size_t> times;
    for (const auto& of_query : statistics) {
      if (of_query[index] && of_query[index]->failure) ++times[*of_query[index]->failure];
    }
    for (const auto& [cause, count] : times)
      notes.add(
          zone.members[index].id,
          concat("sent \"no data\"", statistics.size() > 1 ? " in " + counted(count, "answer") : "",
                 ": ", cause));
  }
  return notes.lines(detail);
}

template <State S>
class Round {
 public:
  using Listener = std::function<void(std::size_t member, const Quote& paid)>;

  /// `statistics` has an entry for each query. All of it must outlive the round.
  Round(const Zone& zone, const S& state, std::span<const Query> queries,
        std::span<const Statistics::value_type> statistics, const AskOptions& options)
      : zone_{&zone},
        state_{&state},
        queries_{queries},
        statistics_{statistics},
        options_{&options},
        answers_(queries.size()),
        willing_(zone.size()) {}

  /// One for each query. A local sum has no noise of its own to repeat, so it is not kept, and
  /// latecomers count next time. `on_answer` hears what each member paid for each, one at a time.
  std::vector<Answer> run(const Listener& on_answer = {}) && {
    poll();
    if (queries_.front().trust() == Trust::local) {
      collect(std::vector<MemoryLedger>(1), on_answer);
    } else {
      collect(std::vector{state_->aggregator_ledger(0), state_->aggregator_ledger(1)}, on_answer);
    }
    return std::move(answers_);
  }

 private:
  template <class Work>
  auto with_gate(std::size_t index, const Work& work) const {
    const Member& member = zone_->members[index];
    return Batch::in_one_commit(state_->ledger(member.id), [&](Batch batch) {
      auto gate = gate_for(*zone_, member, batch, state_->entity().agreement, now_);
      return work(gate);
    });
  }

  /// Finds who would answer what. The tallies get the denials, and a refusal where that is too few.
  void poll() {
    const auto closed = closed_among(*state_, queries_);
    std::vector<Tally> expected(queries_.size());
    for (std::size_t index = 0; index < zone_->size(); ++index) {
      willing_[index] = with_gate(index, [&](OpenGate<Batch>& gate) {
        Quotes quotes;
        for (std::size_t at = 0; at < queries_.size(); ++at) {
          auto decision = unless_too_late(closed[at], gate.consider(queries_[at]));
          if (decision && !decision->stored && !statistics_[at][index])
            decision = Denial{Reason::expired, "it could not answer when the query began"};
          expected[at].count(decision);
          if (decision) quotes.emplace_back(at, *decision);
        }
        return quotes;
      });
    }
    for (std::size_t at = 0; at < queries_.size(); ++at) {
      expected[at].require(queries_[at].scope().min_cohort);
      answers_[at].tally.denials = expected[at].denials;
      answers_[at].tally.refusal = expected[at].refusal;
    }
    for (auto& quotes : willing_)
      std::erase_if(quotes,
                    [&](const auto& quote) { return expected[quote.first].refusal.has_value(); });
  }

  /// A member's key, and what it sends for each query that it was willing to answer. Another run
  /// may have spent its budget meanwhile.
  auto pay(std::size_t index, const std::vector<Layout>& layouts) const {
    return with_gate(index, [&](OpenGate<Batch>& gate) {
      std::vector<Outcome<std::vector<Bytes>>> bodies;
      for (const auto& [at, quote] : willing_[index])
        bodies.push_back(gate.commit(queries_[at], layouts[at],
                                     [&] { return statistics_[at][index].value().values; }));
      return std::pair{gate.accountant().public_key(), std::move(bodies)};
    });
  }

  /// With an aggregator for each ledger.
  template <Ledger L>
  void collect(const std::vector<L>& ledgers, const Listener& on_answer) {
    std::vector<AggregatorParty<L>> parties;
    for (const auto& ledger : ledgers)
      parties.emplace_back(ledger).accept(state_->entity().agreement);
    std::vector<Layout> layouts;
    std::vector<std::vector<Collector<L>>> collectors(queries_.size());
    for (std::size_t at = 0; at < queries_.size(); ++at) {
      layouts.emplace_back(zone_->categories, queries_[at]);
      if (answers_[at].tally.refusal) continue;
      for (const auto& party : parties)
        collectors[at].emplace_back(zone_->categories, queries_[at], party, options_->weighting);
    }

    std::mutex mutex;
    parallel_for(zone_->size(), options_->workers, [&](std::size_t index) {
      if (willing_[index].empty()) return;
      const auto [key, bodies] = pay(index, layouts);
      const std::scoped_lock lock{mutex};
      for (const auto& party : parties) party.enrol(queries_.front().scope().zone, key);
      for (std::size_t next = 0; const auto& [at, quote] : willing_[index]) {
        const auto& paid = bodies[next++];
        answers_[at].tally.count(paid ? Outcome<Quote>{quote} : paid.denial());
        if (!paid) continue;
        deliver(collectors[at], key, *paid);
        if (on_answer) on_answer(index, quote);
      }
    });

    conclude_all(collectors);
  }

  template <Ledger L>
  void conclude_all(const std::vector<std::vector<Collector<L>>>& collectors) {
    for (std::size_t at = 0; at < queries_.size(); ++at) {
      if (answers_[at].tally.refusal) continue;
      auto estimate = conclude(zone_->categories, queries_[at], collectors[at]);
      if (estimate) {
        answers_[at].estimate = *std::move(estimate);
      } else {
        answers_[at].tally.refusal = estimate.denial();
      }
    }
  }

  using Quotes = std::vector<std::pair<std::size_t, Quote>>;  ///< Each with its query's position.

  const Zone* zone_;
  const S* state_;
  std::span<const Query> queries_;
  std::span<const Statistics::value_type> statistics_;
  const AskOptions* options_;
  Instant now_ = system_now();
  std::vector<Answer> answers_;
  std::vector<Quotes> willing_;  ///< By member.
};

/// The state's history, if it keeps one. It is opened at once, so that damage shows before anyone
/// pays.
template <State S>
class Archive {
 public:
  explicit Archive(const S& /*state*/) {}
  static std::vector<ZoneEstimate> estimates(const Zone& /*zone*/) { return {}; }
  static void add(const Zone& /*zone*/, const std::vector<ZoneEstimate>& /*estimates*/) {}
};

template <State S>
  requires requires(const S& state) { state.history(); }
class Archive<S> {
 public:
  explicit Archive(const S& state) : history_{state.history()} {}
  std::vector<ZoneEstimate> estimates(const Zone& zone) const {
    return history_.estimates(zone.parts);
  }
  void add(const Zone& zone, const std::vector<ZoneEstimate>& estimates) const {
    history_.add(zone.categories, estimates);
  }

 private:
  mutable decltype(std::declval<const S&>().history()) history_;
};

}  // namespace detail

}  // namespace hxai::pilot
