#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include <hxai/core/parallel.hpp>
#include <hxai/privacy/release.hpp>
#include <hxai/zone/aggregator.hpp>
#include <hxai/zone/aggregator_party.hpp>
#include <hxai/zone/cohort.hpp>

namespace hxai {

/// What one aggregator tells the other, so that both sum the same releases.
struct CohortProposal {
  std::vector<ReleaseId> releases;
  bool is_published = false;  ///< If so, the other must sum exactly these.

  Bytes encode() const {
    ByteWriter writer;
    writer.integer(is_published ? 1 : 0);
    write_release_ids(writer, releases);
    return std::move(writer).take();
  }

  static CohortProposal decode(ByteView bytes) {
    ByteReader reader{bytes};
    const bool is_published = reader.integer() != 0;
    return {read_release_ids(reader), is_published};
  }
};

using Offer = CohortProposal;  // the name that users know, as is `offer` below

template <Ledger L>
class SplitAggregator;

/// One party's work on one query. It believes only the signed query and what is inside its seals.
template <Ledger L>
class ShareAggregator {
 public:
  using Payload = SharesPayload;

  /// Throws InputError if the party may not serve the query.
  ShareAggregator(const Categories& categories, Query asked, AggregatorParty<L> party)
      : cohort_{categories, std::move(asked)},
        party_{std::move(party)},
        role_{party_.role_in(cohort_.query())} {}

  /// Throws InputError, and stays as it was, for a share that does not belong here.
  void add(const Release<Payload>& release) { insert(open(release)); }

  /// The same for this aggregator's half alone, as a network delivers it.
  void add(const PublicKey& household, ByteView sealed) { insert(open(household, sealed)); }

  /// Opens many in parallel, skips those that `add` would refuse, and returns how many it took.
  std::size_t add_all(std::span<const Release<Payload>> releases, const Workers& workers = {}) {
    const std::size_t before = shares_.size();
    std::mutex mutex;
    parallel_for(releases.size(), workers, [&](std::size_t index) {
      try {
        SecretShare share = open(releases[index]);
        const std::scoped_lock lock{mutex};
        insert(std::move(share));
      } catch (const InputError&) {
        return;
      }
    });
    return shares_.size() - before;
  }

  void merge(ShareAggregator other) {
    check_collecting();
    if (other.role_ != role_) throw InputError{"the aggregates are for different roles"};
    cohort_.merge(other.cohort_);
    shares_.merge(other.shares_);
  }

  std::size_t households() const { return shares_.size(); }

  /// For the other aggregator. From here on it takes no more shares.
  CohortProposal propose() {
    stage_ = std::max(stage_, Stage::proposed);
    const auto published = party_.published(query());
    return published ? CohortProposal{published->cohort, true} : CohortProposal{held_releases()};
  }

  CohortProposal offer() { return propose(); }

  /// False if the other has already summed a share that is not here.
  bool can_agree(const CohortProposal& theirs) const {
    if (!theirs.is_published) return true;
    const auto published = party_.published(query());
    const auto ours = published ? published->cohort : held_releases();
    return std::ranges::all_of(
        theirs.releases, [&](const ReleaseId& id) { return std::ranges::binary_search(ours, id); });
  }

  /// Drops the shares whose other half did not arrive. Throws InputError if the other has already
  /// summed a share that is not here, since an answer without it could never be combined.
  void agree(CohortProposal theirs) {
    std::ranges::sort(theirs.releases);
    if (!can_agree(theirs)) {
      throw InputError{
          "the other aggregator has answered for households whose shares are not here yet"};
    }
    std::erase_if(shares_, [&](const auto& share) {
      return !std::ranges::binary_search(theirs.releases,
                                         ReleaseId{share.first, share.second.nonce});
    });
    stage_ = Stage::agreed;
  }

  /// Throws InputError before `agree`, under the minimum cohort, or once the query has expired.
  NoisedSum finish() && {
    const auto sum = std::move(*this).publish();
    if (!sum) throw InputError{"the aggregator refuses: " + sum.denial().message};
    return NoisedSum::decode(*sum);
  }
  void finish() const& = delete;  // it uses this up, so write std::move(x).finish()

  /// The same, encoded, and with a refusal as a value.
  Outcome<Bytes> publish() && {
    if (stage_ != Stage::agreed) throw InputError{"the aggregators have not agreed on a cohort"};
    std::vector<std::int64_t> sums(cohort_.layout().bound().width());
    std::size_t earlier = 0;
    for (const auto& [household, share] : shares_) {
      std::ranges::transform(sums, share.values, sums.begin(), wrapping_sum);
      earlier += share.is_earlier ? 1 : 0;
    }
    return party_.publish(query(), NoisedSum{query().id(),
                                             cohort_.layout().digest(),
                                             role_,
                                             {},
                                             std::move(sums),
                                             held_releases(),
                                             earlier});
  }

 private:
  friend SplitAggregator<L>;
  enum class Stage : std::uint8_t { collecting, proposed, agreed };

  struct Held {
    Nonce nonce;
    std::vector<std::int64_t> values;
    bool is_earlier;
  };

  const Query& query() const { return cohort_.query(); }

  SecretShare open(const Release<Payload>& release) const {
    if (release.seeded())
      throw InputError{"the release has seeded shares, which are for studies only"};
    return open(release.charge().household, release.payload().sealed.at(role_));
  }

  SecretShare open(const PublicKey& household, ByteView sealed) const {
    check_collecting();
    SecretShare share = party_.open(sealed, query().scope().zone);
    if (share.role != role_) throw InputError{"the share answers another query"};
    share.values = cohort_.layout().current(
        share.values,
        is_earlier_answer(query(), cohort_.layout(), share.query, share.labels, "the share"));
    if (share.household != household) throw InputError{"the share is another household's"};
    return share;
  }

  void check_collecting() const {
    if (stage_ != Stage::collecting) throw InputError{"the cohort is closed"};
  }

  void insert(SecretShare share) {
    const bool is_earlier = share.query != query().id();
    cohort_.admit(share.household, is_earlier);
    shares_.emplace(share.household, Held{share.nonce, std::move(share.values), is_earlier});
  }

  std::vector<ReleaseId> held_releases() const {
    std::vector<ReleaseId> releases;
    releases.reserve(shares_.size());
    for (const auto& [household, share] : shares_) releases.emplace_back(household, share.nonce);
    std::ranges::sort(releases);
    return releases;
  }

  Cohort cohort_;  ///< All who were admitted, of whom `agree` may drop some from `shares_`.
  AggregatorParty<L> party_;
  std::size_t role_;
  Stage stage_ = Stage::collecting;
  std::unordered_map<PublicKey, Held> shares_;
};

static_assert(Aggregator<ShareAggregator<MemoryLedger>>);

}  // namespace hxai
