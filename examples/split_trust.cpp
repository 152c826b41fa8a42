// The quickstart under split trust: a tenth of the epsilon, and less noise.
#include <iostream>
#include <utility>

#include <hxai/hxai.hpp>

int main() {
  using namespace hxai;
  const auto town = study::simulate({.households = 500, .seed = 1});

  const AggregatorParty utility{MemoryLedger{}};
  const AggregatorParty council{MemoryLedger{}};
  const Querier grid{"grid operator"};
  const auto ica =
      Dealer{}.approve(grid, {.budget = Epsilon{6},
                              .trusts = {Trust::split},
                              .aggregators = {utility.public_key(), council.public_key()},
                              .min_cohort = 100});
  for (const auto& party : {utility, council}) party.accept(ica);
  const auto query = grid.ask(ica, Drivers{.epsilon = Epsilon{0.4}});

  SplitAggregator zone{town.categories, query, utility, council};
  for (const auto& home : town.homes) {
    const HouseholdPolicy policy{.budget = Epsilon{6.73}, .aggregators = {council.public_key()}};
    PrivateDataBox box{Readings{town.categories, home.kwh}, TreeShap{}, SplitSummarizer{},
                       IcaAccountant{policy, MemoryLedger{}}};
    box.accept(ica);
    zone.enrol(box.public_key());
    if (const auto release = box.answer(query)) zone.add(*release);
  }
  std::cout << std::move(zone).finish();
}
