#include <algorithm>
#include <array>
#include <chrono>
#include <filesystem>
#include <map>
#include <thread>
#include <variant>

#include <fcntl.h>
#include <sys/resource.h>

#include <hxai/core/parallel.hpp>
#include <hxai/ledger/sqlite_ledger.hpp>
#include <hxai/study/dice.hpp>

#include "support/catch.hpp"
#include "support/process.hpp"
#include "support/scratch.hpp"
#include "support/series.hpp"
#include "support/spending.hpp"

using namespace hxai;

namespace {

/// A ledger, and a file to which each answer is written the moment that it is handed out.
struct Witnessed {
  /// With `series`, so many rounds in turn are the answers of one series.
  explicit Witnessed(int items = 10, std::uint32_t series = 0)
      : budget{0.1 * items}, answers{series} {
    accepting(parties, policy(), SqliteLedger::create(path));
  }

  HouseholdPolicy policy() const {
    return {.budget = budget,
            .service = answers > 0 ? std::optional{first_days(9)} : std::nullopt,
            .delta = 1e-6};
  }

  Query query_for(std::uint32_t round) const {
    if (answers == 0) return parties.ask(0.1, round);
    const Scope scope{.mechanism = GaussianMechanism{}, .round = (round - 1) / answers + 1};
    return daily(parties, Importance{Epsilon{0.1}}, static_cast<int>(answers), scope)
        .at((round - 1) % answers);
  }

  std::uint32_t answered() const {
    auto ledger = SqliteLedger::open(path);
    return static_cast<std::uint32_t>(
        std::ranges::count_if(entries_of(ledger), [](const LedgerEntry& entry) {
          return std::holds_alternative<event::Charged>(entry.event);
        }));
  }

  IcaAccountant<SqliteLedger> open() const { return {policy(), SqliteLedger::open(path)}; }

  bool ask(IcaAccountant<SqliteLedger>& accountant, std::uint32_t round) const {
    const Query query = query_for(round);
    const auto answer = accountant.spend(query, fresh_bytes);
    if (!answer) return false;
    const std::string line = query.id().hex() + ' ' + to_hex(*answer) + '\n';
    const int file = ::open((folder / "handed-out").c_str(), O_WRONLY | O_APPEND | O_CREAT, 0600);
    const bool written = ::write(file, line.data(), line.size()) == std::ssize(line);
    ::close(file);
    return written;
  }

  /// Checks that every answer is the one on record, and returns how many different ones left.
  std::size_t audit() const {
    auto ledger = SqliteLedger::open(path);
    const Accounts accounts = accounts_of(ledger);
    REQUIRE(accounts.spent() <= budget);
    std::map<std::string, std::string> on_record;
    std::set<int> rounds;
    for (const auto& entry : entries_of(ledger)) {
      const auto* charged = std::get_if<event::Charged>(&entry.event);
      if (charged == nullptr) continue;
      REQUIRE(on_record.emplace(charged->query.hex(), to_hex(charged->release)).second);
      rounds.insert(parse_json(charged->request)["round"].get<int>());
    }
    // Each query, or each series, is paid for exactly once.
    REQUIRE(accounts.spent().millionths() == 100'000 * std::ssize(rounds));
    REQUIRE_THAT(accounts.delta_spent(),
                 WithinAbs(answers > 0 ? 1e-8 * static_cast<double>(rounds.size()) : 0, 1e-15));
    std::set<std::string> queries;
    std::istringstream lines{folder.read("handed-out")};
    for (std::string id, answer; lines >> id >> answer;) {
      REQUIRE(on_record[id] == answer);
      queries.insert(id);
    }
    return queries.size();
  }

  /// 0 if spending fails with a message that names the ledger, and leaves the budget as it was.
  int fails_cleanly() const {
    try {
      auto accountant = open();
      ask(accountant, 1);
    } catch (const StorageError& error) {
      return std::string_view{error.what()}.find(path.string()) == std::string_view::npos ? 1 : 0;
    }
    return 2;
  }

  Scratch folder;
  std::filesystem::path path = folder / "ledger";
  Parties parties{with_delta()};
  Epsilon budget;
  std::uint32_t answers;
};

}  // namespace

TEST_CASE("a process killed at a random moment, 500 times, hands out nothing unpaid", "[slow]") {
  study::Dice dice{1, 0};
  std::size_t answers = 0;
  for (int ledger = 0; ledger < 50; ++ledger) {
    const Witnessed home{20, ledger % 2 == 0 ? 0U : 3U};
    // Kills are spread over the time of three charges, however fast this disk is.
    auto first = std::optional{home.open()};
    const auto start = std::chrono::steady_clock::now();
    home.ask(*first, 1);
    const auto charge_time = std::chrono::steady_clock::now() - start;
    first.reset();

    for (int life = 0; life < 10; ++life) {
      std::array<int, 2> ready{};
      REQUIRE(::pipe(ready.data()) == 0);
      const pid_t child = start_child([&] {
        auto accountant = home.open();
        auto round = home.answered();
        ::close(ready[1]);
        while (home.ask(accountant, round)) ++round;  // the first is a retry
        return ::pause();
      });
      ::close(ready[1]);
      char none = 0;
      REQUIRE(::read(ready[0], &none, 1) == 0);
      ::close(ready[0]);
      std::this_thread::sleep_for(dice.uniform(0, 4) * charge_time);
      ::kill(child, SIGKILL);
      REQUIRE(wait_for(child) == -SIGKILL);
      home.audit();
    }
    answers += home.audit();
  }
  CHECK(answers > 100);
}

TEST_CASE("8 threads racing for the last of a budget get exactly what is left") {
  const bool shared = GENERATE(true, false);
  const Witnessed home;
  auto common = home.open();
  parallel_for(8, {8}, [&](std::size_t thread) {
    auto own = home.open();
    for (std::uint32_t round = 1; round <= 8; ++round) {
      home.ask(shared ? common : own, static_cast<std::uint32_t>(4 * thread) + round);
    }
  });
  CHECK(home.audit() == 10);
}

TEST_CASE("4 processes racing for the last of a budget get exactly what is left") {
  const Witnessed home;
  std::array<pid_t, 4> children{};
  for (std::uint32_t first = 1; auto& child : children) {
    child = start_child([&] {
      auto accountant = home.open();
      for (auto round = first; round < first + 8; ++round) home.ask(accountant, round);
      return 0;
    });
    first += 4;
  }
  for (const pid_t child : children) CHECK(wait_for(child) == 0);
  CHECK(home.audit() == 10);
}

TEST_CASE("threads and processes that race through series pay once for each, and get all of it") {
  const Witnessed home{2, 4};
  const auto ask_all = [&](std::size_t racer) {
    auto accountant = home.open();
    for (std::uint32_t at = 0; at < 24; ++at)
      home.ask(accountant, (3 * static_cast<std::uint32_t>(racer) + at) % 12 + 1);
    return 0;
  };
  std::array<pid_t, 4> children{};
  for (std::size_t racer = 0; auto& child : children) {
    child = start_child([&] { return ask_all(racer); });
    ++racer;
  }
  parallel_for(4, {4}, ask_all);
  for (const pid_t child : children) CHECK(wait_for(child) == 0);
  CHECK(home.audit() == 8);
}

TEST_CASE("a full disk releases nothing") {
  const Witnessed home;
  const rlim_t room = GENERATE(0U, 600U, 5000U, 9000U);  // at each stage of the commit
  CHECK(wait_for(start_child([&] {
          static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
          const rlimit limit{room, room};
          ::setrlimit(RLIMIT_FSIZE, &limit);
          return home.fails_cleanly();
        })) == 0);
  CHECK(home.audit() == 0);
  CHECK(home.open().left() == home.budget);
}

TEST_CASE("a read-only folder releases nothing") {
  using std::filesystem::perms;
  const Witnessed home;
  std::filesystem::permissions(home.path, perms::all);
  std::filesystem::permissions(home.folder.path(), perms{0555});
  CHECK(wait_for(start_child([&] {
          constexpr uid_t nobody = 65534;  // as root may write anywhere
          return ::geteuid() == 0 && ::setuid(nobody) != 0 ? 3 : home.fails_cleanly();
        })) == 0);
  std::filesystem::permissions(home.folder.path(), perms::owner_all);
  CHECK(home.audit() == 0);
}

TEST_CASE("a ledger that goes missing or is overwritten while open releases nothing") {
  const Witnessed home;
  const std::string fresh = home.folder.read("ledger");
  auto accountant = home.open();
  CHECK(home.ask(accountant, 1));
  CHECK(accountant.left() == Epsilon{0.9});
  SECTION("missing") { std::filesystem::remove(home.path); }
  SECTION("truncated") { home.folder.write("ledger", ""); }
  SECTION("rolled back") { home.folder.write("ledger", fresh); }
  CHECK_THROWS_AS(home.ask(accountant, 2), StorageError);
}
