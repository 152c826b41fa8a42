#pragma once
// Whether an entity may ask a query at all. Boxes, aggregators and bulletins all go by this.

#include <algorithm>
#include <optional>
#include <string_view>
#include <vector>

#include <hxai/agreement/accounts.hpp>
#include <hxai/agreement/denial.hpp>
#include <hxai/agreement/query.hpp>
#include <hxai/agreement/terms.hpp>

namespace hxai {

/// With no dealers named, the first one in the ledger is the only one.
inline bool is_own_dealer(const Accounts& accounts, const std::vector<PublicKey>& dealers,
                          const PublicKey& dealer) {
  return dealers.empty() ? accounts.first_dealer().value_or(dealer) == dealer
                         : contains(dealers, dealer);
}

/// Whether `last` is over, by the clock or by the record. Either may be wrong, so it names them.
inline std::optional<Denial> check_last_day(const Accounts& accounts, std::string_view what,
                                            Date last, Instant now) {
  const auto later = accounts.day_after(last);
  if (date_of(now) <= last && !later) return std::nullopt;
  std::string message =
      concat(what, ' ', format_day(last), ", and the clock says ", format_day(date_of(now)));
  if (date_of(now) <= last) {
    message += concat(" but has said ", format_day(*later),
                      "; if it was wrong then, its owner runs hxai ledger --clock-is-right");
  }
  return Denial{Reason::expired, message};
}

/// That the query is signed under an accepted agreement, and that both are in force.
inline std::optional<Denial> check_authority(const Accounts& accounts,
                                             const std::vector<PublicKey>& dealers,
                                             const Query& query, Instant now) {
  const Agreement* agreement = accounts.agreement(query.request().agreement);
  if (agreement == nullptr || !is_own_dealer(accounts, dealers, agreement->dealer())) {
    return Denial{Reason::unknown_agreement, "this agreement has not been accepted"};
  }
  if (query.request().entity != agreement->entity().key) {
    return Denial{Reason::forged, "the query is not from the agreement's entity"};
  }
  if (!query.authentic()) return Denial{Reason::altered, "the query does not match its signature"};
  if (accounts.revoked(agreement->id(), agreement->dealer())) {
    return Denial{Reason::revoked, "the agreement was revoked"};
  }

  if (accounts.withdrawn(agreement->id())) {
    return Denial{Reason::withdrawn, "the household has withdrawn from the agreement"};
  }
  if (const auto& validity = agreement->terms().validity) {
    if (date_of(now) < as_date(validity->from())) {
      return Denial{Reason::not_yet_valid,
                    concat("the agreement starts on ", format_day(validity->from()),
                           ", and the clock says ", format_day(date_of(now)))};
    }
    if (auto denial =
            check_last_day(accounts, "the agreement's last day is", as_date(validity->to()), now))
      return denial;
  }
  const auto& deadline = query.scope().deadline;
  return deadline ? check_last_day(accounts, "the query's deadline is", *deadline, now)
                  : std::nullopt;
}

inline std::optional<Denial> check_granularity(const Granularity& finest, const Request& request,
                                               std::string_view who) {
  if (request.granularity() < finest.time_of_day) {
    return Denial{Reason::too_fine, concat(who, " allows nothing finer than ",
                                           finest.time_of_day.count(), " minutes")};
  }
  if (request.scope.period && request.scope.period->length() - request.warm_up() < finest.period) {
    return Denial{Reason::too_fine,
                  concat(who, " allows no period under ", finest.period.count(), " days")};
  }
  return std::nullopt;
}

inline std::optional<Denial> check_terms(const Terms& terms, const Request& request) {
  const auto not_covered = [](const auto&... what) {
    return Denial{Reason::out_of_scope, concat("the agreement does not cover ", what...)};
  };
  const QueryKind kind = kind_of(request.question);
  if (request.rehearsal) return not_covered("a study's rehearsal");
  if (!contains(terms.zones, request.scope.zone))
    return not_covered("zone ", quote(request.scope.zone));
  if (!contains(terms.kinds, kind)) return not_covered(to_string(kind), " queries");
  if (!contains(terms.trusts, request.trust()))
    return not_covered(to_string(request.trust()), " trust");
  if (request.trust() == Trust::split && request.aggregators != terms.aggregators) {
    return not_covered("these aggregators");
  }
  if (request.scope.min_cohort < terms.min_cohort)
    return not_covered("a cohort under ", terms.min_cohort);
  if (!terms.categories.empty() && kind != QueryKind::profile) {
    const auto named = request.named_categories();
    const auto permitted = [&](const auto& name) { return contains(terms.categories, name); };
    if (named.empty() || !std::ranges::all_of(named, permitted)) {
      return not_covered("categories other than ", join(terms.categories));
    }
  }
  if (auto denial = check_granularity(terms.finest, request, "the agreement")) return denial;

  const Epsilon most = terms.most_epsilon(request);
  const auto queries = to_string(class_of(request.question));
  if (most == Epsilon{})
    return Denial{Reason::too_fine,
                  "the agreement has no allowance for so fine a " + queries + " query"};
  if (request.ceiling() > most) {
    return Denial{Reason::epsilon_too_high,
                  concat("the agreement allows such a ", queries, " query epsilon ", most)};
  }
  return std::nullopt;
}

}  // namespace hxai
