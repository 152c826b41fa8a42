#pragma once

#include <cstddef>
#include <map>
#include <ostream>
#include <string>
#include <utility>

#include <hxai/query/denial.hpp>

namespace hxai {

/// How many households deny a query for each reason, and the first one's words.
struct DenialCounts {
  std::map<Reason, std::pair<std::size_t, std::string>> by_reason;

  void add(const Denial& denial, std::size_t households = 1) {
    by_reason.try_emplace(denial.reason, 0, concat(denial)).first->second.first += households;
  }
};

inline std::ostream& operator<<(std::ostream& out, const DenialCounts& denials) {
  for (const auto& [reason, denied] : denials.by_reason) {
    out << "Denied by " << counted(denied.first, "household")
        << (denied.first > 1 ? ", the first because " : " because ") << denied.second << ".\n";
  }
  return out;
}

}  // namespace hxai
