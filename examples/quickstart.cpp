#include <iostream>
#include <utility>

#include <hxai/basics.hpp>

int main() {
  using namespace hxai;
  const auto town = study::simulate({.households = 500, .seed = 1});

  // A dealer approves an agreement, and the entity signs a query under it.
  const Dealer dealer;
  const Querier grid{"grid operator"};
  const auto ica = dealer.approve(grid, {.budget = Epsilon{6}});
  const auto query = grid.ask(ica, Drivers{.epsilon = Epsilon{4}});

  // Each home explains its own demand, and releases only a noised summary.
  ZonalAggregator zone{town.categories, query};
  for (const auto& home : town.homes) {
    PrivateDataBox box{Readings{town.categories, home.kwh}, TreeShap{}, LaplaceSummarizer{},
                       IcaAccountant{Epsilon{6.73}, MemoryLedger{}}};
    box.accept(ica);
    // zone.add(box.explain()) would not compile.
    if (const auto release = box.answer(query)) zone.add(*release);
  }
  std::cout << std::move(zone).finish();
}
