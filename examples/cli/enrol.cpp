#include <filesystem>
#include <iostream>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include <hxai/pilot/state_folder.hpp>
#include <hxai/pilot/zone_file.hpp>

#include "commands.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

using namespace hxai;

struct EnrolCommand {
  std::string config;
  std::optional<std::string> folder;
  pilot::Enrolment told;
  std::vector<std::tuple<std::string, std::string, std::string>> same;

  int run() {
    if (folder && folder->empty()) throw InputError{"--state names no folder"};
    const auto zone = pilot::read_zone_file(config);
    for (const auto& [id, former_zone, former_id] : same) told.same[id] = {former_zone, former_id};
    meter::Notes changes;
    pilot::StateFolder::prepare(
        folder ? std::filesystem::path{*folder} : pilot::default_state_folder(zone.name), zone,
        changes, told);
    print_notes(changes);
    std::cout << counted(zone.size(), "household") << " enrolled, and nothing was charged.\n";
    return exit_answered;
  }
};

}  // namespace

Run enrol_command(CLI::App& command) {
  auto enrol = std::make_shared<EnrolCommand>();
  command.add_option("--config", enrol->config, "The zone file")->required()->type_name("FILE");
  command.add_option("--state", enrol->folder, "The zone's state folder, if not the default")
      ->type_name("DIR");
  command
      .add_option("--carry-on", enrol->told.carry_on,
                  "Households that are recognised from this zone keep their ledgers")
      ->type_name("ZONE");
  command.add_option("--same", enrol->same, "This household keeps that one's ledger")
      ->type_name("ID ZONE FORMER_ID");
  command
      .add_option("--new", enrol->told.new_households,
                  "This is another household, whatever its meters")
      ->type_name("ID");
  return [enrol] { return enrol->run(); };
}

}  // namespace cli
