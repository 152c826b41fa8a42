#pragma once

#include <cstddef>
#include <optional>
#include <utility>
#include <variant>

#include <hxai/net/envelope.hpp>
#include <hxai/zone/share_aggregator.hpp>
#include <hxai/zone/zonal_aggregator.hpp>

namespace hxai::net {

/// One aggregator's running sum for one query, under either trust model.
///
/// Under split trust the second aggregator offers what it holds, the first answers for those that
/// both hold, and the second then answers for exactly those. So no loss, repeat or restart can
/// leave the two with different cohorts.
template <Ledger L>
class Collection {
 public:
  /// Throws InputError if the party may not serve the query.
  Collection(const Categories& categories, const Query& query, const AggregatorParty<L>& party)
      : query_{query},
        party_{party},
        sum_{query.trust() == Trust::local ? Sum{ZonalAggregator{categories, query}}
                                           : Sum{ShareAggregator{categories, query, party}}} {}

  /// Throws InputError, and stays as it was, for what is not that household's answer to the query.
  void add(Kind kind, const PublicKey& household, ByteView body) {
    if (auto* shares = std::get_if<ShareAggregator<L>>(&sum_)) {
      drop_unless(kind == Kind::share, Drop::misaddressed);
      shares->add(household, body);
      return;
    }
    drop_unless(kind == Kind::release, Drop::misaddressed);
    const auto release = Release<LaplacePayload>::decode(body);
    drop_unless(release.charge().household == household, Drop::forged);
    std::get<ZonalAggregator>(sum_).add(release);
  }

  /// Under split trust. It goes on taking shares.
  Offer offer() const { return ShareAggregator{std::get<ShareAggregator<L>>(sum_)}.offer(); }

  /// Under local trust.
  Outcome<Bytes> publish() const {
    return party_.publish(query_, std::get<ZonalAggregator>(sum_).published_sum());
  }

  /// Under split trust. Nothing while a share that the other has summed is not here yet.
  std::optional<Outcome<Bytes>> publish(const Offer& theirs) const {
    auto agreed = std::get<ShareAggregator<L>>(sum_);
    if (!agreed.can_agree(theirs)) return std::nullopt;
    agreed.agree(theirs);
    return std::move(agreed).publish();
  }

 private:
  using Sum = std::variant<ZonalAggregator, ShareAggregator<L>>;

  Query query_;
  AggregatorParty<L> party_;
  Sum sum_;
};

}  // namespace hxai::net
