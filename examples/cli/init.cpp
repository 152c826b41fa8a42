#include <iostream>
#include <memory>
#include <optional>
#include <string>

#include <hxai/pilot/draft.hpp>

#include "commands.hpp"
#include "meter_options.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

using namespace hxai;

struct InitCommand {
  std::string folder;
  std::optional<std::string> timezone;
  MeterOptions named;
  std::optional<std::string> context;
  std::optional<std::string> from;
  std::optional<std::string> to;

  int run() const {
    pilot::DraftOptions options;
    if (timezone) options.time_zone = iana_time_zone(*timezone);
    options.settings = named.given;
    options.context = context;
    if (from) options.period = Period{*from, *to};
    const auto draft = pilot::draft_zone(folder, options);
    std::cout << pretty(draft.zone_file, {"zone", "timezone", "period", "budget", "delta", "cap_kw",
                                          "meters", "context"})
              << '\n';
    print_notes(draft.notes);
    return exit_answered;
  }
};

}  // namespace

Run init_command(CLI::App& command) {
  auto init = std::make_shared<InitCommand>();
  command.add_option("folder", init->folder, "A CSV file, or a folder of them, for each home")
      ->required()
      ->type_name("DIR");
  command.add_option("--timezone", init->timezone, "The zone's clock, such as Europe/Oslo");
  command.add_option("--context", init->context, "A CSV file of the zone's weather or prices")
      ->check(CLI::ExistingFile.description(""))
      ->type_name("FILE");
  init->named.declare(command, "--file-timezone");
  auto* from =
      command.add_option("--from", init->from, "First day of service")->type_name("YYYY-MM-DD");
  from->needs(
      command.add_option("--to", init->to, "Last day")->type_name("YYYY-MM-DD")->needs(from));
  return [init] { return init->run(); };
}

}  // namespace cli
