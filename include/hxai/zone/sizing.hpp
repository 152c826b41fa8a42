#pragma once
// A cap from the households themselves. A first query, for a quarter of the epsilon, gives a
// private histogram of their norms, and the second is asked with the cap that follows from it.

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <functional>
#include <optional>

#include <hxai/privacy/accuracy.hpp>
#include <hxai/query/denial.hpp>
#include <hxai/zone/estimate.hpp>

namespace hxai {

/// The second query.
inline Request sized(const Request& sizing, double cap) {
  Request request = sizing.unsized();
  request.question.cap = cap;
  request.scope.is_series_sized = sizing.scope.is_series_sized;
  if (request.scope.series) return request.fitted();
  request.question.epsilon = request.ceiling() - sizing.ceiling();
  request.scope.sized_with = sizing.ceiling();
  return request;
}

/// The first query, unless the request cannot be sized. In a series it is one more of the answers.
inline std::optional<Request> sizing_of(Request request) {
  const Epsilon quarter = Epsilon::from_millionths(request.ceiling().millionths() / 4);
  if (!request.can_be_sized() || request.scope.sizes_for || quarter < min_query_epsilon)
    return std::nullopt;
  request.scope.sizes_for = request.ceiling();
  request.scope.floor.reset();
  request.scope.is_series_sized = request.scope.series.has_value();
  if (!request.scope.series) request.question.epsilon = quarter;
  const Request sizing = request.fitted();
  const bool fits = !sizing.scope.series || (sizing.scope.mechanism.facts().answers > 1 &&
                                             sized(sizing, 1).has_room_for_noise(sizing.ceiling()));
  return fits ? std::optional{sizing} : std::nullopt;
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

/// Whether later answers are of whole loads in a season that the sizing has not seen.
inline bool may_outgrow_its_sizing(const Query& sizing) {
  constexpr std::chrono::days season{92};
  const auto& series = sizing.scope().series;
  return series && series->days().length() > season &&
         sizing.question().facts().values == Values::parts_of_target;
}

}  // namespace detail

/// Whether a fifth of so many households would stand out in any bin. If not, a cap that is sized to
/// the others could cut them off unseen.
inline bool is_worth_sizing(const Request& sizing, std::size_t households) {
  return households > 0 &&
         sizing.noise({{sizing.ceiling(), households}}).half_width(detail::sure_anywhere) <=
             detail::least_seen;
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
  const double own = sizes.query.question().cap;
  if (!sizes.with_data || share(top) <= sure) return own;
  const double nearly_sure = sizes.noise.half_width(detail::sure_nearby);
  for (std::size_t bin = top + 1; bin < caps.size(); ++bin) {
    if (share(bin) > (bin - top <= detail::nearby_doublings ? nearly_sure : sure)) top = bin;
  }
  // Under a long tail, a bin that is this full has homes above it that the noise hides.
  if (sizes.query.question().facts().has_long_tail() && share(top) > 2 * nearly_sure) ++top;
  if (detail::may_outgrow_its_sizing(sizes.query)) ++top;
  top = std::min(top, caps.size() - 1);
  // If few have data, a fifth of those might not have shown.
  return sure > detail::least_seen * sizes.with_data->high ? std::max(own, caps[top]) : caps[top];
}

/// Tells an estimate that its cap was left to sizing, and how many households answered that: none
/// if it was not worth doing.
inline void note_sizing(ZoneEstimate& estimate, std::size_t sized_by) {
  if (!estimate.query.question().has_cap() || !estimate.with_data) return;

  const Request& request = estimate.query.request();
  const Request sizing =
      request.scope.is_series_sized ? sizing_of(request).value_or(request) : request;
  const Epsilon paid = request.scope.is_series_sized ? request.ceiling() : estimate.sizing_epsilon;
  estimate.is_cap_unchecked = sized_by == 0 || paid == Epsilon{} ||
                              sizing.noise({{paid, sized_by}}).half_width(detail::sure_anywhere) >
                                  detail::least_seen_to_trust * estimate.with_data->mean;
}

/// Sizes a request's cap, and asks it with the rest of its epsilon. If `ask` denies the sizing as
/// `not_sized`, which is free, it is asked as it stands.
inline Outcome<ZoneEstimate> ask_sized(
    const Request& request, const std::function<Outcome<ZoneEstimate>(const Request&)>& ask) {
  const auto sizing = sizing_of(request);
  const auto sizes = sizing ? ask(*sizing) : Denial{Reason::not_sized, {}};
  if (!sizes && sizes.denial().reason != Reason::not_sized) return sizes.denial();
  const auto answer = ask(sizes ? sized(*sizing, cap_from(*sizes)) : request);
  if (!answer) {
    Denial denial = answer.denial();
    if (sizes)
      denial.message += concat("; the sizing of its cap, paid for by ",
                               counted(sizes->households, "household"), ", stays stored");
    return denial;
  }
  ZoneEstimate estimate = *answer;
  note_sizing(estimate, sizes ? sizes->households : 0);
  return estimate;
}

}  // namespace hxai
