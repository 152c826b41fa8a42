#pragma once

#include <optional>
#include <set>
#include <utility>
#include <variant>
#include <vector>

#include <hxai/zone/share_aggregator.hpp>
#include <hxai/zone/zonal_aggregator.hpp>

namespace hxai {

/// A household has sent what another one released.
class NotItsOwn : public InputError {
 public:
  using InputError::InputError;
};

/// One aggregator's running sum for one query, under either trust model. It has no transport: a
/// pilot and a network both hand it what `OpenGate::commit` gave.
///
/// Under split trust the second aggregator proposes what it holds, the first answers for those that
/// both hold and that it has verified, and the second then answers for exactly those. So no loss,
/// repeat or restart can leave the two with different cohorts.
template <Ledger L>
class Collector {
 public:
  /// Throws InputError if the party may not serve the query.
  Collector(const Categories& categories, const Query& query, const AggregatorParty<L>& party,
            Weighting weighting)
      : query_{query},
        party_{party},
        sum_{query.trust() == Trust::local ? Sum{ZonalAggregator{categories, query, weighting}}
                                           : Sum{ShareAggregator{categories, query, party}}} {}

  /// Throws InputError, and stays as it was, for what is not that household's answer to the query.
  void add(const PublicKey& household, ByteView body) {
    if (auto* shares = std::get_if<ShareAggregator<L>>(&sum_)) {
      shares->add(household, body);
      return;
    }
    const auto release = Release<LocalPayload>::decode(body, query_.scope().mechanism);
    if (release.charge().household != household)
      throw NotItsOwn{"the release is another household's"};
    std::get<ZonalAggregator>(sum_).add(release);
  }

  /// Under split trust.
  ShareAggregator<L>& shares() { return std::get<ShareAggregator<L>>(sum_); }
  const ShareAggregator<L>& shares() const { return std::get<ShareAggregator<L>>(sum_); }

  /// Those that have sent what no honest box could.
  const std::set<PublicKey>& refused() const {
    return std::visit([](const auto& sum) -> const auto& { return sum.refused(); }, sum_);
  }

  /// Nothing while it waits for the other aggregator's proposal or checks, or for a share that the
  /// other has summed.
  std::optional<Outcome<Bytes>> publish(const std::optional<CohortProposal>& theirs) const {
    if (const auto* local = std::get_if<ZonalAggregator>(&sum_))
      return party_.publish(query_, local->published_sum());
    if (!theirs || !shares().can_agree(*theirs)) return std::nullopt;
    auto agreed = shares();
    agreed.agree(*theirs);
    return std::move(agreed).publish();
  }

 private:
  using Sum = std::variant<ZonalAggregator, ShareAggregator<L>>;

  Query query_;
  AggregatorParty<L> party_;
  Sum sum_;
};

/// The entity's step, from what each collector published, by role.
inline Outcome<ZoneEstimate> estimate_from(const Categories& categories, const Query& query,
                                           const std::vector<Bytes>& sums) {
  try {
    if (query.trust() == Trust::local)
      return combine(categories, query, LocalSum::decode(sums.at(0)));
    return combine(categories, query, NoisedSum::decode(sums.at(0)), NoisedSum::decode(sums.at(1)));
  } catch (const InputError& misfit) {
    return Denial{Reason::not_published, misfit.what()};
  }
}

/// Gives each collector of a query its part of a household's answer, if all are in one process.
template <Ledger L>
void deliver(std::vector<Collector<L>>& collectors, const PublicKey& household,
             const std::vector<Bytes>& bodies) {
  for (std::size_t role = 0; role < collectors.size(); ++role)
    collectors[role].add(household, bodies.at(role));
  if (collectors.size() == 2) collectors[0].shares().verify_with(collectors[1].shares(), household);
}

/// Their estimate, once all that is coming has been delivered.
template <Ledger L>
Outcome<ZoneEstimate> conclude(const Categories& categories, const Query& query,
                               const std::vector<Collector<L>>& collectors) {
  std::vector<Bytes> sums;
  for (std::size_t role = 0; role < collectors.size(); ++role) {
    const auto sum = collectors[role].publish(
        collectors.size() == 1 ? std::nullopt
                               : std::optional{collectors[1 - role].shares().holdings()});
    if (!sum)
      return Denial{Reason::not_published, "one aggregator lacks shares that the other has summed"};
    if (!*sum) return sum->denial();
    sums.push_back(**sum);
  }
  return estimate_from(categories, query, sums);
}

}  // namespace hxai
