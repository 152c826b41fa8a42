#pragma once

#include <string>
#include <utility>
#include <vector>

#include <hxai/agreement/agreement.hpp>
#include <hxai/core/crypto.hpp>
#include <hxai/core/inline.hpp>
#include <hxai/core/text.hpp>
#include <hxai/query/query.hpp>
#include <hxai/query/series.hpp>

namespace hxai {

/// An entity, as it is to itself: with its secret key.
class Querier {
 public:
  explicit Querier(std::string name, SigningKey key = {})
      : entity_{std::move(name), key.public_key()}, key_{std::move(key)} {
    check_name("entity", entity_.name);
  }

  const PublicKey& public_key() const { return entity_.key; }

  /// Its public side, which is all that a dealer needs.
  operator const Entity&() const { return entity_; }

  /// Throws InputError for a malformed question. Whether it is allowed is for each box to say.
  HXAI_INLINE Query ask(const Agreement& agreement, const Question& question,
                        Scope scope = {}) const {
    const Terms& terms = agreement.terms();
    if (scope.zone.empty()) scope.zone = terms.zones.front();
    scope.trust = scope.trust.value_or(terms.trusts.front());
    scope.min_cohort = std::max(scope.min_cohort, terms.min_cohort);
    Request request{entity_.key, agreement.id(), question, std::move(scope)};
    if (request.trust() == Trust::split) request.aggregators = terms.aggregators;
    return sign(std::move(request));
  }

  /// A query for each day, week or month of the scope's period. The question's epsilon pays for
  /// them all, with a delta if the agreement allows one and that gives less noise.
  std::vector<Query> ask_every(Every every, const Agreement& agreement, const Question& question,
                               Scope scope) const {
    const Request first = series_over(ask(agreement, question, std::move(scope)).request(), every,
                                      agreement.terms().series_delta());
    std::vector<Query> queries;
    while (queries.size() < first.scope.series->size())
      queries.push_back(sign(first.about((*first.scope.series)[queries.size()])));
    return queries;
  }

  /// Asks a request as it stands, such as the alternative in a denial.
  HXAI_INLINE Query sign(Request request) const {
    const Query draft{std::move(request), {}};
    return {draft.request(), key_.sign(draft.digest())};
  }

 private:
  Entity entity_;
  SigningKey key_;
};

}  // namespace hxai
