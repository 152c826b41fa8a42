#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <hxai/study/evaluation.hpp>
#include <hxai/study/trial.hpp>

namespace hxai::study {

template <class Result>
struct TrialOptions {
  std::size_t trials = 200;
  std::uint64_t seed = 1;  ///< Results depend on it, and not on the number of threads.
  /// To score against instead of the oracle's own mean, such as another explainer's.
  std::optional<Eigen::VectorXd> reference{};
  /// Each household's most epsilon. It sits out if that is under the query's floor.
  std::vector<Epsilon> limits{};
  /// If set, each trial first draws an estimate at this epsilon, free, as if it were already
  /// published, and then asks with the allotments that follow from it.
  std::optional<Epsilon> allot_from{};
  Eigen::Index top = 3;  ///< The k of the top-k overlap.
  Workers workers{};
  std::function<void(const Result&)> on_trial{};  ///< Called in the order of the trials.
  /// Each trial sizes its cap, where a zone would. Scores are then against the mean with no cap.
  bool size_cap = false;
  Repertoire parts{};  ///< What households know besides the library's.
};

namespace detail {

/// One trial of so many households, in the way that the options choose.
template <ScorableAggregator A, SummarizerFor<A> S>
ResultOf<A> run_chosen_trial(const Oracle& oracle, const Query& rehearsal, std::size_t households,
                             const S& summarizer, const TrialOptions<ResultOf<A>>& options,
                             SeededRandomness& random) {
  if (options.allot_from)
    return run_allotted_trial<A>(*options.allot_from, oracle, rehearsal, summarizer, options.limits,
                                 random);
  if (options.size_cap)
    return run_sized_trial<A>(households, oracle, rehearsal, summarizer, options.limits, random);
  return run_trial<A>(oracle, rehearsal, summarizer, options.limits, random);
}

/// Throws InputError if too few would answer.
inline Score epsilons_paid(const Oracle& oracle, const Query& query,
                           const std::vector<Epsilon>& limits) {
  Score paid;
  for (std::size_t household = 0; household < oracle.vectors.size(); ++household) {
    const Epsilon epsilon = epsilon_within(limits, household, query);
    if (epsilon != Epsilon{}) paid.add(epsilon.value());
  }
  if (paid.count() < query.scope().min_cohort) {
    throw InputError{concat(counted(paid.count(), "household"), " would answer at epsilon ",
                            query.epsilon(), ", and the minimum cohort is ",
                            query.scope().min_cohort)};
  }
  return paid;
}

}  // namespace detail

/// Scores a summarizer and an aggregator on households that are already explained.
template <ScorableAggregator A = ZonalAggregator, SummarizerFor<A> S>
Evaluation evaluate(const Oracle& oracle, const Query& query, const S& summarizer,
                    const TrialOptions<ResultOf<A>>& options = {}) {
  if (options.trials == 0) throw InputError{"a study needs at least one trial"};
  if (Layout{oracle.categories, query} != oracle.layout) {
    throw InputError{"the oracle was made for another question"};
  }
  if (query.trust() != trust_of<typename S::Payload>) {
    throw InputError{"the summarizer is not for " + to_string(query.trust()) + " trust"};
  }
  if (query.scope().mechanism != mechanism_of(summarizer))
    throw InputError{"the summarizer does not have the query's mechanism"};
  const Query rehearsal = rehearsal_of(query);

  Evaluation evaluation{oracle, query, oracle.mean, options.top};
  if (options.size_cap && !options.allot_from && sizing_of(rehearsal.request()))
    evaluation.lift_cap();
  if (options.reference) evaluation.oracle = *options.reference;
  evaluation.paid = detail::epsilons_paid(oracle, query, options.limits);

  constexpr std::size_t batch = 256;  // so that memory does not grow with the trials
  for (std::size_t first = 0; first < options.trials; first += batch) {
    std::vector<std::optional<ResultOf<A>>> results(std::min(batch, options.trials - first));
    const auto progress = [&](std::size_t done, std::size_t /*batch*/) {
      if (options.workers.progress) options.workers.progress(first + done, options.trials);
    };
    parallel_for(results.size(), {options.workers.threads, progress}, [&](std::size_t index) {
      SeededRandomness random{options.seed, first + index};
      results[index] = detail::run_chosen_trial<A>(oracle, rehearsal, evaluation.paid.count(),
                                                   summarizer, options, random);
    });
    for (const auto& result : results) {
      evaluation.score(result->mean);
      if constexpr (std::same_as<ResultOf<A>, ZoneEstimate>) evaluation.score_intervals(*result);
      if (options.on_trial) options.on_trial(*result);
    }
  }
  return evaluation;
}

/// With the library's summarizer for the query's trust model.
template <std::derived_from<ZonalAggregator> A = ZonalAggregator>
Evaluation evaluate(const Oracle& oracle, const Query& query,
                    const TrialOptions<ResultOf<A>>& options = {}) {
  const Mechanism& mechanism = query.scope().mechanism;
  return query.trust() == Trust::split
             ? evaluate(oracle, query, SplitSummarizer{mechanism}, options)
             : evaluate<A>(oracle, query, LocalSummarizer{mechanism}, options);
}

/// Explains each household once, then scores many noisy answers against the noise-free one.
template <ScorableAggregator A = ZonalAggregator, Population P, Explainer E, SummarizerFor<A> S>
Evaluation evaluate(const P& population, const Query& query, const E& explainer,
                    const S& summarizer, const TrialOptions<ResultOf<A>>& options = {}) {
  return evaluate<A>(oracle_of(population, query, explainer, options.workers, options.parts), query,
                     summarizer, options);
}

}  // namespace hxai::study
