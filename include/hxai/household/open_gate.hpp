#pragma once

#include <functional>
#include <optional>
#include <vector>

#include <Eigen/Core>

#include <hxai/accountant/ica_accountant.hpp>
#include <hxai/household/gate.hpp>
#include <hxai/privacy/laplace.hpp>
#include <hxai/privacy/split.hpp>

namespace hxai {

/// The gate of a box that answers under either trust model, with any mechanism that it knows, and
/// whose steps are taken at different times: that of a pilot's member, or one on a network.
template <Ledger L>
class OpenGate : public Gate<IcaAccountant<L>> {
 public:
  using Base = Gate<IcaAccountant<L>>;
  using Base::Base;

  /// What it would pay. It leaves no record.
  Outcome<Quote> quote(const Query& query) {
    const auto layout = this->fit(query);
    if (const auto misfit = layout ? lack_of_mechanism(query) : layout.denial()) return *misfit;
    return this->fitted(this->accountant().quote(query));
  }

  /// The same, and a denial goes on the record.
  Outcome<Quote> consider(const Query& query, const typename Base::Check& check = {}) {
    const auto layout = this->decide(query, [&](const Layout& fitting) {
      const auto lack = lack_of_mechanism(query);
      return lack || !check ? lack : check(fitting);
    });
    return layout ? this->fitted(this->accountant().consider(query)) : layout.denial();
  }

  /// For a query that it has considered. It gives what goes to each aggregator, by role.
  Outcome<std::vector<Bytes>> commit(const Query& query, const Layout& layout,
                                     const std::function<Eigen::VectorXd()>& values) {
    const Mechanism& mechanism = query.scope().mechanism;
    const bool is_split = query.trust() == Trust::split;
    const auto paid = is_split ? Base::commit(query, layout, SplitSummarizer{mechanism}, values)
                               : Base::commit(query, layout, LocalSummarizer{mechanism}, values);
    if (!paid) return paid.denial();
    if (!is_split) return std::vector<Bytes>{*paid};
    const auto sealed = Release<SharesPayload>::decode(*paid, mechanism).payload().sealed;
    return std::vector{sealed[0], sealed[1]};
  }

 private:
  std::optional<Denial> lack_of_mechanism(const Query& query) const {
    return this->declared().parts.lack_of("mechanism", query.scope().mechanism);
  }
};

}  // namespace hxai
