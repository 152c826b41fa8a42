#include <limits>
#include <string>

#include <hxai/pilot/published.hpp>
#include <hxai/pilot/state.hpp>
#include <hxai/pilot/zone_file.hpp>
#include <hxai/study/town_zone.hpp>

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
  command
      .add_option("--query", kind,
                  join(names_among<Question>(LibraryParts{})) + " (default drivers)")
      ->type_name("KIND");
  command.add_option("--model", model,
                     "What a home's model predicts: " + join(names_among<Model>(LibraryParts{})));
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
  const auto usual = zone.parts.usual<Question>("query", kind);
  Parameters given = usual.parameters();
  const auto check = [&](const char* option, bool is_given, bool applies) {
    if (is_given && !applies)
      throw InputError{concat(option, " does not apply to ", kind, " queries")};
  };
  check("--window", window.has_value(), given.has("window"));
  check("--cap", cap.has_value(), usual.has_cap());
  check("--step", step.has_value(), given.has("step_minutes"));
  check("--category", !categories.empty(), given.has("categories") || usual.is_by_player());
  const auto limit = cap && cap != "auto" ? parse_number<double>(*cap) : zone.cap;
  if (!limit) throw InputError{"--cap takes a number such as 0.5, or auto, not " + quote(*cap)};

  if (window) given.set("window", to_string(Window::parse(*window)));
  if (step) given.set("step_minutes", parse_minutes(*step).count());
  if (given.has("categories")) {
    if (categories.size() != 1) throw InputError{"the " + kind + " query needs one --category"};
    given.set("categories", categories);
  }
  Question question = zone.parts.read<Question>(kind, given).at(cost);
  if (question.has_cap()) question.cap = *limit;
  return question;
}

Scope QueryOptions::scope(const pilot::Zone& zone, const Question& question,
                          const std::string& trust) const {
  Scope scope = zone.scope(categories);

  scope.period = days.within(zone.period);
  scope.trust = parse_enum<Trust>("trust model", trust);
  Parameters given = zone.model(model).parameters();
  if ((horizon || lags) && !given.has("horizon"))
    throw InputError{"--horizon and --lags need --model forecast"};
  if (horizon) given.set("horizon", *horizon);
  if (lags) given.set("lags", *lags);
  scope.model = zone.parts.read<Model>(model, given);
  if (!question.is_by_player() || (categories.empty() && !scope.model.facts().has_categories))
    scope.categories.clear();
  return scope;
}

void RoundOptions::declare(CLI::App& command) {
  command.add_option("--round", round, "A new round has new noise, and is charged again")
      ->transform(whole_number(1, UINT32_MAX))
      ->type_name("N");
  command.add_option("--allocation", allocation, join(names_of(Allocation{})));
  command.add_option("--published", published, "An earlier --json answer to allocate by")
      ->type_name("FILE");
  command.add_option("--weighting", weighting_name, join(names_of(Weighting{})));
  auto* bid =
      command
          .add_option("--accuracy", accuracy, "Negotiate for this 95% half-width, up to --epsilon")
          ->type_name("H");
  command.add_option("--incentive", incentive, "The most to pay a household in that negotiation")
      ->needs(bid)
      ->type_name("X");
}

Scope RoundOptions::applied(Scope scope, const pilot::Zone& zone, const Question& question,
                            std::size_t households) const {
  const auto method = parse_enum<Allocation>("allocation", allocation);
  if (method == Allocation::negotiated && zone.size() == 0)
    throw InputError{"--allocation negotiated needs the households' limits in the zone file"};
  if (published.has_value() != (method == Allocation::categories))
    throw InputError{"--allocation categories and --published go together"};
  scope.round = round;
  scope.floor = floor_for(method, zone.limits(), question.epsilon);
  if (accuracy)
    scope.bid = Bid{.households = households, .accuracy = *accuracy, .incentive = incentive};

  // Asked of nobody: a malformed query must fail before any state is made.
  const auto drafter = pilot::PilotEntity::for_zone(zone.name);
  if (published)
    scope.allotments = pilot::allot_from_file(*published, zone, drafter.ask(question, scope));
  static_cast<void>(Layout{zone.categories, drafter.ask(question, scope)});
  return scope;
}

}  // namespace cli
