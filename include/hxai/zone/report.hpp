#pragma once
// An estimate as text for a terminal.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <ostream>
#include <string>
#include <vector>

#include <Eigen/Core>

#include <hxai/core/inline.hpp>
#include <hxai/core/text.hpp>
#include <hxai/core/text_table.hpp>
#include <hxai/zone/claims.hpp>
#include <hxai/zone/estimate.hpp>
#include <hxai/zone/findings.hpp>

namespace hxai {
namespace detail {

inline std::string trust_name(const ZoneEstimate& estimate) {
  return estimate.trust ? to_string(*estimate.trust) : "mixed";
}

/// Draws values on an axis that holds zero and every interval.
class BarAxis {
 public:
  explicit BarAxis(const ZoneEstimate& estimate)
      : least_{std::min(0.0, estimate.low().minCoeff())},
        range_{std::max(0.0, estimate.high().maxCoeff()) - least_} {}

  /// Solid from zero only as far as the whole interval reaches, and only if its sign is claimed, so
  /// noise never looks like load.
  std::string bar(const ZoneEstimate::Value& value, bool is_solid) const {
    const auto [mean, low, high] = value;
    std::string drawn;
    for (long at = 0; at <= cells; ++at) {
      if (at == cell(mean)) {
        drawn += "●";
      } else if (at == cell(0)) {
        drawn += "│";
      } else if (cell(low) <= at && at <= cell(high)) {
        drawn += "─";
      } else {
        const bool is_short_of_it =
            (cell(0) < at && at < cell(low)) || (cell(high) < at && at < cell(0));
        drawn += is_solid && is_short_of_it ? "█" : " ";
      }
    }
    return drawn;
  }

  std::string heading() const { return std::string(static_cast<std::size_t>(cell(0)), ' ') + '0'; }

 private:
  static constexpr long cells = 30;
  long cell(double value) const { return std::lround((value - least_) / range_ * cells); }

  double least_;
  double range_;
};

inline TextTable table_of(const ZoneEstimate& estimate, const Claims& claims) {
  const int decimals = decimals_for(estimate.half_width.minCoeff());
  const BarAxis axis{estimate};
  auto [order, places] = ranking_of(claims);
  if (estimate.query.question().is_by_time()) std::iota(order.begin(), order.end(), 0);

  TextTable table{"llrrl", {"place", "", estimate.unit, "95% interval", axis.heading()}};
  for (const auto label : order) {
    const auto [mean, low, high] = estimate[estimate.labels[label]];
    table.add({places[label], estimate.labels[label], format_fixed(mean, decimals),
               concat(format_fixed(low, decimals), " to ", std::setw(decimals + 3),
                      format_fixed(high, decimals)),
               axis.bar({mean, low, high}, claims.has_sign(label))});
  }
  return table;
}

}  // namespace detail

/// Lists labels by place only as far as the claims go, and otherwise in the zone's own order.
HXAI_INLINE std::ostream& operator<<(std::ostream& out, const ZoneEstimate& estimate) {
  const Query& query = estimate.query;
  const Scope& scope = query.scope();
  const Claims claims = claims_of(estimate);

  out << "Zone " << estimate.zone << ", " << query.kind() << ": " << estimate.quantity << '\n';
  if (scope.period) out << to_string(*scope.period) << " (" << scope.time_zone << "). ";
  out << "Mean of " << counted(estimate.households, "household") << ", epsilon "
      << detail::epsilons(estimate) << ", " << detail::trust_name(estimate) << " trust.\n";
  for (const auto& sentence : basis(estimate)) out << sentence << '\n';
  out << '\n' << confidence_in(estimate) << '\n';
  for (const auto& sentence : findings(estimate, claims)) out << "  " << sentence << '\n';
  out << '\n' << detail::table_of(estimate, claims);
  out << "  ● estimate   ─ interval   █ from zero to it, if its sign is claimed\n\n";
  for (const auto& sentence : advice(estimate, claims)) out << sentence << '\n';
  return out << method_of(estimate) << '\n'
             << "Answered on " << format_day(estimate.answered) << ", round " << scope.round
             << ".\n";
}

}  // namespace hxai
