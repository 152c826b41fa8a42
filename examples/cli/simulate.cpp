#include <memory>
#include <string>

#include <hxai/study/exports.hpp>

#include "commands.hpp"
#include "options.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

struct SimulateCommand {
  ZoneOptions source;
  std::string folder;

  int run() const {
    hxai::study::write_exports(hxai::study::simulate(source.town()), folder,
                               workers(source.threads, "Writing homes"));
    return exit_answered;
  }
};

}  // namespace

Run simulate_command(CLI::App& command) {
  auto simulated = std::make_shared<SimulateCommand>();
  command.add_option("folder", simulated->folder, "A new folder, for homes/ and conditions.csv")
      ->required()
      ->type_name("DIR");
  simulated->source.declare_town(command, "--households")->required();
  return [simulated] { return simulated->run(); };
}

}  // namespace cli
