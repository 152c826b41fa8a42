// Each party with a clock of its own.

#include "support/street.hpp"

using namespace hxai;
using namespace std::chrono_literals;

namespace {

constexpr std::chrono::seconds seventy_years = std::chrono::years{70};
constexpr std::chrono::seconds back_to_1970 = -std::chrono::years{60};

struct DatedStreet : Street {
  DatedStreet() {
    terms.validity = Period{"2030-01-01", "2030-12-31"};
    agreement = dealer->node().approve(grid, terms);
    for (std::size_t home = 0; home < 4; ++home) accept_at(home);
  }

  void accept_at(std::size_t home) {
    net::accept(net::open_store(box_folder(home), net::Role::box), *agreement,
                around_for(concat("box", home)).clock);
  }

  /// Each of these writes to a ledger.
  void restart_and_revoke() {
    budget = budget - Epsilon{1};
    start_box(0);
    for (const std::size_t role : {0U, 1U}) start_aggregator(role);
    dealer->node().revoke(dealer->node().approve(grid, terms));
    pass_seconds(3);
  }
};

const std::vector<std::string> clocked_parties{"box0", "aggregator0", "aggregator1", "entity",
                                               "dealer"};

}  // namespace

TEST_CASE_METHOD(DatedStreet, "clocks a minute apart lose no round, also through a restart") {
  pass_seconds(61);  // so that no clock is in the day before the agreement
  const auto& party = clocked_parties.at(GENERATE(0U, 1U, 2U, 3U));
  ahead[party] = GENERATE(60s, -60s);
  boxes[3].reset();
  ask(call(Trust::split));
  pass_seconds(10);
  for (const std::size_t role : {0U, 1U}) start_aggregator(role);
  check_answer(3);
}

TEST_CASE_METHOD(
    DatedStreet,
    "a clock that is wrong by decades from the start is named, costs nothing, and is got over") {
  const auto& party = clocked_parties.at(GENERATE(0U, 1U, 2U, 3U, 4U));
  CAPTURE(party);
  ahead[party] = GENERATE(as<std::chrono::seconds>{}, seventy_years, back_to_1970);
  restart_and_revoke();
  ask(call(Trust::split));
  if (party == "dealer") {
    check_answer(4);
  } else {
    CHECK_THAT(concat(finish()),
               mentions(format_day(date_of(around_for(party).clock()))) && mentions("clock says"));
    CHECK(charges(0) == 0);
  }
  ahead.clear();
  ask(call(Trust::split, 2));
  check_answer(4);
}

TEST_CASE_METHOD(DatedStreet,
                 "an agreement that is accepted under a wrong clock holds, and still ends") {
  ahead["box0"] = GENERATE(as<std::chrono::seconds>{}, seventy_years, back_to_1970);
  agreement = dealer->node().approve(grid, terms);
  for (std::size_t home = 0; home < 4; ++home) accept_at(home);
  ahead.clear();
  ask(call(Trust::local));
  check_answer(4);

  const Instant before = std::exchange(*time, as_date(parse_day("2031-01-01")));
  ask(call(Trust::local, 2));
  CHECK(finish().estimate.denial().reason == Reason::expired);
  *time = before;
  ask(call(Trust::local, 2));
  CHECK_THAT(concat(finish()), mentions("has said 2031-01-01"));
}

TEST_CASE_METHOD(DatedStreet, "a clock that jumps by decades in mid-round makes nobody pay twice") {
  const auto& party = clocked_parties.at(GENERATE(0U, 1U, 2U, 3U, 4U));
  CAPTURE(party);
  ask(call(Trust::split));
  pass_seconds(2);
  ahead[party] = GENERATE(as<std::chrono::seconds>{}, seventy_years, back_to_1970);
  if (party == "entity" || party == "dealer") {
    check_answer(4);
  } else {
    CHECK_THAT(concat(finish()), mentions("'s clock says"));
  }
  ahead.clear();
  pass_seconds(2);
  ask(call(Trust::split));
  check_answer(party == "box0" ? 3 : 4);
  CHECK(charges(0) == (party == "box0" ? 0 : 1));
  CHECK(charges(1) == 1);
}

TEST_CASE_METHOD(DatedStreet,
                 "an agreement that a dealer dated by a wrong clock is refused with both dates") {
  terms.validity = GENERATE(Period{"2099-01-01", "2099-12-31"}, Period{"1970-01-01", "1970-12-31"});
  agreement = dealer->node().approve(grid, terms);
  ask(call(Trust::local));
  CHECK_THAT(concat(finish()), mentions(format_day(terms.validity->to()).substr(0, 4)) &&
                                   mentions("the clock says 2030-01-01"));
}

TEST_CASE_METHOD(Street,
                 "a box whose link has stalled does not pay for a round that closed meanwhile") {
  auto stalled = std::exchange(boxes[3], std::nullopt);
  ask(call(Trust::local));
  check_answer(3);
  entity.reset();
  for (int seconds = 0; seconds < 10; ++seconds, pass_second()) {
    for (int steps = 0; steps < 4; ++steps) stalled->step();
  }
  CHECK(charges(3) == 0);
}
