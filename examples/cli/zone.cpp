#include <cstdint>
#include <filesystem>
#include <iostream>
#include <memory>
#include <optional>
#include <string>

#include <hxai/pilot/published.hpp>
#include <hxai/pilot/recall.hpp>
#include <hxai/pilot/run.hpp>
#include <hxai/pilot/state_folder.hpp>
#include <hxai/study/town.hpp>

#include "commands.hpp"
#include "options.hpp"
#include "output_file.hpp"
#include "report/zone_page.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

using namespace hxai;

struct ZoneCommand {
  ZoneOptions source;
  QueryOptions asked;
  std::optional<std::string> epsilon;
  std::string trust = "local";
  std::optional<std::string> folder;
  std::string allocation = "uniform";
  std::string weighting = "plain";
  std::optional<std::string> published;
  std::optional<std::string> report_file;
  std::optional<std::string> profile_epsilon;
  std::optional<double> accuracy;
  double incentive = 0;
  std::uint32_t round = 1;
  bool dry_run = false;
  bool yes = false;
  bool json = false;

  Scope scope_for(const pilot::Zone& zone, const Question& question) const {
    Scope scope = asked.scope(zone, question, trust);
    scope.round = round;
    const auto method = parse_enum<Allocation>("allocation", allocation);
    scope.floor = floor_for(method, zone.limits(), epsilon_of(question));
    if (accuracy)
      scope.bid = Bid{.households = zone.size(), .accuracy = *accuracy, .incentive = incentive};
    if (published.has_value() != (method == Allocation::categories)) {
      throw InputError{"--allocation categories and --published go together"};
    }
    // Asked of nobody: a malformed query must fail before any state is made.
    const auto drafter = pilot::Operator::for_zone(zone.name);
    if (published)
      scope.allotments = pilot::allot_from_file(*published, zone, drafter.ask(question, scope));
    static_cast<void>(Layout{zone.categories, drafter.ask(question, scope)});
    return scope;
  }

  void check_flags() const {
    if (source.config && !epsilon) throw InputError{"real households need --epsilon"};
    if (source.config && (source.seed || !source.limits.empty())) {
      throw InputError{"--seed and --limits are for simulated zones"};
    }
    if (folder && folder->empty()) throw InputError{"--state names no folder"};
  }

  int show(const pilot::Preview& preview) const {
    print_notes(preview.notes);
    print_result(preview, json);
    return preview.prospect ? exit_answered : exit_denied;
  }

  int run() const {
    check_flags();
    pilot::Zone zone = source.zone();
    const Question question = asked.question(zone, epsilon.value_or(QueryOptions::default_epsilon));
    const Scope scope = scope_for(zone, question);
    zone.days = scope.period;
    const pilot::AskOptions options{parse_enum<Weighting>("weighting", weighting),
                                    workers(source.threads, "Asking households"),
                                    asked.sizes_cap(zone), source.note_detail()};
    if (profile_epsilon) check_query_epsilon(Epsilon::parse(*profile_epsilon));
    if (report_file) static_cast<void>(OutputFile{*report_file});
    source.check_files(zone);

    const auto with = [&](const auto& state) {
      return ask(zone, state, state.asker().ask(question, scope), options);
    };
    const auto preview_in = [&](const auto& state) {
      return pilot::preview(zone, state, state.asker().ask(question, scope), options);
    };
    if (!source.config && !folder) {
      return dry_run ? show(preview_in(pilot::NoState{zone})) : with(pilot::NoState{zone});
    }
    const auto path =
        folder ? std::filesystem::path{*folder} : pilot::default_state_folder(zone.name);
    const pilot::Enrolment as_known{.workers = {source.threads}};
    if (dry_run || (!yes && is_interactive())) {
      pilot::StateFolder::check(path, zone, as_known);
      const auto preview = pilot::StateFolder::exists(path)
                               ? preview_in(pilot::StateFolder::open(path, zone))
                               : preview_in(pilot::NoState{zone});
      if (dry_run) return show(preview);
      if (preview.tally.charged > 0 && !is_confirmed(*preview.prospect, preview.tally.most_cost))
        return exit_denied;
    }
    meter::Notes created;
    const auto state = pilot::StateFolder::prepare(path, zone, created, as_known);
    print_notes(created);
    return with(state);
  }

  template <pilot::State S>
  int ask(const pilot::Zone& zone, const S& state, const Query& query,
          const pilot::AskOptions& options) const {
    const auto answer = pilot::ask(zone, state, query, options);
    print_notes(answer.notes);
    if (answer.estimate || json) print_result(answer, json);
    if (!answer.estimate) {
      std::cerr << "hxai: the query was denied"
                << (answer.tally.charged == 0 ? ", and nothing was charged.\n" : ".\n")
                << answer.tally;
      return exit_denied;
    }
    if (!source.config && !json && query.kind() == QueryKind::drivers && !asked.window &&
        kind_of(query.scope().model) == ModelKind::load) {
      std::cout << "The simulator's true peak driver is the " << study::Town::peak_driver << ".\n";
    }
    if (report_file) {
      OutputFile{*report_file}.write(zone_page({*answer.estimate, concat(answer.tally)},
                                               profile_beside(zone, state, query, answer.tally)));
    }
    return exit_answered;
  }

  /// Real households pay for it only if --profile-epsilon says so.
  template <pilot::State S>
  std::optional<Published> profile_beside(const pilot::Zone& zone, const S& state,
                                          const Query& query, const pilot::Tally& tally) const {
    if (query.kind() == QueryKind::profile) return std::nullopt;
    const auto profile_at = [&](Epsilon cost) {
      Scope scope = zone.scope();
      scope.categories.clear();
      scope.period = query.scope().period;
      scope.trust = query.trust();
      // Local noise would drown single hours.
      return state.asker().ask(
          Profile{cost, std::chrono::hours{query.trust() == Trust::split ? 1 : 3}}, scope);
    };
    std::optional<Query> profile;
    if (profile_epsilon) {
      profile = profile_at(Epsilon::parse(*profile_epsilon));
    } else if (source.config || folder) {
      profile = pilot::recall(zone, state, QueryKind::profile, *query.scope().period);
    } else if (*tally.least_left >= min_query_epsilon) {
      profile = profile_at(std::min(query.epsilon(), *tally.least_left));
    }
    if (!profile) {
      print_notes({"the report has no time-of-day profile; --profile-epsilon pays for one"});
      return std::nullopt;
    }
    auto answer = pilot::ask(zone, state, *profile,
                             {.workers = workers(source.threads, "Asking for the profile")});
    print_notes(answer.notes);
    std::cerr << "note: for the report's time-of-day profile:\n" << answer.tally;
    if (!answer.estimate) return std::nullopt;
    // A simulated zone keeps no ledger, so its second tally does not know of the first.
    if (!source.config && !folder)
      answer.tally.least_left = *tally.least_left - answer.tally.most_cost;
    return Published{*answer.estimate, concat(answer.tally)};
  }
};

}  // namespace

Run zone_command(CLI::App& command) {
  auto zone = std::make_shared<ZoneCommand>();
  zone->source.declare(command);
  zone->source.declare_all_notes(command);
  zone->asked.declare(command);
  command
      .add_option("--epsilon", zone->epsilon, "What each household pays (default 2 if simulated)")
      ->type_name("E");
  command.add_option("--trust", zone->trust, "Who adds the noise: " + join(names_of(Trust{})));
  command
      .add_option("--state", zone->folder, "Keys and ledgers (default $XDG_STATE_HOME/hxai/ZONE)")
      ->type_name("DIR");
  command.add_option("--round", zone->round, "A new round has new noise, and is charged again")
      ->transform(whole_number(1, UINT32_MAX))
      ->type_name("N");
  command.add_option("--allocation", zone->allocation, join(names_of(Allocation{})));
  command.add_option("--published", zone->published, "An earlier --json answer to allocate by")
      ->type_name("FILE");
  command.add_option("--weighting", zone->weighting, join(names_of(Weighting{})));
  auto* bid = command
                  .add_option("--accuracy", zone->accuracy,
                              "Negotiate for this 95% half-width, up to --epsilon")
                  ->type_name("H");
  command
      .add_option("--incentive", zone->incentive, "The most to pay a household in that negotiation")
      ->needs(bid)
      ->type_name("X");
  add_report_option(command, zone->report_file);
  command
      .add_option("--profile-epsilon", zone->profile_epsilon,
                  "Also pay this for the report's time-of-day profile")
      ->needs("--report")
      ->type_name("E");
  command.add_flag("--dry-run", zone->dry_run, "Show cost, budget left and interval width only")
      ->excludes("--report");
  add_yes_flag(command, zone->yes);
  command.add_flag("--json", zone->json, "Print JSON");
  return [zone] { return zone->run(); };
}

}  // namespace cli
