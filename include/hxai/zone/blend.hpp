#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include <hxai/zone/estimate.hpp>

namespace hxai {

/// What an estimate is of, whichever zone and period it is about.
inline std::string question_of(const ZoneEstimate& estimate) {
  const Request& request = estimate.query.request();
  Parameters subject = subject_of(request);
  subject.set("period", {});
  subject.set("categories", estimate.labels);  // whether the query listed all or none
  subject.set("quantity", estimate.quantity);
  subject.set("allotments", allotments_in_words(request.scope));
  subject.set("rehearsal", request.rehearsal);
  return subject.json();
}

/// An estimate, and how much each of its households counts.
using Weighted = std::pair<const ZoneEstimate*, double>;

/// The weighted mean of estimates of one question, whose noises are independent. They may differ in
/// epsilon, cap, mechanism and trust model. Its count of households is that of the parts together.
inline ZoneEstimate blend(const std::vector<Weighted>& parts) {
  ZoneEstimate all = *std::ranges::max(parts, {}, [](const Weighted& part) {
                        return part.first->bound.radius();
                      }).first;
  all.epsilons.clear();
  all.refused = 0;
  all.refused_keys.clear();
  all.least_epsilon = Epsilon::largest();
  all.most_epsilon = all.sizing_epsilon = {};
  double weights = 0;
  std::unordered_set<PublicKey> members;
  for (const auto& [part, each] : parts) {
    weights += each * static_cast<double>(part->households);
    if (part->bound.ball() == Ball::l1) all.bound = all.bound.in(Ball::l1);
    if (part->members) members.insert(part->members->begin(), part->members->end());
  }
  std::vector<PublicKey> keys{members.begin(), members.end()};
  std::ranges::sort(keys);
  all.members = std::make_shared<const std::vector<PublicKey>>(std::move(keys));

  bool has_one_cap = true;
  ReleasedMean mean{std::vector<double>(all.steps.size()), {}};
  for (const auto& [part, each] : parts) {
    const double weight = each * static_cast<double>(part->households) / weights;
    // A step of `all` is worth at least as much as one of a part's, so the noise errs on the wide
    // side.
    const Bound& own = part->bound;
    for (std::size_t label = 0; label < all.labels.size(); ++label)
      mean.steps[all.bound.slot(label)] +=
          weight * own.reach(label) / all.bound.reach(label) * part->steps[own.slot(label)];
    const double flag_worth =
        static_cast<double>(all.bound.clipped_steps()) / static_cast<double>(own.clipped_steps());
    for (std::size_t flag = all.labels.size(); flag < mean.steps.size(); ++flag)
      mean.steps[flag] +=
          weight * (flag >= own.clipped_slot() && flag < own.no_data_slot() ? flag_worth : 1) *
          part->steps[flag];
    mean.noise.add(part->noise, weight);
    mean.households += part->households;
    mean.earlier += part->earlier;
    all.refused += part->refused;
    all.is_cap_unchecked = all.is_cap_unchecked || part->is_cap_unchecked;
    has_one_cap = has_one_cap && part->headroom && own.radius() == all.bound.radius();
    all.least_epsilon = std::min(all.least_epsilon, part->least_epsilon + part->sizing_epsilon);
    all.most_epsilon = std::max(all.most_epsilon, part->most_epsilon + part->sizing_epsilon);
    all.answered = std::max(all.answered, part->answered);
    all.delta = std::max(all.delta, part->delta);
    if (all.mechanism != part->mechanism) all.mechanism = "mixed";
    if (all.trust != part->trust) all.trust.reset();
  }
  all.estimate_from(std::move(mean));
  if (!has_one_cap) all.headroom.reset();
  return all;
}

}  // namespace hxai
