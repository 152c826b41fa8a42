#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <hxai/agreement/agreement.hpp>
#include <hxai/json/agreement.hpp>
#include <hxai/json/query.hpp>
#include <hxai/net/bodies.hpp>
#include <hxai/net/network.hpp>
#include <hxai/query/layout.hpp>

namespace hxai::net {

/// One attempt to get a query answered. The same query may be called again, and is then free.
struct Call {
  /// Of chosen hours. They take 48 bytes each, and with the agreement must fit a body of 64 KiB.
  static constexpr std::size_t max_runs = 1200;

  static constexpr std::chrono::seconds longest = std::chrono::hours{24};

  Agreement agreement;
  Query query;
  Digest labels;  ///< As the entity's list of categories gives them.
  Instant opens;
  Instant closes;  ///< Boxes send nothing after this.
  Nonce nonce = Nonce::random();
  Weighting weighting = Weighting::plain;  ///< That of the first call to be answered stands.

  /// Throws InputError for a call that no aggregator would take.
  static Call of(const Categories& categories, Agreement agreement, const Query& query,
                 std::chrono::seconds length, Instant now = system_now()) {
    if (query.question().parameters().list("hours").size() > max_runs)
      throw InputError{
          concat("on a network, chosen hours may form at most ", max_runs, " unbroken runs")};
    Call call{std::move(agreement), query, Layout{categories, query}.digest(), now, now + length};
    call.check();
    return call;
  }

  /// Why a party with that layout cannot take part: its values would stand for other things.
  std::optional<Denial> misfit(const Layout& layout, std::string_view who) const {
    if (layout.digest() == labels) return std::nullopt;
    if (layout.earlier_digest() == labels) {
      return Denial{Reason::out_of_scope,
                    "the entity runs an earlier version of HXAI, and must upgrade"};
    }
    return Denial{Reason::out_of_scope,
                  concat(who, " has another list of categories than the entity")};
  }

  /// Aggregators have until then to agree and to publish.
  Instant ends() const { return closes + std::max(std::chrono::seconds{5}, (closes - opens) / 4); }

  /// In the order of their roles. Under local trust, the agreement's first serves alone.
  std::vector<PublicKey> aggregators() const {
    if (query.trust() == Trust::split) return query.request().aggregators;
    return {agreement.terms().aggregators.at(0)};
  }

  /// Of a household's answer.
  Kind answer_kind() const { return query.trust() == Trust::split ? Kind::share : Kind::release; }

  Bytes encode() const {
    Json json{{"agreement", agreement},
              {"query", query},
              {"labels", labels},
              {"opens", opens.time_since_epoch().count()},
              {"closes", closes.time_since_epoch().count()},
              {"nonce", nonce}};
    if (weighting != Weighting::plain) json["weighting"] = weighting;
    return body_of(json);
  }

  /// What the messages of its call carry in their headings.
  Digest id() const { return digest_of("hxai.round.1", encode()); }

  static Call decode(ByteView body, const Catalogue& parts = {}) {
    const Json json = json_in(body);
    const JsonFields fields{
        json, {"agreement", "query", "labels", "opens", "closes", "nonce", "weighting"}};
    Call call{fields.get<Agreement>("agreement"),
              fields.read("query", [&](const Json& asked) { return query_from(asked, parts); }),
              fields.get<Digest>("labels"),
              instant_from(fields.get<std::int64_t>("opens")),
              instant_from(fields.get<std::int64_t>("closes")),
              fields.get<Nonce>("nonce"),
              fields.find<Weighting>("weighting").value_or(Weighting::plain)};
    call.check();
    return call;
  }

  /// The call in a message, if an entity with an agreement from the network's dealer signed it.
  static Call open(const Envelope& envelope, const Network& network, const Catalogue& parts = {}) {
    const Heading& heading = envelope.heading();
    drop_unless(heading.kind == Kind::query && heading.network == network.id(), Drop::misaddressed);
    const ByteView body = envelope.open();
    Call call = decode(body, parts);
    if (!std::ranges::equal(body, call.encode()))
      throw InputError{"the call is not in its canonical form"};
    drop_unless(
        call.agreement.dealer() == network.dealer && call.agreement.entity().key == heading.sender,
        Drop::unenrolled);
    drop_unless(call.agreement.authentic() && call.query.authentic() && call.id() == heading.call,
                Drop::forged);
    drop_unless(call.query.scope().zone == network.zone, Drop::misaddressed);

    return call;
  }

  void check() const {
    if (closes <= opens || closes - opens > longest)
      throw InputError{"a call lasts from a second to a day"};
    if (query.request().agreement != agreement.id() ||
        query.request().entity != agreement.entity().key) {
      throw InputError{
          "the agreement is for another entity's key, or the query for another agreement"};
    }
    if (!has_item(agreement.terms().zones, query.scope().zone)) {
      throw InputError{concat("the agreement is for zone ", quote(join(agreement.terms().zones)),
                              ", not ", quote(query.scope().zone))};
    }
    if (agreement.terms().aggregators.empty())
      throw InputError{"the agreement names no aggregator"};
    if (query.trust() == Trust::split &&
        query.request().aggregators != agreement.terms().aggregators) {
      throw InputError{"the query names other aggregators than the agreement"};
    }
    for (const auto& key : {aggregators().front(), agreement.entity().key}) check_key(key);
  }
};

}  // namespace hxai::net
