#pragma once
// An entity and a household settle on an epsilon. Both sides' inputs are declared, so either can
// work out the same transcript, and no reading can enter it.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <ostream>
#include <string>
#include <vector>

#include <hxai/core/epsilon.hpp>
#include <hxai/core/error.hpp>
#include <hxai/core/text.hpp>
#include <hxai/privacy/accuracy.hpp>

namespace hxai {

/// What the entity wants. Accuracies are 95% half-widths, were every household to answer alike.
struct Bid {
  std::size_t households = 0;  ///< How many it expects to answer.
  double accuracy = 0;
  double tolerable = 2 * accuracy;  ///< It makes no deal for a wider interval.
  double incentive = 0;             ///< The most that it pays one household.

  void check() const {
    const bool valid = households >= 1 && households <= max_cohort && accuracy > 0 &&
                       tolerable >= accuracy && incentive >= 0 &&
                       std::isfinite(tolerable + incentive);
    if (!valid) {
      throw InputError{
          "a bid needs households, an accuracy above 0, a tolerable accuracy no finer "
          "than that, and an incentive of 0 or more"};
    }
  }
};

/// What a household has declared.
struct Stance {
  Epsilon limit;
  Epsilon strict{0.1};  ///< What it gives unpaid, and when there is no deal.
  double price = 0;     ///< For each unit of epsilon above that.

  /// The most that it gives for that payment.
  Epsilon sells(double payment) const {
    if (price <= 0 || payment >= price * (limit - strict).value()) return limit;
    const double bought = std::floor(payment / price * Epsilon::millionths_per_unit + 1e-3);
    return std::min(limit, strict + Epsilon::from_millionths(static_cast<std::int64_t>(bought)));
  }
};

struct Settlement {
  struct Exchange {
    Epsilon asked;
    double payment;
    Epsilon countered;
    double accuracy;  ///< Predicted, at the counter.
  };

  bool agreed = false;
  Epsilon epsilon{};
  double payment = 0;
  std::vector<Exchange> transcript{};
  std::string why{};
};

inline constexpr int max_exchanges = 9;

/// The entity asks for the epsilon that gives its accuracy, and raises its payment each time. The
/// household counters with what that payment buys. The last four are the query's.
inline Settlement negotiate(const Bid& bid, const Stance& stance, double radius = 1,
                            Epsilon floor = min_query_epsilon, Epsilon ceiling = max_query_epsilon,
                            const Mechanism& mechanism = LaplaceMechanism{}) {
  bid.check();
  const auto accuracy_at = [&](Epsilon epsilon) {
    if (epsilon < min_query_epsilon) return HUGE_VAL;
    return predicted_noise(radius, epsilon, bid.households, Trust::local, mechanism).half_width();
  };
  const Epsilon needed = least_epsilon(accuracy_at, bid.accuracy);
  const Epsilon asked = std::clamp(needed, floor, ceiling);

  Settlement settlement;
  auto& transcript = settlement.transcript;
  for (int exchange = 0; exchange < (bid.incentive > 0 ? max_exchanges : 1); ++exchange) {
    const double payment = bid.incentive * exchange / (max_exchanges - 1);
    const Epsilon countered = std::min(asked, stance.sells(payment));
    transcript.push_back({asked, payment, countered, accuracy_at(countered)});
    if (countered == asked || countered == stance.limit) break;  // more would buy nothing
  }

  const auto& last = transcript.back();
  std::string obstacle = "what the whole incentive buys";
  if (last.countered == stance.limit) obstacle = "the household's limit";
  if (last.countered == asked) obstacle = "the query's own epsilon";
  settlement.agreed = last.accuracy <= bid.tolerable && last.countered >= floor;
  settlement.epsilon = settlement.agreed ? last.countered : std::min(last.countered, stance.strict);
  settlement.payment = settlement.agreed ? last.payment : 0;
  if (!settlement.agreed) {
    settlement.why = obstacle + " is not accurate enough, so its strict default applies";
  } else if (last.accuracy <= bid.accuracy * (1 + 1e-9)) {
    settlement.why = "the entity gets the accuracy that it wants";
  } else {
    settlement.why = obstacle + " gives less than the entity wants, but enough";
  }
  return settlement;
}

inline std::ostream& operator<<(std::ostream& out, const Settlement& settlement) {
  for (const auto& exchange : settlement.transcript) {
    out << "The entity bids " << format_fixed(exchange.payment, 2) << " for epsilon "
        << exchange.asked << "; the household would give " << exchange.countered << " (±"
        << format_fixed(exchange.accuracy, 4) << ").\n";
  }
  return out << (settlement.agreed ? "Agreed on" : "No deal:") << " epsilon " << settlement.epsilon
             << " for " << format_fixed(settlement.payment, 2) << ": " << settlement.why << ".\n";
}

}  // namespace hxai
