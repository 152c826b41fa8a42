#include "support/catch.hpp"
#include "support/spending.hpp"

using namespace hxai;
using namespace std::chrono_literals;

namespace {

Terms paper_terms() {
  return {.budget = Epsilon{20},
          .categories = {"oven", "dryer"},
          .finest = {1h, std::chrono::days{7}},
          .min_cohort = 5,
          .allowances = {{QueryClass::general, 24h, Epsilon{1}},
                         {QueryClass::general, 3h, Epsilon{2}},
                         {QueryClass::specific, 1h, Epsilon{5}}}};
}

struct UnderTerms {
  /// The reason, and what would be answered instead, which is checked by asking it.
  std::string refusal(const Query& query, const HouseholdPolicy& policy) const {
    auto accountant = accepting(parties, policy, MemoryLedger{});
    const auto outcome = accountant.spend(query, fresh_bytes);
    if (outcome) return "answered";
    CHECK(accountant.left() == policy.budget);
    const auto& other = outcome.denial().alternative;
    if (!other) return to_string(outcome.denial().reason);
    CHECK(verdict(accountant, parties.grid.sign(*other)) == "answered");
    return concat(to_string(outcome.denial().reason), ": ", describe(*other), " at ",
                  other->ceiling());
  }

  Parties parties{paper_terms()};
  Period march{"2024-03-01", "2024-03-31"};
  HouseholdPolicy home{.budget = Epsilon{9}, .service = march};
  Scope named{.period = march, .categories = {"oven"}};
};

}  // namespace

TEST_CASE_METHOD(UnderTerms, "terms limit a query, and a denial names one that would be answered") {
  const std::string days = ", 2024-03-01 to 2024-03-31 at ";
  CHECK(refusal(parties.ask(Drivers{Epsilon{2}}, named), home) == "answered");
  CHECK(refusal(parties.ask(Appliance{Epsilon{5}, "dryer"}, {.period = march}), home) ==
        "answered");
  CHECK(refusal(parties.ask(Importance{Epsilon{2}}, named), home) ==
        "epsilon_too_high: importance oven" + days + "1");
  CHECK(refusal(parties.ask(Drivers{Epsilon{2}, Window::parse("18-19")}, named), home) ==
        "too_fine: drivers oven 17:00-20:00" + days + "2");
  CHECK(refusal(parties.ask(Drivers{Epsilon{2}, Window::parse("19-18")}, named), home)
            .starts_with("too_fine"));
  CHECK(refusal(parties.ask(Appliance{Epsilon{5}, "oven", 15min}, {.period = march}), home) ==
        "too_fine: appliance oven by 60 min" + days + "5");
  CHECK(
      refusal(parties.ask(Profile{Epsilon{2}, 3h}, {.period = Period{"2024-03-10", "2024-03-10"}}),
              home) == "too_fine: profile by 180 min, 2024-03-04 to 2024-03-10 at 2");
  CHECK(refusal(parties.ask(Appliance{Epsilon{5}, "sauna"}, {.period = march}), home) ==
        "out_of_scope: importance" + days + "1");
  CHECK(refusal(parties.ask(Importance{Epsilon{1}}, {.period = march}), home)
            .starts_with("out_of_scope"));

  const Cost probe{Tariff{0, {{Window::parse("3-3:30"), 1}}}};
  CHECK(refusal(parties.ask(Importance{Epsilon{1}},
                            {.period = march, .categories = {"oven"}, .model = probe}),
                home) == "too_fine: importance oven" + days + "1");
  CHECK(refusal(parties.ask(Importance{Epsilon{1}}, {.period = Period{"2024-03-10", "2024-03-16"},
                                                     .categories = {"oven"},
                                                     .model = Forecast{144, 1}}),
                home)
            .starts_with("too_fine"));

  Request small_cohort = parties.ask(Importance{Epsilon{1}}, named).request();
  small_cohort.scope.min_cohort = 4;
  CHECK(refusal(parties.grid.sign(small_cohort), home).starts_with("out_of_scope"));
}

TEST_CASE_METHOD(UnderTerms, "a household's policy limits a query further") {
  const auto query = parties.ask(Drivers{Epsilon{2}}, named);
  const auto under = [&](auto change) {
    HouseholdPolicy policy = home;
    change(policy);
    return refusal(query, policy);
  };
  CHECK(under([](auto& policy) {
          policy.most_epsilon = Epsilon{0.5};
        }).starts_with("epsilon_too_high: drivers"));
  CHECK(under([](auto& policy) { policy.budget = Epsilon{1.5}; }).ends_with("at 1.5"));
  CHECK(under([](auto& policy) {
          policy.finest.time_of_day = 24h;
        }).starts_with("too_fine: importance"));
  CHECK(under([](auto& policy) { policy.trusts = {Trust::split}; }) == "untrusted");
  CHECK(under([](auto& policy) { policy.opted_out = true; }) == "opted_out");
}

TEST_CASE("a household answers between the floor and the ceiling, at what it can give") {
  const Parties parties;
  auto accountant =
      accepting(parties, {.budget = Epsilon{4}, .most_epsilon = Epsilon{1.5}}, MemoryLedger{});
  std::vector<double> paid;
  for (std::uint32_t round = 1; round <= 4; ++round) {
    const auto query = parties.ask(Importance{Epsilon{2}}, {.round = round, .floor = Epsilon{0.5}});
    static_cast<void>(accountant.spend(query, [&](Receipt receipt) {
      paid.push_back(receipt.redeem().value());
      return Bytes{1};
    }));
  }
  CHECK(paid == std::vector{1.5, 1.5, 1.0});
  CHECK(verdict(accountant, parties.ask(Importance{Epsilon{2}}, {.floor = Epsilon{1.2}})) ==
        "answered");
  CHECK(verdict(accountant, parties.ask(2)) == "epsilon_too_high");
}

TEST_CASE("a box answers only to its own dealer") {
  const Parties first;
  const Parties second;
  const MemoryLedger ledger;
  auto pinned = accepting(first, {Epsilon{1}}, ledger);
  CHECK_THROWS_WITH(pinned.accept(second.agreement), mentions("another dealer"));

  IcaAccountant moved{{.budget = Epsilon{1}, .dealers = {second.dealer.public_key()}}, ledger};
  moved.accept(second.agreement);
  CHECK(verdict(moved, first.ask(0.1)) == "unknown_agreement");
  CHECK(verdict(moved, second.ask(0.1)) == "answered");
}

TEST_CASE("a dealer signs only what its policy allows") {
  const Querier grid{"grid"};
  const auto objection = [&](const DealerPolicy& policy) {
    const auto found = policy.objections(grid, paper_terms());
    if (!found.empty())
      CHECK_THROWS_WITH(Dealer{policy}.approve(grid, paper_terms()), mentions(found[0]));
    return join(found);
  };
  CHECK(
      objection({.most_budget = Epsilon{20}, .most_epsilon = Epsilon{5}, .min_cohort = 5}).empty());
  CHECK_THAT(objection({.entities = {PublicKey::random()}}), mentions("entity"));
  CHECK_THAT(objection({.purposes = {"billing"}}), mentions("purpose"));
  CHECK_THAT(objection({.kinds = {QueryKind::importance}}), mentions("kind"));
  CHECK_THAT(objection({.trusts = {Trust::split}}), mentions("trust"));
  CHECK_THAT(objection({.most_budget = Epsilon{6}}), mentions("budget"));
  CHECK_THAT(objection({.most_epsilon = Epsilon{4}}), mentions("more than 4"));
  CHECK_THAT(objection({.finest = {3h}}), mentions("finer"));
  CHECK_THAT(objection({.min_cohort = 50}), mentions("cohort"));
  CHECK_THAT(objection({.longest_validity = std::chrono::days{365}}), mentions("365 days"));

  Terms backwards = paper_terms();
  backwards.allowances[2].epsilon = Epsilon{1.5};
  CHECK_THROWS_WITH(Dealer{}.approve(grid, backwards), mentions("specific or finer"));
}

TEST_CASE("asking cannot fill a ledger, nor can strangers crowd out the record") {
  const Parties parties;
  MemoryLedger ledger;
  auto accountant = accepting(parties, {Epsilon{1}}, ledger, [] { return noon_on("2024-03-01"); });
  const Parties stranger;
  for (std::uint32_t round = 1; round <= 150; ++round) verdict(accountant, stranger.ask(1, round));
  for (int again = 0; again < 3; ++again) verdict(accountant, parties.ask(2));
  CHECK(entries_of(ledger).size() == 2 + Accounts::max_unpaid_a_day + 1);
}
