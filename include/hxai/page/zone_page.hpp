#pragma once
// It is given estimates and public counts alone, so it can hold nothing that was not released.

#include <optional>
#include <string>
#include <vector>

#include <hxai/page/frame.hpp>
#include <hxai/page/line_chart.hpp>
#include <hxai/page/row_charts.hpp>
#include <hxai/zone/report.hpp>

namespace hxai::page {

struct Published {
  ZoneEstimate estimate;
  std::string cost;  ///< Lines on who paid and who denied.
};

inline Html ranked_bars(const ZoneEstimate& estimate) {
  const Claims claims = claims_of(estimate);
  const auto [order, places] = ranking_of(claims);
  const int decimals = decimals_for(estimate.half_width.minCoeff());
  std::vector<Bar> bars;
  for (const auto label : order) {
    const auto [mean, low, high] = estimate[estimate.labels[label]];
    bars.push_back({estimate.labels[label],
                    concat(format_fixed(mean, decimals), " (", format_fixed(low, decimals), " to ",
                           format_fixed(high, decimals), ')',
                           places[label] == "?" ? "" : ", place " + places[label]),
                    mean, low, high, claims.has_sign(label)});
  }
  return figure("Mean " + estimate.quantity, bar_chart(estimate.unit, bars)) +
         paragraph(
             "The dot is the estimate, and the pale bar its 95% interval. A dark bar leads up to "
             "it if the sign is claimed. Rows that share a place are in no order.");
}

inline Html day_curve(const ZoneEstimate& estimate) {
  const std::vector lines{Line::over_day("estimate, with its 95% interval", estimate.mean,
                                         estimate.low(), estimate.high())};
  return figure(
      "Mean " + estimate.quantity,
      line_chart(Axis::time_of_day("time of day (" + estimate.query.scope().time_zone + ')'),
                 axis_for(estimate.unit, lines), lines));
}

inline Html claims_list(const ZoneEstimate& estimate) {
  return paragraph(join(basis(estimate), " ")) + paragraph(confidence_in(estimate)) +
         list_of(findings(estimate, claims_of(estimate)));
}

inline Html cost_of(const Published& published) {
  const auto& [estimate, cost] = published;
  return Html{"<h3>The {} query</h3>", estimate.query.kind()} +
         lines_of(concat(counted(estimate.households, "household"), " answered on ",
                         format_day(estimate.answered), ", in round ", estimate.query.scope().round,
                         ", under ", to_string(estimate.query.trust()), " trust.\n",
                         method_of(estimate), '\n', cost));
}

inline std::string zone_page(const Published& answer,
                             const std::optional<Published>& profile = {}) {
  const ZoneEstimate& estimate = answer.estimate;
  const Query& query = estimate.query;
  const bool by_time = query.question().is_by_time();
  Html body = paragraph(concat("The ", estimate.quantity, ". Mean of ",
                               counted(estimate.households, "household"),
                               query.scope().period ? ", " + to_string(*query.scope().period) : "",
                               ", at epsilon ", query.epsilon() + estimate.sizing_epsilon, '.'));
  body += section("What holds", claims_list(estimate));
  body += section(
      by_time ? "By time of day"
              : "By " + std::string{query.request().can_list_categories() ? "category" : "value"},
      (by_time ? day_curve(estimate) : ranked_bars(estimate)) +
          list_of(advice(estimate, claims_of(estimate))));
  if (profile) {
    body +=
        section("The zone's day", day_curve(profile->estimate) + claims_list(profile->estimate));
  } else if (!by_time) {
    body += section("The zone's day",
                    paragraph("No time-of-day profile has been released for this period. It is a "
                              "query of its own, with its own cost."));
  }
  body += section("Who answered, and what it cost",
                  cost_of(answer) + (profile ? cost_of(*profile) : Html{}));
  return framed("Zone " + estimate.zone + ": " + query.kind(), body);
}

}  // namespace hxai::page
