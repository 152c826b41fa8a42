#include <hxai/hxai.hpp>

int main() {
  using namespace hxai;
  const Querier grid{"grid"};
  const auto ica = Dealer{}.approve(grid, {.budget = Epsilon{1}});
  PrivateDataBox box{study::simulate({.households = 1})[0], TreeShap{}, LaplaceSummarizer{},
                     IcaAccountant{Epsilon{1}, MemoryLedger{}}};
  box.accept(ica);
  return box.answer(grid.ask(ica, Importance{Epsilon{1}})) && box.failures().empty() ? 0 : 1;
}
