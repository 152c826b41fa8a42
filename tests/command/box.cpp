// What a box's owner does, and what others see of it.

#include <set>

#include <hxai/net/mqtt.hpp>

#include "support/deployment.hpp"

using namespace std::chrono_literals;

namespace {

struct OddStreet : Deployment {
  OddStreet() {
    const std::string good = folder.read("a.csv");
    const auto rows = good.find('\n') + 1;
    const auto with = [&](std::size_t at, const std::string& line) {
      return std::string{good}.insert(at, line);
    };
    std::string solar = "time,Mains,Export\n";
    std::string dead = "entity_id,state,last_changed\n";
    for (int hour = 0; hour < 24; ++hour) {
      solar += hxai::concat("2024-03-01 ", hour, ":00,", hour == 9 ? -20 : 150, ",0\n");
      dead += hxai::concat("Oven,unavailable,2024-03-01 ", hour, ":00\n");
    }
    const hxai::Json plain = document["households"][0];
    add("negative", solar, {{"unit", "W"}, {"total", "Mains"}, {"export", "Export"}});
    add("dead", dead, {{"columns", {{"Oven", "cooking"}}}});
    add("header", good.substr(0, rows), plain);
    add("epoch", with(rows, "1970-01-01 00:00,1,1,1\n"), plain);
    add("cell", with(good.size(), "2024-03-04 0:00,4321x,50,150\n"), plain);
    save();
    for (const auto& name : odd) start(name);
    for (const auto& name : odd) accept_at(name);
  }

  void add(const std::string& name, const std::string& text, hxai::Json entry) {
    entry.update({{"id", name}, {"file", folder.write(name + ".csv", text)}});
    document["households"].push_back(entry);
    commands[name] = "box";
    keys[name] = succeed({"box", "keys", "--state", folder / name}).substr(0, 64);
    as_dealer("enrol", {keys[name]});
    odd.push_back(name);
  }

  Finished check(const std::string& name) const {
    return run_hxai({"box", "check", "--config", folder / "zone.json", "--id", name},
                    folder.path());
  }

  std::vector<std::string> odd;
};

}  // namespace

TEST_CASE_METHOD(OddStreet,
                 "boxes with odd files connect, answer and send as one with good files does") {
  using namespace hxai;
  trust = GENERATE("local", "split");
  min_cohort = "7";  // or a box could be invited before it has answered the poll
  for (const auto* name : {"first", "second"}) await(name, "the roster has 7");
  net::MqttTransport tap{server.broker()};
  tap.subscribe("#");
  REQUIRE(eventually([&] { return !tap.receive(5ms).empty(); }));
  start("grid");

  std::map<std::string, std::map<net::Kind, Instant>> first_seen;
  std::map<std::string, std::set<std::pair<net::Kind, std::size_t>>> lengths;
  REQUIRE(eventually([&] {
    const bool has_ended = folder.read("grid.log").find("\"households\"") != std::string::npos;
    for (const auto& message : tap.receive(5ms)) {
      const auto heading = net::Envelope{message}.heading();
      first_seen[heading.sender.hex()].emplace(heading.kind, heading.sent);
      lengths[heading.sender.hex()].emplace(heading.kind, message.size());
    }
    return has_ended;
  }));
  REQUIRE(running["grid"]->stop(0) == 0);
  CHECK_THAT(folder.read("grid.log"), mentions("\"households\": 7"));
  const net::Kind answer = trust == "local" ? net::Kind::release : net::Kind::share;
  for (const auto& name : odd) {
    CAPTURE(name);
    CHECK(lengths[keys[name]] == lengths[keys["a"]]);
    CHECK(first_seen[keys[name]].at(answer) == first_seen[keys["a"]].at(answer));
    CHECK_THAT(folder.read(name + ".log"),
               !mentions("4321x") && !mentions("no data") && !mentions(".csv"));
  }
  const auto is_told = [&](const std::string& name, const std::string& note) {
    return eventually(
        [&] { return folder.read(name + "/notes.txt").find(note) != std::string::npos; });
  };
  CHECK(is_told("negative", "below zero"));
  CHECK(is_told("header", "no data"));
  CHECK(is_told("dead", "no data"));
  CHECK(is_told("cell", "4321x"));

  CHECK(check("a").code == 0);
  for (const auto* name : {"negative", "dead", "header", "cell"}) CHECK(check(name).code == 2);
  CHECK_THAT(check("cell").err, mentions("line 74, column \"Oven\""));
}

TEST_CASE_METHOD(Deployment,
                 "an owner raises a budget, withdraws and moves a box by command only") {
  const auto statement = [&](const std::string& name) {
    return succeed({"ledger", folder / name / "ledger.sqlite"});
  };
  document["budget"] = 100;
  save();
  start("a");
  await("a", "stays 6.73");
  succeed({"ledger", folder / "a/ledger.sqlite", "--set-budget", "100", "--clock-is-right"});
  succeed({"box", "withdraw", "--state", folder / "a", offer});
  CHECK_THAT(statement("a"),
             mentions("budget of 100") && mentions("wrong clock") && mentions("withdrawn"));
  const auto denied = run_hxai(words_of("grid"), folder.path());
  CHECK_THAT(denied.err, mentions("has withdrawn") && mentions("none was asked to pay"));
  CHECK(spent("b") == 0);

  running.erase("a");
  std::filesystem::copy(folder / "a", folder / "copy");
  CHECK_THAT(run_hxai({"box", "offers", "--state", folder / "copy"}, folder.path()).err,
             mentions("hxai box move"));
  succeed({"box", "move", "--state", folder / "copy"});
  CHECK(run_hxai(words_of("a"), folder.path()).code == 2);
}

TEST_CASE_METHOD(Deployment,
                 "a box that is fed by its home's broker answers like one with a file") {
  using namespace hxai;
  const Mosquitto home;
  const auto in_message = [](const char* field) {
    return Json{{"topic", "tele/kitchen/SENSOR"}, {"field", field}, {"time", "Time"}};
  };
  Json& entry = document["households"][1];
  entry.erase("file");
  entry["kind"] = "interval";
  entry["mqtt"] = {
      {"broker", home.address()},
      {"store", "a.csv/readings"},
      {"topics",
       {{"Oven", in_message("ENERGY.Power.0")}, {"Fridge", in_message("ENERGY.Power.1")}}}};
  save();
  running.erase("b");
  CHECK_THAT(run_hxai(words_of("b"), folder.path()).err, mentions("cannot create"));
  entry["mqtt"]["store"] = "b/readings";
  save();
  CHECK_THAT(
      run_hxai({"box", "check", "--config", folder / "zone.json", "--id", "b"}, folder.path()).err,
      mentions("no complete reading"));
  start("b");
  const auto notes = [&] { return folder.read("b/notes.txt"); };
  REQUIRE(
      eventually([&] { return notes().find("live readings: connected") != std::string::npos; }));

  net::MqttTransport devices{home.broker()};
  devices.subscribe("#");
  REQUIRE(eventually([&] { return devices.receive(5ms).empty() && devices.is_connected(); }));
  const auto report = [&](const char* id) {
    const auto finished = run_hxai(
        {"household", "--config", folder / "zone.json", "--id", id, "--json"}, folder.path());
    Json json = finished.code == 0 ? finished.json() : Json::object();
    json.erase("household");
    return json;
  };
  const Json from_file = report("a");
  REQUIRE_FALSE(from_file.empty());
  std::set<std::string> topics;
  const auto is_recorded = [&] {  // repeats count once
    for (int hour = 0; hour < 72; ++hour) {
      const std::string text =
          Json{{"Time", concat("2024-03-0", 1 + hour / 24, 'T', hour % 24, ":00:00")},
               {"ENERGY", {{"Power", {hour % 24 == 18 ? 2000 : 0, 50}}}}}
              .dump();
      devices.publish({"tele/kitchen/SENSOR", {text.begin(), text.end()}});
    }
    for (const auto& packet : devices.receive_packets(50ms)) topics.insert(packet.topic);
    return report("b") == from_file;
  };
  REQUIRE(eventually(is_recorded));

  start("b");  // after a kill
  const auto asked = run_hxai(words_of("grid"), folder.path());
  CHECK(asked.json()["households"] == 2);
  CHECK(report("b") == from_file);
  for (const auto& packet : devices.receive_packets(50ms)) topics.insert(packet.topic);
  CHECK(topics == std::set<std::string>{"tele/kitchen/SENSOR"});
  CHECK_THAT(folder.read("b.log"), !mentions("kitchen") && !mentions("live"));
}

TEST_CASE_METHOD(Deployment, "an agreement limits one query to a third of its budget by default") {
  Words words = words_of("grid");
  *std::ranges::find(words, "4") = "4.1";
  CHECK_THAT(run_hxai(words, folder.path()).err, mentions("query epsilon 4"));
}
