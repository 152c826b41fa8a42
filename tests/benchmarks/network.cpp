// Rounds of 10,000 boxes through Mosquitto, each box with a connection and a ledger of its own; and
// what one box needs for a year of readings.
#include <atomic>
#include <iostream>
#include <list>

#include <sys/resource.h>

#include <hxai/hxai.hpp>
#include <hxai/net/mqtt.hpp>

#include "support/broker.hpp"
#include "support/network.hpp"
#include "support/stopwatch.hpp"

namespace {

using namespace hxai;
using namespace std::chrono_literals;

constexpr std::size_t all_boxes = 10'000;
constexpr std::size_t boxes_a_process = 100;
constexpr auto work_time = 15s;
/// Two cores would time 10,000 forks, of which each gateway makes one. That is measured apart.
constexpr std::nullopt_t on_threads = std::nullopt;

struct Fleet {
  Scratch folder;
  Mosquitto server{"max_queued_messages 20000\n"};
  study::Town town = study::simulate({.households = all_boxes});
  net::Network network{net::create_store(folder / "dealer", net::Role::dealer).public_key(),
                       "town"};
  SigningKey grid_key;
  Querier grid{"grid operator", grid_key};
  std::vector<pid_t> children;

  ~Fleet() {
    for (const auto child : children) ::kill(child, SIGKILL);
    for (const auto child : children) wait_for(child);
  }

  net::Log log_to(const std::string& name) const {
    return [path = folder / name](const std::string& line) {
      std::ofstream{path, std::ios::app} << line + '\n';
    };
  }

  std::size_t logged(const std::string& text) const {
    std::istringstream lines{folder.read("boxes.log")};
    std::size_t count = 0;
    for (std::string line; std::getline(lines, line);)
      count += line.find(text) != std::string::npos ? 1U : 0U;
    return count;
  }

  PublicKey start_aggregator(const std::string& name) {
    const PublicKey key = net::create_store(folder / name, net::Role::aggregator).public_key();
    children.push_back(start_child([&] {
      net::Service service{
          net::AggregatorNode{
              {network}, net::open_store(folder / name, net::Role::aggregator), town.categories},
          net::MqttTransport{server.broker()}};
      service.run_until([] { return false; });
      return 0;
    }));
    return key;
  }

  int serve_boxes(std::size_t first, const Agreement& agreement, const Ensemble& model) const {
    std::list<net::Service<net::BoxNode<SqliteLedger, OwnTrees>, net::MqttTransport>> boxes;
    const HouseholdPolicy policy{.budget = Epsilon{6.73},
                                 .aggregators = agreement.terms().aggregators};
    for (std::size_t home = first; home < first + boxes_a_process; ++home) {
      auto store = net::create_store(folder / concat(home), net::Role::box);
      net::accept(store, agreement);
      log_to("keys")(store.public_key().hex());
      boxes.emplace_back(
          net::BoxNode{{network, log_to("boxes.log")},
                       std::move(store),
                       {town.categories, TimeZone{}, [readings = town[home]] { return readings; }},
                       OwnTrees{model},
                       {policy, work_time, log_to("boxes.log"), on_threads}},
          net::MqttTransport{server.broker(), log_to("boxes.log")});
    }
    while (true) {
      for (auto& box : boxes) box.step();
      std::this_thread::sleep_for(300ms);
    }
  }

  void ask(const Agreement& agreement, Trust trust) const {
    const auto call =
        net::Call::of(town.categories, agreement,
                      grid.ask(agreement, Drivers{Epsilon{1}}, {.trust = trust}), 180s);
    net::Service entity{net::EntityNode{{network}, grid_key, town.categories, call},
                        net::MqttTransport{server.broker()}};
    const double seconds =
        seconds_of([&] { entity.run_until([&] { return entity.node().answer().has_value(); }); });
    const auto& estimate = *entity.node().answer()->estimate;
    std::cout << trust << " trust: " << estimate.households << " of " << all_boxes << " in "
              << format_fixed(seconds, 1) << " s, of which " << work_time.count()
              << " s are the declared work time; " << logged("no data")
              << " ran out of it; the aggregators' peaks are "
              << format_fixed(peak_megabytes_of(children[0]), 0) << " and "
              << format_fixed(peak_megabytes_of(children[1]), 0) << " MB, and the broker's is "
              << format_fixed(peak_megabytes_of(server.pid()), 0) << " MB\n"
              << std::flush;
  }
};

void measure_fleet() {
  rlimit files{};
  ::getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &files);

  Fleet fleet;
  const Terms terms{
      .budget = Epsilon{6},
      .trusts = {Trust::local, Trust::split},
      .aggregators = {fleet.start_aggregator("first"), fleet.start_aggregator("second")},
      .min_cohort = 1000};
  const auto dealer = [&] {
    return net::DealerNode{{fleet.network},
                           net::open_store(fleet.folder / "dealer", net::Role::dealer)};
  };
  const Agreement agreement = dealer().approve(fleet.grid, terms);
  const Dataset sample = observe(fleet.town[0], {});
  const Ensemble model = train(sample.features, sample.target);
  for (std::size_t first = 0; first < all_boxes; first += boxes_a_process) {
    fleet.children.push_back(
        start_child([&] { return fleet.serve_boxes(first, agreement, model); }));
  }
  const auto wait_for_all = [&](const char* text) {
    while (fleet.logged(text) < all_boxes) std::this_thread::sleep_for(1s);
  };
  wait_for_all("connected to");

  std::vector<PublicKey> keys;
  std::istringstream lines{fleet.folder.read("keys")};
  for (std::string line; std::getline(lines, line);) keys.push_back(PublicKey::parse(line));
  dealer().enrol(keys);
  fleet.children.push_back(start_child([&] {
    net::Service{dealer(), net::MqttTransport{fleet.server.broker()}}.run_until(
        [] { return false; });
    return 0;
  }));
  wait_for_all("is offered");
  for (const auto trust : {Trust::local, Trust::split}) fleet.ask(agreement, trust);
}

/// From training to a stored charge.
int measure_year() {
  const Scratch folder;
  const Querier grid{"grid operator"};
  const auto agreement = Dealer{}.approve(grid, {.budget = Epsilon{6}});
  PrivateDataBox box{study::simulate({.households = 1, .period = {"2023-01-01", "2023-12-31"}})[0],
                     TreeShap{}, LaplaceSummarizer{},
                     IcaAccountant{Epsilon{6.73}, SqliteLedger::create(folder / "ledger")}};
  box.accept(agreement);
  for (const Model& model : std::vector<Model>{Load{}, Cost{}, Forecast{}}) {
    const double seconds = seconds_of(
        [&] { *box.answer(grid.ask(agreement, Drivers{Epsilon{1}}, {.model = model})); });
    std::cout << "A year of hourly readings, " << model.name()
              << " model: " << format_fixed(seconds, 2) << " s, "
              << format_fixed(peak_megabytes(false), 0) << " MB\n"
              << std::flush;
  }
  const std::atomic<bool> never = false;
  std::vector<double> times(101);
  for (double& time : times)
    time = seconds_of([&] { run_apart([] { return Bytes{}; }, {1 << 30, 60s}, never); });
  std::cout << "A process for the work: " << format_fixed(1000 * median(times), 1) << " ms\n"
            << std::flush;
  return 0;
}

}  // namespace

int main() {
  if (wait_for(start_child(measure_year)) != 0) return 1;
  measure_fleet();
}
