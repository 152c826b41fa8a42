// Times the causes of one home's year, beside XGBoost's training alone on the same rows.
#include <algorithm>
#include <iostream>

#include <hxai/explain/tree_shap.hpp>
#include <hxai/household/statistics.hpp>
#include <hxai/study/town.hpp>
#include <hxai/study/trial.hpp>

#include "support/stopwatch.hpp"

int main() {
  using namespace hxai;
  const Period year{"2023-01-01", "2023-12-31"};
  const Readings home = study::simulate({.households = 1, .period = year, .whole_house = 1})[0];
  const Query query = study::rehearsal_of(Peak{Epsilon{1}}, {.period = year, .model = Causes{}});
  const Layout layout = layout_for(home, query);
  const Dataset data = observe(home, query.scope());

  double whole = HUGE_VAL;
  double training = HUGE_VAL;
  for (int run = 0; run < 10; ++run) {
    whole = std::min(whole, seconds_of([&] { statistic_of(home, TreeShap{}, query, layout); }));
    training = std::min(
        training, seconds_of([&] { train(data.features, data.target, {.least_leaf_rows = 20}); }));
  }
  std::cout << "From readings to the peak's parts: " << format_fixed(whole, 3) << " s, which is "
            << format_fixed(whole / training, 1) << " times the training of its trees.\n";
}
