#pragma once
// A whole zone of networked parties in one process, on any transport.

#include <chrono>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <hxai/agreement/querier.hpp>
#include <hxai/net/aggregator_node.hpp>
#include <hxai/net/box_node.hpp>
#include <hxai/net/dealer_node.hpp>
#include <hxai/net/entity_node.hpp>
#include <hxai/net/service.hpp>

#include "support/liar.hpp"
#include "support/scratch.hpp"

/// Each feature's excess over its mean, which is exact for load, after a pause that a test chooses.
struct PausingExplainer {
  std::shared_ptr<std::function<void()>> pause = std::make_shared<std::function<void()>>([] {});

  hxai::Explanation explain(const hxai::Dataset& data) const {
    (*pause)();
    return {data.features.rowwise() - data.features.colwise().mean()};
  }
};

template <hxai::net::Transport T>
class NetworkedZone {
 public:
  template <class N>
  using Running = std::optional<hxai::net::Service<N, T>>;
  using BoxNode = hxai::net::BoxNode<hxai::SqliteLedger, PausingExplainer>;

  NetworkedZone(std::size_t households, std::function<T()> connector, hxai::Clock clock)
      : connect{std::move(connector)}, boxes(households) {
    using namespace hxai;
    around = {{net::create_store(folder / "dealer", net::Role::dealer).public_key(), "street/#"},
              [this](const std::string& line) { log += line + '\n'; },
              std::move(clock)};
    for (std::size_t role = 0; role < 2; ++role) {
      terms.aggregators.push_back(
          net::create_store(aggregator_folder(role), net::Role::aggregator).public_key());
      start_aggregator(role);
    }
    dealer.emplace(net::DealerNode{around_for("dealer"),
                                   net::open_store(folder / "dealer", net::Role::dealer),
                                   {.repeat = std::chrono::seconds{1}}},
                   connect());
    agreement = dealer->node().approve(grid, terms);
    for (std::size_t home = 0; home < households; ++home) {
      const auto store = net::create_store(box_folder(home), net::Role::box);
      net::accept(store, *agreement, around.clock);
      keys.push_back(store.public_key());
      start_box(home);
    }
    dealer->node().enrol(keys);
  }

  /// The oven draws this in kW from 17:00 to 21:00, and nothing otherwise.
  static double oven_kw(std::size_t home) { return 0.31415 + 0.07 * static_cast<double>(home); }

  hxai::Readings readings(std::size_t home) const {
    if (is_unreadable) throw hxai::InputError{"line 3 is cut short"};
    Eigen::MatrixXd kwh = Eigen::MatrixXd::Zero(48, 2);
    for (const Eigen::Index day : {0, 24})
      kwh.block(day + 17, 0, 4, 1).setConstant(scale * oven_kw(home));
    return {categories, kwh};
  }

  /// With that party's own clock.
  hxai::net::Surroundings around_for(const std::string& party) const {
    hxai::net::Surroundings own = around;
    own.clock = [this, party] {
      return around.clock() + (ahead.contains(party) ? ahead.at(party) : std::chrono::seconds{});
    };
    return own;
  }

  std::filesystem::path box_folder(std::size_t home) const {
    return folder / hxai::concat("box", home);
  }
  std::filesystem::path aggregator_folder(std::size_t role) const {
    return folder / hxai::concat("aggregator", role);
  }

  void start_box(std::size_t home) {
    boxes.at(home).emplace(
        BoxNode{
            around_for(hxai::concat("box", home)),
            hxai::net::open_store(box_folder(home), hxai::net::Role::box),
            {categories, hxai::TimeZone{}, [this, home] { return readings(home); }},
            explainer,
            {{.budget = budget, .service = served, .aggregators = terms.aggregators, .delta = 1e-5},
             std::chrono::seconds{1},
             [this](const std::string& note) {
               const std::scoped_lock lock{notes_mutex};
               notes += note + '\n';
             },
             work_bytes,
             parts}},
        connect());
  }

  void start_aggregator(std::size_t role) {
    aggregators.at(role).emplace(
        hxai::net::AggregatorNode{
            around_for(hxai::concat("aggregator", role)),
            hxai::net::open_store(aggregator_folder(role), hxai::net::Role::aggregator), categories,
            parts},
        connect());
  }

  /// With so little noise that a household lost or counted twice would show.
  hxai::net::Call call(hxai::Trust trust, std::uint32_t round = 1,
                       std::chrono::seconds length = std::chrono::seconds{30}) const {
    return hxai::net::Call::of(
        categories, *agreement,
        grid.ask(*agreement, hxai::Drivers{hxai::Epsilon{1000}}, {.trust = trust, .round = round}),
        length, around_for("entity").clock());
  }

  void ask(const hxai::net::Call& asked) {
    entity.emplace(hxai::net::EntityNode{around_for("entity"), grid_key, categories, asked},
                   connect());
  }
  /// In place of that home's box, which must be stopped. The aggregators must know the call.
  std::vector<hxai::net::Packet> lies_of(std::size_t home, Lie lie,
                                         const hxai::net::Call& asked) const {
    using namespace hxai;
    const Liar liar{asked.query,
                    {categories, asked.query},
                    SqliteLedger::open(net::ledger_in(box_folder(home))).signing_key()};
    const net::Postbox postbox{around, liar.key};
    const auto bodies = liar.sealed(lie);
    return {postbox.letter(net::Kind::share, terms.aggregators[0], asked.id(), bodies[0]),
            postbox.letter(net::Kind::share, terms.aggregators[1], asked.id(), bodies[1])};
  }

  /// All that either aggregator has told the dealer of.
  std::set<hxai::PublicKey> reported() {
    std::set<hxai::PublicKey> all;
    for (const auto& [aggregator, refusals] : dealer->node().refusals()) {
      for (const auto& [household, day] : refusals.households) all.insert(household);
    }
    return all;
  }

  const std::optional<hxai::net::Answer>& answer() { return entity->node().answer(); }

  void step() {
    const auto step_if_up = [](auto& party) {
      if (party) party->step();
    };
    step_if_up(dealer);
    step_if_up(entity);
    std::ranges::for_each(aggregators, step_if_up);
    std::ranges::for_each(boxes, step_if_up);
  }

  /// The noise-free answer for the oven, worked out by hand, of the households in an estimate.
  double truth(const hxai::ZoneEstimate& estimate) const {
    double sum = 0;
    for (std::size_t home = 0; home < keys.size(); ++home) {
      if (hxai::has_item(*estimate.members, keys[home])) sum += scale * oven_kw(home) * 20 / 24;
    }
    return sum / static_cast<double>(estimate.members->size());
  }

  template <class Event>
  static std::vector<Event> events_in(const std::filesystem::path& party) {
    auto ledger = hxai::SqliteLedger::open(hxai::net::ledger_in(party));
    std::vector<Event> events;
    for (const auto& entry : entries_of(ledger)) {
      if (const auto* event = std::get_if<Event>(&entry.event)) events.push_back(*event);
    }
    return events;
  }
  std::size_t charges(std::size_t home) const {
    return events_in<hxai::event::Charged>(box_folder(home)).size();
  }

  Scratch folder;
  std::function<T()> connect;
  std::string log;
  std::mutex notes_mutex;
  std::string notes;
  std::map<std::string, std::chrono::seconds> ahead;  ///< How far a party's clock is.
  std::optional<std::size_t> work_bytes;  ///< None, so that a test can reach into the explainer.
  hxai::Epsilon budget{5000};
  std::optional<hxai::Period> served;
  hxai::KnownParts parts;
  double scale = 1;
  bool is_unreadable = false;
  PausingExplainer explainer;
  hxai::Categories categories{"oven", "sauna"};
  hxai::net::Surroundings around{};
  hxai::SigningKey grid_key;
  hxai::Querier grid{"grid operator", grid_key};
  hxai::Terms terms{.budget = hxai::Epsilon{5000},
                    .trusts = {hxai::Trust::local, hxai::Trust::split},
                    .min_cohort = 2};
  std::optional<hxai::Agreement> agreement;
  std::vector<hxai::PublicKey> keys;

  Running<hxai::net::DealerNode<hxai::SqliteLedger>> dealer;
  std::array<Running<hxai::net::AggregatorNode<hxai::SqliteLedger>>, 2> aggregators;
  std::vector<Running<BoxNode>> boxes;
  Running<hxai::net::EntityNode> entity;
};
