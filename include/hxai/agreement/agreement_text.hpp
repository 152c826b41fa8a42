#pragma once

#include <cmath>
#include <ostream>
#include <string>
#include <vector>

#include <hxai/agreement/agreement.hpp>
#include <hxai/core/text_table.hpp>

namespace hxai {

inline std::string odds_in_words(Epsilon budget) {
  const double times = std::exp(budget.value());
  if (times > 1e6)
    return "Epsilon: so large that all answers together may give your readings away.";
  return concat("Epsilon: all answers together move the odds on any fact about your home at most ",
                format_fixed(times, times < 10 ? 2 : 0), " times.");
}

inline std::string exception_in_words(double delta) {
  if (delta == 0) return "Delta: that limit has no exception.";
  const double cases = 1 / delta;
  const std::string odds =
      cases >= 999'999 ? format_fixed(cases / 1e6, 0) + " million" : format_fixed(cases, 0);
  return "Delta: that limit may be passed, by a chance of about 1 in " + odds +
         ", if your own budget has a delta too.";
}

/// Every term, as whoever is asked to accept it should read it.
inline std::ostream& operator<<(std::ostream& out, const Agreement& agreement) {
  const Terms& terms = agreement.terms();
  const auto parts = [](const auto& names) {
    return has_item(names, Terms::any_part) ? "any that the box knows" : join(names);
  };
  TextTable table{"ll", {"purpose", terms.purpose}};
  table.add({"budget",
             concat("epsilon ", terms.budget, " and delta ", terms.delta, " for each household")});
  table.add({"", odds_in_words(terms.budget)});
  table.add({"", exception_in_words(terms.delta)});
  for (const auto& [queries, time_of_day, epsilon] : terms.allowances) {
    table.add(
        {"one query", concat("epsilon ", epsilon,
                             queries == QueryClass::specific ? " if it singles out a category"
                                                             : " if it is general",
                             ", about times of day of ", time_of_day.count(), " minutes or more")});
  }
  table.add({"one series", terms.most_answers < 2
                               ? "is not allowed"
                               : concat("up to ", terms.most_answers,
                                        " answers, paid for at the first as one query")});
  table.add({"zones", join(terms.zones)});
  table.add({"queries", parts(terms.kinds)});
  table.add({"models", parts(terms.models)});
  table.add({"mechanisms", parts(terms.mechanisms)});
  table.add({"categories", terms.categories.empty() ? "all" : join(terms.categories)});
  table.add({"finest", concat(terms.finest.time_of_day.count(), " minutes, over ",
                              counted(static_cast<std::size_t>(terms.finest.period.count()), "day"),
                              " or more")});
  table.add({"cohort", "at least " + counted(terms.min_cohort, "household")});
  table.add({"in force", terms.validity ? to_string(*terms.validity) : "until it is revoked"});
  table.add({"trust", join(terms.trusts)});
  for (const auto& key : terms.aggregators) table.add({"aggregator", key.hex()});
  table.add({"entity", agreement.entity().key.hex()});
  table.add({"dealer", agreement.dealer().hex()});
  return out << "Agreement " << agreement.id().hex().substr(0, 16) << ", revision "
             << agreement.revision() << ", for " << quote(agreement.entity().name) << '\n'
             << table;
}

}  // namespace hxai
