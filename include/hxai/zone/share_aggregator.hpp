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
struct Offer {
  std::vector<Report> reports;
  bool is_published = false;  ///< If so, the other must sum exactly these.

  Bytes encode() const {
    ByteWriter writer;
    writer.integer(is_published ? 1 : 0);
    write_reports(writer, reports);
    return std::move(writer).take();
  }

  static Offer decode(ByteView bytes) {
    ByteReader reader{bytes};
    const bool is_published = reader.integer() != 0;
    return {read_reports(reader), is_published};
  }
};

template <Ledger L>
class SplitAggregator;

/// One party's work on one query. It believes only the signed query and what is inside its seals.
template <Ledger L>
class ShareAggregator {
 public:
  using Payload = SharesPayload;

  /// Throws InputError if the party may not serve the query.
  ShareAggregator(const Categories& categories, Query query, AggregatorParty<L> party)
      : query_{std::move(query)},
        layout_{categories, query_},
        party_{std::move(party)},
        role_{party_.role_in(query_)} {}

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
        Share share = open(releases[index]);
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
    if (other.query_.id() != query_.id() || other.layout_.digest() != layout_.digest() ||
        other.role_ != role_) {
      throw InputError{"the aggregates are for different queries or roles"};
    }
    const auto held = [&](const auto& share) { return shares_.contains(share.first); };
    if (std::ranges::any_of(other.shares_, held)) throw counted_twice();
    check_cohort_size(shares_.size() + other.shares_.size());
    shares_.merge(other.shares_);
  }

  std::size_t households() const { return shares_.size(); }

  /// For the other aggregator. From here on it takes no more shares.
  Offer offer() {
    stage_ = std::max(stage_, Stage::offered);
    const auto published = party_.published(query_);
    return published ? Offer{published->cohort, true} : Offer{held_reports()};
  }

  /// False if the other has already summed a share that is not here.
  bool can_agree(const Offer& theirs) const {
    if (!theirs.is_published) return true;
    const auto published = party_.published(query_);
    const auto ours = published ? published->cohort : held_reports();
    return std::ranges::all_of(theirs.reports, [&](const Report& report) {
      return std::ranges::binary_search(ours, report);
    });
  }

  /// Drops the shares whose other half did not arrive. Throws InputError if the other has already
  /// summed a share that is not here, since an answer without it could never be combined.
  void agree(Offer theirs) {
    std::ranges::sort(theirs.reports);
    if (!can_agree(theirs)) {
      throw InputError{
          "the other aggregator has answered for households whose shares are not here yet"};
    }
    std::erase_if(shares_, [&](const auto& share) {
      return !std::ranges::binary_search(theirs.reports, Report{share.first, share.second.report});
    });
    stage_ = Stage::agreed;
  }

  /// Throws InputError before `agree`, under the minimum cohort, or once the query has expired.
  NoisedSum finish() && {
    const auto sum = std::move(*this).publish();
    if (!sum) throw InputError{"the aggregator refuses: " + sum.denial().message};
    return NoisedSum::decode(*sum);
  }

  /// The same, encoded, and with a refusal as a value.
  Outcome<Bytes> publish() && {
    if (stage_ != Stage::agreed) throw InputError{"the aggregators have not agreed on a cohort"};
    std::vector<std::int64_t> sums(layout_.bound().width());
    std::size_t earlier = 0;
    for (const auto& [household, share] : shares_) {
      std::ranges::transform(sums, share.values, sums.begin(), wrapping_sum);
      earlier += share.is_earlier ? 1 : 0;
    }
    return party_.publish(
        query_,
        NoisedSum{
            query_.id(), layout_.digest(), role_, {}, std::move(sums), held_reports(), earlier});
  }

 private:
  friend SplitAggregator<L>;
  enum class Stage : std::uint8_t { collecting, offered, agreed };

  struct Held {
    Nonce report;
    std::vector<std::int64_t> values;
    bool is_earlier;
  };

  Share open(const Release<Payload>& release) const {
    if (release.seeded())
      throw InputError{"the release has seeded shares, which are for studies only"};
    return open(release.charge().household, release.payload().sealed.at(role_));
  }

  Share open(const PublicKey& household, ByteView sealed) const {
    check_collecting();
    Share share = party_.open(sealed, query_.scope().zone);
    if (share.role != role_) throw InputError{"the share answers another query"};
    share.values = layout_.current(
        share.values, is_earlier_answer(query_, layout_, share.query, share.labels, "the share"));
    if (share.household != household) throw InputError{"the share is another household's"};
    return share;
  }

  void check_collecting() const {
    if (stage_ != Stage::collecting) throw InputError{"the cohort is closed"};
  }

  void insert(Share share) {
    check_cohort_size(shares_.size() + 1);
    if (!shares_
             .try_emplace(share.household,
                          Held{share.report, std::move(share.values), share.query != query_.id()})
             .second) {
      throw counted_twice();
    }
  }

  std::vector<Report> held_reports() const {
    std::vector<Report> reports;
    reports.reserve(shares_.size());
    for (const auto& [household, share] : shares_) reports.emplace_back(household, share.report);
    std::ranges::sort(reports);
    return reports;
  }

  Query query_;
  Layout layout_;
  AggregatorParty<L> party_;
  std::size_t role_;
  Stage stage_ = Stage::collecting;
  std::unordered_map<PublicKey, Held> shares_;
};

static_assert(Aggregator<ShareAggregator<MemoryLedger>>);

}  // namespace hxai
