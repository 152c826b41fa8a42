#include <set>

#include <hxai/core/iana.hpp>
#include <hxai/json/parser.hpp>

#include "support/catch.hpp"
#include "support/spending.hpp"

using namespace hxai;
using namespace std::chrono_literals;

TEST_CASE("everything that defines a query is in its identity") {
  const Parties parties;
  const Drivers drivers{Epsilon{1}};
  const std::vector queries{
      parties.ask(drivers),
      Parties{}.ask(drivers),
      Querier{"another"}.ask(parties.agreement, drivers),
      parties.ask(Importance{Epsilon{1}}),
      parties.ask(Drivers{Epsilon{2}}),
      parties.ask(Drivers{.epsilon = Epsilon{1}, .window = Window::parse("7-10")}),
      parties.ask(Drivers{.epsilon = Epsilon{1}, .cap = 2}),
      parties.ask(drivers, {.zone = "north"}),
      parties.ask(drivers, {.period = Period{"2024-01-01", "2024-01-31"}}),
      parties.ask(drivers, {.time_zone = "Europe/Oslo"}),
      parties.ask(drivers, {.categories = {"oven"}}),
      parties.ask(Profile{Epsilon{1}}),
      parties.ask(Profile{Epsilon{1}, 3h}),
      parties.ask(Appliance{Epsilon{1}, "oven"}),
      parties.ask(Appliance{Epsilon{1}, "fan"}),
      parties.ask(Appliance{Epsilon{1}, "fan", 1h, 2}),
      parties.ask(drivers, {.model = Cost{}}),
      parties.ask(drivers, {.model = Cost{Tariff{0.2}}}),
      parties.ask(drivers, {.model = Cost{Tariff{0.2, {{drivers.window, 0.4}}}}}),
      parties.ask(drivers, {.model = Forecast{}}),
      parties.ask(drivers, {.model = Forecast{2}}),
      parties.ask(drivers, {.model = Forecast{1, 2}}),
      parties.ask(drivers, {.allotments = {{1, 1}}}),

      parties.ask(drivers, {.round = 2})};
  std::set<Digest> ids;
  for (const auto& query : queries) ids.insert(query.id());
  CHECK(ids.size() == queries.size());
  for (const Scope& conditions : {Scope{.min_cohort = 2}, Scope{.floor = Epsilon{0.5}},
                                  Scope{.bid = Bid{10, 1}}, Scope{.deadline = Date{}}}) {
    const auto again = parties.ask(drivers, conditions);
    CHECK(again.id() == queries.front().id());
    CHECK_FALSE(Query{again.request(), queries.front().signature()}.authentic());
  }
  CHECK_THROWS_WITH(parties.ask(drivers, {.deadline = Date{std::chrono::days{30'000'000}}}),
                    mentions("9999"));
}

TEST_CASE("an agreement survives its JSON, and not a change to it") {
  const Parties parties{{.budget = Epsilon{2},
                         .purpose = "Größe",
                         .categories = {"oven"},
                         .finest = {3h, std::chrono::days{7}},
                         .validity = Period{"2024-01-01", "2024-12-31"},
                         .trusts = {Trust::split},
                         .aggregators = {PublicKey::random(), PublicKey::random()},
                         .min_cohort = 10,
                         .allowances = {{QueryClass::general, 3h, Epsilon{1}}}}};
  Json document = parse_json(Json(parties.agreement).dump(2));
  CHECK(document.get<Agreement>().authentic());
  CHECK(document.get<Agreement>().id() == parties.agreement.id());

  document["terms"]["budget"] = "20";
  IcaAccountant accountant{Epsilon{1}, MemoryLedger{}};
  CHECK_THROWS_WITH(accountant.accept(document.get<Agreement>()), mentions("did not sign"));
  document["format"] = 2;
  CHECK_THROWS_WITH(document.get<Agreement>(), mentions("format 2"));
}

TEST_CASE("a query without authority is denied free") {
  const Parties parties{
      {.budget = Epsilon{9}, .zones = {"north", "south"}, .kinds = {QueryKind::importance}}};
  auto accountant = accepting(parties, {.budget = Epsilon{5}, .zone = "north"}, MemoryLedger{});
  const Importance question{Epsilon{1}};
  const auto genuine = parties.ask(question);
  Request altered = genuine.request();
  altered.question = Importance{Epsilon{2}};

  CHECK(verdict(accountant, Parties{}.ask(1)) == "unknown_agreement");
  CHECK(verdict(accountant, Querier{"grid operator"}.ask(parties.agreement, question)) == "forged");
  CHECK(verdict(accountant, {altered, genuine.signature()}) == "altered");
  CHECK(verdict(accountant, parties.ask(Drivers{Epsilon{1}})) == "out_of_scope");
  CHECK(verdict(accountant, parties.ask(question, {.zone = "east"})) == "out_of_scope");
  CHECK(verdict(accountant, parties.ask(question, {.zone = "south"})) == "out_of_scope");
  CHECK(accountant.left() == Epsilon{5});
}

TEST_CASE("a revocation ends even stored answers, for good") {
  const Parties parties;
  const MemoryLedger ledger;
  auto accountant = accepting(parties, {Epsilon{5}}, ledger);
  CHECK(verdict(accountant, parties.ask(1)) == "answered");

  const SigningKey impostor;
  Revocation forged{parties.agreement.id(), impostor.public_key()};
  forged.signature = impostor.sign(forged.digest());
  CHECK_THROWS_AS(accountant.revoke(forged), InputError);

  accountant.revoke(parties.dealer.revoke(parties.agreement));
  IcaAccountant restarted{Epsilon{5}, ledger};
  CHECK(verdict(restarted, parties.ask(1)) == "revoked");
  CHECK_THROWS_WITH(restarted.accept(parties.agreement), mentions("revoked"));
}

TEST_CASE("turning the clock back does not revive an agreement") {
  const Parties parties{{.budget = Epsilon{9}, .validity = Period{"2024-02-01", "2024-02-29"}}};
  const MemoryLedger ledger;
  const auto verdict_on = [&](std::string_view day) {
    auto accountant = accepting(parties, {Epsilon{5}}, ledger, [=] { return noon_on(day); });
    return verdict(accountant, parties.ask(1));
  };
  CHECK(verdict_on("2024-01-31") == "not_yet_valid");
  CHECK(verdict_on("2024-02-29") == "answered");
  CHECK(verdict_on("2024-03-01") == "expired");
  CHECK(verdict_on("2024-02-15") == "expired");
}

TEST_CASE("a period must have ended, inside the declared service period") {
  const Parties parties;
  const auto auckland = iana_time_zone("Pacific/Auckland");  // noon UTC is 01:00 the next day
  auto accountant = accepting(
      parties,
      {.budget = Epsilon{5}, .service = Period{"2024-01-01", "2024-12-31"}, .time_zone = auckland},
      MemoryLedger{}, [] { return noon_on("2024-01-31"); });
  const auto verdict_for = [&](std::optional<Period> period, const TimeZone& clock) {
    return verdict(accountant, parties.ask(Importance{Epsilon{1}},
                                           {.period = period, .time_zone = clock.name()}));
  };
  CHECK(verdict_for(Period{"2024-01-01", "2024-02-01"}, auckland) == "period_not_ended");
  CHECK(verdict_for(Period{"2023-12-31", "2024-01-31"}, auckland) == "outside_service_period");
  CHECK(verdict_for(Period{"2024-01-01", "2024-01-20"}, {}) == "outside_service_period");
  CHECK(verdict_for(std::nullopt, auckland) == "outside_service_period");
  CHECK(accountant.left() == Epsilon{5});
  CHECK(verdict_for(Period{"2024-01-01", "2024-01-31"}, auckland) == "answered");
}

TEST_CASE(
    "a clock that ran ahead is got over by itself where that is safe, and else on the record") {
  const Parties parties{{.budget = Epsilon{9}, .validity = Period{"2024-02-01", "2024-02-29"}}};
  MemoryLedger ledger;
  const auto decision_on = [&](std::string_view day) {
    auto accountant = accepting(parties, {Epsilon{5}}, ledger, [=] { return noon_on(day); });
    const auto outcome = accountant.spend(parties.ask(1), fresh_bytes);
    return outcome ? "answered" : outcome.denial().message;
  };
  CHECK_THAT(decision_on("2099-01-01"), mentions("the clock says 2099-01-01"));
  CHECK_THAT(decision_on("1970-01-01"), mentions("the clock says 1970-01-01"));
  CHECK(decision_on("2024-02-10") == "answered");

  decision_on("2025-02-10");
  CHECK_THAT(decision_on("2024-02-11"),
             mentions("has said 2025-02-10") && mentions("--clock-is-right"));
  confirm_clock(ledger, noon_on("2024-02-11"));
  CHECK(decision_on("2024-02-11") == "answered");

  decision_on("2024-03-01");
  confirm_clock(ledger, noon_on("2024-03-02"));
  CHECK_THAT(decision_on("2024-02-11"), mentions("has said 2024-03-01"));
}

TEST_CASE("a withdrawal outlasts a restart that accepts the agreement again") {
  const Parties parties;
  const MemoryLedger ledger;
  auto accountant = accepting(parties, {Epsilon{5}}, ledger);
  CHECK(verdict(accountant, parties.ask(4)) == "answered");
  accountant.withdraw(parties.agreement);
  auto restarted = accepting(parties, {Epsilon{5}}, ledger);
  CHECK(verdict(restarted, parties.ask(4)) == "withdrawn");
  restarted.rejoin(parties.agreement);
  CHECK(verdict(restarted, parties.ask(4)) == "answered");
  CHECK(restarted.left() == Epsilon{1});
}
