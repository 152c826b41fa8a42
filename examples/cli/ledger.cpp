#include <filesystem>
#include <iostream>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <hxai/agreement/statement.hpp>
#include <hxai/pilot/state_folder.hpp>
#include <hxai/pilot/zone_file.hpp>

#include "commands.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

using namespace hxai;

struct LedgerCommand {
  std::optional<std::string> file;
  std::optional<std::string> config;
  std::optional<std::string> folder;
  std::optional<std::string> id;
  bool json = false;

  pilot::StateFolder state() const {
    if (!config && !folder) throw InputError{"name a ledger file, --config FILE or --state DIR"};
    if (!config) return pilot::StateFolder::open(*folder);
    const auto zone = pilot::read_zone_file(*config);
    return pilot::StateFolder::open(
        folder ? std::filesystem::path{*folder} : pilot::default_state_folder(zone.name), zone);
  }

  int run() const {
    std::vector<Statement> statements;
    if (file) {
      statements.emplace_back(printable(*file), SqliteLedger::open(*file));
    } else {
      const auto kept = state();
      for (const auto& household : kept.households()) {
        if (!id || id == household) statements.emplace_back(household, kept.ledger(household));
      }
      if (id && statements.empty()) throw InputError{"no household " + quote(*id) + " is enrolled"};
    }
    if (json) {
      std::cout << pretty(statements) << '\n';
    } else {
      std::cout << join(statements, "\n");
    }
    return exit_answered;
  }
};

}  // namespace

Run ledger_command(CLI::App& command) {
  auto ledger = std::make_shared<LedgerCommand>();
  auto* file =
      command.add_option("file", ledger->file, "One household's ledger")->type_name("FILE");
  command.add_option("--config", ledger->config, "Or a zone file")
      ->excludes(file)
      ->type_name("FILE");
  command.add_option("--state", ledger->folder, "Or a zone's state folder")
      ->excludes(file)
      ->type_name("DIR");
  command.add_option("--id", ledger->id, "Only this household")->excludes(file)->type_name("ID");
  command.add_flag("--json", ledger->json, "Print JSON");
  return [ledger] { return ledger->run(); };
}

}  // namespace cli
