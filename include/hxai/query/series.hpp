#pragma once

// A series is many answers to one question, a period each, bought as one item.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include <hxai/parts/gaussian.hpp>
#include <hxai/parts/laplace.hpp>
#include <hxai/privacy/accuracy.hpp>
#include <hxai/query/denial.hpp>
#include <hxai/query/query.hpp>

namespace hxai {

/// How an entity wants a question repeated.
struct Repetition {
  Every every;
  /// For all the answers. By default it is `usual_series_delta` where households allow that, and
  /// else 0.
  std::optional<double> delta{};
  /// After a period has ended, for its readings to arrive. An answer is final, even "no data", and
  /// utilities publish a day's readings on the next day or the one after.
  std::chrono::days wait{2};
};

/// For a series: the mechanism that is named, or if that is the default, the library's that a delta
/// allows.
inline std::vector<Mechanism> choices_for(const Mechanism& named, double delta) {
  check_delta(delta);
  if (delta == 0 || !is_plain_laplace(named)) return {named};
  return {named, GaussianMechanism{delta}};
}

namespace detail {

/// Of one household's values, for comparing mechanisms. A vote has more room in an L2 ball.
inline double deviation_of(const Request& request) {
  const Scope& scope = request.scope;
  const double noise = request.radius() * scope.mechanism.error(request.ceiling()).deviation();
  if (request.question.facts().values != Values::vote_each || scope.mechanism.ball() == Ball::l1)
    return noise;
  const auto votes = scope.categories.size() + scope.model.facts().players.size();
  return noise / std::sqrt(std::max(1.0, static_cast<double>(votes)));
}

}  // namespace detail

/// The same request as one of a series. Unless it names a mechanism, it gets whichever of the
/// library's has the least noise within that delta.
inline Request in_series(Request request, const Schedule& schedule, double delta) {
  check_series_size(schedule.size());
  request.scope.series = schedule;
  std::vector<Request> choices;
  for (const Mechanism& mechanism : choices_for(request.scope.mechanism, delta)) {
    request.scope.mechanism = mechanism;
    choices.push_back(request.fitted());
  }
  Request best = std::ranges::min(choices, {}, detail::deviation_of);
  if (best.floor() < best.ceiling()) {
    const auto lack_at = [&](Epsilon epsilon) {
      return best.has_room_for_noise(epsilon) ? 0.0 : 1.0;
    };
    best.scope.floor = std::clamp(least_epsilon(lack_at, 0), best.floor(), best.ceiling());
  }
  return best;
}

inline Schedule schedule_of(const Request& request, Every every) {
  if (!request.scope.period) throw InputError{"a series needs a period"};
  return {every, *request.scope.period};
}

/// The first request of a series over a request's period. Throws InputError if it is malformed,
/// or if its model could learn too little from one period.
inline Request series_over(const Request& request, Every every, double delta) {
  const Schedule schedule = schedule_of(request, every);
  const auto needs_more_days = [&](const Caveat& caveat) {
    return caveat.below != Caveat{}.below && schedule[0].length() < caveat.below;
  };
  if (!request.scope.reference &&
      std::ranges::any_of(request.scope.model.facts().caveats, needs_more_days)) {
    throw InputError{concat("a series of ", request.scope.model.name(),
                            " needs a reference, best a year that has ended: against itself, a ",
                            every, " does not show why it stands out")};
  }
  return Query{in_series(request.about(schedule[0]), schedule, delta), {}}.request();
}

inline Denial bought_before(const Period& days) {
  return {Reason::not_in_series, "this series was bought for " + to_string(days) +
                                     ". Ask as it was asked then to go on with it; to buy another, "
                                     "start after those days or give a new round"};
}

/// The way that a series was begun, if it is among `earlier`: any other would be a new charge. The
/// library's choice of mechanism is taken over, and so is the latest cap if that is left to sizing.
/// It is the sizing if nothing else was answered. It is denied if its days overlap the same series'
/// other days, or if that costs more than `most_delta`.
inline Outcome<std::optional<Request>> as_begun(const Request& wanted,
                                                const std::vector<Query>& earlier, bool size_cap,
                                                std::optional<double> most_delta) {
  const Digest essence = Query{wanted, {}}.essence();
  const auto rank = [&](const Query& query) {
    return std::pair{query.scope().series == wanted.scope.series, query.place()};
  };
  const Query* begun = nullptr;
  for (const Query& query : earlier) {
    if (query.essence() != essence ||
        !query.scope().series->days().overlaps(wanted.scope.series->days()))
      continue;
    if (begun == nullptr || rank(query) > rank(*begun)) begun = &query;
  }
  if (begun == nullptr) return std::optional<Request>{};
  if (begun->scope().series != wanted.scope.series)
    return bought_before(begun->scope().series->days());
  if (const double delta = begun->scope().mechanism.delta(); delta > most_delta.value_or(delta))
    return Denial{Reason::delta_budget, concat("this series was begun with a delta of ", delta)};
  Request request = begun->request();
  request.scope.categories = wanted.scope.categories;
  request.scope.min_cohort = wanted.scope.min_cohort;
  request.scope.deadline = wanted.scope.deadline;
  if (!size_cap) {
    request.question.cap = wanted.question.cap;
    request.scope.sizes_for.reset();
  }
  return std::optional{request.fitted()};
}

}  // namespace hxai
