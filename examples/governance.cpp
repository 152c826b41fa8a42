// An agreement with real terms, a denial, a negotiation, and a household's look at its neighbours.
#include <chrono>
#include <iostream>
#include <utility>

#include <hxai/hxai.hpp>

int main() {
  using namespace hxai;
  using namespace std::chrono_literals;
  const auto town = study::simulate({.households = 100});

  const Dealer dealer{{.most_budget = Epsilon{10}, .min_cohort = 50}};
  const Querier grid{"grid operator"};
  const auto ica = dealer.approve(grid, {.budget = Epsilon{6.73},
                                         .purpose = "plan evening capacity",
                                         .finest = {.time_of_day = 4h},
                                         .min_cohort = 50,
                                         .allowances = {{QueryClass::general, 4h, Epsilon{4}},
                                                        {QueryClass::specific, 4h, Epsilon{5}}}});
  const HouseholdPolicy policy{.budget = Epsilon{6.73},
                               .dealers = {dealer.public_key()},
                               .most_epsilon = Epsilon{3},
                               .price = 0.5};
  const auto box_of = [&](std::size_t home) {
    PrivateDataBox box{town[home], TreeShap{}, LaplaceSummarizer{},
                       IcaAccountant{policy, MemoryLedger{}}};
    box.accept(ica);
    return box;
  };

  auto own = box_of(0);
  std::cout << own.answer(grid.ask(ica, Drivers{Epsilon{2}, {18h, 20h}})).denial() << "\n\n";

  const Bid bid{.households = 100, .accuracy = 0.15, .incentive = 2};
  const auto query = grid.ask(ica, Drivers{.epsilon = Epsilon{4}}, {.bid = bid});
  std::cout << *own.accountant().quote(query)->settlement << '\n';
  ZonalAggregator zone{town.categories, query};
  for (std::size_t home = 0; home < town.size(); ++home) {
    if (const auto release = box_of(home).answer(query)) zone.add(*release);
  }

  Bulletin bulletin{dealer.public_key(), MemoryLedger{}};
  bulletin.publish(std::move(zone).finish());
  const Querier resident{"no. 12"};
  const auto pass = dealer.approve(resident, {.budget = Epsilon{1}, .min_cohort = 50});
  bulletin.accept(pass);
  std::cout << own.compare(*bulletin.answer(resident.ask(pass, Drivers{Epsilon{1}})));
}
