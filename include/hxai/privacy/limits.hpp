#pragma once

#include <cstddef>
#include <cstdint>

#include <hxai/core/epsilon.hpp>
#include <hxai/core/error.hpp>
#include <hxai/core/text.hpp>

namespace hxai {

/// Steps of the public grid from zero to the bound: 2^20 for each of up to 32 allotments.
inline constexpr std::int64_t grid_steps = std::int64_t{1} << 25;

/// The epsilon of one release. Below this the noise could overflow; above it the grid is too
/// coarse.
inline constexpr Epsilon min_query_epsilon = Epsilon::from_millionths(1'000);
inline constexpr Epsilon max_query_epsilon = Epsilon::from_millionths(1'000'000'000);

/// A released value is clamped to this, over 32 noise scales out at the smallest epsilon.
inline constexpr std::int64_t max_released_value = std::int64_t{1} << 41;

/// With the clamp, this keeps a zone's sums within 2^62.
inline constexpr std::size_t max_cohort = std::size_t{1} << 21;

inline void check_cohort_size(std::size_t households) {
  if (households > max_cohort)
    throw InputError{concat("a zone holds at most ", max_cohort, " households")};
}

inline void check_query_epsilon(Epsilon epsilon) {
  if (epsilon < min_query_epsilon || epsilon > max_query_epsilon) {
    throw InputError{concat("a query's epsilon must be from ", min_query_epsilon, " to ",
                            max_query_epsilon, ", not ", epsilon)};
  }
}

}  // namespace hxai
