#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include <hxai/core/inline.hpp>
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
  using Payload = LocalPayload;

  HXAI_INLINE ZonalAggregator(const Categories& categories, const Query& query,
                              Weighting weighting = Weighting::plain)
      : cohort_{categories, query}, weighting_{weighting} {
    if (query.trust() != Trust::local) throw InputError{"this aggregator is for local trust"};
  }

  /// Throws InputError, and keeps its sums, for a release that does not belong in this zone. One
  /// that no honest box could have sent is also counted as refused, and the error is an Impossible.
  HXAI_INLINE void add(const Release<Payload>& release) {
    const auto& [epsilon, released] = release.payload();
    const auto steps = cohort_.layout().current(released, cohort_.is_earlier(release));
    if (!release.is_of(mechanism())) throw InputError{"the release has another mechanism's noise"};
    if (epsilon != release.charge().epsilon || epsilon > cohort_.query().epsilon()) {
      refuse(release, "the release states an epsilon that the query does not allow");
    }
    if (!cohort_.layout().bound().could_give(steps, far_tail(epsilon))) {
      refuse(release, "the release lies further outside the query's bound than noise can explain");
    }
    cohort_.admit(release);
    groups_[epsilon].add(steps, 1);
  }

  /// The same for what `Release::encode` gave.
  void add(ByteView encoded) { add(Release<Payload>::decode(encoded, mechanism())); }

  void merge(ZonalAggregator other) {
    cohort_.merge(other.cohort_);
    refused_.merge(other.refused_);
    for (const auto& [epsilon, group] : other.groups_)
      groups_[epsilon].add(group.sums, group.households);
  }

  std::size_t households() const { return cohort_.size(); }
  const std::set<PublicKey>& refused() const { return refused_; }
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
    const Weighting weighting =
        cohort_.query().request().weighting_for(households_at(), weighting_);
    return {cohort_.query().id(),
            cohort_.layout().digest(),
            cohort_.answered(),
            weighting == Weighting::plain ? sums() : weighted_sums(),
            households_at(),
            cohort_.members(),
            cohort_.earlier(),
            refused_.size(),
            weighting};
  }

  /// Throws InputError unless it is ready.
  HXAI_INLINE ZoneEstimate finish() && {
    cohort_.check_ready();
    return combine(cohort_.layout(), cohort_.query(), published_sum());
  }
  void finish() const& = delete;  // it uses this up, so write std::move(x).finish()

 private:
  const Mechanism& mechanism() const { return cohort_.query().scope().mechanism; }

  /// What honest noise does not pass. The last one is kept, as most epsilons are the same.
  double far_tail(Epsilon epsilon) {
    check_query_epsilon(epsilon);
    if (last_tail_.first != epsilon)
      last_tail_ = {epsilon,
                    std::min<double>(mechanism().error(epsilon).far_tail(), max_released_value)};
    return last_tail_.second;
  }

  std::vector<std::int64_t> weighted_sums() const {
    const auto weights = weights_of(households_at(), weighting_);
    std::vector<std::int64_t> sums(width());
    for (std::size_t at = 0; at < sums.size(); ++at) {
      double mean = 0;
      for (const auto& [epsilon, group] : groups_)
        mean += weights.at(epsilon) * static_cast<double>(group.sums[at]);
      sums[at] = std::llround(mean * static_cast<double>(households()));
    }
    return sums;
  }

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
  std::pair<Epsilon, double> last_tail_{};
};

/// The least noise when epsilons differ. It estimates the zone's mean only if how freely a
/// household answers is unrelated to how it uses energy; its intervals cover the weighted mean.
struct PrecisionAggregator : ZonalAggregator {
  PrecisionAggregator(const Categories& categories, const Query& query)
      : ZonalAggregator{categories, query, Weighting::precision} {}
};

static_assert(Aggregator<ZonalAggregator> && Aggregator<PrecisionAggregator>);

}  // namespace hxai
