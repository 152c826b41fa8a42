#pragma once

// How a dealer hears of boxes that lie.

#include <algorithm>
#include <map>
#include <ostream>
#include <utility>

#include <hxai/net/bodies.hpp>

namespace hxai::net {

/// Each household that an aggregator has left out for what it sent, with the last day it did. It
/// is that aggregator's word, and no evidence: the other aggregator can make any share fail.
struct Refusals {
  std::map<PublicKey, Date> households;

  /// False if that is no news.
  bool note(const PublicKey& household, Date day) {
    const auto [entry, is_new] = households.try_emplace(household, day);
    return std::exchange(entry->second, std::max(entry->second, day)) < day || is_new;
  }

  void keep_enrolled(const Roster& roster) {
    std::erase_if(households, [&](const auto& entry) { return !roster.contains(entry.first); });
  }

  Bytes encode() const {
    ByteWriter writer;
    for (const auto& [key, day] : households) {
      writer.raw(key.bytes);
      writer.integer(day.time_since_epoch().count());
    }
    return std::move(writer).take();
  }

  static Refusals decode(ByteView body) {
    Refusals refusals;
    for (ByteReader reader{body}; !reader.done();) {
      const PublicKey key{reader.raw<32>()};
      refusals.households[key] = date_from(reader.integer());
    }
    return refusals;
  }
};

inline std::ostream& operator<<(std::ostream& out, const Refusals& refusals) {
  for (const auto& [key, day] : refusals.households)
    out << "  " << key.hex() << ", last on " << format_day(day) << '\n';
  return out;
}

}  // namespace hxai::net
