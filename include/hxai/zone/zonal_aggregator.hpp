#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include <hxai/privacy/accuracy.hpp>
#include <hxai/privacy/laplace.hpp>
#include <hxai/zone/aggregator.hpp>
#include <hxai/zone/cohort.hpp>
#include <hxai/zone/estimate.hpp>
#include <hxai/zone/local_sum.hpp>

namespace hxai {

/// A mean of locally noised releases. Nobody needs to trust it. Its sums are integers, so no order
/// of `add` and `merge` changes the result.
class ZonalAggregator {
 public:
  using Payload = LaplacePayload;

  ZonalAggregator(const Categories& categories, const Query& query,
                  Weighting weighting = Weighting::plain)
      : cohort_{categories, query}, weighting_{weighting} {
    if (query.trust() != Trust::local) throw InputError{"this aggregator is for local trust"};
  }

  /// Throws InputError, and keeps its sums, for a release that does not belong in this zone. One
  /// that no honest box could have sent is also counted as refused, and the error is an Impossible.
  void add(const Release<Payload>& release) {
    const auto& [epsilon, released] = release.payload();
    const auto steps = cohort_.layout().current(released, cohort_.is_earlier(release));
    if (epsilon != release.charge().epsilon || epsilon > cohort_.query().epsilon()) {
      refuse(release, "the release states an epsilon that the query does not allow");
    }
    const double noise = far_tail_scales * noise_for(epsilon).scale();
    if (!cohort_.layout().bound().could_give(steps, noise)) {
      refuse(release, "the release lies further outside the query's bound than noise can explain");
    }
    cohort_.admit(release);
    groups_[epsilon].add(steps, 1);
  }

  /// The same for what `Release::encode` gave.
  void add(ByteView encoded) { add(Release<Payload>::decode(encoded)); }

  void merge(ZonalAggregator other) {
    cohort_.merge(other.cohort_);
    refused_.merge(other.refused_);
    for (const auto& [epsilon, group] : other.groups_)
      groups_[epsilon].add(group.sums, group.households);
  }

  std::size_t households() const { return cohort_.size(); }
  /// Whether the query's minimum cohort has answered.
  bool ready() const { return cohort_.ready(); }

  /// Of the released steps.
  std::vector<std::int64_t> sums() const {
    Group all{std::vector<std::int64_t>(width())};
    for (const auto& [epsilon, group] : groups_) all.add(group.sums, group.households);
    return all.sums;
  }

  /// For an entity in another process, which gives it to `combine`.
  LocalSum published_sum() const {
    return {cohort_.query().id(), cohort_.layout().digest(), cohort_.answered(), sums(),
            households_at(),      cohort_.members(),         cohort_.earlier(),  refused_.size()};
  }

  /// Throws InputError unless it is ready.
  ZoneEstimate finish() && {
    cohort_.check_ready();
    const auto counts = households_at();
    const auto weights = weights_of(counts, weighting_);
    std::vector<double> mean(width());
    for (const auto& [epsilon, group] : groups_) {
      for (std::size_t index = 0; index < mean.size(); ++index) {
        mean[index] += weights.at(epsilon) * static_cast<double>(group.sums[index]);
      }
    }
    ZoneEstimate estimate = cohort_.estimate(mean, mean_noise(counts, weighting_));
    estimate.refused = refused_.size();
    estimate.least_epsilon = groups_.begin()->first;
    estimate.most_epsilon = groups_.rbegin()->first;
    if (weighting_ == Weighting::precision) estimate.quantity += ", weighted by precision";
    return estimate;
  }

 private:
  /// Honest noise passes this less than once in 10^13 values. It is within `max_released_value`.
  static constexpr double far_tail_scales = 30;

  [[noreturn]] void refuse(const Release<Payload>& release, const char* why) {
    refused_.insert(release.charge().household);
    throw Impossible{why};
  }

  /// The households that answered at one epsilon.
  struct Group {
    std::vector<std::int64_t> sums;
    std::size_t households = 0;

    void add(std::span<const std::int64_t> steps, std::size_t more) {
      sums.resize(steps.size());
      std::ranges::transform(sums, steps, sums.begin(), std::plus{});
      households += more;
    }
  };

  std::map<Epsilon, std::size_t> households_at() const {
    std::map<Epsilon, std::size_t> counts;
    for (const auto& [epsilon, group] : groups_) counts[epsilon] = group.households;
    return counts;
  }

  std::size_t width() const { return cohort_.layout().bound().width(); }

  Cohort cohort_;
  Weighting weighting_;
  std::map<Epsilon, Group> groups_;
  std::set<PublicKey> refused_;
};

/// The least noise when epsilons differ. It estimates the zone's mean only if how freely a
/// household answers is unrelated to how it uses energy; its intervals cover the weighted mean.
struct PrecisionAggregator : ZonalAggregator {
  PrecisionAggregator(const Categories& categories, const Query& query)
      : ZonalAggregator{categories, query, Weighting::precision} {}
};

static_assert(Aggregator<ZonalAggregator> && Aggregator<PrecisionAggregator>);

}  // namespace hxai
