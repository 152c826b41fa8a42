// Boxes that lie under split trust, on the in-process transport.

#include <cstddef>
#include <map>
#include <set>
#include <vector>

#include "support/catch.hpp"
#include "support/street.hpp"

using namespace hxai;
using namespace std::chrono_literals;

namespace {

/// The last of four boxes lies.
struct LyingStreet : Street {
  void begin(Lie lie) {
    boxes[3].reset();
    ask(asked);
    pass_second();
    for (const auto& packet : lies_of(3, lie, asked)) connect().publish(packet);
  }

  /// The second aggregator's, as the first reads them.
  std::map<PublicKey, std::set<Bytes>> checks_sent() const {
    const Opener first{SqliteLedger::open(net::ledger_in(aggregator_folder(0))).signing_key()};
    std::map<PublicKey, std::set<Bytes>> checks;
    for (const auto& packet : mishaps->sent) {
      const net::Envelope envelope{packet.message};
      if (envelope.heading().kind != net::Kind::checks) continue;
      for (const auto& [release, check] : ShareCheck::decode_all(*first.open(envelope.open())))
        checks[release.first].insert(check);
    }
    return checks;
  }

  net::Call asked = call(Trust::split);
};

}  // namespace

TEST_CASE_METHOD(LyingStreet,
                 "aggregators that are killed while they verify reach the same verdicts") {
  block(GENERATE(net::Kind::wanted, net::Kind::checks, net::Kind::cohort));
  begin(Lie::past_the_bound);
  pass_seconds(8);
  CHECK_FALSE(answer());
  for (auto& box : boxes) box.reset();
  start_aggregator(GENERATE(0U, 1U));
  pass_seconds(2);
  unblock();

  check_answer(3);
  CHECK(finish().estimate->refused_keys == std::vector{keys[3]});
  pass_seconds(2);
  CHECK(reported() == std::set{keys[3]});
  const auto checks = checks_sent();
  CHECK(checks.size() == 4);
  for (const auto& [household, different] : checks) CHECK(different.size() == 1);
}

TEST_CASE_METHOD(LyingStreet, "a dealer that was away hears of a liar, and may remove it") {
  dealer->step();
  dealer.reset();
  block(net::Kind::refusals);
  begin(GENERATE(Lie::earlier_format, Lie::unopenable));
  check_answer(3);
  CHECK(*time < asked.closes);
  CHECK_THAT(log, mentions("leaves out " + keys[3].hex()));

  unblock();
  for (const std::size_t role : {0U, 1U}) start_aggregator(role);
  pass_second();
  dealer.emplace(net::DealerNode{around, net::open_store(folder / "dealer", net::Role::dealer)},
                 connect());
  pass_second();
  CHECK(reported() == std::set{keys[3]});

  ask(call(Trust::split));
  CHECK(finish().estimate->refused == 1);  // in the stored answer too
  dealer->node().enrol({}, {keys[3]});
  CHECK(reported().empty());
}

TEST_CASE_METHOD(LyingStreet, "a list of refusals that was lost is sent again") {
  block(net::Kind::refusals);
  begin(Lie::past_the_bound);
  check_answer(3);
  pass_seconds(2);
  CHECK(reported().empty());
  unblock();
  pass_seconds(60);
  CHECK(reported() == std::set{keys[3]});
}

TEST_CASE_METHOD(LyingStreet, "a share that failed on arrival is still refused after a restart") {
  block(net::Kind::cohort);
  begin(Lie::no_proof);
  pass_seconds(8);
  for (const std::size_t role : {0U, 1U}) start_aggregator(role);
  unblock();
  check_answer(3);
  CHECK(finish().estimate->refused_keys == std::vector{keys[3]});
  CHECK(*time < asked.closes);
}

TEST_CASE_METHOD(LyingStreet,
                 "liars do not make up the minimum cohort, and are reported all the same") {
  for (const std::size_t home : {1U, 2U}) boxes[home].reset();
  begin(Lie::out_of_range);
  CHECK(finish().estimate.denial().reason == Reason::cohort_too_small);
  CHECK(reported() == std::set{keys[3]});
}

TEST_CASE("boxes that send late, one after another, cannot keep a call from its end") {
  Street street{12};
  const auto asked = street.call(Trust::split);
  const std::size_t late = GENERATE(0U, 1U);  // the aggregator that they keep waiting
  std::vector<net::Packet> withheld;
  for (std::size_t home = 2; home < 12; ++home) street.boxes[home].reset();
  street.ask(asked);
  street.pass_second();
  for (std::size_t home = 2; home < 12; ++home) {
    const auto halves = street.lies_of(home, Lie::none, asked);
    street.connect().publish(halves[1 - late]);
    withheld.push_back(halves[late]);
  }
  // In each second of the aggregators' time, one arrives between the question and its checks.
  while (*street.time < asked.closes) street.pass_second();
  for (const auto& half : withheld) {
    street.aggregators[0]->step();
    street.connect().publish(half);
    street.pass_second();
  }
  REQUIRE(street.answer());
  CHECK(street.answer()->estimate->households >= 2);
}

TEST_CASE_METHOD(Street, "a box that paid before the categories changed is not reported") {
  fall_short(call(Trust::split));
  categories = {"sauna", "oven"};
  for (const std::size_t role : {0U, 1U}) start_aggregator(role);
  for (std::size_t home = 0; home < 4; ++home) start_box(home);
  ask(call(Trust::split));
  CHECK(finish().estimate->households == 3);
  CHECK(finish().estimate->refused == 0);
  CHECK(reported().empty());
}

TEST_CASE_METHOD(Street, "a dealer takes refusals only from an aggregator that it has named") {
  const net::Refusals slander{{{keys[0], today()}}};
  connect().publish({around.network.notice(net::Kind::refusals, "any"),
                     net::Postbox{around, grid_key}.sign(net::Kind::refusals, around.network.dealer,
                                                         {}, slander.encode())});
  pass_second();
  CHECK(dealer->drops().at(net::Drop::unenrolled) == 1);
  CHECK(reported().empty());
}

TEST_CASE("the widest query's share fits a message") {
  const Bound widest = Bound::capped(2 * Categories::max_size + 2, 1).in(Ball::l2);
  const auto valid = OutlineProof{widest.outline()}.vdaf().valid();
  CHECK(16 * (valid.meas_len() + valid.proof_len()) + 1024 < net::max_body_bytes(net::Kind::share));
}
