#pragma once

// Changes and trends in plain words.

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <string>
#include <vector>

#include <hxai/history/review.hpp>
#include <hxai/zone/findings.hpp>

namespace hxai {

inline Scale scale_of(const Change& change) {
  double largest = 0;
  double narrowest = HUGE_VAL;
  for (const auto& [mean, low, high] : change.values) {
    largest = std::max({largest, -low, high});
    narrowest = std::min(narrowest, (high - low) / 2);
  }
  return {change.from.unit, largest, narrowest};
}

/// For all of its rows.
inline Scale scale_of(const Chronicle& chronicle) {
  double largest = 0;
  double narrowest = HUGE_VAL;
  for (const auto& row : chronicle.rows) {
    largest = std::max(largest, row.mean.cwiseAbs().maxCoeff());
    narrowest = std::min(narrowest, row.half_width.minCoeff());
  }
  return {chronicle.whole.unit, largest, narrowest};
}

/// "falls by 130 W (95 to 165)", or nothing unless that is claimed.
inline std::string movement_of(const Change& change, std::size_t label,
                               const char* up = "rises by ", const char* down = "falls by ") {
  const Scale scale = scale_of(change);
  const auto& [mean, low, high] = change.values[label];
  if (change.rises(label)) return concat(up, scale(mean), " (", scale.range(low, high), ')');
  return change.falls(label) ? concat(down, scale(-mean), " (", scale.range(-high, -low), ')') : "";
}

namespace detail {

/// "weather falls by 130 W (95 to 165)", of each that is claimed.
inline std::vector<std::string> movements_of(const Change& change, const char* up,
                                             const char* down) {
  std::vector<std::string> movements;
  for (std::size_t label = 0; const auto& name : change.from.labels) {
    if (change.is_claimed(label))
      movements.push_back(name + ' ' + movement_of(change, label, up, down));
    ++label;
  }
  return movements;
}

inline std::string why_unclaimed(const Change& change, const char* what, const char* hidden_by) {
  if (!std::isfinite(change.leeway))
    return concat("No ", what, " is claimed, as noise hides whether any home has data.");
  if (change.is_withheld())
    return concat("No ", what, " is claimed, as loads past the cap could reverse it.");
  double widest = 0;
  for (const auto& value : change.joint) widest = std::max(widest, (value.high - value.low) / 2);
  return concat("No ", what, " is claimed: ", hidden_by, " could hide one of up to ",
                scale_of(change)(widest), '.');
}

}  // namespace detail

/// Who is behind the two sides, to end a sentence. A change in that can pass for a change in
/// demand.
inline std::string who_changed(const Change& change) {
  const ZoneEstimate& from = change.from;
  const ZoneEstimate& to = change.to;
  const bool is_one_zone = from.zone == to.zone;
  const bool has_turnover = is_one_zone && change.joined() + change.left() > 0;
  std::string text = is_one_zone && !has_turnover && from.households == to.households
                         ? "the same "
                         : concat(from.households, " and ");
  text += counted(to.households, "household") + " answered";
  if (has_turnover) text += concat(" (", change.joined(), " joined and ", change.left(), " left)");
  const auto with_data = change.with_data();
  const bool has_shifted = with_data && (with_data->low > 0 || with_data->high < 0);
  if (!from.shows_data() || !to.shows_data()) {
    text += ", and noise hides how many had data";
  } else if (with_data) {
    const std::string first = percent(from.with_data->mean);
    const std::string second = percent(to.with_data->mean);
    text += first == second ? ", and " + first + " had data"
                            : concat(", and ", first, " and ", second, " had data",
                                     has_shifted ? "" : ", a gap that may be noise");
  }
  return text + (has_turnover || has_shifted ? ": other homes may explain a change." : ".");
}

inline std::vector<std::string> summary(const NamedChange& named) {
  const Change& change = named.change;
  const auto movements = detail::movements_of(change, "is higher by ", "is lower by ");
  std::vector sentences{movements.empty() ? detail::why_unclaimed(change, "difference", "noise")
                                          : concat("In ", named.to, " against ", named.from, ", ",
                                                   in_words(movements), '.'),
                        "For the two, " + who_changed(change)};
  if (!movements.empty() && change.is_withheld())
    sentences.emplace_back("Other claims are withheld, as loads past the cap could reverse them.");
  const bool is_relative = change.from.query.question().facts().values != Values::parts_of_target ||
                           change.from.has_usual;
  const auto& reference = change.from.query.scope().reference;
  if (is_relative && (!reference || reference != change.to.query.scope().reference))
    sentences.emplace_back(
        "The two share no reference, so each is measured against its own averages.");
  return sentences;
}

/// What is claimed of its trend, and beside that who had data.
inline std::vector<std::string> summary(const Chronicle& chronicle) {
  if (!chronicle.trend) return {"A trend takes three answers or more."};
  const Change& trend = *chronicle.trend;
  const auto movements = detail::movements_of(trend, "rises by ", "falls by ");
  std::vector sentences{
      movements.empty()
          ? detail::why_unclaimed(trend, "trend", "noise, or the scatter between periods,")
          : "From the first answer to the last, along a straight line, " + in_words(movements) +
                '.'};
  if (!movements.empty() && chronicle.whole.period->length() < std::chrono::days{730})
    sentences.emplace_back("Over less than two years, a trend may be the season's.");
  sentences.push_back("For the first and the last, " + who_changed(trend));
  return sentences;
}

/// What else a reader must know of all its answers.
inline std::vector<std::string> basis(const Chronicle& chronicle) {
  const ZoneEstimate& whole = chronicle.whole;
  auto sentences = basis(whole);
  if (const auto& series = whole.query.scope().series;
      series && whole.period->to() < series->days().to() && shows_clipping(whole))
    sentences.emplace_back("A series can go on under a higher cap, at no cost.");
  sentences.push_back(
      concat("A household has paid at most epsilon ",
             whole.most_epsilon + (whole.pooled == 1 ? whole.sizing_epsilon : Epsilon{}),
             " for them. ", method_of(whole)));
  return sentences;
}

}  // namespace hxai
