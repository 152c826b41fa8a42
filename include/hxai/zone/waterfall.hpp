#pragma once

// An estimate's values as a terminal and a page both lay them out.

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <hxai/core/text_table.hpp>
#include <hxai/zone/summary.hpp>

namespace hxai {

inline constexpr auto not_measured = "not measured";

/// One row of a chart.
struct Step {
  std::string label;
  ZoneEstimate::Value value;
  bool is_sure;           ///< Whether its sign is claimed.
  std::string note{};     ///< Its place, as far as that is claimed, or that it is not measured.
  double from = 0;        ///< Where the rows before it end, if values add up.
  bool is_level = false;  ///< It is the usual load or the total, and no change.
};

/// By place only as far as the claims go, and otherwise in the zone's own order. Values that add up
/// form a waterfall, from the usual load to the total.
inline std::vector<Step> steps_of(const ZoneEstimate& estimate, const Claims& claims) {
  auto [order, places] = ranking_of(claims);
  // A model's own players have a natural order, and the usual load has no place among them.
  const bool is_ranked = !estimate.has_usual && estimate.query.scope().model.facts().has_categories;
  if (!is_ranked || estimate.query.question().is_by_time())
    std::iota(order.begin(), order.end(), 0);
  const auto unknown = unmeasured(estimate);
  std::vector<Step> steps;
  double reached = 0;
  for (const auto label : order) {
    const std::string& name = estimate.labels[label];
    Step step{name, estimate[name], claims.has_sign(label),
              {},   reached,        estimate.has_usual && label == 0};
    if (is_ranked && places[label] != "?") step.note = "place " + places[label];
    if (has_item(unknown, name)) {
      step.note = not_measured;
      step.is_sure = false;
    }
    if (estimate.adds_up()) reached += step.value.mean;
    steps.push_back(std::move(step));
  }
  if (estimate.adds_up() && steps.size() > 1) {
    const auto total = estimate.total();
    steps.push_back({estimate.is_whole_target() ? "= peak" : "= in all",
                     total,
                     (total.low > 0 || total.high < 0) && !claims.are_withheld,
                     {},
                     0,
                     true});
  }
  return steps;
}

/// For the whole target: each row for all homes together, and as a part of the peak.
inline TextTable zone_table_of(const ZoneEstimate& estimate, const std::vector<Step>& steps) {
  const Scale zone = zone_scale_of(estimate);
  const Scale scale{"share", 1,
                    estimate.half_width.minCoeff() / std::max(1e-9, estimate.total().mean)};
  TextTable table{"lrr", {"", "whole zone, " + zone.unit(), "% of the peak"}};
  for (std::size_t row = 0; const Step& step : steps) {
    const auto [mean, low, high] = estimate.for_all(step.value);
    const bool has_share = row++ < estimate.labels.size() && estimate.shows_data();
    if (step.note == not_measured) {
      table.add({step.label, step.note, ""});
      continue;
    }
    std::string of_peak;
    if (const auto part =
            has_share ? estimate.part_of_total(position_of("label", estimate.labels, step.label))
                      : std::nullopt) {
      of_peak = concat(scale.number(part->mean), " (", scale.range(part->low, part->high), ')');
    }
    table.add({step.label, concat(zone.number(mean), " (", zone.range(low, high), ')'), of_peak});
  }
  return table;
}

}  // namespace hxai
