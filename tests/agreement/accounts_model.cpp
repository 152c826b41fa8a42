#include <map>
#include <tuple>

#include <hxai/ledger/sqlite_ledger.hpp>

#include "support/property.hpp"
#include "support/scratch.hpp"
#include "support/spending.hpp"

using namespace hxai;

namespace {

/// The rules in plain integers, in tenths of an epsilon.
struct PlainAccounts {
  struct Deal {
    int budget = 0;
    int spent = 0;
    bool accepted = false;
    bool revoked = false;
  };
  using Asked = std::tuple<std::size_t, int, std::uint32_t>;  // agreement, cost, round

  int budget = 20;
  int spent = 0;
  std::array<Deal, 3> deals{};
  std::map<Asked, Bytes> answers{};

  std::string verdict(const Asked& asked) const {
    const auto [index, cost, round] = asked;
    const Deal& deal = deals.at(index);
    if (!deal.accepted) return "unknown_agreement";
    if (deal.revoked) return "revoked";
    if (answers.contains(asked)) return "answered";
    if (spent + cost > budget) return "household_budget";
    return deal.spent + cost > deal.budget ? "agreement_budget" : "answered";
  }
};

Epsilon tenths(int count) { return Epsilon::from_millionths(100'000L * count); }

class ModelledHousehold {
 public:
  void step() {
    const auto index = *rc::gen::inRange<std::size_t>(0, 3);
    const int action = *rc::gen::resize(100, rc::gen::inRange(0, 20));
    const int amount = *rc::gen::resize(100, rc::gen::inRange(1, 5));
    if (action < 4) {
      amend(index, 4 * amount);
    } else if (action == 4 && amount == 1) {
      accountant_.revoke(parties_.dealer.revoke(agreements_.at(index)));
      model_.deals.at(index).revoked = true;
    } else if (action == 5) {
      auto ledger = SqliteLedger::open(folder_ / "ledger");
      set_budget(ledger, tenths(model_.budget = 8 * amount));
    } else if (action < 8) {
      accountant_ = IcaAccountant{policy(), SqliteLedger::open(folder_ / "ledger")};
    } else {
      ask({index, amount, static_cast<std::uint32_t>(1 + action % 3)});
    }
    RC_ASSERT(accountant_.left() == tenths(model_.budget - model_.spent));
  }

 private:
  void amend(std::size_t index, int budget) {
    auto& deal = model_.deals.at(index);
    auto& agreement = agreements_.at(index);
    agreement = parties_.dealer.amend(agreement, {.budget = tenths(budget)});
    if (deal.revoked) {
      RC_ASSERT_THROWS_AS(accountant_.accept(agreement), InputError);
      return;
    }
    accountant_.accept(agreement);
    deal.budget = budget;
    deal.accepted = true;
  }

  void ask(const PlainAccounts::Asked& asked) {
    const auto [index, cost, round] = asked;
    const auto outcome = accountant_.spend(
        parties_.grid.ask(agreements_.at(index), Importance{tenths(cost)}, {.round = round}),
        fresh_bytes);
    const std::string found = outcome ? "answered" : to_string(outcome.denial().reason);
    RC_ASSERT(found == model_.verdict(asked));
    if (!outcome) return;
    if (model_.answers.emplace(asked, *outcome).second) {
      model_.spent += cost;
      model_.deals.at(index).spent += cost;
    }
    RC_ASSERT(model_.answers.at(asked) == *outcome);
  }

  HouseholdPolicy policy() const {
    return {.budget = tenths(model_.budget), .dealers = {parties_.dealer.public_key()}};
  }
  Agreement another() const {
    return parties_.dealer.approve(parties_.grid, {.budget = tenths(1)});
  }

  Scratch folder_;
  Parties parties_;
  PlainAccounts model_;
  std::array<Agreement, 3> agreements_{another(), another(), another()};
  IcaAccountant<SqliteLedger> accountant_{policy(), SqliteLedger::create(folder_ / "ledger")};
};

}  // namespace

TEST_CASE("any sequence of agreements, queries, retries and restarts matches a plain model") {
  check_property(
      [] {
        ModelledHousehold household;
        for (int step = 0; step < 60; ++step) household.step();
      },
      30);
}
