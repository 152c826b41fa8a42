#include <limits>

#include "support/catch.hpp"
#include "support/spending.hpp"

using namespace hxai;

namespace {

struct SaysOnlyYesOrNo {
  bool spend(const Query&, const Draw&);
};
struct HandsOutReceipts {
  Outcome<Receipt> spend(const Query&);
};
struct CannotDeny {
  Bytes spend(const Query&, const Draw&);
};
struct HasNoKey {
  void transact(std::size_t, const LedgerUpdate&);
};

static_assert(!Accountant<SaysOnlyYesOrNo> && !Accountant<HandsOutReceipts> &&
              !Accountant<CannotDeny>);
static_assert(!Ledger<HasNoKey>);
static_assert(!std::is_constructible_v<IcaAccountant<MemoryLedger>, Epsilon>,
              "the ledger is named");

}  // namespace

TEST_CASE("a budget of 0.3 pays for exactly three spends of 0.1") {
  const Parties parties;
  auto accountant = accepting(parties, {Epsilon{0.3}}, MemoryLedger{});
  for (const auto round : {1U, 2U, 3U})
    CHECK(verdict(accountant, parties.ask(0.1, round)) == "answered");
  CHECK(verdict(accountant, parties.ask(0.1, 4)) == "household_budget");
  CHECK(accountant.left() == Epsilon{});
}

TEST_CASE("a spend that is not a positive amount never reaches the ledger") {
  const Parties parties;
  auto accountant = accepting(parties, {Epsilon{1}}, MemoryLedger{});
  for (const double bad :
       {std::nan(""), std::numeric_limits<double>::infinity(), 0.0, -1.0, 1e-5}) {
    CHECK_THROWS_AS(verdict(accountant, parties.ask(bad)), InputError);
  }
  CHECK_THROWS_AS(parties.ask(Importance{Epsilon{}}), InputError);
  CHECK(accountant.left() == Epsilon{1});
}

TEST_CASE("an amended agreement keeps its spending, and a new one keeps the household's") {
  const Parties first{{.budget = Epsilon{2}}};
  auto accountant = accepting(first, {Epsilon{5}}, MemoryLedger{});
  CHECK(verdict(accountant, first.ask(2)) == "answered");
  CHECK(verdict(accountant, first.ask(1)) == "agreement_budget");

  accountant.accept(first.dealer.amend(first.agreement, {.budget = Epsilon{3}}));
  CHECK(verdict(accountant, first.ask(1.5)) == "agreement_budget");
  CHECK(verdict(accountant, first.ask(1)) == "answered");
  CHECK_THROWS_WITH(accountant.accept(first.agreement), mentions("revision 2"));

  Parties second = first;
  second.agreement = first.dealer.approve(first.grid, {.budget = Epsilon{9}});
  accountant.accept(second.agreement);
  CHECK(verdict(accountant, second.ask(2.5)) == "household_budget");
  CHECK(verdict(accountant, second.ask(2)) == "answered");
}

TEST_CASE("only the household's own act raises its budget, on the record") {
  const Parties parties;
  MemoryLedger ledger;
  auto accountant = accepting(parties, {Epsilon{1}}, ledger);
  CHECK(verdict(accountant, parties.ask(1)) == "answered");
  CHECK_THROWS_WITH((IcaAccountant{Epsilon{9}, ledger}), mentions("set_budget"));
  CHECK(accountant.left() == Epsilon{});

  set_budget(ledger, Epsilon{3});
  CHECK(std::get<event::BudgetSet>(entries_of(ledger).back().event).budget == Epsilon{3});
  CHECK(accountant.left() == Epsilon{2});
  CHECK(IcaAccountant{Epsilon{1.5}, ledger}.left() == Epsilon{0.5});
}

TEST_CASE("a question asked again gets the stored answer, even with no budget left") {
  const Parties parties;
  auto accountant = accepting(parties, {Epsilon{1}}, MemoryLedger{});
  CHECK(accountant.quote(parties.ask(1))->cost() == Epsilon{1});
  const Bytes first = *accountant.spend(parties.ask(1), fresh_bytes);
  CHECK(accountant.quote(parties.ask(1))->stored);
  CHECK(*accountant.spend(parties.ask(1), fresh_bytes) == first);
  CHECK(verdict(accountant, parties.ask(1, 2)) == "household_budget");
}

TEST_CASE("the receipt is for the epsilon that is charged") {
  const Parties parties;
  auto accountant = accepting(parties, {Epsilon{1}}, MemoryLedger{});
  const auto query = parties.ask(0.25);
  CHECK(accountant.spend(query, [&](Receipt receipt) {
    CHECK(receipt.charge().query == query.id());
    CHECK(receipt.redeem() == Epsilon{0.25});
    return Bytes{1};
  }));
  CHECK(accountant.left() == Epsilon{0.75});
}
