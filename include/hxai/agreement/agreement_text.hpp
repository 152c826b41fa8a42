#pragma once

#include <ostream>
#include <string>
#include <vector>

#include <hxai/agreement/agreement.hpp>
#include <hxai/core/text_table.hpp>

namespace hxai {

/// Every term, as whoever is asked to accept it should read it.
inline std::ostream& operator<<(std::ostream& out, const Agreement& agreement) {
  const Terms& terms = agreement.terms();
  const auto parts = [](const auto& names) {
    return has_item(names, Terms::any_part) ? "any that the box knows" : join(names);
  };
  TextTable table{"ll", {"purpose", terms.purpose}};
  table.add({"budget", concat("epsilon ", terms.budget, " for each household")});
  for (const auto& [queries, time_of_day, epsilon] : terms.allowances) {
    table.add({"one query", concat("epsilon ", epsilon, " if ", to_string(queries), ", by ",
                                   time_of_day.count(), " minutes or more")});
  }
  table.add({"zones", join(terms.zones)});
  table.add({"queries", parts(terms.kinds)});
  table.add({"models", parts(terms.models)});
  table.add({"mechanisms", parts(terms.mechanisms)});
  table.add({"categories", terms.categories.empty() ? "all" : join(terms.categories)});
  table.add({"finest", concat(terms.finest.time_of_day.count(), " minutes, over ",
                              terms.finest.period.count(), " days or more")});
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
