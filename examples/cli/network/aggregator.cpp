#include <hxai/net/aggregator_node.hpp>

#include "../options.hpp"
#include "common.hpp"

namespace cli {
namespace {

using namespace hxai;

class AggregatorCommand : public PartyCommand {
 public:
  explicit AggregatorCommand(CLI::App& command) : PartyCommand{command, net::Role::aggregator} {
    auto& running = add_main([this] {
      const pilot::Zone zone = source_.zone(pilot::Reader::outsider);
      return serve(net::AggregatorNode{network_.surroundings(zone.name), store(), zone.categories},
                   network_);
    });
    source_.declare(running);
    network_.declare_with_dealer(running);
  }

 private:
  ZoneOptions source_;
  NetworkOptions network_;
};

}  // namespace

Run aggregator_command(CLI::App& command) { return party_command<AggregatorCommand>(command); }

}  // namespace cli
