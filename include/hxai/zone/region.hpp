#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <tuple>
#include <unordered_set>
#include <utility>
#include <vector>

#include <hxai/zone/cohort.hpp>
#include <hxai/zone/estimate.hpp>

namespace hxai {

/// Combines estimates of one question into the mean over all their households with data. It uses
/// only what is published, so it costs nothing, and its result can join a larger region.
class Region {
 public:
  explicit Region(std::string name) : name_{std::move(name)} { check_name("region", name_); }

  /// Parts may differ in entity, epsilon, cap, mechanism and trust model. Throws InputError, and
  /// stays as it was, for another question or a household that is already counted.
  void add(const ZoneEstimate& part) {
    if (!part.members || part.members->empty())
      throw InputError{"the estimate does not say whom it covers"};
    if (!parts_.empty() && !is_same_question(parts_.front(), part)) {
      throw InputError{quote(part.zone) + " answers another question than " +
                       quote(parts_.front().zone)};
    }
    if (std::ranges::any_of(*part.members,
                            [&](const auto& key) { return members_.contains(key); })) {
      throw InputError{"a household of " + quote(part.zone) + " would be counted twice"};
    }
    members_.insert(part.members->begin(), part.members->end());
    parts_.push_back(part);
  }

  ZoneEstimate finish() && {
    if (parts_.empty()) throw InputError{"the region has no zones"};
    // One order of summing, so that the order of adding changes no bit.
    std::ranges::sort(parts_, {}, [](const ZoneEstimate& part) {
      return std::tie(part.zone, part.members->front());
    });
    ZoneEstimate region = *std::ranges::max_element(
        parts_, {}, [](const ZoneEstimate& part) { return part.bound.radius(); });
    region.zone = name_;
    region.members =
        std::make_shared<const std::vector<PublicKey>>(members_.begin(), members_.end());
    region.refused = 0;
    region.least_epsilon = Epsilon::largest();
    region.most_epsilon = region.sizing_epsilon = {};
    bool has_one_cap = true;
    ReleasedMean all{std::vector<double>(region.steps.size()), {}, members_.size()};
    for (const auto& part : parts_) {
      const double weight =
          static_cast<double>(part.households) / static_cast<double>(all.households);
      // Under a lower cap a step is worth less. Its noise is too, but not that of the flags.
      const double worth =
          part.bound.has_headroom() ? part.bound.radius() / region.bound.radius() : 1;
      for (std::size_t label = 0; label < region.labels.size(); ++label) {
        all.steps[region.bound.slot(label)] += weight * worth * part.steps[part.bound.slot(label)];
      }
      for (std::size_t flag = region.labels.size(); flag < all.steps.size(); ++flag) {
        all.steps[flag] += weight * part.steps[flag];
      }
      all.noise.add(part.noise, weight);
      all.earlier += part.earlier;
      region.refused += part.refused;
      region.is_cap_unchecked = region.is_cap_unchecked || part.is_cap_unchecked;
      has_one_cap = has_one_cap && part.headroom && part.bound.radius() == region.bound.radius();
      region.least_epsilon =
          std::min(region.least_epsilon, part.least_epsilon + part.sizing_epsilon);
      region.most_epsilon = std::max(region.most_epsilon, part.most_epsilon + part.sizing_epsilon);
      region.answered = std::max(region.answered, part.answered);
      region.delta = std::max(region.delta, part.delta);
      if (region.mechanism != part.mechanism) region.mechanism = "mixed";
      if (region.trust != part.trust) region.trust.reset();
    }
    region.estimate_from(std::move(all));
    if (!has_one_cap) region.headroom.reset();
    return region;
  }
  void finish() const& = delete;  // it uses this up, so write std::move(x).finish()

 private:
  static bool is_same_question(const ZoneEstimate& a, const ZoneEstimate& b) {
    const auto question_of = [](const ZoneEstimate& estimate) {
      const Request& request = estimate.query.request();
      Parameters subject = subject_of(request);
      subject.set("categories", {});  // the labels say it, whether the query listed all or none
      return std::tuple{subject.json(), estimate.labels, estimate.quantity,
                        request.scope.allotments, request.rehearsal};
    };
    return question_of(a) == question_of(b);
  }

  std::string name_;
  std::vector<ZoneEstimate> parts_;
  std::unordered_set<PublicKey> members_;
};

}  // namespace hxai
