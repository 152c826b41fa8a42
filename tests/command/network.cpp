// The parties as processes of their own, around a real broker.
#include <cmath>
#include <memory>

#include <hxai/ledger/accounts.hpp>
#include <hxai/ledger/sqlite_ledger.hpp>

#include "support/deployment.hpp"
#include "support/stored.hpp"

TEST_CASE_METHOD(Deployment, "a round outlives a killed broker, box and aggregator") {
  trust = GENERATE("local", "split");
  // So that the round stays open, it is slow.
  running.erase("b");
  work_time = "20";
  start("b");
  work_time = "1";
  start("grid");
  await("a", "answers drivers");
  running.erase("a");  // it has paid, and sends within the second
  running.erase("b");
  server.kill();
  REQUIRE(server.start());
  folder.write("a.log", "");
  start("a");
  await("a", "connected");
  for (const auto* name : {"first", "second"}) {
    running.erase(name);
    start(name);
  }
  start("b");

  REQUIRE(running["grid"]->stop(0) == 0);
  const std::string output = folder.read("grid.log");
  const auto answer =
      hxai::Json::parse(output.substr(output.find('{'), output.rfind('}') + 1 - output.find('{')));
  CHECK(answer["households"] == 2);
  CHECK(answer["trust"] == trust);
  const auto again = hxai::Json::parse(succeed(words_of("grid")));
  CHECK(again["estimate"] == answer["estimate"]);
  CHECK(again["stored"] == true);
  for (const auto* home : {"a", "b"}) CHECK(spent(home) == 4);

  as_dealer("revoke", {offer});
  CHECK(eventually([&] {
    return succeed({"box", "offers", "--state", folder / "a"}).find("It is revoked") !=
           std::string::npos;
  }));
  const auto denied = run_hxai(words_of("grid"), folder.path());
  CHECK(denied.code == 3);
  CHECK_THAT(denied.err, mentions("revoked"));

  for (const auto* name : {"dealer", "first", "second", "a", "b"}) {
    CHECK(running[name]->stop(SIGTERM) == 0);
    CHECK_THAT(folder.read(name + std::string{".log"}), mentions("stopped"));
    const auto secret =
        hxai::SqliteLedger::open(folder / name / "ledger.sqlite").signing_key().secret_hex();
    CHECK_THAT(folder.read(name + std::string{".log"}), !mentions(secret.substr(0, 16)));
  }
}

TEST_CASE_METHOD(Deployment,
                 "hxai ask --dry-run gives the cost and the interval, and asks nobody") {
  Words words = words_of("grid");
  words.emplace_back("--dry-run");
  const auto dry = hxai::Json::parse(succeed(words));
  CHECK((dry["enrolled"] == 2 && dry["cost"] == 4));
  const double scales = dry["half_width"].get<double>() * 4;  // of the sum of two Laplace variables
  CHECK_THAT((1 + scales / 2) * std::exp(-scales), WithinRel(0.05, 1e-5));
  CHECK_THAT(folder.read("first.log"), !mentions("asks"));
  words.insert(words.end(), {"--window", "17:00-17:30"});
  CHECK(run_hxai(words, folder.path()).code == 3);
}

TEST_CASE_METHOD(Deployment, "hxai ask negotiates, weights, and names what would be answered") {
  const auto with = [&](const Words& more) {
    Words words = words_of("grid");
    words.insert(words.end(), more.begin(), more.end());
    return run_hxai(words, folder.path());
  };
  CHECK_THAT(with({"--window", "17:00-17:30"}).err,
             mentions("it would answer drivers 16:45-17:45"));
  const auto answer = with({"--accuracy", "2", "--weighting", "precision"}).json();
  CHECK_THAT(answer["quantity"].get<std::string>(), mentions("weighted by precision"));
  const double scales = 2 * spent("a");  // of the sum of two Laplace variables
  CHECK_THAT((1 + scales / 2) * std::exp(-scales), WithinRel(0.05, 0.005));
  CHECK(answer["most_epsilon"] == spent("b"));
}

TEST_CASE("parties' folders in format 1 give their answers again, and finish an open round") {
  const StoredFormat1 stored;
  const Mosquitto server;
  const auto path = [&](const std::string& name) {
    return (stored.folder / "street" / name).string();
  };
  const auto agreement = hxai::Json::parse(stored.folder.read("street/agreement.json"));
  const std::string dealer = agreement["dealer"];
  const auto words = [&](const char* command, const char* name, std::vector<std::string> more) {
    more.insert(more.begin(), {command, "--state", path(name), "--broker", server.address(),
                               "--config", path("zone.json")});
    return more;
  };
  std::vector<std::unique_ptr<Background>> running;
  const auto start = [&](std::vector<std::string> line) {
    line.insert(line.begin(), HXAI_COMMAND);
    running.push_back(std::make_unique<Background>(line, stored.folder / "log"));
  };
  for (const auto* name : {"first", "second"})
    start(words("aggregator", name, {"--dealer", dealer}));
  for (const auto* name : {"a", "b"}) {
    start(words("box", name,
                {"--dealer", dealer, "--id", name, "--work-time", "1", "--trust-aggregator",
                 agreement["terms"]["aggregators"][1]}));
  }

  const auto before = hxai::Json::parse(stored.folder.read("street/answers.json"));
  for (const std::string trust : {"local", "split"}) {
    const auto ask = [&](std::vector<std::string> more) {
      more.insert(more.end(), {"--agreement", path("agreement.json"), "--epsilon", "500", "--trust",
                               trust, "--json"});
      return run_hxai(words("ask", "grid", more), stored.folder.path()).json();
    };
    const auto again = ask({});
    check_unchanged(again, before[trust]);
    CHECK(again["earlier_version"] == 2);

    // Household a alone had answered round 2.
    const auto mixed = ask({"--round", "2", "--cap", "1"});
    CHECK((mixed["households"] == 2 && mixed["earlier_version"] == 1));
    CHECK_THAT(mixed["released"][0].get<double>(),
               WithinAbs(again["estimate"][0].get<double>(), 0.08));
  }
  for (const auto* name : {"a", "b"}) {
    auto ledger = hxai::SqliteLedger::open(path(name) + "/ledger.sqlite");
    CHECK(accounts_of(ledger).spent() == hxai::Epsilon{2000});
  }
}
