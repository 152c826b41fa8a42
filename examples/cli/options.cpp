#include <limits>
#include <string>

#include <hxai/pilot/zone_file.hpp>
#include <hxai/study/town.hpp>

#include "options.hpp"
#include "terminal.hpp"

namespace cli {

using namespace hxai;

CLI::Validator whole_number(std::uint64_t least, std::uint64_t most) {
  const auto check = [=](std::string& text) -> std::string {
    const auto value = parse_number<std::uint64_t>(text);
    if (!value || *value < least || *value > most) {
      return concat(quote(text), " is not a whole number from ", least, " to ", most);
    }
    text = std::to_string(*value);
    return {};
  };
  return {check, ""};
}

void add_threads_option(CLI::App& command, unsigned& threads) {
  command.add_option("--threads", threads, "Default: one for each core")
      ->transform(whole_number(1, 1024))
      ->type_name("N");
}

void add_yes_flag(CLI::App& command, bool& yes) {
  command.add_flag("--yes", yes, "On a terminal, pay without asking even for wide intervals");
}

void add_report_option(CLI::App& command, std::optional<std::string>& file) {
  command.add_option("--report", file, "Also write a self-contained page")->type_name("F.html");
}

void ZoneOptions::declare(CLI::App& command) {
  auto* simulated = command.add_option("--simulate", simulate, "A simulated zone of N households")
                        ->transform(whole_number(1, max_cohort))
                        ->type_name("N");
  command.add_option("--config", config, "A zone file of real households")
      ->excludes(simulated)
      ->type_name("FILE");
  command.add_option("--seed", seed, "Of the simulated zone and of a study's noise (default 1)")
      ->transform(whole_number(0, std::numeric_limits<std::uint64_t>::max()))
      ->type_name("S");
  command
      .add_option("--limits", limits, "Draw each home's most epsilon from a range, such as 0.1,15")
      ->delimiter(',')
      ->expected(2)
      ->type_name("E");
  add_threads_option(command, threads);
}

pilot::Zone ZoneOptions::zone(pilot::Reader reader) const {
  if (!config && simulate == 0) throw InputError{"name a zone with --simulate N or --config FILE"};
  auto zone =
      config ? pilot::read_zone_file(*config, reader)
             : study::zone_of(study::simulate({.households = simulate, .seed = seed.value_or(1)}));
  if (!limits.empty())
    study::draw_limits(zone, Epsilon::parse(limits[0]), Epsilon::parse(limits[1]),
                       seed.value_or(1));
  return zone;
}

void ZoneOptions::check_files(const pilot::Zone& zone) const {
  if (config)
    print_notes(pilot::check_readings(zone, workers(threads, "Checking files"), note_detail()));
}

void ZoneOptions::declare_all_notes(CLI::App& command) {
  command.add_flag("--all-notes", all_notes,
                   "Print each household's notes, not a line for each kind");
}

void PeriodOptions::declare(CLI::App& command) {
  command.add_option("--from", from, "First day (default: the zone's)")->type_name("YYYY-MM-DD");
  command.add_option("--to", to, "Last day (default: the zone's)")->type_name("YYYY-MM-DD");
}

Period PeriodOptions::within(const Period& whole) const {
  return {from ? parse_day(*from) : whole.from(), to ? parse_day(*to) : whole.to()};
}

void QueryOptions::declare(CLI::App& command) {
  command.add_option("--query", kind, join(names_of(QueryKind{})) + " (default drivers)")
      ->type_name("KIND");
  command.add_option("--model", model,
                     "What a home's model predicts: " + join(names_of(ModelKind{})));
  days.declare(command);
  command.add_option("--window", window, "Local hours for drivers (default 17-21)");
  command.add_option("--step", step, "For profile and appliance, such as 3h (default 1h)");
  command.add_option("--horizon", horizon, "Steps ahead, for a forecast (default 1)")
      ->transform(whole_number(1, 168));
  command.add_option("--lags", lags, "Steps that a forecast looks back (default 6)")
      ->transform(whole_number(1, 48));
  command
      .add_option("--cap", cap,
                  "For drivers and appliance (default: the zone's, or auto if it has none)")
      ->type_name("KW|auto");
  command
      .add_option("--category", categories, "The appliance; or one to report apart from the rest")
      ->type_name("NAME");
}

Question QueryOptions::question(const pilot::Zone& zone, const std::string& epsilon) const {
  const Epsilon cost = Epsilon::parse(epsilon);
  const auto asked = parse_enum<QueryKind>("query", kind);
  const auto only_for = [&](const char* option, bool given,
                            std::initializer_list<QueryKind> kinds) {
    if (given && !contains(kinds, asked))
      throw InputError{concat(option, " does not apply to ", kind, " queries")};
  };
  using enum QueryKind;
  only_for("--window", window.has_value(), {drivers});
  only_for("--cap", cap.has_value(), {drivers, appliance});
  only_for("--step", step.has_value(), {profile, appliance});
  only_for("--category", !categories.empty(), {importance, drivers, appliance});

  const auto limit = cap && cap != "auto" ? parse_number<double>(*cap) : zone.cap;
  if (!limit) throw InputError{"--cap takes a number such as 0.5, or auto, not " + quote(*cap)};
  const auto minutes = parse_minutes(step.value_or("1h"));
  if (asked == importance) return Importance{cost};
  if (asked == profile) return Profile{cost, minutes};
  if (asked == drivers) return Drivers{cost, Window::parse(window.value_or("17-21")), *limit};
  if (categories.size() != 1) throw InputError{"an appliance query needs one --category"};
  return Appliance{cost, categories.front(), minutes, *limit};
}

Scope QueryOptions::scope(const pilot::Zone& zone, const Question& question,
                          const std::string& trust) const {
  Scope scope = zone.scope(categories);
  if (is_by_time(question)) scope.categories.clear();
  scope.period = days.within(zone.period);
  scope.trust = parse_enum<Trust>("trust model", trust);
  scope.model = zone.model(parse_enum<ModelKind>("model", model));
  if (auto* forecast = std::get_if<Forecast>(&scope.model)) {
    forecast->horizon = horizon.value_or(forecast->horizon);
    forecast->lags = lags.value_or(forecast->lags);
  } else if (horizon || lags) {
    throw InputError{"--horizon and --lags need --model forecast"};
  }
  return scope;
}

}  // namespace cli
