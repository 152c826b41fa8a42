#include <hxai/json/query.hpp>
#include <hxai/zone/sizing.hpp>

#include "support/catch.hpp"
#include "support/spending.hpp"

using namespace hxai;

TEST_CASE("sizing and the sized query cost the query's epsilon together") {
  const Request whole = Parties{}.ask(Drivers{Epsilon{1.000003}}).request();
  const Request first = *sizing_of(whole);
  CHECK(first.ceiling() == Epsilon{0.25});
  CHECK(first.ceiling() + sized(first, 8).ceiling() == whole.ceiling());
  CHECK(Json(request_from(Json(first))) == Json(first));
  CHECK_THAT(describe(first), mentions("the size of drivers"));

  Request greedy = first;
  greedy.question = greedy.question.at(Epsilon{0.26});
  CHECK_THROWS_WITH(greedy.check(), mentions("a quarter"));
  CHECK_FALSE(sizing_of(Parties{}.ask(1).request()));
  CHECK_FALSE(sizing_of(Parties{}.ask(whole.question, {.floor = Epsilon{0.5}}).request()));
}

TEST_CASE("nobody pays to size a query that they would deny, or have answered") {
  const Parties parties;
  const auto sizing_for = [&](double epsilon) {
    return parties.grid.sign(*sizing_of(parties.ask(Drivers{Epsilon{epsilon}}).request()));
  };
  auto accountant =
      accepting(parties, {.budget = Epsilon{3}, .most_epsilon = Epsilon{2}}, MemoryLedger{});
  CHECK(verdict(accountant, sizing_for(4)) == "household_budget");
  CHECK(verdict(accountant, sizing_for(2.5)) == "epsilon_too_high");
  CHECK(verdict(accountant, parties.ask(Drivers{Epsilon{1}})) == "answered");
  CHECK(verdict(accountant, sizing_for(1)) == "not_sized");
  CHECK(accountant.left() == Epsilon{2});

  for (int repeat = 0; repeat < 2; ++repeat)
    CHECK(verdict(accountant, sizing_for(2)) == "answered");
  CHECK(accountant.left() == Epsilon{1.5});
}

TEST_CASE("sizing shows whether a box's categories fit the query that follows") {
  const Query sizing{
      *sizing_of(Parties{}.ask(Drivers{Epsilon{1}}, {.categories = {"oven", "fan"}}).request()),
      {}};
  const Digest labels = Layout{{"oven", "fan"}, sizing}.digest();
  CHECK(Layout{{"fan", "oven"}, sizing}.digest() == labels);
  CHECK(Layout{{"oven", "fan", "sauna"}, sizing}.digest() != labels);
}
