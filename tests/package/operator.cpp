// An operator's program, which is linked without XGBoost.
#include <hxai/agreement/dealer.hpp>
#include <hxai/agreement/querier.hpp>
#include <hxai/zone/zonal_aggregator.hpp>

int main() {
  using namespace hxai;
  const Querier grid{"grid"};
  const auto query = grid.ask(Dealer{}.approve(grid, {.budget = Epsilon{1}}), Drivers{Epsilon{1}});
  const ZonalAggregator zone{{"oven", "other"}, query};
  return query.authentic() && zone.sums().size() == 6 ? 0 : 1;
}
