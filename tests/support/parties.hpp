#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <hxai/agreement/dealer.hpp>
#include <hxai/agreement/querier.hpp>
#include <hxai/privacy/laplace.hpp>
#include <hxai/privacy/release.hpp>
#include <hxai/query/layout.hpp>

inline Eigen::VectorXd values(std::initializer_list<double> list) {
  return Eigen::VectorXd::Map(list.begin(), std::ssize(list));
}

/// A dealer, an operator and an agreement between them.
struct Parties {
  explicit Parties(hxai::Terms terms = {.budget = hxai::Epsilon::largest()})
      : agreement{dealer.approve(grid, std::move(terms))} {}

  hxai::Query ask(const hxai::Question& question, hxai::Scope scope = {}) const {
    return grid.ask(agreement, question, std::move(scope));
  }
  hxai::Query ask(double epsilon, std::uint32_t round = 1) const {
    return ask(hxai::Importance{hxai::Epsilon{epsilon}}, {.round = round});
  }

  hxai::Dealer dealer;
  hxai::Querier grid{"grid operator"};
  hxai::Agreement agreement;
};

inline hxai::Receipt receipt_for(double epsilon) {
  return hxai::Receipt::issue({{}, {}, hxai::Epsilon{epsilon}, {}});
}

/// Releases the steps that it was given, and zeros after them, so that sums can be checked exactly.
struct Scripted {
  using Payload = hxai::LaplacePayload;
  std::vector<std::int64_t> steps;

  Payload summarize(const hxai::BoundedVector& vector, hxai::Receipt receipt,
                    hxai::Randomness& /*random*/) const {
    Payload payload{receipt.redeem(), steps};
    payload.steps.resize(std::max(steps.size(), vector.steps().size()));
    return payload;
  }
};

/// A new household's release.
template <hxai::Summarizer S>
hxai::ReleaseOf<S> release_from(const S& summarizer, const hxai::Categories& categories,
                                const hxai::Query& query, hxai::Randomness&& random = {}) {
  const hxai::Layout layout{categories, query};
  return hxai::ReleaseOf<S>::draw(
      summarizer, layout.bound().enforce({}), layout.digest(),
      hxai::Receipt::issue({query.id(), hxai::PublicKey::random(), query.epsilon(), {}}), random);
}
