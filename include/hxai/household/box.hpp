#pragma once

#include <string>
#include <utility>
#include <vector>

#include <hxai/agreement/accountant.hpp>
#include <hxai/agreement/agreement.hpp>
#include <hxai/agreement/layout.hpp>
#include <hxai/explain/explainer.hpp>
#include <hxai/household/comparison.hpp>
#include <hxai/household/features.hpp>
#include <hxai/household/paid_release.hpp>
#include <hxai/household/readings.hpp>
#include <hxai/household/statistics.hpp>
#include <hxai/privacy/release.hpp>

namespace hxai {

/// A query that was answered with "no data". It is for the household's eyes only.
struct Failure {
  Digest query;
  std::string cause;
};

/// One household's readings, and the only door that anything about them leaves by: `answer`.
template <Explainer E, Summarizer S, Accountant A>
class PrivateDataBox {
 public:
  PrivateDataBox(Readings readings, E explainer, S summarizer, A accountant)
      : readings_{std::move(readings)},
        explainer_{std::move(explainer)},
        summarizer_{std::move(summarizer)},
        accountant_{std::move(accountant)} {}

  /// The household's consent to an agreement.
  void accept(const Agreement& agreement)
    requires requires(A& accountant) { accountant.accept(agreement); }
  {
    accountant_.accept(agreement);
  }

  /// A release that has been paid for, or a denial. It throws only if the ledger fails.
  Outcome<ReleaseOf<S>> answer(const Query& query) {
    const auto layout = layout_if_fit(query);
    if (!layout) {
      if constexpr (requires { accountant_.refuse(query, layout.denial()); }) {
        return accountant_.refuse(query, layout.denial());
      }
      return layout.denial();
    }
    const auto paid = paid_release(accountant_, summarizer_, query, *layout, [&] {
      Statistic statistic = statistic_of(readings_, explainer_, query, *layout);
      if (statistic.failure) failures_.push_back({query.id(), *statistic.failure});
      return std::move(statistic.values);
    });
    if (!paid) return fitted(paid.denial());
    return ReleaseOf<S>::decode(*paid);
  }

  /// For the household: the noise-free explanation of each complete interval in the scope.
  Explanation explain(const Scope& scope = {}) const {
    return explainer_.explain(observe(readings_, scope).data);
  }

  /// For the household: its own figures beside an estimate. It costs nothing, as nothing leaves.
  Comparison compare(const ZoneEstimate& zone) const {
    const Layout layout = layout_for(readings_, zone.query);
    if (layout.labels() != zone.labels) throw InputError{"the estimate has other categories"};
    const Statistic statistic = statistic_of(readings_, explainer_, zone.query, layout);
    if (statistic.failure) throw InputError{*statistic.failure};
    return {layout.bound().values(layout.bound().enforce(statistic.values)), zone};
  }

  /// For the household: what went wrong in the answers given so far.
  const std::vector<Failure>& failures() const { return failures_; }

  /// What a dealer or an aggregator enrols.
  const PublicKey& public_key() const
    requires requires(const A& accountant) { accountant.public_key(); }
  {
    return accountant_.public_key();
  }

  A& accountant() { return accountant_; }

 private:
  Outcome<Layout> layout_if_fit(const Query& query) const {
    if (query.trust() != trust_of<typename S::Payload>) {
      return Denial{Reason::untrusted,
                    "this box does not answer under " + to_string(query.trust()) + " trust"};
    }
    return hxai::layout_if_fit(readings_.categories(), readings_.timeline().time_zone, query);
  }

  /// An agreement over several zones may permit categories that this one lacks.
  Denial fitted(Denial denial) const {
    if (!denial.alternative) return denial;
    auto& named = denial.alternative->scope.categories;
    const auto lacking = std::erase_if(
        named, [&](const auto& name) { return !readings_.categories().contains(name); });
    if (lacking > 0 && named.empty()) denial.alternative.reset();
    return denial;
  }

  Readings readings_;
  E explainer_;
  S summarizer_;
  A accountant_;
  std::vector<Failure> failures_;
};

}  // namespace hxai
