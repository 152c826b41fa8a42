// A box with a durable ledger, as on a household's gateway. Its argument is a new file's name.
#include <iostream>

#include <hxai/agreement/sqlite_ledger.hpp>
#include <hxai/hxai.hpp>

int main(int argc, char** argv) {
  using namespace hxai;
  if (argc != 2) {
    std::cerr << "usage: gateway LEDGER\n";
    return 2;
  }
  const Period spring{"2024-04-29", "2024-05-26"};
  const Readings readings = study::simulate({.households = 1, .period = spring})[0];
  const Querier grid{"grid operator"};
  const auto ica = Dealer{}.approve(grid, {.budget = Epsilon{10}});

  // Once, at installation. Every later start opens the ledger, and fails if it is gone.
  SqliteLedger::create(argv[1]);

  for (const auto round : {1U, 1U, 2U, 3U}) {
    const HouseholdPolicy policy{.budget = Epsilon{5}, .service = spring};
    PrivateDataBox box{readings, TreeShap{}, LaplaceSummarizer{},
                       IcaAccountant{policy, SqliteLedger::open(argv[1])}};
    box.accept(ica);
    const auto query =
        grid.ask(ica, Drivers{.epsilon = Epsilon{2}}, {.period = spring, .round = round});
    std::cout << "Round " << round << ": ";
    if (const auto release = box.answer(query)) {
      std::cout << release->encode().size() << " bytes to send, " << box.accountant().left()
                << " left\n";
    } else {
      std::cout << release.denial() << '\n';
    }
  }
}
