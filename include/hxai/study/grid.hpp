#pragma once

#include <optional>
#include <string>
#include <vector>

#include <hxai/study/evaluate.hpp>

namespace hxai::study {

/// Every combination of some ways to ask one question.
struct Grid {
  struct Row {
    Query query;
    Weighting weighting;
    std::optional<Epsilon> allot_from;
    std::string method;
  };

  std::vector<Epsilon> epsilons;
  std::vector<Trust> trusts{Trust::local};
  std::vector<Allocation> allocations{Allocation::uniform};
  std::vector<Weighting> weightings{Weighting::plain};
  std::optional<Epsilon>
      published{};  ///< Of the estimate that allotments follow; by default the row's.

  /// `limits` are the households' own. Throws InputError for a combination that cannot be asked.
  std::vector<Row> rows(const Question& question, Scope scope,
                        const std::vector<Epsilon>& limits = {}) const {
    std::vector<Row> all;
    for (const Trust trust : trusts) {
      scope.trust = trust;
      for (const Epsilon epsilon : epsilons) {
        for (const Allocation allocation : allocations) {
          scope.floor = floor_for(allocation, limits, epsilon);
          add_rows(rehearsal_of(question.at(epsilon), scope), allocation, all);
        }
      }
    }
    return all;
  }

 private:
  void add_rows(const Query& query, Allocation allocation, std::vector<Row>& all) const {
    const bool is_named =
        allocations.size() * weightings.size() > 1 || allocation != Allocation::uniform;
    for (const Weighting weighting : weightings) {
      all.push_back({query, weighting,
                     allocation == Allocation::categories
                         ? std::optional{published.value_or(query.epsilon())}
                         : std::nullopt,
                     is_named ? concat(allocation, ", ", weighting) : ""});
    }
  }
};

/// An evaluation for each row.
inline std::vector<Evaluation> evaluate(const Oracle& oracle, const std::vector<Grid::Row>& rows,
                                        TrialOptions<ZoneEstimate> options = {}) {
  std::vector<Evaluation> evaluations;
  evaluations.reserve(rows.size());
  for (const auto& [query, weighting, allot_from, method] : rows) {
    options.allot_from = allot_from;
    evaluations.push_back(weighting == Weighting::precision
                              ? evaluate<PrecisionAggregator>(oracle, query, options)
                              : evaluate(oracle, query, options));
    evaluations.back().method = method;
  }
  return evaluations;
}

}  // namespace hxai::study
