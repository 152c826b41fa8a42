#include <array>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <map>
#include <string>
#include <thread>

#include <hxai/net/store.hpp>
#include <hxai/pilot/state_folder.hpp>
#include <hxai/study/dice.hpp>

#include "support/catch.hpp"
#include "support/process.hpp"
#include "support/stored.hpp"

using namespace hxai;

namespace {

/// What a statement gives, read with SQLite alone.
std::string read_raw(const std::filesystem::path& file, const std::string& sql) {
  sqlite3* handle = nullptr;
  sqlite3_open(file.c_str(), &handle);
  std::string rows;
  const auto append = [](void* to, int count, char** cells, char** /*names*/) {
    for (int cell = 0; cell < count; ++cell)
      static_cast<std::string*>(to)->append(cells[cell]).append("|");
    return 0;
  };
  sqlite3_exec(handle, sql.c_str(), append, &rows, nullptr);
  sqlite3_close(handle);
  return rows;
}

std::map<std::filesystem::path, std::string> contents_of(const std::filesystem::path& folder) {
  std::map<std::filesystem::path, std::string> contents;
  for (const auto& entry : std::filesystem::recursive_directory_iterator{folder}) {
    if (entry.path().extension() == ".sqlite") contents[entry.path().lexically_relative(folder)];
  }
  for (auto& [name, rows] : contents) {
    for (const std::string table :
         {"* FROM household", "* FROM entries", "* FROM parties", "* FROM members", "* FROM party",
          "row, name, hex(message) FROM messages"}) {
      rows += read_raw(folder / name, "SELECT " + table);
    }
  }
  return contents;
}

int open_street(const std::filesystem::path& street) {
  using enum net::Role;
  for (const auto& [name, role] : {std::pair{"dealer", dealer},
                                   {"first", aggregator},
                                   {"second", aggregator},
                                   {"a", box},
                                   {"b", box},
                                   {"grid", entity}}) {
    net::open_store(street / name, role);
  }
  const auto state = pilot::StateFolder::open(street / "state");
  for (const auto& id : state.households()) state.ledger(id);
  for (const std::size_t role : {0U, 1U}) state.aggregator_ledger(role);
  return 0;
}

}  // namespace

TEST_CASE("a process killed at any moment of migration loses nothing") {
  using Steady = std::chrono::steady_clock;
  const StoredFormat1 untouched;
  const auto before = contents_of(untouched.folder / "street");
  const auto started = Steady::now();
  REQUIRE(wait_for(start_child([&] { return open_street(untouched.folder / "street"); })) == 0);
  const auto whole_time = Steady::now() - started;

  study::Dice dice{1, 0};
  for (int kill = 0; kill < 40; ++kill) {
    const StoredFormat1 stored;
    const auto street = stored.folder / "street";
    const pid_t child = start_child([&] { return open_street(street); });
    std::this_thread::sleep_for(whole_time * dice.uniform());
    ::kill(child, SIGKILL);
    wait_for(child);
    open_street(street);
    REQUIRE(contents_of(street) == before);
    for (const auto& [name, rows] : before)
      REQUIRE(read_raw(street / name, "PRAGMA user_version") == "2|");
  }
}

TEST_CASE("a ledger that another program has switched to WAL gets its journal back") {
  const Scratch folder;
  SqliteLedger::create(folder / "ledger");
  REQUIRE(read_raw(folder / "ledger", "PRAGMA journal_mode = WAL") == "wal|");
  SqliteLedger::open(folder / "ledger");
  CHECK(read_raw(folder / "ledger", "PRAGMA journal_mode") == "delete|");
}

TEST_CASE("migrations run in order, and all or none of them hold") {
  static bool dies = false;
  static constexpr std::array<sqlite::Migration, 2> steps{
      [](sqlite::Database& database) { database.run("UPDATE kept SET value = value + 1"); },
      [](sqlite::Database& database) {
        if (dies) std::raise(SIGKILL);
        database.run("UPDATE kept SET value = value * 10");
      }};
  const Scratch folder;
  const auto file = folder / "file";
  sqlite::Database::create(file, {"file", 1, {}}, [](sqlite::Database& database) {
    database.run("CREATE TABLE kept AS SELECT 1 AS value");
  });
  const auto value = [&] {
    const auto database = sqlite::Database::open(file, {"file", 1, steps});
    return database.row("SELECT value FROM kept").integer(0);
  };
  CHECK(wait_for(start_child([&] {
          dies = true;
          return static_cast<int>(value());
        })) == -SIGKILL);
  CHECK(read_raw(file, "SELECT value FROM kept; PRAGMA user_version") == "1|1|");
  for (int opening = 0; opening < 2; ++opening) CHECK(value() == 20);
  CHECK_THROWS_WITH(sqlite::Database::open(file, {"file", 1, {}}), mentions("it has format 3"));
}

TEST_CASE_METHOD(StoredFormat1, "a file whose signatures do not hold is not migrated") {
  const auto [name, damage] = GENERATE(table<std::string, std::string>(
      {{"a/messages.sqlite",
        "UPDATE messages SET message = substr(message, 1, length(message) - 8) || zeroblob(8)"},
       {"state/zone.sqlite",
        "UPDATE parties SET agreement = replace(agreement, 'explain', 'exploit')"},
       {"b/ledger.sqlite", "UPDATE entries SET entry = replace(entry, 'explain', 'exploit')"}}));
  read_raw(folder / "street" / name, damage);
  CHECK_THROWS_WITH(open_street(folder / "street"), mentions(name) && mentions("damaged"));
  CHECK(read_raw(folder / "street" / name, "PRAGMA user_version") == "1|");
}

TEST_CASE(
    "an agreement's signature is checked over its stored text, however this version would write "
    "it") {
  const SigningKey dealer;
  Json document = Dealer{{}, dealer}.approve(Querier{"grid"}, {.budget = Epsilon{1}});
  document.erase("signature");
  document["terms"].erase("validity");
  const Signature signature = dealer.sign(digest_of("hxai.agreement.1", canonical(document)));
  document["signature"] = signature;
  CHECK(document.get<Agreement>().authentic());
  CHECK(Json(document.get<Agreement>()) == document);
}
