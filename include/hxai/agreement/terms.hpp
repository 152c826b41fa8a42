#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include <hxai/agreement/request.hpp>
#include <hxai/core/calendar.hpp>
#include <hxai/core/epsilon.hpp>
#include <hxai/core/json.hpp>
#include <hxai/privacy/trust.hpp>

namespace hxai {

/// How closely a query may look in time.
struct Granularity {
  std::chrono::minutes time_of_day = std::chrono::hours{1};  ///< The shortest window or step.
  std::chrono::days period{1};                               ///< The shortest period.

  static Granularity any() { return {.time_of_day = std::chrono::minutes{1}}; }
};

/// The most epsilon for a query of one class that is no finer than `time_of_day`.
struct Allowance {
  QueryClass queries;
  std::chrono::minutes time_of_day;
  Epsilon epsilon;
};

/// What an agreement lets a querying entity do.
struct Terms {
  Epsilon budget;  ///< For each household, over all queries under the agreement.
  std::string purpose = "explain the zone's demand";
  std::vector<std::string> zones{"default"};
  std::vector<QueryKind> kinds{QueryKind::importance, QueryKind::profile, QueryKind::drivers,
                               QueryKind::appliance};
  std::vector<std::string> categories{};  ///< That a query may name. Empty means all.
  Granularity finest{};
  std::optional<Period> validity{};  ///< In UTC days. Without one it lasts until it is revoked.
  std::vector<Trust> trusts{Trust::local};
  std::vector<PublicKey> aggregators{};  ///< Two, if split trust is among the trusts.
  std::size_t min_cohort = 1;
  std::vector<Allowance> allowances{};  ///< Without any, only the budget limits a query.

  /// From the coarsest allowance that covers the question. Zero if none does.
  Epsilon most_epsilon(const Request& request) const {
    std::optional<Epsilon> most;
    for (const auto& [queries, time_of_day, epsilon] : allowances) {
      if (queries == class_of(request.question) && time_of_day <= request.granularity()) {
        most = std::min(most.value_or(epsilon), epsilon);
      }
    }
    return allowances.empty() ? Epsilon::largest() : most.value_or(Epsilon{});
  }

  void check() const {
    if (budget == Epsilon{}) throw InputError{"an agreement needs a budget above 0"};
    if (zones.empty() || kinds.empty() || trusts.empty() || min_cohort == 0) {
      throw InputError{"an agreement needs a zone, a kind of query, a trust model and a cohort"};
    }
    if (finest.time_of_day.count() < 1 || finest.period.count() < 1) {
      throw InputError{"the finest granularity is at least a minute and a day"};
    }
    check_name("purpose", purpose);
    for (const auto& zone : zones) check_name("zone", zone);
    for (const auto& category : categories) check_name("category", category);
    if (contains(trusts, Trust::split) &&
        (aggregators.size() != 2 || aggregators[0] == aggregators[1])) {
      throw InputError{"split trust needs the keys of two different aggregators"};
    }
    for (const auto& a : allowances) {
      const auto undercuts = [&](const Allowance& b) {
        return b.queries >= a.queries && b.time_of_day <= a.time_of_day && b.epsilon < a.epsilon;
      };
      if (a.epsilon == Epsilon{} || std::ranges::any_of(allowances, undercuts)) {
        throw InputError{
            "allowances must be above 0, and no smaller for specific or finer queries"};
      }
    }
  }
};

inline void to_json(Json& json, const Allowance& allowance) {
  json["class"] = allowance.queries;
  json["minutes"] = allowance.time_of_day.count();
  json["epsilon"] = allowance.epsilon;
}

inline void from_json(const Json& json, Allowance& allowance) {
  const JsonFields fields{json, {"class", "minutes", "epsilon"}};
  allowance = {fields.get<QueryClass>("class"), std::chrono::minutes{fields.get<int>("minutes")},
               fields.get<Epsilon>("epsilon")};
}

inline void to_json(Json& json, const Terms& terms) {
  json["budget"] = terms.budget;
  json["purpose"] = terms.purpose;
  json["zones"] = terms.zones;
  json["kinds"] = terms.kinds;
  json["categories"] = terms.categories;
  json["finest_minutes"] = terms.finest.time_of_day.count();
  json["finest_days"] = terms.finest.period.count();
  json["validity"] = or_null(terms.validity);
  json["trusts"] = terms.trusts;
  json["aggregators"] = terms.aggregators;
  json["min_cohort"] = terms.min_cohort;
  json["allowances"] = terms.allowances;
}

inline void from_json(const Json& json, Terms& terms) {
  const JsonFields fields{
      json,
      {"budget", "purpose", "zones", "kinds", "categories", "finest_minutes", "finest_days",
       "validity", "trusts", "aggregators", "min_cohort", "allowances"}};
  terms.budget = fields.get<Epsilon>("budget");
  terms.purpose = fields.get<std::string>("purpose");
  terms.zones = fields.get<std::vector<std::string>>("zones");
  terms.kinds = fields.get<std::vector<QueryKind>>("kinds");
  terms.categories = fields.get<std::vector<std::string>>("categories");
  terms.finest = {std::chrono::minutes{fields.get<int>("finest_minutes")},
                  std::chrono::days{fields.get<int>("finest_days")}};
  terms.validity = fields.find<Period>("validity");
  terms.trusts = fields.get<std::vector<Trust>>("trusts");
  terms.aggregators = fields.get<std::vector<PublicKey>>("aggregators");
  terms.min_cohort = fields.get<std::size_t>("min_cohort");
  terms.allowances = fields.get<std::vector<Allowance>>("allowances");
}

}  // namespace hxai
