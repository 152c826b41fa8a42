// The same parties through a real broker on loopback.
#include <bit>
#include <set>

#include <sys/resource.h>

#include <hxai/net/mqtt.hpp>

#include "support/broker.hpp"
#include "support/catch.hpp"
#include "support/network.hpp"
#include "support/unreliable.hpp"

using namespace hxai;
using namespace std::chrono_literals;

namespace {

struct Exchange {
  Mosquitto server;
  std::shared_ptr<Mishaps> mishaps = std::make_shared<Mishaps>();
  net::MqttTransport tap{server.broker()};
  std::vector<Bytes> recording;
};

struct BrokeredZone : Exchange, NetworkedZone<Unreliable<net::MqttTransport>> {
  explicit BrokeredZone(std::size_t households = 3)
      : NetworkedZone{households,
                      [this] { return Unreliable{net::MqttTransport{server.broker()}, mishaps}; },
                      system_now} {
    tap.subscribe("#");
    REQUIRE(eventually([&] { return tap.receive(0ms), tap.is_connected(); }));
  }

  template <class Condition>
  void run_until(const Condition& holds) {
    REQUIRE(eventually([&] {
      step();
      for (auto& message : tap.receive(0ms)) recording.push_back(std::move(message));
      return static_cast<bool>(holds());
    }));
  }

  const ZoneEstimate& estimate_of(const net::Call& asked) {
    ask(asked);
    run_until([&] { return answer(); });
    return *answer()->estimate;
  }

  bool was_recorded(ByteView secret) const {
    return std::ranges::any_of(recording, [&](const Bytes& message) {
      return !std::ranges::search(message, secret).empty();
    });
  }

  Bytes recorded(net::Kind kind, const PublicKey& recipient) const {
    return *std::ranges::find_if(recording, [&](const Bytes& message) {
      const auto heading = net::Envelope{message}.heading();
      return heading.kind == kind && heading.recipient == recipient;
    });
  }
};

Bytes wire_form(std::span<const std::int64_t> values) {
  ByteWriter writer;
  for (const auto value : values) writer.integer(value);
  return std::move(writer).take();
}

/// Whether a client reaches the broker, or else what it logged.
std::string outcome_of(const net::Broker& broker) {
  std::string log;
  net::MqttTransport client{broker, [&](const std::string& line) { log = line; }};
  REQUIRE(eventually([&] { return client.receive(5ms), !log.empty(); }));
  return log;
}

}  // namespace

TEST_CASE_METHOD(BrokeredZone, "a broker that loses, repeats and reorders sees nothing readable") {
  const auto trust = GENERATE(Trust::local, Trust::split);
  mishaps->chance = 0.15;
  const auto asked = call(trust, 1, 39s);
  const ZoneEstimate estimate = estimate_of(asked);
  CHECK(estimate.households == 3);

  const Layout layout{categories, asked.query};
  for (std::size_t home = 0; home < 3; ++home) {
    const auto paid = events_in<event::Charged>(box_folder(home));
    REQUIRE(paid.size() == 1);
    const auto statistic = statistic_of(readings(home), explainer, asked.query, layout).values;
    const auto bounded = layout.bound().enforce(statistic);
    CHECK_FALSE(was_recorded(wire_form(bounded.steps().first(2))));
    for (const double value : {oven_kw(home), statistic[0]}) {
      CHECK_FALSE(was_recorded(wire_form(std::array{std::bit_cast<std::int64_t>(value)})));
      const auto text = shortest(value).substr(0, 6);
      CHECK_FALSE(was_recorded(Bytes(text.begin(), text.end())));
    }
    if (trust == Trust::local)
      CHECK_FALSE(was_recorded(
          wire_form(Release<LaplacePayload>::decode(paid[0].release).payload().steps)));
    CHECK(was_recorded(keys[home].bytes));  // the search does find what is public
  }
  const Bytes sum = events_in<event::Published>(aggregator_folder(0)).at(0).sum;
  CHECK_FALSE(was_recorded(wire_form(trust == Trust::local ? LocalSum::decode(sum).values
                                                           : NoisedSum::decode(sum).values)));

  // Whatever a box or an aggregator says, but for invitations, opens with its recipient's key
  // alone.
  const Opener recipient{
      net::open_store(aggregator_folder(0), net::Role::aggregator).ledger.signing_key()};
  std::map<PublicKey, std::set<Bytes>> answers;
  for (const auto& message : recording) {
    const net::Envelope envelope{message};
    if (envelope.heading().kind <= net::Kind::invitation ||
        envelope.heading().kind == net::Kind::poll)
      continue;
    CHECK_FALSE(Opener{SigningKey{}}.open(envelope.open()));
    const bool is_for_first = envelope.heading().recipient == terms.aggregators[0];
    CHECK(recipient.open(envelope.open()).has_value() == is_for_first);
    if (is_for_first && envelope.heading().kind != net::Kind::willing &&
        has_item(keys, envelope.heading().sender))
      answers[envelope.heading().sender].insert(envelope.open(recipient));
  }
  for (const auto& key : keys) CHECK(answers[key].size() == 1);
}

TEST_CASE_METHOD(BrokeredZone, "strangers, replays and bad messages are dropped and counted") {
  using enum net::Drop;
  const auto first = call(Trust::local);
  estimate_of(first);
  const PublicKey& aggregator = terms.aggregators[0];
  run_until([&] {
    return std::ranges::any_of(recording, [](const Bytes& message) {
      return net::Envelope{message}.heading().kind == net::Kind::estimate;
    });
  });
  const Bytes release = recorded(net::Kind::release, aggregator);
  const Bytes invitation = recorded(net::Kind::invitation, keys[0]);
  Bytes altered = invitation;
  altered.back() ^= 1;

  const net::Postbox stranger{around, SigningKey{}};
  const SigningKey other_key;
  const Querier other{"other", other_key};
  const auto unapproved = Dealer{}.approve(other, terms);
  const auto foreign =
      net::Call::of(categories, unapproved, other.ask(unapproved, Drivers{Epsilon{1}}), 30s);

  const auto to = [&](const PublicKey& party, const Bytes& message) {
    tap.publish({around.network.inbox(party), message});
  };
  to(aggregator, release);
  to(aggregator, stranger.sign(net::Kind::release, aggregator, first.id(), Bytes(200)));
  to(aggregator, stranger.sign(net::Kind::roster, {}, {}, net::Roster{9}.encode()));
  to(aggregator,
     net::Postbox{around, other_key}.sign(net::Kind::query, {}, foreign.id(), foreign.encode()));
  to(aggregator, Bytes(release.begin(), release.end() - 1));
  to(aggregator, {});
  to(aggregator, Bytes(net::max_message_bytes + 100));
  to(aggregator, invitation);
  to(keys[0], invitation);
  to(keys[0], altered);
  to(keys[0],
     stranger.sign(net::Kind::invitation, keys[0], first.id(), net::Envelope{invitation}.open()));

  const net::Drops at_aggregator{
      {oversized, 1}, {malformed, 2}, {misaddressed, 1}, {unenrolled, 3}, {replayed, 1}};
  const auto has_dropped = [](const auto& service, const net::Drops& least) {
    return std::ranges::all_of(least, [&](const auto& count) {
      return service->drops().contains(count.first) &&
             service->drops().at(count.first) >= count.second;
    });
  };
  run_until([&] { return has_dropped(aggregators[0], at_aggregator); });
  run_until([&] { return has_dropped(boxes[0], {{unenrolled, 1}, {forged, 1}, {replayed, 1}}); });
  CHECK(estimate_of(call(Trust::local, 2)).households == 3);
  CHECK(charges(0) == 2);
  CHECK_THAT(log, mentions("messages dropped so far"));
}

TEST_CASE(
    "with a tenth of the boxes lying, each in its own way, the estimate is the honest ones'") {
  BrokeredZone zone{10 * all_lies.size()};
  zone.scale = 0.1;
  const auto asked = zone.call(Trust::split, 1, 55s);
  std::vector<net::Packet> lies;
  std::set<PublicKey> liars;
  for (std::size_t home = 0; const Lie lie : all_lies) {
    zone.boxes[home].reset();
    std::ranges::move(zone.lies_of(home, lie, asked), std::back_inserter(lies));
    liars.insert(zone.keys[home]);
    home += 10;
  }
  zone.ask(asked);
  zone.run_until([&] { return zone.log.find("answers drivers") != std::string::npos; });
  for (const auto& packet : lies) zone.tap.publish(packet);
  zone.run_until([&] { return zone.answer(); });

  const ZoneEstimate& estimate = *zone.answer()->estimate;
  CHECK(estimate.households == 72);
  CHECK(estimate.refused_keys == std::vector(liars.begin(), liars.end()));
  // The mildest lie would add 0.01. False alarms: under 1e-9.
  CHECK_THAT(estimate["oven"].mean, WithinAbs(zone.truth(estimate), 0.001));
  zone.run_until([&] { return zone.reported() == liars; });
}

TEST_CASE("TLS is used unless the broker is on loopback") {
  for (const auto* plain : {"localhost", "127.0.0.1:1884", "127.8.0.1", "[::1]:1883"})
    CHECK_FALSE(net::Broker::parse(plain).uses_tls());
  for (const auto* far : {"mqtt.example.org", "127.0.0.1.example.org", "localhost.example.org",
                          "192.0.2.1:1883", "[2001:db8::1]"}) {
    CHECK(net::Broker::parse(far).uses_tls());
  }
  CHECK(net::Broker::parse("mqtt.example.org").port_or_default() == 8883);
  for (const auto* wrong : {"", ":1883", "host:", "host:0", "host:65536", "mqtt://host", "::1"})
    CHECK_THROWS_AS(net::Broker::parse(wrong), InputError);
}

TEST_CASE("a broker's certificate must come from the authority and name the host") {
  const Scratch folder;
  for (const std::string name : {"127.0.0.1", "127.0.0.2"}) {
    Background openssl{{"openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-days", "2",
                        "-subj", "/CN=" + name, "-addext", "subjectAltName=IP:" + name, "-keyout",
                        folder / (name + ".key"), "-out", folder / (name + ".crt")},
                       folder / "log"};
    REQUIRE(openssl.stop(0) == 0);
  }
  const auto outcome = [&](const std::string& shown, const std::string& trusted) {
    const Mosquitto server{"certfile " + (folder / (shown + ".crt")).string() + "\nkeyfile " +
                           (folder / (shown + ".key")).string() + '\n'};
    auto broker = server.broker();
    broker.ca_file = folder / (trusted + ".crt");
    return outcome_of(broker);
  };
  CHECK_THAT(outcome("127.0.0.1", "127.0.0.1"), mentions("with TLS"));
  CHECK_THAT(outcome("127.0.0.1", "127.0.0.2"), mentions("certificate verify failed"));
  CHECK_THAT(outcome("127.0.0.2", "127.0.0.2"), mentions("host name verification failed"));

  const Mosquitto plain;
  auto broker = plain.broker();
  broker.ca_file = folder / "127.0.0.1.crt";
  CHECK_THAT(outcome_of(broker), mentions("no connection"));
}

TEST_CASE("a connection works on a descriptor above 1,024") {
  const Mosquitto server;
  rlimit files{};
  ::getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = std::min<rlim_t>(files.rlim_max, 2048);
  ::setrlimit(RLIMIT_NOFILE, &files);
  std::vector<Descriptor> taken;
  while (taken.empty() || taken.back().get() < 1100) taken.push_back(open_folder("/"));
  net::MqttTransport client{server.broker()};
  client.subscribe("echo");
  client.publish({"echo", {1, 2, 3}, true});
  CHECK(eventually([&] { return client.receive(5ms) == std::vector<Bytes>{{1, 2, 3}}; }));
}
