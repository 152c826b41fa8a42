#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include <hxai/core/parallel.hpp>
#include <hxai/privacy/release.hpp>
#include <hxai/zone/aggregator.hpp>
#include <hxai/zone/aggregator_party.hpp>
#include <hxai/zone/cohort.hpp>
#include <hxai/zone/held_shares.hpp>

namespace hxai {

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
        role_{party_.role_in(query())},
        shares_{query(), cohort_.layout(), role_,
                verify_key_for(query().id(), party_.opener(), peer())} {}

  /// Throws InputError, and stays as it was, for a share that does not belong here. One that does,
  /// but fails its proof, is no error: it ends up among the `refused`.
  void add(const Release<Payload>& release) { insert(open(release)); }

  /// The same for this aggregator's half alone, as a network delivers it.
  void add(const PublicKey& household, ByteView sealed) { insert(open(household, sealed)); }

  /// Opens many in parallel, skips those that `add` would throw for, and returns how many it took.
  std::size_t add_all(std::span<const Release<Payload>> releases, const Workers& workers = {}) {
    const std::size_t before = households();
    std::mutex mutex;
    parallel_for(releases.size(), workers, [&](std::size_t index) {
      try {
        Opened share = open(releases[index]);
        const std::scoped_lock lock{mutex};
        insert(std::move(share));
      } catch (const InputError&) {
        return;
      }
    });
    return households() - before;
  }

  /// For a household that is known to have sent what `add` throws for.
  void refuse(const PublicKey& household) { insert({household, false, std::nullopt}); }

  /// Lets that household's share of format 1 count, though it has no proof. Say this only of one
  /// that you have held since before the upgrade. The other aggregator must say it too.
  /// Throws InputError after `propose`, since the two would then reach different verdicts.
  void vouch_for(const PublicKey& household) {
    check_collecting();
    shares_.vouch_for(household);
  }

  void merge(ShareAggregator other) {
    check_collecting();
    if (other.role_ != role_) throw InputError{"the aggregates are for different roles"};
    cohort_.merge(other.cohort_);
    shares_.merge(other.shares_);
  }

  /// Those whose share has not failed so far.
  std::size_t households() const { return shares_.size(); }
  /// Those whose share has, for the dealer to hear of.
  const std::set<PublicKey>& refused() const { return shares_.refused(); }

  /// All that the other aggregator needs to verify and agree. From here on it takes no shares.
  CohortProposal propose() {
    stage_ = std::max(stage_, Stage::proposed);
    CohortProposal proposal = holdings();
    if (!proposal.is_published) proposal.checks = checks_for(cohort_.members());
    return proposal;
  }

  CohortProposal offer() { return propose(); }

  /// False if the other has already summed a share that is not here, or if checks are missing.
  bool can_agree(const CohortProposal& theirs) const {
    if (!theirs.is_published) {
      return !theirs.checks.empty() ||
             std::ranges::none_of(theirs.releases, [&](const ReleaseId& id) {
               return shares_.is_unverified(id.first);
             });
    }
    const auto published = party_.published(query());
    if (!published) return shares_.covers(theirs);
    return std::ranges::all_of(theirs.releases, [&](const ReleaseId& id) {
      return std::ranges::binary_search(published->cohort, id);
    });
  }

  /// Verifies, and drops the shares that fail or whose other half did not arrive. Throws InputError
  /// unless it `can_agree`, since its answer could then never be combined with the other's.
  void agree(CohortProposal theirs) {
    if (!can_agree(theirs)) {
      throw InputError{
          theirs.is_published
              ? "the other aggregator has answered for households whose shares are not here yet"
              : "the other aggregator has sent nothing to verify shares with, and may need an "
                "upgrade"};
    }
    if (!theirs.checks.empty()) verify(theirs.checks);
    std::ranges::sort(theirs.releases);
    shares_.keep_only(theirs.releases, /*even_unverified=*/theirs.is_published);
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
    return party_.publish(query(), shares_.sum());
  }

  // The parts of `propose` and `agree`, to verify while shares still come in.

  /// A proposal without its checks.
  CohortProposal holdings() const {
    const auto published = party_.published(query());
    return published ? CohortProposal::of(*published) : shares_.proposal();
  }

  /// Ascending.
  std::vector<PublicKey> unverified() const { return shares_.unverified(); }

  /// For the other's `verify`, of those households whose share is here, until they fill about so
  /// many bytes. Empty if there are none.
  Bytes checks_for(const std::vector<PublicKey>& households,
                   std::size_t bytes = std::numeric_limits<std::size_t>::max()) const {
    ByteWriter writer;
    for (const auto& household : households) {
      if (const auto check = shares_.check_of(household)) check->encode(writer);
      if (writer.size() >= bytes) break;
    }
    return writer.size() == 0 ? Bytes{} : Recipient{peer()}.seal(std::move(writer).take());
  }

  /// Returns how many shares they settle. Damaged ones throw InputError, and settle none.
  std::size_t verify(ByteView checks) {
    const auto opened = party_.opener().open(checks);
    if (!opened) throw InputError{"the checks are damaged, or sealed to another aggregator"};
    std::size_t settled = 0;
    for (const auto& check : ShareCheck::decode_all(*opened))
      settled += shares_.verify(check) ? 1U : 0U;
    return settled;
  }

  /// The same for one household at both, if they are in one process.
  void verify_with(ShareAggregator& other, const PublicKey& household) {
    shares_.verify_with(other.shares_, household);
  }

 private:
  friend SplitAggregator<L>;
  enum class Stage : std::uint8_t { collecting, proposed, agreed };

  struct Opened {
    PublicKey household;
    bool is_earlier;
    std::optional<HeldShares::Share> share;  ///< None if it has failed already.
  };

  const Query& query() const { return cohort_.query(); }
  const PublicKey& peer() const { return query().request().aggregators.at(1 - role_); }

  Opened open(const Release<Payload>& release) const {
    if (release.seeded())
      throw InputError{"the release has seeded shares, which are for studies only"};
    return open(release.charge().household, release.payload().sealed.at(role_));
  }

  Opened open(const PublicKey& household, ByteView sealed) const {
    check_collecting();
    const SecretShare share = party_.open(sealed, query().scope().zone);
    if (share.role != role_) throw InputError{"the share answers another query"};
    const Layout& layout = cohort_.layout();
    const bool is_earlier =
        is_earlier_answer(query(), layout, share.query, share.labels, "the share");
    if (share.household != household) throw InputError{"the share is another household's"};
    if (!is_earlier) return {household, false, shares_.examine(share)};
    return {household, true,
            HeldShares::Share{share.nonce, layout.current(share.unproven, true), {}}};
  }

  void check_collecting() const {
    if (stage_ != Stage::collecting) throw InputError{"the cohort is closed"};
  }

  void insert(Opened opened) {
    cohort_.admit(opened.household, opened.is_earlier);
    if (opened.share) {
      shares_.insert(opened.household, *std::move(opened.share), opened.is_earlier);
    } else {
      shares_.refuse(opened.household);
    }
  }

  Cohort cohort_;  ///< All who were admitted, of whom `shares_` may have dropped some.
  AggregatorParty<L> party_;
  std::size_t role_;
  Stage stage_ = Stage::collecting;
  HeldShares shares_;
};

static_assert(Aggregator<ShareAggregator<MemoryLedger>>);

}  // namespace hxai
