#include <chrono>
#include <cstddef>
#include <filesystem>

#include <hxai/net/series.hpp>

#include "support/catch.hpp"
#include "support/parties.hpp"
#include "support/series.hpp"
#include "support/street.hpp"

using namespace hxai;

TEST_CASE_METHOD(Street,
                 "on a network a series is paid for once, across restarts and a lost history") {
  const auto trust = GENERATE(Trust::local, Trust::split);
  const bool size_cap = GENERATE(false, true);
  agreement = dealer->node().approve(grid, with_delta(terms));
  served = first_days(2);
  for (std::size_t home = 0; home < 4; ++home) {
    net::accept(net::open_store(box_folder(home), net::Role::box), *agreement, around.clock);
    start_box(home);
  }
  const Query whole =
      grid.ask(*agreement, Drivers{Epsilon{1000}},
               {.period = served, .trust = trust, .mechanism = GaussianMechanism{}});
  const Request first = net::series_under(agreement->terms(), whole, {Every::day});
  int calls = 0;
  const auto run_on = [&](const char* day) {
    net::Asker asker{grid, categories, History::in(folder.path())};
    return net::ask_every(
               asker, first, {Every::day}, parse_day(day), size_cap,
               [&](const Query& query) {
                 ++calls;
                 ask(net::Call::of(categories, *agreement, query, std::chrono::seconds{10}, *time));
                 return finish();
               })
        .progress;
  };

  CHECK((run_on("2001-01-03").refusal && calls == 0));  // readings may still be on their way
  boxes[3].reset();
  CHECK(run_on("2001-01-04").answers.at(0).households == 3);
  for (std::size_t home = 0; home < 4; ++home) start_box(home);
  const auto both = run_on("2001-01-05");
  CHECK((both.fresh == 1 && both.answers.at(1).households == 4 &&
         both.answers[1].mechanism == "gaussian"));

  calls = 0;
  CHECK((run_on("2001-01-09").is_up_to_date() && calls == 0));
  std::filesystem::remove(History::file_in(folder.path()));
  CHECK(run_on("2001-01-09").answers.at(1).steps == both.answers[1].steps);
  for (std::size_t home = 0; home < 4; ++home) {
    auto ledger = SqliteLedger::open(net::ledger_in(box_folder(home)));
    CHECK((accounts_of(ledger).spent() == Epsilon{1000} &&
           accounts_of(ledger).delta_spent() == 1e-8));
  }
}

TEST_CASE("a series that would outlast its agreement is not begun") {
  const Parties parties{{.budget = Epsilon{6}, .validity = Period{"2024-01-01", "2024-12-31"}}};
  const auto until = [&](const char* last) {
    return net::series_under(
        parties.agreement.terms(),
        parties.ask(Drivers{Epsilon{4}}, {.period = Period{"2024-01-01", last}}), {Every::day});
  };
  CHECK(until("2024-12-30").scope.series->size() == 365);
  CHECK_THROWS_WITH(until("2024-12-31"), mentions("its agreement ends"));
}

TEST_CASE("a series of causes is not begun without a reference") {
  const Parties parties;
  Scope scope{.period = Period{"2024-01-01", "2024-12-31"}, .model = Causes{}};
  const auto begin = [&] {
    return series_over(parties.ask(Drivers{Epsilon{4}}, scope).request(), Every::month, 0);
  };
  CHECK_THROWS_WITH(begin(), mentions("needs a reference"));
  scope.reference = Period{"2023-01-01", "2023-12-31"};
  CHECK(begin().scope.series->size() == 12);
}
