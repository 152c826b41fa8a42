#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <hxai/agreement/model.hpp>
#include <hxai/agreement/negotiation.hpp>
#include <hxai/agreement/question.hpp>
#include <hxai/core/calendar.hpp>
#include <hxai/core/categories.hpp>
#include <hxai/core/crypto.hpp>
#include <hxai/core/json.hpp>
#include <hxai/core/sealing.hpp>
#include <hxai/privacy/bound.hpp>
#include <hxai/privacy/trust.hpp>

namespace hxai {

/// Whom and what a question is about, and on what conditions.
struct Scope {
  std::string zone{};              ///< Empty means the agreement's first zone.
  std::optional<Period> period{};  ///< Only households with undated readings answer without one.
  std::string time_zone = "UTC";   ///< The name of the zone's clock, which each box knows itself.
  /// Reported by name and in this order, with the others summed as one. Empty means all.
  std::vector<std::string> categories{};
  Model model{};
  std::optional<Trust> trust{};  ///< By default the agreement's first.
  std::uint32_t round = 1;       ///< A new round gets new noise, and is a new charge.
  std::size_t min_cohort = 1;    ///< Raised to the agreement's.
  /// Lets a household answer at any epsilon from here up to the question's. Local trust only.
  std::optional<Epsilon> floor{};
  std::optional<Bid> bid{};             ///< Each household then negotiates its epsilon.
  std::vector<Allotment> allotments{};  ///< One for each label, in place of one shared bound.
  std::optional<Date> deadline{};       ///< The last day for answers.
  /// Asks only which cap each household's vector fits under, for a query that costs this in all.
  std::optional<Epsilon> sizes_for{};
  std::optional<Epsilon> sized_with{};  ///< What such a query cost, if it gave this one its cap.
};

/// Everything that defines a query. It holds nothing about any household.
struct Request {
  PublicKey entity;
  Digest agreement;
  Question question;
  Scope scope{};
  std::vector<PublicKey> aggregators{};  ///< Under split trust, the agreement's two.
  bool rehearsal =
      false;  ///< Set by a study. It is answered with seeded noise, and never by a box.

  Trust trust() const { return scope.trust.value_or(Trust::local); }
  Epsilon ceiling() const { return epsilon_of(question); }
  Epsilon floor() const { return scope.floor.value_or(scope.bid ? min_query_epsilon : ceiling()); }

  bool allows(Epsilon epsilon) const { return floor() <= epsilon && epsilon <= ceiling(); }

  /// The categories that its answer reports by name; empty if it reports all, or none.
  std::vector<std::string> named_categories() const {
    const auto* appliance = std::get_if<Appliance>(&question);
    return appliance != nullptr ? std::vector{appliance->category} : scope.categories;
  }

  /// The shortest part of a day that it can single out, by its question or by its tariff.
  std::chrono::minutes granularity() const {
    const auto* cost = std::get_if<Cost>(&scope.model);
    return std::min(granularity_of(question),
                    cost != nullptr && cost->tariff ? cost->tariff->granularity() : whole_day);
  }

  /// Whole days at the start of its period that a forecast may use up on lags.
  std::chrono::days warm_up() const {
    const auto* forecast = std::get_if<Forecast>(&scope.model);
    return std::chrono::days{forecast != nullptr ? (forecast->horizon + forecast->lags - 1) / 24
                                                 : 0};
  }

  /// Of the L1 ball that its values lie in.
  double radius() const {
    const bool is_mean = kind_of(question) == QueryKind::appliance;
    return cap_of(question) *
           static_cast<double>(is_mean ? whole_day / granularity_of(question) : 1);
  }

  /// The query that it sizes the cap for, as if that were asked with no sizing.
  Request unsized() const {
    Request whole = *this;
    whole.question = with_epsilon(question, scope.sizes_for.value_or(ceiling()));
    whole.scope.floor.reset();
    whole.scope.sizes_for.reset();
    return whole;
  }

  /// Whether the order of its categories is only for show. Allotments go by position.
  bool is_sorted_by_name() const { return !scope.categories.empty() && scope.allotments.empty(); }

  /// Whether it has one cap and one epsilon for all, so that the cap can be sized.
  bool can_be_sized() const {
    return has_cap(question) && floor() == ceiling() && !scope.bid && scope.allotments.empty() &&
           !scope.sized_with;
  }

  /// Throws InputError if it is malformed.
  void check() const {
    check_name("zone", scope.zone);
    check_name("time zone", scope.time_zone);
    if (scope.round == 0) throw InputError{"rounds are counted from 1"};
    if (scope.min_cohort == 0) throw InputError{"a minimum cohort is at least 1"};
    if (scope.deadline) check_day(Day{scope.deadline->time_since_epoch()});
    if (std::ssize(scope.allotments) > Bound::max_parts) {
      throw InputError{concat("a query has at most ", Bound::max_parts, " allotments")};
    }
    check_question();
    check_epsilons();
    const bool two_aggregators = aggregators.size() == 2 && aggregators[0] != aggregators[1];
    if (trust() == Trust::split ? !two_aggregators : !aggregators.empty()) {
      throw InputError{"split trust needs two different aggregators, and local trust none"};
    }
    for (const auto& key : aggregators) check_key(key);
  }

 private:
  void check_question() const {
    check_model(scope.model);
    if (is_by_time(question)) {
      const auto step = granularity_of(question);
      if (step.count() < 15 || step >= whole_day || (whole_day % step).count() != 0) {
        throw InputError{concat("a step must divide the day, and be from 15 to 720 minutes, not ",
                                step.count())};
      }
      if (!scope.categories.empty()) throw InputError{"a query by time of day lists no categories"};
    }
    if (kind_of(question) == QueryKind::profile && kind_of(scope.model) == ModelKind::forecast) {
      throw InputError{"a profile is measured, so it has no forecast model"};
    }
    Bound::check_cap(radius());
    auto players = named_categories();
    for (auto& player : context_players(scope.model)) players.push_back(std::move(player));
    if (!players.empty()) static_cast<void>(Categories{players});
  }

  void check_epsilons() const {
    check_query_epsilon(ceiling());
    check_query_epsilon(floor());
    if (floor() > ceiling()) throw InputError{"the floor is above the query's epsilon"};
    if (trust() == Trust::split && (floor() != ceiling() || scope.bid)) {
      throw InputError{"split trust has one epsilon for all, so it takes no floor or bid"};
    }
    if (scope.sizes_for) {
      check_query_epsilon(*scope.sizes_for);
      if (!can_be_sized() || 4 * ceiling().millionths() > scope.sizes_for->millionths()) {
        throw InputError{
            "sizing takes a query with one cap and one epsilon, and at most a quarter of that"};
      }
    }
    if (scope.bid) scope.bid->check();
    if (scope.bid && !scope.allotments.empty()) {
      throw InputError{"a bid has one accuracy for all values, so it takes no allotments"};
    }
  }
};

/// What the answer is about, whoever asks and however exactly.
inline Json subject_of(const Request& request) {
  Json json;
  json["kind"] = kind_of(request.question);
  json["period"] = or_null(request.scope.period);
  json["time_zone"] = request.scope.time_zone;
  json["categories"] = request.named_categories();
  json["model"] = json_of(request.scope.model);
  if (is_by_time(request.question)) json["step_minutes"] = granularity_of(request.question).count();
  if (const auto* drivers = std::get_if<Drivers>(&request.question)) {
    json["window"] = to_string(drivers->window);
  }
  if (request.scope.sizes_for) json["sizes_for"] = *request.scope.sizes_for;
  return json;
}

/// What makes it the same question, to which a household gives its stored answer.
inline Json identity_of(const Request& request) {
  Json json = subject_of(request);
  json["entity"] = request.entity;
  json["agreement"] = request.agreement;
  json["zone"] = request.scope.zone;
  json["epsilon"] = request.ceiling();
  json["cap"] = shortest(cap_of(request.question));
  json["trust"] = request.trust();
  json["round"] = request.scope.round;
  for (const auto& key : request.aggregators) json["aggregators"].push_back(key);
  for (const auto& [cap, parts] : request.scope.allotments) {
    json["allotments"].push_back(concat(shortest(cap), ' ', parts));
  }
  if (request.scope.sized_with) json["sized_with"] = *request.scope.sized_with;
  if (request.rehearsal) json["rehearsal"] = true;
  return json;
}

/// Its identity, and the conditions on which it is asked this time.
inline void to_json(Json& json, const Request& request) {
  json = identity_of(request);
  json["floor"] = request.floor();
  json["min_cohort"] = request.scope.min_cohort;
  if (const auto& bid = request.scope.bid) {
    json["bid"]["households"] = bid->households;
    json["bid"]["accuracy"] = shortest(bid->accuracy);
    json["bid"]["tolerable"] = shortest(bid->tolerable);
    json["bid"]["incentive"] = shortest(bid->incentive);
  }
  if (request.scope.deadline) json["deadline"] = format_day(*request.scope.deadline);
}

/// A request's JSON in a few words, such as "drivers 17:00-21:00, 2024-01-01 to 2024-01-31".
inline std::string describe(const Json& request) {
  auto text = request.at("kind").get<std::string>();
  if (text == "appliance") text += ' ' + request.at("categories").at(0).get<std::string>();
  if (request.contains("sizes_for")) text.insert(0, "the size of ");
  if (request.contains("window")) text += ' ' + request.at("window").get<std::string>();
  if (request.contains("step_minutes")) text += " by " + request.at("step_minutes").dump() + " min";
  if (const auto model = request.at("model").at("kind").get<std::string>(); model != "load") {
    text += " (" + model + ')';
  }
  if (!request.at("period").is_null()) text += ", " + to_string(request.at("period").get<Period>());
  return text;
}

}  // namespace hxai
