#pragma once
// A cap from the households themselves. A first query, for a quarter of the epsilon, gives a
// private histogram of their norms, and the second is asked with the cap that follows from it.

#include <algorithm>
#include <cstddef>
#include <optional>

#include <hxai/privacy/accuracy.hpp>
#include <hxai/zone/estimate.hpp>

namespace hxai {

/// The first query, unless the request cannot be sized.
inline std::optional<Request> sizing_of(Request request) {
  const Epsilon quarter = Epsilon::from_millionths(request.ceiling().millionths() / 4);
  if (!request.can_be_sized() || request.scope.sizes_for || quarter < min_query_epsilon)
    return std::nullopt;
  request.scope.sizes_for = request.ceiling();
  request.scope.floor.reset();
  request.question = with_epsilon(request.question, quarter);
  return request;
}

/// The second query.
inline Request sized(const Request& sizing, double cap) {
  Request request = sizing.unsized();
  request.question =
      with_cap(with_epsilon(request.question, request.ceiling() - sizing.ceiling()), cap);
  request.scope.sized_with = sizing.ceiling();
  return request;
}

namespace detail {

/// The part of a zone that must be able to show.
inline constexpr double least_seen = 0.2;
/// The same for the cap to count as checked.
inline constexpr double least_seen_to_trust = 0.1;

// How sure it must be that a bin holds homes. Each doubling doubles the noise, so a false alarm
// must be rarer where it lies further above the rest.
inline constexpr double sure_nearby = 0.998;
inline constexpr double sure_anywhere = 0.9999;
inline constexpr std::size_t nearby_doublings = 4;

}  // namespace detail

/// Whether a fifth of so many households would stand out in any bin. If not, a cap that is sized to
/// the others could cut them off unseen.
inline bool is_worth_sizing(const Request& sizing, std::size_t households) {
  return households > 0 && predicted_noise(1, sizing.ceiling(), households, sizing.trust())
                                   .half_width(detail::sure_anywhere) <= detail::least_seen;
}

/// The cap of the highest bin that stands out from the noise, or else the query's own.
inline double cap_from(const ZoneEstimate& sizes) {
  const auto caps = doubling_caps(sizes.query.scope().model);
  const auto share = [&](std::size_t bin) {
    return sizes.released[static_cast<Eigen::Index>(bin)];
  };
  Eigen::Index commonest = 0;
  sizes.released.maxCoeff(&commonest);
  auto top = static_cast<std::size_t>(commonest);
  const double sure = sizes.noise.half_width(detail::sure_anywhere);
  const double own = cap_of(sizes.query.question());
  if (!sizes.with_data || share(top) <= sure) return own;
  const double nearly_sure = sizes.noise.half_width(detail::sure_nearby);
  for (std::size_t bin = top + 1; bin < caps.size(); ++bin) {
    if (share(bin) > (bin - top <= detail::nearby_doublings ? nearly_sure : sure)) top = bin;
  }
  // If few have data, a fifth of those might not have shown.
  return sure > detail::least_seen * sizes.with_data->high ? std::max(own, caps[top]) : caps[top];
}

/// Tells an estimate that its cap was left to sizing, and how many households answered that: none
/// if it was not worth doing.
inline void note_sizing(ZoneEstimate& estimate, std::size_t sized_by) {
  if (!has_cap(estimate.query.question()) || !estimate.with_data) return;

  // The histogram had the same noise, in at most inverse proportion to its epsilon and its cohort.
  const double cohort =
      std::min(1.0, static_cast<double>(sized_by) / static_cast<double>(estimate.households));
  estimate.is_cap_unchecked =
      estimate.noise.half_width(detail::sure_anywhere) * estimate.query.epsilon().value() >
      detail::least_seen_to_trust * estimate.with_data->mean * estimate.sizing_epsilon.value() *
          cohort;
}

}  // namespace hxai
