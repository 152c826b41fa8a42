#pragma once
// Whom an estimate stands for, and what besides noise could make it wrong.

#include <string>
#include <vector>

#include <hxai/core/text.hpp>
#include <hxai/zone/estimate.hpp>

namespace hxai {

/// "62% to 78%", or "70%".
inline std::string percent_range(double low, double high) {
  return percent(low) == percent(high) ? percent(low) : percent(low) + " to " + percent(high);
}

inline bool shows_clipping(const ZoneEstimate& estimate) {
  return estimate.clipped && (estimate.clipped->low > 0 || estimate.far_clipped->low > 0);
}

/// What the model says of its own limits, for this reference.
inline std::vector<Caveat> caveats_of(const Query& query) {
  const Scope& scope = query.scope();
  if (query.question().facts().is_of_target) return {};
  const auto reference = scope.fitted_days();
  return scope.model.facts().caveats_for(
      reference ? reference->length() : std::chrono::days::max() - std::chrono::days{1});
}

/// The labels whose values are only noise around zero.
inline std::vector<std::string> unmeasured(const ZoneEstimate& estimate) {
  std::vector<std::string> labels;
  for (const auto& caveat : caveats_of(estimate.query)) {
    if (has_item(estimate.labels, caveat.player)) labels.push_back(caveat.player);
  }
  return labels;
}

namespace detail {
inline std::string in_brackets(double low, double high) {
  return percent(low) == percent(high) ? "" : " (" + percent_range(low, high) + ')';
}

inline std::string data_sentence(const ZoneEstimate& estimate) {
  const auto& [share, low, high] = *estimate.with_data;
  if (estimate.shows_data()) {
    return concat(percent(share), " of the households have data", in_brackets(low, high),
                  ", and values are the mean over those.");
  }
  return high < 0.5 ? "There is no data to be seen: at most " + percent(high) +
                          " of the households have any."
                    : "Noise hides how many households have data, and there may be no data at all.";
}

inline std::string cap_name(const ZoneEstimate& estimate) {
  return estimate.headroom
             ? concat("the cap of ", estimate.query.question().cap, ' ', estimate.unit)
             : "their cap";
}

inline std::string cap_sentence(const ZoneEstimate& estimate) {
  const auto& [share, low, high] = *estimate.clipped;
  const std::string cap = cap_name(estimate);
  if (shows_clipping(estimate)) {
    return concat(percent(share), " of those passed ", cap, in_brackets(low, high),
                  ", so the values leave out part of their load.");
  }
  return concat(high < 1 ? "At most " + percent(high) : "Any number", " of those may have passed ",
                cap, '.');
}

}  // namespace detail

/// A sentence each.
inline std::vector<std::string> basis(const ZoneEstimate& estimate) {
  std::vector<std::string> sentences;
  if (estimate.with_data) {
    sentences.push_back(detail::data_sentence(estimate));
    if (estimate.shows_data() && estimate.bound.can_clip())
      sentences.push_back(detail::cap_sentence(estimate));
  }
  if (estimate.earlier > 0) {
    sentences.push_back(concat("The answer of ", counted(estimate.earlier, "household"),
                               " is from an earlier version of HXAI, which counts a home without "
                               "data as zero and hides clipping. A new round does neither."));
  }
  if (estimate.refused > 0) {
    sentences.push_back(concat("The release of ", counted(estimate.refused, "household"),
                               estimate.trust == Trust::split
                                   ? " is left out: an aggregator reports no valid proof."
                                   : " was refused as impossible."));
  }
  if (const Scope& scope = estimate.query.scope(); scope.has_own_reference())
    sentences.push_back("The model and the averages are those of " + to_string(*scope.reference) +
                        '.');
  for (const auto& caveat : caveats_of(estimate.query)) sentences.push_back(caveat.text);
  if (estimate.query.question().facts().values == Values::vote_each)
    sentences.emplace_back(
        "A home can pass the threshold by chance: ask the same of ordinary hours to see how many "
        "do.");

  if (const auto& series = estimate.query.scope().series; series && estimate.pooled == 1)
    sentences.push_back("The epsilon pays for a whole series of " +
                        counted(series->size(), "answer") + '.');
  if (estimate.sizing_epsilon != Epsilon{}) {
    sentences.push_back(
        concat("Sizing the cap took ", estimate.sizing_epsilon, " of the epsilon."));
  }
  return sentences;
}

}  // namespace hxai
