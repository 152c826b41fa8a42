// Whole rounds on the in-process transport, with a clock that the tests turn.
#include <future>
#include <set>

#include <hxai/net/sized_answer.hpp>

#include "support/catch.hpp"
#include "support/parties.hpp"
#include "support/street.hpp"
#include "support/times.hpp"

using namespace hxai;
using namespace std::chrono_literals;

namespace {

template <class L>
concept CanBeNetworked = requires { typename net::AggregatorNode<L>; } || requires {
  typename net::BoxNode<L, PausingExplainer>;
} || requires { typename net::DealerNode<L>; };
static_assert(CanBeNetworked<SqliteLedger> && !CanBeNetworked<MemoryLedger>);

}  // namespace

TEST_CASE_METHOD(Street, "a round ends when all have answered, and asking again is free") {
  const auto trust = GENERATE(Trust::local, Trust::split);
  const auto first = call(trust);
  ask(first);
  check_answer(4);
  CHECK(*time < first.opens + 10s);
  const Eigen::VectorXd mean = finish().estimate->mean;

  const auto invitations = sent(net::Kind::invitation).size();
  ask(call(trust));
  CHECK(finish().estimate->mean == mean);
  CHECK(finish().turnout->stored);
  CHECK(sent(net::Kind::invitation).size() == invitations);
  CHECK(charges(0) == 1);

  scale = 0.5;  // new readings
  ask(call(trust, 2));
  check_answer(4);
  CHECK(charges(0) == 2);
}

TEST_CASE("through lost, repeated and reordered messages and restarts, all pay and count once") {
  const auto trust = GENERATE(Trust::local, Trust::split);
  const auto seed = GENERATE(1U, 2U, 3U, 4U);
  Street street;
  *street.mishaps = {.chance = 0.2, .dice = {seed, 0}};
  street.ask(street.call(trust, 1, 60s));
  for (study::Dice dice{seed, 1}; !street.answer(); street.pass_second()) {
    if (dice.chance(0.3)) street.start_box(dice.bits() % 4);
    if (dice.chance(0.3)) street.start_aggregator(dice.bits() % 2);
  }

  street.check_answer(4);
  for (std::size_t home = 0; home < 4; ++home) CHECK(street.charges(home) == 1);
  CHECK(Street::events_in<event::Published>(street.aggregator_folder(0)).size() == 1);
}

TEST_CASE_METHOD(Street,
                 "a box that was offline answers if there is still time, and else pays nothing") {
  boxes[2].reset();
  boxes[3].reset();
  const auto asked = call(GENERATE(Trust::local, Trust::split));
  ask(asked);
  while (*time < asked.closes - 10s) pass_second();
  start_box(2);
  while (*time < asked.closes - 2s) pass_second();
  start_box(3);
  check_answer(3);
  CHECK(charges(2) == 1);
  CHECK(charges(3) == 0);
  CHECK_THAT(concat(finish()), mentions("closes too soon"));
}

TEST_CASE_METHOD(Street, "an aggregator that restarts keeps the answers of boxes that have gone") {
  boxes[3].reset();
  ask(call(GENERATE(Trust::local, Trust::split)));
  for (int seconds = 0; seconds < 10; ++seconds) pass_second();
  for (auto& box : boxes) box.reset();
  dealer.reset();
  for (const std::size_t role : {0U, 1U}) start_aggregator(role);
  check_answer(3);
}

TEST_CASE_METHOD(Street,
                 "a round under the minimum cohort says so, and a later call completes it") {
  const auto trust = GENERATE(Trust::local, Trust::split);
  fall_short(call(trust));
  CHECK(finish().estimate.denial().reason == Reason::cohort_too_small);
  CHECK_THAT(concat(finish()), mentions("Paid for by 1 household"));
  ask(call(trust));
  check_answer(4);
  CHECK(charges(0) == 1);
}

TEST_CASE_METHOD(Street, "nobody pays while an aggregator is down, or if too few are enrolled") {
  std::string reason = "no word from aggregator";
  if (GENERATE(true, false)) {
    aggregators[1].reset();
  } else {
    dealer->node().enrol({}, {keys[0], keys[1], keys[2]});
    reason = "minimum cohort is 2";
  }
  ask(call(Trust::split));
  CHECK_THAT(finish().estimate.denial().message, mentions(reason));
  CHECK(charges(3) == 0);
}

TEST_CASE_METHOD(Street,
                 "if only the first aggregator has answered, a later call gets the second's") {
  mishaps->is_blocked = [&](const auto& heading) {
    return heading.kind == net::Kind::cohort && heading.sender == terms.aggregators[0];
  };
  boxes[3].reset();
  ask(call(Trust::split));
  CHECK(finish().estimate.denial().reason == Reason::not_published);
  CHECK(events_in<event::Published>(aggregator_folder(0)).size() == 1);

  unblock();
  start_aggregator(1);
  boxes[0].reset();  // its share has waited at the second
  start_box(3);
  ask(call(Trust::split));
  check_answer(3);
  CHECK(charges(0) == 1);
  CHECK(charges(3) == 0);
}

TEST_CASE_METHOD(Street,
                 "a box answers only what its owner accepted and its dealer has not revoked") {
  agreement = dealer->node().approve(grid, terms);
  ask(call(Trust::local));
  CHECK(finish().turnout->denials.by_reason.at(Reason::unknown_agreement).first == 4);

  for (const std::size_t home : {0U, 1U}) {
    const auto store = net::open_store(box_folder(home), net::Role::box);
    net::accept(store, net::pick(net::offers_to(store), agreement->id().hex().substr(0, 8)),
                around.clock);
  }
  ask(call(Trust::local));
  check_answer(2);

  // It reaches the boxes while they work.
  ask(call(Trust::local, 2));
  pass_second();
  dealer->node().revoke(*agreement);
  CHECK(finish().estimate.denial().reason == Reason::revoked);
  CHECK(charges(0) == 1);
}

TEST_CASE("what a box sends, and when, is the same whatever its work took or found") {
  const auto trust = GENERATE(Trust::local, Trust::split);
  const auto traffic = [&](const std::function<void()>& pause, bool is_slow, const char* noted) {
    std::promise<void> release;
    Street street{2};
    street.waits_for_work = !is_slow;
    *street.explainer.pause = [=, go = release.get_future().share()] {
      if (is_slow) go.wait();
      pause();
    };
    street.ask(street.call(trust));
    street.finish();
    const auto packets = street.mishaps->sent;
    release.set_value();
    while (street.is_working()) street.step();
    CHECK(street.charges(0) == 1);
    if (noted == nullptr) CHECK(street.notes.empty());
    if (noted != nullptr) CHECK_THAT(street.notes, mentions(noted));
    CHECK_THAT(street.log, !mentions("no data"));
    std::multiset<std::tuple<Instant, net::Kind, std::size_t>> seen;
    for (const auto& packet : packets) {
      const auto heading = net::Envelope{packet.message}.heading();
      seen.emplace(heading.sent, heading.kind, packet.message.size());
    }
    return seen;
  };
  const auto usual = traffic([] {}, false, nullptr);
  CHECK(usual == traffic([] {}, true, "the work time ran out"));
  CHECK(usual == traffic([] { throw std::runtime_error{"no model"}; }, false, "no model"));
}

TEST_CASE_METHOD(Street,
                 "a later call takes an open one's place, so nobody pays after the answer") {
  const auto trust = GENERATE(Trust::local, Trust::split);
  boxes[3].reset();
  const auto first = call(trust);
  ask(first);
  while (*time < first.closes - 10s) pass_second();
  ask(call(trust));
  while (*time < first.closes + 2s) pass_second();
  start_box(3);
  check_answer(4);
  CHECK_THAT(log, mentions("took this one's place"));
}

TEST_CASE_METHOD(Street,
                 "a box that is working on a query answers its next call with the same work") {
  const auto first = call(Trust::local);
  ask(first);
  pass_seconds(2);
  ask(call(Trust::local, 1, 4s));  // too short for a box to start again
  check_answer(4);
  CHECK(charges(0) == 1);
}

TEST_CASE_METHOD(Street, "a household that was removed after it paid is left out of a later call") {
  const auto trust = GENERATE(Trust::local, Trust::split);
  fall_short(call(trust));
  dealer->node().enrol({}, {keys[0]});
  pass_second();
  pass_second();
  ask(call(trust));
  check_answer(3);
}

TEST_CASE_METHOD(Street, "a party with other categories says so, and nobody pays for it") {
  const auto trust = GENERATE(Trust::local, Trust::split);
  const Categories usual = std::exchange(categories, {"sauna", "oven"});
  start_box(3);
  ask(call(trust));
  CHECK_THAT(concat(finish()), mentions("the aggregator has another list of categories"));
  CHECK(charges(0) == 0);

  categories = usual;
  ask(call(trust));
  check_answer(3);
  CHECK_THAT(concat(finish()), mentions("the box has another list of categories"));
  CHECK(charges(3) == 0);
}

TEST_CASE_METHOD(Street, "a call must be canonical, and name the agreement's aggregators") {
  const net::Postbox postbox{around, grid_key};
  const auto opened = [&](const net::Call& made, const Bytes& body) {
    return net::Call::open(net::Envelope{postbox.sign(net::Kind::query, {}, made.id(), body)},
                           around.network);
  };
  net::Call made = call(Trust::split);
  Bytes padded = made.encode();
  CHECK_NOTHROW(opened(made, padded));
  padded.push_back(' ');
  CHECK_THROWS_WITH(opened(made, padded), mentions("canonical"));

  Request request = made.query.request();
  request.aggregators[1] = grid.public_key();
  made.query = grid.sign(request);
  CHECK_THROWS_WITH(opened(made, made.encode()), mentions("other aggregators"));
}

TEST_CASE("invitations go out at a bounded rate, and reach everyone") {
  net::Roster roster{1, std::vector<PublicKey>(300)};
  std::ranges::generate(roster.households, PublicKey::random);
  net::Invitations invitations{60s, 64 << 10};
  std::vector<std::size_t> counts;
  std::vector<PublicKey> invited;
  for (Instant now{}; now < Instant{6s}; now += 1s) {
    const auto due = invitations.due(roster, now, [](const PublicKey& /*any*/) { return false; });
    counts.push_back(due.size());
    if (now < Instant{5s}) invited.insert(invited.end(), due.begin(), due.end());
  }
  CHECK(counts == std::vector<std::size_t>{128, 128, 44, 0, 0, 128});
  CHECK(invited == roster.households);
}

TEST_CASE_METHOD(Street, "an entity cannot open rounds without limit") {
  block(net::Kind::poll);
  for (std::uint32_t round = 1; round <= 9; ++round) {
    ask(call(Trust::local, round));
    step();
  }
  CHECK(aggregators[0]->drops() == net::Drops{{net::Drop::excess, 1}});
}

TEST_CASE_METHOD(Street,
                 "an entity sizes the cap where that is worth it, and asking again is free") {
  const auto trust = GENERATE(Trust::local, Trust::split);
  scale = 10;
  const auto sized_at = [&](double epsilon) {
    return *net::sized_answer(grid,
                              grid.ask(*agreement, Drivers{Epsilon{epsilon}}, {.trust = trust}),
                              [&](const Query& query) {
                                ask(net::Call::of(categories, *agreement, query, 30s, *time));
                                return finish();
                              })
                .estimate;
  };
  CHECK(sized_at(1).sizing_epsilon == Epsilon{});
  CHECK(charges(0) == 1);

  const ZoneEstimate estimate = sized_at(1000);
  const double cap = estimate.query.question().cap;
  CHECK(cap >= 8);
  CHECK_THAT(estimate["oven"].mean, WithinAbs(truth(estimate), 0.03 * cap));
  CHECK(sized_at(1000).mean == estimate.mean);
  auto ledger = SqliteLedger::open(net::ledger_in(box_folder(0)));
  CHECK(accounts_of(ledger).spent() == Epsilon{1001});
}

TEST_CASE_METHOD(Street,
                 "a box with impossible values is left out and counted, and the round goes on") {
  boxes[3].reset();
  const auto asked = call(Trust::local);
  ask(asked);
  pass_second();
  const SigningKey key = SqliteLedger::open(net::ledger_in(box_folder(3))).signing_key();
  const Layout layout{categories, asked.query};
  Randomness random;
  const auto lie = ReleaseOf<Scripted>::draw(
      Scripted{{max_released_value}}, layout.bound().enforce({}), layout.digest(),
      Receipt::issue({asked.query.id(), key.public_key(), asked.query.epsilon(), {}}), random);
  connect().publish(net::Postbox{around, key}.letter(net::Kind::release, terms.aggregators[0],
                                                     asked.id(), lie.encode()));
  check_answer(3);
  CHECK(finish().estimate->refused == 1);
  CHECK(aggregators[0]->drops().at(net::Drop::impossible) == 1);
  CHECK(*time < asked.closes);
}

TEST_CASE_METHOD(Street, "a call that an earlier version made is refused before anyone pays") {
  net::Call old = call(Trust::local);
  old.labels = Layout{categories, old.query}.earlier_digest();
  CHECK_THAT(old.misfit({categories, old.query}, "the box")->message, mentions("earlier version"));
}

TEST_CASE_METHOD(Street,
                 "two calls that order the categories differently share work, and swap nothing") {
  const auto listing = [&](std::vector<std::string> names) {
    return net::Call::of(
        categories, *agreement,
        grid.ask(*agreement, Drivers{Epsilon{1000}}, {.categories = std::move(names)}), 30s, *time);
  };
  ask(listing({"oven", "sauna"}));
  pass_seconds(2);
  ask(listing({"sauna", "oven"}));
  check_answer(4);
  CHECK(charges(0) == 1);
}

TEST_CASE_METHOD(Street, "a query that some have paid for is finished as it was, not sized") {
  const auto first = call(GENERATE(Trust::local, Trust::split));
  fall_short(first);
  const auto answer = net::sized_answer(grid, first.query, [&](const Query& query) {
    ask(net::Call::of(categories, *agreement, query, 30s, *time));
    return finish();
  });
  CHECK(answer.estimate->households == 4);
  for (const std::size_t home : {0U, 1U}) CHECK(charges(home) == 1);
}

TEST_CASE_METHOD(Street, "the most chosen hours that a call may hold fit a message") {
  const auto call_for = [&](std::size_t runs) {
    std::vector<Instant> starts{utc("2013-01-01", 0)};
    while (starts.size() < runs) starts.push_back(starts.back() + 2h);
    const Peak peak{.epsilon = Epsilon{1}, .hours = Hours::starting(starts)};
    return net::Call::of(categories, *agreement,
                         grid.ask(*agreement, peak, {.period = Period{"2013-01-01", "2013-12-31"}}),
                         30s, *time);
  };
  ask(call_for(net::Call::max_runs));
  CHECK_THAT(concat(finish()), mentions("Denied by 4 households") && mentions("no service period"));
  CHECK_THROWS_WITH(call_for(net::Call::max_runs + 1), mentions("at most 1200"));
}
