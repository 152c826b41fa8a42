#pragma once
// It is given estimates and public counts alone, so it can hold nothing that was not released.

#include <optional>
#include <string>
#include <vector>

#include <hxai/zone/report.hpp>

#include "line_chart.hpp"
#include "page.hpp"
#include "row_charts.hpp"

namespace cli {

struct Published {
  hxai::ZoneEstimate estimate;
  std::string cost;  ///< Lines on who paid and who denied.
};

inline Html ranked_bars(const hxai::ZoneEstimate& estimate) {
  using hxai::fixed;
  const hxai::Claims claims = hxai::claims_of(estimate);
  const auto [order, places] = hxai::ranking_of(claims);
  const int decimals = hxai::decimals_for(estimate.half_width.minCoeff());
  std::vector<Bar> bars;
  for (const auto label : order) {
    const auto [mean, low, high] = estimate[estimate.labels[label]];
    bars.push_back({estimate.labels[label],
                    hxai::concat(fixed(mean, decimals), " (", fixed(low, decimals), " to ",
                                 fixed(high, decimals), ')',
                                 places[label] == "?" ? "" : ", place " + places[label]),
                    mean, low, high, claims.has_sign(label)});
  }
  return figure("Mean " + estimate.quantity, bar_chart(estimate.unit, bars)) +
         paragraph(
             "The dot is the estimate, and the pale bar its 95% interval. A dark bar leads up to "
             "it if the sign is claimed. Rows that share a place are in no order.");
}

inline Html day_curve(const hxai::ZoneEstimate& estimate) {
  const std::vector lines{Line::over_day("estimate, with its 95% interval", estimate.mean,
                                         estimate.low(), estimate.high())};
  return figure(
      "Mean " + estimate.quantity,
      line_chart(Axis::time_of_day("time of day (" + estimate.query.scope().time_zone + ')'),
                 axis_for(estimate.unit, lines), lines));
}

inline Html claims_list(const hxai::ZoneEstimate& estimate) {
  return paragraph(hxai::join(hxai::basis(estimate), " ")) +
         paragraph(hxai::confidence_in(estimate)) +
         list_of(hxai::findings(estimate, hxai::claims_of(estimate)));
}

inline Html cost_of(const Published& published) {
  const auto& [estimate, cost] = published;
  return Html{"<h3>The {} query</h3>", to_string(estimate.query.kind())} +
         lines_of(hxai::concat(hxai::counted(estimate.households, "household"), " answered on ",
                               hxai::format_day(estimate.answered), ", in round ",
                               estimate.query.scope().round, ", under ",
                               to_string(estimate.query.trust()), " trust.\n", cost));
}

inline std::string zone_page(const Published& answer, const std::optional<Published>& profile) {
  const hxai::ZoneEstimate& estimate = answer.estimate;
  const hxai::Query& query = estimate.query;
  const bool by_time = is_by_time(query.question());
  Html body = paragraph(hxai::concat(
      "The ", estimate.quantity, ". Mean of ", hxai::counted(estimate.households, "household"),
      query.scope().period ? ", " + to_string(*query.scope().period) : "", ", at epsilon ",
      query.epsilon() + estimate.sizing_epsilon, '.'));
  body += section("What holds", claims_list(estimate));
  body += section(by_time ? "By time of day" : "By category",
                  (by_time ? day_curve(estimate) : ranked_bars(estimate)) +
                      list_of(hxai::advice(estimate, hxai::claims_of(estimate))));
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
  return page("Zone " + estimate.zone + ": " + to_string(query.kind()), body);
}

}  // namespace cli
