#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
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

  /// Throws InputError, and stays as it was, for a release that does not belong in this zone.
  void add(const Release<Payload>& release) {
    const auto& [epsilon, steps] = release.payload();
    const auto in_range = [](std::int64_t value) {
      return -max_released_value <= value && value <= max_released_value;
    };
    if (steps.size() != width() || !std::ranges::all_of(steps, in_range) ||
        epsilon != release.charge().epsilon) {
      throw InputError{"the release's values do not fit the query"};
    }
    cohort_.admit(release);
    groups_[epsilon].add(steps, 1);
  }

  /// The same for what `Release::encode` gave.
  void add(ByteView encoded) { add(Release<Payload>::decode(encoded)); }

  void merge(ZonalAggregator other) {
    cohort_.merge(other.cohort_);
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
            households_at(),      cohort_.members()};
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
    estimate.least_epsilon = groups_.begin()->first;
    estimate.most_epsilon = groups_.rbegin()->first;
    if (weighting_ == Weighting::precision) estimate.quantity += ", weighted by precision";
    return estimate;
  }

 private:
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
};

/// The least noise when epsilons differ. It estimates the zone's mean only if how freely a
/// household answers is unrelated to how it uses energy; its intervals cover the weighted mean.
struct PrecisionAggregator : ZonalAggregator {
  PrecisionAggregator(const Categories& categories, const Query& query)
      : ZonalAggregator{categories, query, Weighting::precision} {}
};

static_assert(Aggregator<ZonalAggregator> && Aggregator<PrecisionAggregator>);

}  // namespace hxai
