#pragma once

#include <ostream>
#include <string>
#include <vector>

#include <hxai/agreement/agreement.hpp>
#include <hxai/core/table.hpp>

namespace hxai {

/// Every term, as whoever is asked to accept it should read it.
inline std::ostream& operator<<(std::ostream& out, const Agreement& agreement) {
  const Terms& terms = agreement.terms();
  const auto names = [](const Json& list) { return join(list.get<std::vector<std::string>>()); };
  Table table{"ll", {"purpose", terms.purpose}};
  table.add({"budget", concat("epsilon ", terms.budget, " for each household")});
  for (const auto& [queries, time_of_day, epsilon] : terms.allowances) {
    table.add({"one query", concat("epsilon ", epsilon, " if ", to_string(queries), ", by ",
                                   time_of_day.count(), " minutes or more")});
  }
  table.add({"zones", join(terms.zones)});
  table.add({"queries", names(terms.kinds)});
  table.add({"categories", terms.categories.empty() ? "all" : join(terms.categories)});
  table.add({"finest", concat(terms.finest.time_of_day.count(), " minutes, over ",
                              terms.finest.period.count(), " days or more")});
  table.add({"cohort", "at least " + counted(terms.min_cohort, "household")});
  table.add({"in force", terms.validity ? to_string(*terms.validity) : "until it is revoked"});
  table.add({"trust", names(terms.trusts)});
  for (const auto& key : terms.aggregators) table.add({"aggregator", key.hex()});
  table.add({"entity", agreement.entity().key.hex()});
  table.add({"dealer", agreement.dealer().hex()});
  return out << "Agreement " << agreement.id().hex().substr(0, 16) << ", revision "
             << agreement.revision() << ", for " << quote(agreement.entity().name) << '\n'
             << table;
}

}  // namespace hxai
