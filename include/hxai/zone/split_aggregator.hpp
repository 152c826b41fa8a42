#pragma once

#include <utility>

#include <hxai/zone/share_aggregator.hpp>

namespace hxai {

/// Both aggregators and the entity in one process, to stand where a ZonalAggregator would.
/// That process holds both keys, so households must trust it: real parties each run a
/// ShareAggregator.
template <Ledger L>
class SplitAggregator {
 public:
  using Payload = SharesPayload;

  SplitAggregator(Categories categories, Query query, AggregatorParty<L> first,
                  AggregatorParty<L> second)
      : categories_{std::move(categories)},
        query_{std::move(query)},
        first_{categories_, query_, std::move(first)},
        second_{categories_, query_, std::move(second)} {}

  /// With both parties, in the query's zone.
  void enrol(const PublicKey& household) const {
    for (const auto* half : {&first_, &second_}) half->party_.enrol(query_.scope().zone, household);
  }

  /// Throws InputError, and stays as it was, if either share does not belong here. A release that
  /// fails its proof is left out, and its key is in the estimate.
  void add(const Release<Payload>& release) {
    auto second = second_.open(release);
    first_.add(release);
    second_.insert(std::move(second));
    first_.verify_with(second_, release.charge().household);
  }

  void merge(SplitAggregator other) {
    first_.merge(std::move(other.first_));
    second_.merge(std::move(other.second_));
  }

  /// Whether the query's minimum cohort has answered.
  bool ready() const { return second_.households() >= query_.scope().min_cohort; }

  ZoneEstimate finish() && {
    first_.agree(second_.holdings());
    second_.agree(first_.holdings());
    const NoisedSum first = std::move(first_).finish();
    return combine(categories_, query_, first, std::move(second_).finish());
  }
  void finish() const& = delete;  // it uses this up, so write std::move(x).finish()

 private:
  Categories categories_;
  Query query_;
  ShareAggregator<L> first_;
  ShareAggregator<L> second_;
};

static_assert(Aggregator<SplitAggregator<MemoryLedger>>);

}  // namespace hxai
