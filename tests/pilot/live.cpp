// A household whose readings come from its own broker.

#include <hxai/net/home_intake.hpp>
#include <hxai/pilot/zone_file.hpp>

#include "support/catch.hpp"
#include "support/small_zone.hpp"

using namespace hxai;
using namespace std::chrono_literals;

namespace {

struct LiveHome : SmallZone {
  LiveHome() {
    document["households"] = Json::parse(R"([{
      "id": "home", "unit": "W", "units": {"Mains": "Wh"}, "total": "Mains", "longest_gap": "24h",
      "columns": {"Oven": "cooking", "Fridge": "cold"},
      "mqtt": {"broker": "127.0.0.1", "store": "readings", "topics": {
        "Oven": {"topic": "tele/oven/SENSOR", "field": "ENERGY.Power", "online": "tele/oven/LWT"},
        "Fridge": "homeassistant/sensor/fridge_power/state",
        "Mains": {"topic": "shelly/events/rpc", "field": "params.em:0.total"}}}}])");
  }

  Json& entry() { return document["households"][0]; }
  pilot::Member member() const {
    return pilot::read_zone_file(save(), pilot::Reader::box).members.at(0);
  }

  static net::Packet packet(const std::string& topic, const std::string& text,
                            bool retained = false) {
    return {topic, {text.begin(), text.end()}, retained};
  }

  /// Three hours in which the mains count 3 kW, with those messages besides.
  std::string kwh_after(const std::multimap<int, net::Packet>& by_minute) {
    const pilot::Member home = member();
    net::HomeIntake intake{*home.feed, [&](const std::string& note) { notes.push_back(note); }};
    for (int minute = 0; minute <= 180; ++minute) {
      std::vector packets{
          packet("shelly/events/rpc", concat(R"({"params":{"em:0":{"total":)", 50 * minute, "}}}")),
          packet("shelly/events/rpc", R"({"params":{"wifi":{}}})")};
      for (auto [one, end] = by_minute.equal_range(minute); one != end; ++one)
        packets.push_back(one->second);
      intake.take(packets, as_date(parse_day("2024-03-01")) + minute * 1min);
    }
    return join(home.load({}, notes).kwh().reshaped<Eigen::RowMajor>(), " ");
  }

  static net::Packet oven(int watts, bool retained = false) {
    return packet("tele/oven/SENSOR", concat(R"({"ENERGY":{"Power":)", watts, "}}"), retained);
  }
  static net::Packet fridge(const std::string& text) {
    return packet("homeassistant/sensor/fridge_power/state", text);
  }

  meter::Notes notes;
};

}  // namespace

TEST_CASE_METHOD(LiveHome, "plain numbers and fields are recorded as they arrive") {
  CHECK(kwh_after({{0, oven(0, true)},
                   {0, fridge("\"250\"")},
                   {90, oven(9)},
                   {90, oven(2000)},
                   {120, oven(0)},
                   {120, packet("shelly/events/rpc", R"({"params":{"em:0":{"total":1}}})",
                                true)}}) == "0 0.25 2.75 1 0.25 1.75 0 0.25 2.75");
  CHECK(notes.empty());
}

TEST_CASE_METHOD(LiveHome, "a device that is offline, or sends no number, has no reading") {
  const auto lost = GENERATE(packet("tele/oven/LWT", "Offline"), packet("tele/oven/SENSOR", "{"),
                             packet("tele/oven/SENSOR", R"({"ENERGY":{"Power":null}})"));
  CHECK(kwh_after({{0, oven(2000)}, {0, fridge("250")}, {70, lost}, {120, oven(0)}}) ==
        "2 0.25 0.75 nan 0.25 nan 0 0.25 2.75");
}

TEST_CASE_METHOD(LiveHome, "an owner hears once of a channel that cannot be read") {
  kwh_after({{0, fridge("on")}, {1, fridge("off")}, {2, packet("tele/oven/SENSOR", "{}")}});
  CHECK(notes == meter::Notes{R"("Fridge": "on" is not a number)",
                              R"("Oven": a message has no field "ENERGY.Power")"});
}

TEST_CASE_METHOD(LiveHome, "columns without a topic come from a file") {
  entry()["mqtt"]["topics"].erase("Fridge");
  CHECK_THROWS_WITH(member(), mentions("\"Fridge\" has neither"));
  entry()["file"] = "a.csv";
  CHECK(kwh_after({{0, oven(1000)}}).starts_with("nan 0.05 nan 1 0.05 1.95 1 0.05 1.95"));
}

TEST_CASE_METHOD(LiveHome, "a feed is checked before anything is recorded") {
  CHECK_THROWS_WITH(member().feed->check_apart_from(net::Broker::parse("localhost:1883")),
                    mentions("own broker"));
  document["households"].push_back(entry());
  document["households"][1]["id"] = "again";
  document["households"][1]["mqtt"]["store"] = "./readings/";
  CHECK_THROWS_WITH(member(), mentions("already in use"));
  document["households"].erase(1);

  entry()["mqtt"]["broker"] = "broker.example.org";
  CHECK(member().feed->broker.uses_tls());
  CHECK_THROWS_WITH(member().feed->check_apart_from(net::Broker::parse("Broker.example.org:8883")),
                    mentions("own broker"));
  entry()["mqtt"]["tls"] = false;
  CHECK(member().feed->broker.port_or_default() == 1883);

  entry()["mqtt"]["topics"]["Kettle"] = "kettle";
  CHECK_THROWS_WITH(member(), mentions("is called \"Kettle\""));
  entry()["mqtt"]["topics"]["Kettle"] = "tele/#";
  CHECK_THROWS_WITH(member(), mentions("not one topic"));
}

TEST_CASE_METHOD(LiveHome, "a power says when its device is gone, or how long a value lasts") {
  entry().erase("longest_gap");
  CHECK_THROWS_WITH(member(), mentions("\"Fridge\" would count as on"));
  entry()["kinds"] = {{"Fridge", "interval"}};
  CHECK(member().feed->topics.size() == 3);
  entry().erase("kinds");
  document["meters"] = {{"longest_gap", "1h"}};
  CHECK(member().feed->store.settings.longest_gap == 1h);
}
