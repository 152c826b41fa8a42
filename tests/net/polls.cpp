// Nobody pays for an answer that cannot be given, or under terms that they have left.

#include "support/street.hpp"

using namespace hxai;
using namespace std::chrono_literals;

TEST_CASE_METHOD(Street, "nobody pays for a cohort that cannot be met") {
  const auto trust = GENERATE(Trust::local, Trust::split);
  const auto needing = [&](std::size_t cohort) {
    const auto query =
        grid.ask(*agreement, Drivers{Epsilon{1000}}, {.trust = trust, .min_cohort = cohort});
    return net::Call::of(categories, *agreement, query, 30s, *time);
  };
  const Instant start = *time;
  SECTION("as it is above the roster") {
    ask(needing(5));
    CHECK_THAT(concat(finish()), mentions("4 households enrolled, and the minimum cohort is 5"));
    CHECK(*time <= start + 1s);
    CHECK(sent(net::Kind::poll).empty());
  }
  SECTION("as a box is offline") {
    boxes[3].reset();
    ask(needing(4));
    CHECK_THAT(concat(finish()), mentions("3 households would answer"));
  }
  SECTION("as a box denies") {
    budget = Epsilon{1};
    start_box(3);
    ask(needing(4));
    CHECK_THAT(concat(finish()), mentions("3 households would answer"));
    CHECK(*time < start + 5s);
  }
  SECTION("as the last box comes when the others could no longer answer") {
    boxes[3].reset();
    ask(needing(4));
    pass_seconds(GENERATE(26, 27));
    start_box(3);
  }
  CHECK(finish().estimate.denial().reason == Reason::cohort_too_small);
  CHECK_THAT(concat(finish()), mentions("none was asked to pay") && !mentions("aid"));
  for (std::size_t home = 0; home < 4; ++home) CHECK(charges(home) == 0);
  ask(needing(3));
  CHECK(finish().estimate);
}

TEST_CASE_METHOD(Street, "a box does not promise the same budget to two queries") {
  budget = Epsilon{1500};
  start_box(3);
  ask(call(Trust::local));
  pass_seconds(2);
  ask(net::Call::of(categories, *agreement,
                    grid.ask(*agreement, Drivers{Epsilon{1000}}, {.round = 2, .min_cohort = 4}),
                    30s, *time));
  CHECK_THAT(concat(finish()), mentions("promised"));
  pass_seconds(10);
  for (std::size_t home = 0; home < 4; ++home) CHECK(charges(home) == 1);
}

TEST_CASE_METHOD(Street,
                 "an owner withdraws from one agreement, also in mid-round, and may rejoin") {
  const auto store = net::open_store(box_folder(3), net::Role::box);
  const Agreement first = *agreement;
  ask(call(Trust::local));
  pass_seconds(2);
  net::withdraw(store, first, around.clock);
  start_box(3);
  check_answer(3);
  CHECK(finish().turnout->denials.by_reason.contains(Reason::withdrawn));
  CHECK(charges(3) == 0);

  agreement = dealer->node().approve(grid, terms);
  for (const std::size_t home : {0U, 3U})
    net::accept(net::open_store(box_folder(home), net::Role::box), *agreement, around.clock);
  ask(call(Trust::local));
  check_answer(2);

  agreement = first;
  net::accept(store, first, around.clock);
  ask(call(Trust::local, 2));
  check_answer(4);
}

TEST_CASE_METHOD(Street, "a box seals to the aggregator of the revision that its owner accepted") {
  const SigningKey key = net::open_store(folder / "dealer", net::Role::dealer).ledger.signing_key();
  Terms swapped = agreement->terms();
  std::swap(swapped.aggregators[0], swapped.aggregators[1]);
  agreement = Dealer{{}, key}.amend(*agreement, swapped);
  for (const std::size_t home : {0U, 1U})
    net::accept(net::open_store(box_folder(home), net::Role::box), *agreement, around.clock);
  ask(call(Trust::local));
  check_answer(2);
  CHECK_THAT(concat(finish()), mentions("names another aggregator"));
  CHECK(charges(3) == 0);
}

TEST_CASE_METHOD(Street,
                 "of two calls at once for the last of a budget, the second costs nothing") {
  budget = Epsilon{1500};
  start_box(3);
  for (const std::uint32_t round : {1U, 2U}) {
    const auto query =
        grid.ask(*agreement, Drivers{Epsilon{1000}}, {.round = round, .min_cohort = 4});
    const auto made = net::Call::of(categories, *agreement, query, 30s, *time);
    connect().publish(
        {around.network.inbox(terms.aggregators[0]),
         net::Postbox{around, grid_key}.sign(net::Kind::query, {}, made.id(), made.encode())});
  }
  pass_seconds(40);
  for (std::size_t home = 0; home < 4; ++home) CHECK(charges(home) == 1);
  CHECK(events_in<event::Published>(aggregator_folder(0)).size() == 1);
}
