// The examples in tests/stored/messages, which every version must go on reading.
#include <hxai/core/file.hpp>
#include <hxai/net/offers.hpp>

#include "support/catch.hpp"
#include "support/decode.hpp"
#include "support/network.hpp"
#include "support/parties.hpp"

using namespace hxai;
using namespace std::chrono_literals;

namespace {

const std::filesystem::path stored_folder = std::filesystem::path{HXAI_SOURCE_DIR} / "tests/stored";

Bytes stored_message(const std::string& name) {
  const std::string text = read_file(stored_folder / "messages" / name, 1 << 20);
  return {text.begin(), text.end()};
}

/// The examples' parties have the seeds 01 01 ..., 02 02 ..., and so on.
SigningKey example_key(int party) {
  return SigningKey::from_secret_hex(to_hex(Bytes(32, static_cast<std::uint8_t>(party))));
}

Bytes stored_body(const std::string& name, int recipient = 1) {
  return net::Envelope{stored_message(name)}.open(Opener{example_key(recipient)});
}

}  // namespace

TEST_CASE("the stored messages decode, and lead to the stored answers") {
  const net::Network network{example_key(1).public_key(), "elm-street"};
  const Categories categories{"oven", "other"};
  const auto agreement = net::from_json_in<Agreement>(stored_body("agreement"));
  CHECK(agreement.authentic());
  CHECK(agreement.entity().name == "grid operator");
  const auto revocation = net::from_json_in<Revocation>(stored_body("revocation"));
  CHECK((revocation.authentic() && revocation.agreement == agreement.id()));
  CHECK(net::Roster::decode(stored_body("roster")).households ==
        std::vector{example_key(5).public_key()});
  CHECK(net::denial_from(net::json_in(stored_body("denial", 3))).reason == Reason::opted_out);
  CHECK(CohortProposal::decode(stored_body("cohort", 4)).is_published);

  const auto call_in = [&](const Bytes& message) {
    const net::Envelope envelope{message};
    return net::Call::open(envelope, network);
  };
  const Query local = call_in(stored_message("query")).query;
  ZonalAggregator zone{categories, local};
  zone.add(stored_body("release", 3));
  const auto estimate = combine(
      categories, local, LocalSum::decode(*net::Verdict::decode(stored_body("estimate", 2)).sum));
  const auto direct = std::move(zone).finish();
  CHECK(estimate.mean == direct.mean);
  CHECK_THAT(estimate["oven"].mean, WithinAbs(0.5, 0.02));

  const Query split = call_in(stored_body("invitation")).query;
  CHECK(SecretShare::open(stored_body("share"), Opener{example_key(3)}, example_key(3).public_key())
            .query == split.earlier_id());
  const auto half = [](const char* name) {
    return NoisedSum::decode(*net::Verdict::decode(stored_body(name, 2)).sum);
  };
  CHECK_THAT(
      combine(categories, split, half("estimate-first"), half("estimate-second"))["oven"].mean,
      WithinAbs(0.5, 0.02));
}

TEST_CASE("a stored party's folder opens") {
  const Scratch folder;
  std::filesystem::copy(stored_folder / "format-1/network", folder.path(),
                        std::filesystem::copy_options::recursive);
  auto store = net::open_store(folder / "dealer", net::Role::dealer);
  const net::Network network{store.public_key(), "elm-street"};
  const net::DealerNode dealer{{network}, std::move(store)};
  const auto box = net::open_store(folder / "box", net::Role::box);
  CHECK(dealer.roster().contains(box.public_key()));
  CHECK(dealer.agreements().at(0).id() == net::offers_to(box).at(0).id());
}

TEST_CASE("no byte of a message can change, and none can be cut off") {
  const Bytes whole = stored_message("release");
  const Opener opener{example_key(3)};
  for (std::size_t at = 0; at < whole.size(); ++at) {
    Bytes changed = whole;
    changed[at] ^= 0x40;
    CHECK_THROWS_AS(net::Envelope{changed}.open(opener), InputError);
    CHECK_THROWS_AS(net::Envelope{ByteView{whole}.first(at)}, InputError);
  }
}

TEST_CASE("a sealed body cannot be passed on under another name") {
  const Bytes original = stored_message("release");
  const SigningKey thief;
  net::Heading heading = net::Envelope{original}.heading();
  heading.sender = thief.public_key();
  ByteWriter writer;
  writer.raw(heading.encode());
  writer.bytes(net::Envelope{original}.open());
  writer.raw(thief.sign(digest_of("hxai.message.1", ByteWriter{writer}.take())).bytes);
  const Bytes stolen = std::move(writer).take();
  CHECK_NOTHROW(net::Envelope{stolen}.open());
  CHECK_THROWS_AS(net::Envelope{stolen}.open(Opener{example_key(3)}), net::Dropped);
}

TEST_CASE("messages have limits of size and nesting") {
  const net::Postbox postbox{{{{}, "zone"}}, SigningKey{}};
  CHECK_NOTHROW(postbox.sign(net::Kind::query, {}, {}, Bytes(64 << 10)));
  CHECK_THROWS_WITH(postbox.sign(net::Kind::query, {}, {}, Bytes((64 << 10) + 1)),
                    mentions("oversized"));
  CHECK_THROWS_WITH(net::Call::decode(Bytes(60'000, '[')), mentions("nested"));
  CHECK(decoders_that_take(stored_body("query")) == 1);
}

TEST_CASE("every query reads back as it was signed, and nothing else does") {
  Parties parties{{.budget = Epsilon{9},
                   .trusts = {Trust::local, Trust::split},
                   .aggregators = {example_key(3).public_key(), example_key(4).public_key()}}};
  const Period march{"2024-03-01", "2024-03-31"};
  const Query query = GENERATE_REF(
      parties.ask(Importance{Epsilon{0.25}}, {.categories = {"Kühlschrank, \"groß\""},
                                              .model = Forecast{2, 3, {"weather"}},
                                              .floor = Epsilon{0.1}}),
      parties.ask(Profile{Epsilon{1}, 3h}, {.period = march,
                                            .time_zone = "Europe/Oslo",
                                            .trust = Trust::split,
                                            .deadline = today()}),
      parties.ask(
          Drivers{Epsilon{2}, {22h, 90min}, 0.1},
          {.model = Cost{Tariff{0.2, {{{17h, 24h}, 0.45}}}}, .allotments = {{0.3, 2}, {1e-3, 1}}}),
      parties.ask(Appliance{Epsilon{3}, "oven", 6h},
                  {.model = Cost{}, .round = 7, .bid = Bid{.households = 9, .accuracy = 0.1}}));
  Json json = parse_json(pretty(query));
  CHECK(json.get<Query>().authentic());
  CHECK(json.get<Query>().id() == query.id());
  json["request"]["unread"] = 1;
  CHECK_THROWS_WITH(json.get<Query>(), mentions("canonical"));
}
