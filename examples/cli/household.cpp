#include <filesystem>
#include <iostream>
#include <memory>
#include <optional>
#include <string>

#include <hxai/explain/tree_shap.hpp>
#include <hxai/household/own_report.hpp>
#include <hxai/ledger/statement.hpp>
#include <hxai/page/household_page.hpp>
#include <hxai/pilot/state_folder.hpp>

#include "commands.hpp"
#include "options.hpp"
#include "output_file.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

using namespace hxai;

struct HouseholdCommand {
  ZoneOptions source;
  PeriodOptions days;
  std::string id;
  std::optional<std::string> model;
  std::vector<std::string> can_wait;
  std::string window = "17-21";
  std::optional<std::string> off_peak;
  std::optional<std::string> folder;
  std::optional<std::string> ledger;
  std::optional<std::string> report_file;
  bool json = false;

  std::optional<Statement> statement(const pilot::Zone& zone) const {
    if (ledger) return Statement{id, SqliteLedger::open(*ledger)};
    if (!source.config && !folder) return std::nullopt;
    const auto path =
        folder ? std::filesystem::path{*folder} : pilot::default_state_folder(zone.name);
    if (!folder && !pilot::StateFolder::exists(path)) return std::nullopt;
    const auto state = pilot::StateFolder::open(path, zone);
    if (!state.has_ledger(id)) return std::nullopt;
    return Statement{id, state.ledger(id)};
  }

  int run() const {
    const pilot::Zone zone = source.zone();
    const pilot::Member& member = zone.member(id);
    const auto page_file = report_file ? std::optional{OutputFile{*report_file}} : std::nullopt;
    const auto asked = statement(zone);

    meter::Notes notes;
    const Period period = days.within(member.policy.service.value_or(zone.period));
    const Readings readings =
        member.load(spanning(period, days.reference().value_or(period)), notes);
    print_notes(notes);
    const Model explained = zone.model(model.value_or(Load::name));
    OwnReportOptions options{
        .period = period,
        .prices = zone.cost,
        .explain_cost = explained.name() == Cost::name,
        .peak = Window::parse(window),
        .off_peak = off_peak ? Window::parse(*off_peak) : off_peak_for(Window::parse(window)),
        .reference = days.reference(),
        .currency = zone.currency};
    if (model) options.explain_causes = model == Causes::name;
    if (!can_wait.empty()) options.can_wait = can_wait;
    // Other households may have price columns that this one lacks.
    if (zone.cost && !zone.cost->tariff && readings.context(price_player) == nullptr)
      options.prices.reset();
    const OwnReport report = own_report(readings, TreeShap{}, options);

    const auto unasked =
        concat("No ledger is here yet, so it records no query against your budget of ",
               member.policy.budget, '.');
    if (json) {
      Json document = report;
      document["ledger"] = or_null(asked);
      std::cout << pretty(document, {"findings"}) << '\n';
    } else {
      std::cout << "Household " << id << ". " << report << '\n'
                << (asked ? concat(*asked) : unasked + '\n');
    }
    if (page_file)
      page_file->write(page::household_page(id, report, asked, unasked), /*for_owner_only=*/true);
    return exit_answered;
  }
};

}  // namespace

Run household_command(CLI::App& command) {
  auto household = std::make_shared<HouseholdCommand>();
  household->source.declare(command);
  household->days.declare(command);
  command
      .add_option("--id", household->id, "The household; simulated ones are home1, home2 and so on")
      ->required()
      ->type_name("ID");
  command
      .add_option("--model", household->model,
                  "What is explained (default: load, or causes with one meter)")
      ->check(CLI::IsMember({"load", "cost", "causes"}));
  command
      .add_option("--can-wait", household->can_wait,
                  "The categories that may be moved (default: by their names)")
      ->type_name("NAME");
  command.add_option("--window", household->window, "The peak, in local hours (default 17-21)");
  command.add_option("--off-peak", household->off_peak, "Where use is shifted to (default 23-6)");
  auto* state =
      command
          .add_option("--state", household->folder, "The zone's state folder, if not the default")
          ->type_name("DIR");
  command.add_option("--ledger", household->ledger, "Or the household's own ledger")
      ->excludes(state)
      ->type_name("FILE");
  add_report_option(command, household->report_file);
  command.add_flag("--json", household->json, "Print JSON");
  return [household] { return household->run(); };
}

}  // namespace cli
