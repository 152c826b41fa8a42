#pragma once
// The bodies that only a network needs. Each decoder throws InputError for what is not one.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <ostream>
#include <string>
#include <utility>
#include <vector>

#include <hxai/json/agreement.hpp>
#include <hxai/json/parser.hpp>
#include <hxai/json/query.hpp>
#include <hxai/net/envelope.hpp>
#include <hxai/query/denial_counts.hpp>

namespace hxai::net {

inline Bytes body_of(const Json& document) {
  const std::string text = canonical(document);
  return {text.begin(), text.end()};
}

inline Json json_in(ByteView body) { return parse_json({body.begin(), body.end()}); }

template <class Document>
Document from_json_in(ByteView body) {
  return json_in(body).template get<Document>();
}

/// The households that the dealer has enrolled in a zone. The highest serial is in force.
struct Roster {
  std::int64_t serial = 0;
  std::vector<PublicKey> households{};  ///< Ascending.

  bool contains(const PublicKey& key) const { return std::ranges::binary_search(households, key); }

  Bytes encode() const {
    ByteWriter writer;
    writer.integer(serial);
    write_keys(writer, households);
    return std::move(writer).take();
  }

  static Roster decode(ByteView body) {
    ByteReader reader{body};
    Roster roster{reader.integer(), read_keys(reader)};
    drop_unless(roster.households.size() <= max_roster, Drop::oversized);
    return roster;
  }
};

inline constexpr std::size_t max_denial_bytes = 1000;

inline Json json_of(const Denial& denial) {
  std::string message = concat(denial);
  if (message.size() > max_denial_bytes) message = "denied: " + hxai::to_string(denial.reason);
  // A quoted name may have been cut inside a character, and `pretty` mends that.
  return Json::parse(pretty({{"reason", denial.reason}, {"message", message}}));
}

inline Denial denial_from(const Json& json) {
  const JsonFields fields{json};
  const auto message = fields.get<std::string>("message");
  drop_unless(message.size() <= 3 * max_denial_bytes, Drop::oversized);
  return {fields.get<Reason>("reason"), printable(message)};
}

/// A box's word, from public facts, that it would answer. It costs nothing.
struct Willing {
  Instant until;  ///< The last moment for an invitation, in the time of the call.

  Bytes encode() const {
    ByteWriter writer;
    writer.integer(until.time_since_epoch().count());
    return std::move(writer).take();
  }

  static Willing decode(ByteView body) {
    ByteReader reader{body};
    const Willing willing{instant_from(reader.integer())};
    reader.check_done();
    return willing;
  }
};

/// Who took part in a call, as an aggregator saw it.
struct Turnout {
  std::size_t enrolled = 0;
  bool stored = false;  ///< The answer is that of an earlier call, and no box was asked.
  DenialCounts denials{};
  std::size_t paid = 0;     ///< Households whose answers it holds, if it gives no sum.
  std::size_t silent = 0;   ///< Those that left a failed poll unanswered.
  std::size_t doubled = 0;  ///< Keys that sent two different answers.
};

inline std::ostream& operator<<(std::ostream& out, const Turnout& turnout) {
  if (turnout.enrolled == 0)
    out << "No roster has reached the aggregator: is the dealer running?\n";
  out << "The zone has " << counted(turnout.enrolled, "household") << " enrolled.\n"
      << turnout.denials;
  if (turnout.silent > 0) {
    out << "No word from " << counted(turnout.silent, "household")
        << ": offline, or on an earlier version of HXAI.\n";
  }
  if (turnout.paid > 0) {
    out << "Paid for by " << counted(turnout.paid, "household")
        << ". Only this same query, asked again, reuses that.\n";
  }
  if (turnout.doubled > 0) {
    out << "Two different answers came from " << counted(turnout.doubled, "household")
        << "; the aggregator's log names the keys.\n";
  }
  return turnout.stored ? out << "Free: it is the stored answer, and no household was asked.\n"
                        : out;
}

inline void to_json(Json& json, const Turnout& turnout) {
  json = {{"enrolled", turnout.enrolled}, {"stored", turnout.stored}, {"denials", turnout.denials}};
  if (turnout.paid > 0) json["paid"] = turnout.paid;
  if (turnout.silent > 0) json["silent"] = turnout.silent;
  if (turnout.doubled > 0) json["doubled"] = turnout.doubled;
}

/// How a call ended at one aggregator: with its encoded sum, or with why there is none.
struct Verdict {
  Turnout turnout;
  Outcome<Bytes> sum;

  Bytes encode() const {
    Json json = turnout;
    if (!sum) json["refusal"] = json_of(sum.denial());
    ByteWriter writer;
    writer.bytes(body_of(json));
    writer.bytes(sum ? *sum : Bytes{});
    return std::move(writer).take();
  }

  static Verdict decode(ByteView body) {
    ByteReader reader{body};
    const ByteView text = reader.view();
    drop_unless(text.size() <= max_body_bytes(Kind::denial), Drop::oversized);
    const Json json = json_in(text);
    const JsonFields fields{
        json, {"enrolled", "stored", "denials", "paid", "silent", "doubled", "refusal"}};
    Verdict verdict{{fields.get<std::size_t>("enrolled"), fields.get<bool>("stored")},
                    reader.bytes()};
    reader.check_done();
    verdict.turnout.paid = fields.find<std::size_t>("paid").value_or(0);
    verdict.turnout.silent = fields.find<std::size_t>("silent").value_or(0);
    verdict.turnout.doubled = fields.find<std::size_t>("doubled").value_or(0);
    for (const auto& entry : fields.list<Json>("denials")) {
      verdict.turnout.denials.add(denial_from(entry),
                                  JsonFields{entry}.get<std::uint32_t>("households"));
    }
    if (fields.has("refusal")) verdict.sum = fields.read("refusal", denial_from);
    return verdict;
  }
};

}  // namespace hxai::net
