#include <filesystem>

#include <hxai/ledger/sqlite_ledger.hpp>

#include "support/catch.hpp"
#include "support/process.hpp"
#include "support/scratch.hpp"
#include "support/spending.hpp"

using namespace hxai;

namespace {

/// A ledger with a budget of 1, of which 0.6 is spent.
struct UsedLedger {
  UsedLedger() {
    auto accountant = accepting(parties, {Epsilon{1}}, SqliteLedger::create(path));
    answer = *accountant.spend(parties.ask(0.6), fresh_bytes);
  }

  IcaAccountant<SqliteLedger> reopen() const { return {Epsilon{1}, SqliteLedger::open(path)}; }

  void tamper(const char* sql) const {
    sqlite3* handle = nullptr;
    sqlite3_open(path.c_str(), &handle);
    REQUIRE(sqlite3_exec(handle, sql, nullptr, nullptr, nullptr) == SQLITE_OK);
    sqlite3_close(handle);
  }

  Scratch folder;
  std::filesystem::path path = folder / "ledger";
  Parties parties;
  Bytes answer;
};

}  // namespace

TEST_CASE_METHOD(UsedLedger, "a ledger keeps its charges and answers, for its owner alone") {
  auto accountant = reopen();
  CHECK(accountant.left() == Epsilon{0.4});
  CHECK(*accountant.spend(parties.ask(0.6), fresh_bytes) == answer);
  using std::filesystem::perms;
  CHECK(std::filesystem::status(path).permissions() == (perms::owner_read | perms::owner_write));
}

TEST_CASE_METHOD(UsedLedger, "creating a ledger and opening one are different calls") {
  CHECK_THROWS_WITH(SqliteLedger::create(path), mentions("File exists"));
  CHECK(reopen().left() == Epsilon{0.4});
  CHECK_THROWS_WITH(SqliteLedger::open(folder / "absent"), mentions("No such file"));
  CHECK(std::distance(std::filesystem::directory_iterator{folder.path()}, {}) == 1);
}

TEST_CASE("a charge outlives a killed process") {
  const Scratch folder;
  const Parties parties;
  CHECK(wait_for(start_child([&] {
          auto accountant =
              accepting(parties, {Epsilon{1}}, SqliteLedger::create(folder / "ledger"));
          return verdict(accountant, parties.ask(0.6)) == "answered" ? std::raise(SIGKILL) : 1;
        })) == -SIGKILL);
  IcaAccountant accountant{Epsilon{1}, SqliteLedger::open(folder / "ledger")};
  CHECK(verdict(accountant, parties.ask(0.6, 2)) == "household_budget");
}

TEST_CASE_METHOD(UsedLedger, "a draw that throws costs nothing") {
  auto accountant = reopen();
  CHECK_THROWS_WITH(
      accountant.spend(parties.ask(0.1), [](Receipt) -> Bytes { throw std::runtime_error{"no"}; }),
      "no");
  CHECK(verdict(accountant, parties.ask(0.4)) == "answered");
}

TEST_CASE_METHOD(UsedLedger, "a ledger with rows lost or changed does not open") {
  const auto* sql =
      GENERATE("DELETE FROM entries", "DELETE FROM entries WHERE number = 3",
               "UPDATE entries SET entry = replace(entry, '\"0.6\"', '\"0.1\"')",
               "DELETE FROM household", "DROP TABLE entries", "PRAGMA user_version = 3");
  tamper(sql);
  CHECK_THROWS_AS(reopen(), StorageError);
}

TEST_CASE_METHOD(UsedLedger, "a truncated or overwritten ledger never opens with more budget") {
  const std::string whole = folder.read("ledger");
  const auto opens_with_more = [&](const std::string& damaged) {
    folder.write("ledger", damaged);
    try {
      return reopen().left() > Epsilon{0.4};
    } catch (const StorageError&) {
      return false;
    }
  };
  for (std::size_t at = 0; at < whole.size(); at += at % 4096 < 120 ? 1U : 37U) {
    CAPTURE(at);
    CHECK_FALSE(opens_with_more(whole.substr(0, at)));
    CHECK_FALSE(
        opens_with_more(std::string{whole}.replace(at, 1, 1, static_cast<char>(whole[at] ^ 1))));
  }
}

TEST_CASE_METHOD(UsedLedger, "what could not be read back is never stored") {
  if (std::in_range<std::int64_t>(SIZE_MAX)) return;  // with 32 bits, every cohort can be read back
  const auto endless =
      parties.dealer.approve(parties.grid, {.budget = Epsilon{1}, .min_cohort = SIZE_MAX});
  CHECK_THROWS_WITH(reopen().accept(endless), mentions("min_cohort"));
  CHECK(reopen().left() == Epsilon{0.4});
}
