#include "support/property.hpp"
#include "support/spending.hpp"

using namespace hxai;

TEST_CASE("a negotiation ends as the two sides' declarations imply") {
  // For so many households the interval is Gaussian: 1.96 x 2.83 / (100 epsilon), so it takes 2.
  const Bid bid{.households = 10'000, .accuracy = 0.02772, .tolerable = 0.05, .incentive = 4};
  const auto ending = [&](const Stance& stance) {
    const auto settlement = negotiate(bid, stance);
    return concat(settlement.agreed, ' ', settlement.epsilon, ' ', settlement.payment, ' ',
                  settlement.transcript.size());
  };
  CHECK(ending({.limit = Epsilon{9}}) == "1 2 0 1");
  CHECK(ending({.limit = Epsilon{9}, .price = 1}) == "1 2 2 5");
  CHECK(ending({.limit = Epsilon{1.5}, .price = 1}) == "1 1.5 1.5 4");
  CHECK(ending({.limit = Epsilon{9}, .price = 2.5}) == "1 1.7 4 9");
  CHECK(ending({.limit = Epsilon{9}, .price = 10}) == "0 0.1 0 9");
  CHECK(ending({.limit = Epsilon{1}}) == "0 0.1 0 1");
  CHECK_THAT(concat(negotiate(bid, {.limit = Epsilon{1}})),
             mentions("limit is not accurate enough"));
  CHECK_THROWS_AS(negotiate({.households = 1, .accuracy = std::nan("")}, {Epsilon{1}}), InputError);
}

TEST_CASE("no negotiation passes a declared limit, or underpays") {
  check_property(
      [] {
        const auto tenths = [](int most) { return *rc::gen::inRange(1, most) / 10.0; };
        const Bid bid{.households = 400, .accuracy = tenths(20) / 4, .incentive = tenths(50) - 0.1};
        const HouseholdPolicy policy{.budget = Epsilon{tenths(100)},
                                     .most_epsilon = Epsilon{tenths(100)},
                                     .strict_epsilon = Epsilon{tenths(10)},
                                     .price = tenths(30) - 0.1};
        const Parties parties{{.budget = Epsilon{tenths(100)}}};
        const auto query = parties.ask(Importance{Epsilon{tenths(100)}}, {.bid = bid});
        auto accountant = accepting(parties, policy, MemoryLedger{});
        const Settlement settled = *accountant.quote(query)->settlement;

        RC_ASSERT(settled.epsilon <= std::min({policy.budget, policy.most_epsilon, query.epsilon(),
                                               parties.agreement.terms().budget}));
        RC_ASSERT(settled.payment <= bid.incentive);
        RC_ASSERT(settled.payment + 1e-6 >=
                  policy.price * (settled.epsilon - policy.strict_epsilon).value());
        RC_ASSERT(std::ssize(settled.transcript) <= max_exchanges);
        if (!settled.agreed) RC_ASSERT(settled.epsilon <= policy.strict_epsilon);
        RC_ASSERT(verdict(accountant, query) == "answered");
        RC_ASSERT(accountant.left() == policy.budget - settled.epsilon);
      },
      200);
}
