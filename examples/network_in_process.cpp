// The networked parties in one process. With an MqttTransport, each could be on another machine.
// Its argument is a new folder for their keys and ledgers.
#include <chrono>
#include <filesystem>
#include <iostream>
#include <utility>

#include <hxai/agreement/querier.hpp>
#include <hxai/core/key_file.hpp>
#include <hxai/explain/linear_shap.hpp>
#include <hxai/net/aggregator_node.hpp>
#include <hxai/net/box_node.hpp>
#include <hxai/net/dealer_node.hpp>
#include <hxai/net/entity_node.hpp>
#include <hxai/net/in_process.hpp>
#include <hxai/net/service.hpp>
#include <hxai/study/town.hpp>

int main(int argc, char** argv) {
  using namespace hxai;
  using namespace std::chrono_literals;
  if (argc != 2) {
    std::cerr << "usage: network_in_process FOLDER\n";
    return 2;
  }
  const std::filesystem::path folder = argv[1];
  const auto town = study::simulate({.households = 1});
  const net::InProcessTransport hub;

  auto dealer_store = net::create_store(folder / "dealer", net::Role::dealer);
  auto utility_store = net::create_store(folder / "utility", net::Role::aggregator);
  auto home_store = net::create_store(folder / "home", net::Role::box);
  const net::Surroundings street{{dealer_store.public_key(), "elm-street"}};
  const SigningKey grid_key = create_key(folder / "grid.key");
  const Querier grid{"grid operator", grid_key};

  net::Service dealer{net::DealerNode{street, std::move(dealer_store)}, hub.another()};
  dealer.node().enrol({home_store.public_key()});
  const auto ica = dealer.node().approve(
      grid, {.budget = Epsilon{6}, .aggregators = {utility_store.public_key()}});
  net::accept(home_store, ica);

  net::Service utility{net::AggregatorNode{street, std::move(utility_store), town.categories},
                       hub.another()};
  net::Service home{net::BoxNode{street,
                                 std::move(home_store),
                                 {town.categories, TimeZone{}, [&] { return town[0]; }},
                                 LinearShap{},
                                 {.policy = {.budget = Epsilon{6.73}}, .work_time = 1s}},
                    hub.another()};

  const auto call = net::Call::of(town.categories, ica, grid.ask(ica, Drivers{Epsilon{2}}), 60s);
  net::Service entity{net::EntityNode{street, grid_key, town.categories, call}, hub.another()};
  while (!entity.node().answer()) {
    dealer.step();
    utility.step();
    home.step();
    entity.step(20ms);
  }
  std::cout << *entity.node().answer();
}
