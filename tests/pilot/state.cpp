#include <atomic>
#include <filesystem>
#include <new>

#include <hxai/pilot/run.hpp>
#include <hxai/pilot/state_folder.hpp>
#include <hxai/pilot/zone_file.hpp>

#include "support/catch.hpp"
#include "support/explainers.hpp"
#include "support/small_zone.hpp"

using namespace hxai;

namespace {

struct Pilot : SmallZone {
  meter::Notes notes;

  pilot::Answer ask(double epsilon) {
    const auto zone = pilot::read_zone_file(save());
    const auto state = pilot::StateFolder::prepare(folder / "state", zone, notes);
    return pilot::ask(zone, state, state.entity().ask(Drivers{Epsilon{epsilon}}, zone.scope()), {},
                      Excess{});
  }
};

}  // namespace

TEST_CASE_METHOD(Pilot, "a zone goes on without the households that deny") {
  document["households"][0]["budget"] = 1;
  const auto answer = ask(2);
  CHECK(answer.estimate->households == 1);
  CHECK_THAT(concat(answer), mentions("Denied by 1 household because the query costs 2"));
}

TEST_CASE_METHOD(Pilot, "a zone file lowers a budget, and never raises one") {
  CHECK(ask(5).tally.least_left == Epsilon{1.73});
  document["budget"] = 10;
  CHECK_FALSE(ask(4).estimate);
  CHECK_THAT(notes.back(), mentions("stays 6.73") && mentions("--set-budget"));
  document["budget"] = 6.5;
  CHECK(ask(1).tally.least_left == Epsilon{0.5});
  CHECK_THAT(notes.back(), mentions("from 6.73 to 6.5"));
  document["budget"] = 6.73;
  CHECK_FALSE(ask(0.6).estimate);
}

TEST_CASE_METHOD(Pilot, "lost state is an error, and nobody else pays") {
  namespace fs = std::filesystem;
  static_cast<void>(ask(1));
  const auto lost =
      folder / GENERATE("state/ledgers/b.sqlite", "state/ledgers", "state/zone.sqlite");
  fs::rename(lost, folder / "aside");
  CHECK_THROWS_WITH(ask(2), mentions("No such file"));
  fs::remove(lost);
  fs::rename(folder / "aside", lost);
  CHECK(ask(2).tally.charged == 2);
}

TEST_CASE_METHOD(Pilot, "a ledger cannot be swapped for a new one") {
  static_cast<void>(ask(1));
  std::filesystem::remove(folder / "state/ledgers/b.sqlite");
  SqliteLedger::create(folder / "state/ledgers/b.sqlite");
  CHECK_THROWS_WITH(ask(1), mentions("not the one"));
}

TEST_CASE("names stay inside the state folder, and apart") {
  CHECK(pilot::file_name_for("house-1") == "house-1");
  CHECK(pilot::file_name_for("../x").starts_with("___x~"));
  CHECK(pilot::file_name_for("a b") != pilot::file_name_for("A b"));
}

TEST_CASE_METHOD(Pilot, "nobody pays for a query that too few would answer") {
  document["min_cohort"] = 2;
  document["households"][0]["opted_out"] = true;
  const auto answer = ask(2);
  CHECK_FALSE(answer.estimate);
  CHECK_THAT(concat(answer), mentions("1 household would answer, and the minimum cohort is 2"));
  document["households"][0]["opted_out"] = false;
  CHECK(ask(3).tally.least_left == Epsilon{3.73});
}

TEST_CASE_METHOD(Pilot, "a fault of the machine costs nobody anything, and stores no answer") {
  const auto zone = pilot::read_zone_file(save());
  const auto state = pilot::StateFolder::prepare(folder / "state", zone, notes);
  const Query query = state.entity().ask(Drivers{Epsilon{5}}, zone.scope());
  std::atomic<int> homes = 0;
  const Arbitrary failing_last{[&](const Dataset& data) {
    if (++homes == 2) throw std::bad_alloc{};
    return Excess::explain(data);
  }};
  CHECK_THROWS_AS(pilot::ask(zone, state, query, {}, failing_last), std::bad_alloc);
  CHECK(ask(5).tally.charged == 2);
}

TEST_CASE_METHOD(Pilot,
                 "a home that joins after the cap was sized does not make the others pay again") {
  document["budget"] = 5000;
  const auto ask_sized = [&](std::optional<Epsilon> floor) {
    const auto zone = pilot::read_zone_file(save());
    const auto state = pilot::StateFolder::prepare(folder / "state", zone, notes);
    Scope scope = zone.scope();
    scope.floor = floor;
    return pilot::ask(zone, state, state.entity().ask(Drivers{Epsilon{1000}}, scope),
                      {.size_cap = true});
  };
  document["households"][1]["opted_out"] = true;
  document["households"][1]["unit"] = "kW";
  const auto first = ask_sized({});
  ask(750);  // another question, though its epsilon is the same
  REQUIRE(first.estimate->sizing_epsilon == Epsilon{250});
  document["households"][1]["opted_out"] = false;
  document["households"][1]["most_epsilon"] = 300;
  const auto second = ask_sized(Epsilon{300});
  CHECK((second.tally.stored == 1 && second.tally.charged == 1));
  CHECK(second.estimate->query.id() == first.estimate->query.id());
}
