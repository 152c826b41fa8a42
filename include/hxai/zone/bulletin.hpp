#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <hxai/accountant/bookkeeper.hpp>
#include <hxai/zone/estimate.hpp>

namespace hxai {

/// Published estimates, for households that ask about their neighbourhood. A query here reaches no
/// box, so no neighbour can drain another's budget.
template <Ledger L>
class Bulletin {
 public:
  /// The ledger keeps the agreements and revocations of those who may ask.
  Bulletin(const PublicKey& dealer, L ledger, Clock clock = system_now)
      : books_{std::move(ledger), {dealer}, std::move(clock)} {}

  void accept(const Agreement& agreement) { books_.accept(agreement); }
  void revoke(const Revocation& revocation) { books_.revoke(revocation); }

  /// It replaces an earlier estimate of the same thing.
  void publish(const ZoneEstimate& estimate) {
    if (estimate.query.request().rehearsal) throw InputError{"a study's estimate is not private"};
    estimates_.insert_or_assign(topic_of(estimate.zone, estimate.query), estimate);
  }

  /// The estimate on the query's subject, at whatever epsilon, cap and round it was made.
  Outcome<ZoneEstimate> answer(const Query& query) {
    const auto denial =
        books_.transact([&](auto& transaction) { return books_.refusal(transaction, query); });
    if (denial) return *denial;
    const auto found = estimates_.find(topic_of(query.scope().zone, query));
    if (found == estimates_.end() || found->second.households < query.scope().min_cohort) {
      return Denial{Reason::not_published, "nothing is published on " + describe(query.request())};
    }
    return found->second;
  }

 private:
  static std::string topic_of(const std::string& zone, const Query& query) {
    return zone + '\n' + subject_of(query.request()).json();
  }

  Bookkeeper<L> books_;
  std::map<std::string, ZoneEstimate> estimates_;
};

}  // namespace hxai
