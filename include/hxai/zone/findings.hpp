#pragma once
// An estimate in plain words.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include <hxai/core/scale.hpp>
#include <hxai/core/text.hpp>
#include <hxai/zone/basis.hpp>
#include <hxai/zone/claims.hpp>
#include <hxai/zone/estimate.hpp>

namespace hxai {

/// For one home's values.
inline Scale scale_of(const ZoneEstimate& estimate) {
  return {estimate.unit, estimate.mean.cwiseAbs().maxCoeff(), estimate.half_width.minCoeff()};
}
namespace detail {

inline std::vector<std::string> labels_at(const ZoneEstimate& estimate,
                                          const std::vector<std::size_t>& positions) {
  std::vector<std::string> labels;
  labels.reserve(positions.size());
  for (const auto position : positions) labels.push_back(estimate.labels[position]);
  return labels;
}

/// "oven", "oven and dryer", "oven, dryer and fan". Adjoining times of day merge: "17:00-21:00".
inline std::string listed(const ZoneEstimate& estimate, const std::vector<std::size_t>& positions,
                          std::string_view conjunction = "and") {
  std::vector<std::string> items;
  for (std::size_t at = 0; at < positions.size(); ++at) {
    items.push_back(estimate.labels[positions[at]]);
    if (!estimate.query.question().is_by_time()) continue;
    while (at + 1 < positions.size() && positions[at + 1] == positions[at] + 1) ++at;
    const auto end = positions[at] + 1;
    items.back() += '-' + (end < estimate.labels.size() ? estimate.labels[end] : "24:00");
  }
  return in_words(std::move(items), conjunction);
}

inline std::string epsilons(const ZoneEstimate& estimate) {
  const Epsilon least = estimate.least_epsilon + estimate.sizing_epsilon;
  const Epsilon most = estimate.most_epsilon + estimate.sizing_epsilon;
  return least == most ? to_string(most) : concat(least, " to ", most);
}

/// Within a tier, labels far enough apart can still be ordered.
inline void describe_tier(const ZoneEstimate& estimate, const Claims& claims,
                          const std::vector<std::size_t>& tier,
                          std::vector<std::string>& sentences) {
  std::map<std::vector<std::size_t>, std::vector<std::size_t>> uppers_of;
  for (const auto label : tier) {
    std::vector<std::size_t> below;
    for (const auto other : tier) {
      if (claims.above(label, other)) below.push_back(other);
    }
    if (!below.empty()) uppers_of[below].push_back(label);
  }
  for (const auto& [below, uppers] : uppers_of) {
    sentences.push_back(listed(estimate, uppers) +
                        (uppers.size() == 1 ? " is above " : " are above ") +
                        listed(estimate, below) + '.');
  }
}

inline void describe_order(const ZoneEstimate& estimate, const Claims& claims,
                           std::vector<std::string>& sentences) {
  std::size_t ranked = 0;
  for (const auto& tier : claims.tiers) {
    const auto names = listed(estimate, tier);
    if (tier.size() == estimate.labels.size()) {
      if (tier.size() == 1) return;
      sentences.push_back(claims.are_withheld
                              ? "The order is unresolved."
                              : concat("The order is unresolved: with only ",
                                       counted(estimate.households, "household"), " at epsilon ",
                                       epsilons(estimate), ", noise hides which is the largest."));
    } else if (tier.size() == 1) {
      sentences.push_back(ranked == 0 ? names + " is the largest."
                                      : concat(names, " is number ", ranked + 1, '.'));
    } else {
      sentences.push_back(concat("Places ", ranked + 1, " to ", ranked + tier.size(), " go to ",
                                 names, ", in an order that is unresolved."));
    }
    ranked += tier.size();

    describe_tier(estimate, claims, tier, sentences);
  }
}

}  // namespace detail

/// The parts that made it, besides its question.
inline std::string method_of(const ZoneEstimate& estimate) {
  return concat("The model is ", estimate.query.scope().model.name(), ", and the mechanism ",
                estimate.mechanism, and_delta(estimate.delta), '.');
}

/// The claims, a sentence each, with what is unresolved.
inline std::vector<std::string> findings(const ZoneEstimate& estimate, const Claims& claims) {
  if (!estimate.shows_data())
    return {"Nothing is resolved, as noise hides whether any home has data."};
  std::vector<std::string> sentences;
  if (claims.are_withheld) {
    sentences.emplace_back("Claims are withheld where loads past the cap could reverse them.");
  }
  if (claims.orders.empty() && claims.positive.empty() && claims.negative.empty()) {
    sentences.emplace_back("Nothing is resolved.");
  }
  detail::describe_order(estimate, claims, sentences);
  if (!claims.positive.empty()) {
    sentences.push_back("Above zero: " + detail::listed(estimate, claims.positive) + '.');
  }
  if (!claims.negative.empty()) {
    sentences.push_back("Below zero: " + detail::listed(estimate, claims.negative) + '.');
  }
  if (claims.positive.empty() && claims.negative.empty() && !claims.are_withheld) {
    sentences.emplace_back("No value can be told from zero.");
  }
  return sentences;
}

namespace detail {

inline void advise_on_noise(const ZoneEstimate& estimate, const Claims& claims,
                            std::vector<std::string>& sentences) {
  const double radius = estimate.query.request().radius();
  const double gap = 2 * std::ranges::max(claims.joint_half_width);
  const double worth_seeing =
      radius / std::max(10.0, 2 * static_cast<double>(estimate.labels.size()));
  const double factor = std::max(2.0, std::ceil(gap / worth_seeing));
  const double growth = estimate.trust == Trust::split ? factor : factor * factor;
  const auto noise_at = [&](Epsilon epsilon) {
    return estimate.query.scope().mechanism.error(epsilon).deviation();
  };
  const Epsilon paid = estimate.query.epsilon();
  const Epsilon enough = least_epsilon(noise_at, noise_at(paid) / factor);
  sentences.push_back(concat(
      "Gaps under ", scale_of(estimate)(gap), " may be noise. Seeing gaps of ",
      scale_of(estimate)(gap / factor), " takes about ",
      format_fixed(static_cast<double>(estimate.households) * growth, 0), " households",
      enough < max_query_epsilon
          ? concat(", or ", format_fixed(enough.value() / paid.value(), 0), " times the epsilon.")
          : "."));
  const double root = std::sqrt(static_cast<double>(estimate.households) / 2);
  if (estimate.trust == Trust::local && root >= 2) {
    sentences.push_back("Split trust would cut the noise " + format_fixed(root, 0) +
                        " times at the same cost.");
  }
}

/// Headroom is a mean, so it says that a cap is loose only if few homes can have passed it.
inline void advise_on_headroom(const ZoneEstimate& estimate, std::vector<std::string>& sentences) {
  const auto [unused, low, high] = estimate.unused();
  if (low >= 1 || high <= 0) return;  // impossible, so it is all noise
  std::string text =
      concat("The mean home leaves ", percent_range(std::max(low, 0.0), std::min(high, 1.0)),
             " of the cap of ", estimate.query.question().cap, ' ', estimate.unit, " unused.");
  if (high < 0.15) text += " It is tight: large homes are scaled down to it.";
  if (low > 0.7 && estimate.clipped->high < 0.1 && estimate.sizing_epsilon == Epsilon{}) {
    text += " It is loose: a lower cap would cut the noise in proportion.";
  }
  sentences.push_back(text);
}

}  // namespace detail

/// What would resolve more, and whether the cap fits. With no data in sight, nothing would.
inline std::vector<std::string> advice(const ZoneEstimate& estimate, const Claims& claims) {
  std::vector<std::string> sentences;
  if (!estimate.shows_data()) return sentences;
  if (estimate.query.scope().model.facts().is_sum && claims.largest() == unmetered_category)
    sentences.emplace_back(
        "\"other\" is load that no sub-meter shows. The causes model explains it.");
  if (shows_clipping(estimate)) {
    sentences.emplace_back("A higher cap would count the large homes in full.");
  }
  if (claims.are_withheld && estimate.is_cap_unchecked) {
    sentences.emplace_back(
        "No cap was declared, and noise hides how large the homes are. If you know that this one "
        "holds them, declare it.");
  }
  if (claims.are_withheld) return sentences;
  if (claims.tiers.size() < estimate.labels.size())
    detail::advise_on_noise(estimate, claims, sentences);
  if (estimate.headroom && estimate.clipped && !shows_clipping(estimate)) {
    detail::advise_on_headroom(estimate, sentences);
  }
  return sentences;
}

}  // namespace hxai
