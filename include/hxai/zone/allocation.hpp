#pragma once
// How to spread epsilon, from declared limits and published estimates alone. docs/privacy.md shows
// that it is private, and docs/queries.md that it is optimal.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include <hxai/privacy/bound.hpp>
#include <hxai/zone/estimate.hpp>

namespace hxai {

enum class Allocation : std::uint8_t {
  uniform,     ///< One epsilon; households that cannot give it sit out.
  negotiated,  ///< Each household gives what it can, down to `best_floor`.
  everyone,    ///< Each household gives what it can, however little.
  categories,  ///< One epsilon, divided among the categories by `allot`.
};
constexpr std::array<std::string_view, 4> names_of(Allocation /*tag*/) {
  return {"uniform", "negotiated", "everyone", "categories"};
}

/// The floor that gives the plain mean the least noise, when each household answers at the lower
/// of its limit and the ceiling. Those below it would add more noise than they average away.
inline Epsilon best_floor(std::vector<Epsilon> limits, Epsilon ceiling) {
  std::ranges::sort(limits, std::greater{});
  Epsilon best = ceiling;
  double least_variance = HUGE_VAL;
  double sum = 0;
  for (std::size_t count = 1; count <= limits.size(); ++count) {
    const Epsilon epsilon = std::min(limits[count - 1], ceiling);
    if (epsilon < min_query_epsilon) break;
    sum += std::pow(epsilon.value(), -2);
    // A floor takes all households with the same limit, or none.
    if (count < limits.size() && limits[count] >= epsilon) continue;
    if (const double variance = sum / std::pow(count, 2); variance < least_variance) {
      least_variance = variance;
      best = epsilon;
    }
  }
  return best;
}

inline std::optional<Epsilon> floor_for(Allocation allocation, const std::vector<Epsilon>& limits,
                                        Epsilon ceiling) {
  if (allocation == Allocation::negotiated) return best_floor(limits, ceiling);
  return allocation == Allocation::everyone ? std::optional{min_query_epsilon} : std::nullopt;
}

/// The allotments with the least total squared error for these caps: epsilon in proportion to
/// (priority x cap^2)^(1/3), raised where that is under the least part.
inline std::vector<Allotment> allot(const std::vector<double>& caps,
                                    const std::vector<double>& priorities = {}) {
  constexpr std::uint32_t all_parts = 32 * Bound::max_parts;
  if (caps.empty() || std::ssize(caps) > Bound::max_parts ||
      (!priorities.empty() && priorities.size() != caps.size())) {
    throw InputError{concat("allotting takes 1 to ", Bound::max_parts,
                            " caps, and a priority for each or none")};
  }
  std::vector<Allotment> allotments;
  for (const double cap : caps) {
    Bound::check_cap(cap);
    allotments.push_back({cap, all_parts / Bound::max_parts});
  }
  // The error is convex in each value's parts, so handing them out greedily is optimal.
  const auto gain = [&](std::size_t index) {
    const auto [cap, parts] = allotments[index];
    return (priorities.empty() ? 1 : priorities[index]) * cap * cap *
           (std::pow(parts, -2) - std::pow(parts + 1, -2));
  };
  for (auto given = caps.size() * allotments[0].parts; given < all_parts; ++given) {
    std::size_t neediest = 0;
    for (std::size_t index = 1; index < caps.size(); ++index) {
      if (gain(index) > gain(neediest)) neediest = index;
    }
    ++allotments[neediest].parts;
  }
  return allotments;
}

/// Allotments for asking again what an estimate with these intervals answered. A household's value
/// may be `spread` times the zone's largest plausible mean, up to `radius`, before it is cut.
inline std::vector<Allotment> allot(const Eigen::VectorXd& low, const Eigen::VectorXd& high,
                                    double radius, double spread = 2) {
  std::vector<double> caps;
  for (Eigen::Index label = 0; label < std::min(low.size(), high.size()); ++label) {
    caps.push_back(std::max(1e-6, std::min(spread * std::max(-low[label], high[label]), radius)));
  }
  return allot(caps);
}

inline std::vector<Allotment> allot(const ZoneEstimate& published, double spread = 2) {
  return allot(published.low(), published.high(), published.query.request().radius(), spread);
}

}  // namespace hxai
