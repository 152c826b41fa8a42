#include <limits>
#include <ranges>
#include <string>

#include <hxai/meter/hours_file.hpp>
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
  command.add_option("--config", config, "A zone file of real households")
      ->excludes(declare_town(command, "--simulate"))
      ->type_name("FILE");
  command
      .add_option("--limits", limits, "Draw each home's most epsilon from a range, such as 0.1,15")
      ->delimiter(',')
      ->expected(2)
      ->type_name("E");
}

CLI::Option* ZoneOptions::declare_town(CLI::App& command, const std::string& size_flag) {
  auto* simulated = command.add_option(size_flag, simulate, "A simulated zone of N households")
                        ->transform(whole_number(1, max_cohort))
                        ->type_name("N");
  command.add_option("--seed", seed, "Of the simulated zone and of a study's noise (default 1)")
      ->transform(whole_number(0, std::numeric_limits<std::uint64_t>::max()))
      ->type_name("S");
  command
      .add_option("--whole-house", whole_house, "The share of simulated homes that have one meter")
      ->needs(simulated)
      ->type_name("X");
  command.add_option("--days", simulated_days, "That are simulated, up to 2024-05-26 (default 28)")
      ->transform(whole_number(1, 3650))
      ->needs(simulated)
      ->type_name("N");
  add_threads_option(command, threads);
  return simulated;
}

study::TownOptions ZoneOptions::town() const {
  study::TownOptions options{
      .households = simulate, .seed = seed.value_or(1), .whole_house = whole_house.value_or(0)};
  if (simulated_days)
    options.period = {options.period.to() - std::chrono::days{*simulated_days - 1},
                      options.period.to()};
  return options;
}

pilot::Zone ZoneOptions::zone(pilot::Reader reader) const {
  if (!config && simulate == 0) throw InputError{"name a zone with --simulate N or --config FILE"};
  auto zone =
      config ? pilot::read_zone_file(*config, reader) : study::zone_of(study::simulate(town()));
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
  command
      .add_option("--reference", reference_days,
                  "The days that the model is fitted on and compares with (default: the same)")
      ->delimiter(',')
      ->expected(1, 2)
      ->type_name("FROM,TO");
}

std::optional<Period> PeriodOptions::reference() const {
  if (reference_days.empty()) return std::nullopt;
  if (reference_days.size() != 2)
    throw InputError{"--reference takes two days, as in 2024-01-01,2024-12-31"};
  return at_place("--reference", [&] {
    return Period{csv::trimmed(reference_days[0]), csv::trimmed(reference_days[1])};
  });
}

void HoursOptions::declare(CLI::App& command) {
  auto* listed =
      command.add_option("--hours", file, "A CSV file of interval starts, in place of a window")
          ->excludes("--window")
          ->type_name("FILE");
  auto* load = command
                   .add_option("--substation", substation,
                               "Or a CSV file of load, whose highest hours are taken")
                   ->excludes("--window")
                   ->excludes(listed)
                   ->type_name("FILE");
  command.add_option("--highest", highest, "How many of them (default 10)")
      ->transform(whole_number(1, 100'000))
      ->needs(load)
      ->type_name("N");
  command.add_option("--substation-column", column, "Its column of load, if it has several")
      ->needs(load)
      ->type_name("NAME");
}

Hours HoursOptions::hours(const TimeZone& clock, const Period& period,
                          const std::optional<std::string>& step) const {
  const auto length = step ? std::optional{parse_minutes(*step)} : std::nullopt;
  if (file) return meter::read_hours(*file, clock, length);
  meter::Notes notes;
  Hours picked = meter::highest_hours(
      *substation, clock, period, {highest, column, length.value_or(std::chrono::hours{1})}, notes);
  const auto runs = picked.written();
  notes.push_back("the highest are " + join(runs | std::views::take(20)) +
                  (runs.size() > 20 ? " and more, which --json lists" : ""));
  print_notes(notes);
  return picked;
}

Period PeriodOptions::within(const Period& whole) const {
  return {from ? parse_day(*from) : whole.from(), to ? parse_day(*to) : whole.to()};
}

double parse_delta(const std::string& text) {
  return at_place(quote(text), [&] {
    const auto delta = number_in<double>(text);
    check_declared_delta(delta);
    return delta;
  });
}

void add_series_options(CLI::App& command, std::optional<std::uint32_t>& answers, double& delta) {
  command.add_option("--series", answers, "For one of N answers that cost --epsilon together")
      ->transform(whole_number(1, max_series_answers))
      ->type_name("N");
  const auto take = [&](const std::string& text) {
    delta = parse_delta(text);
    answers = answers.value_or(1);
  };
  command
      .add_option_function<std::string>("--delta", take,
                                        "The most that they cost besides (default 1e-8)")
      ->type_name("D");
}

void SeriesOptions::declare(CLI::App& command) {
  auto* repeated =
      command
          .add_option("--every", every,
                      "An answer for each day, week or month of the period, for --epsilon in all")
          ->excludes("--hours")
          ->excludes("--substation")
          ->type_name("day|week|month");
  command
      .add_option("--delta", delta,
                  "The most that the series costs besides (default 1e-8 where that is allowed)")
      ->needs(repeated)
      ->type_name("D");
  command
      .add_option("--wait", wait,
                  "Days for readings to arrive after a period has ended (default 2)")
      ->transform(whole_number(0, 366))
      ->needs(repeated)
      ->type_name("N");
}

std::optional<Repetition> SeriesOptions::repetition() const {
  if (!every) return std::nullopt;
  return Repetition{parse_enum<Every>("--every", *every),
                    delta ? std::optional{parse_delta(*delta)} : std::nullopt,
                    std::chrono::days{wait}};
}

void QueryOptions::declare(CLI::App& command) {
  command
      .add_option("--query", kind,
                  join(names_among<Question>(LibraryParts{})) + " (default drivers)")
      ->type_name("KIND");
  command.add_option("--model", model,
                     "What a home's model predicts: " + join(names_among<Model>(LibraryParts{})));
  days.declare(command);
  command.add_option("--window", window,
                     "Local hours for drivers, peak and prevalence (default 17-21)");
  chosen.declare(command);
  auto* passed =
      command
          .add_option("--threshold", threshold,
                      "For prevalence: count homes where a label passes this, such as 50W")
          ->type_name("POWER");
  command.add_option("--direction", direction, "In which it does: " + join(names_of(Direction{})))
      ->needs(passed);
  command.add_option("--step", step,
                     "Of profile, appliance and chosen hours, such as 3h (default 1h)");
  command.add_option("--horizon", horizon, "Steps ahead, for a forecast (default 1)")
      ->transform(whole_number(1, 168));
  command.add_option("--lags", lags, "Steps that a forecast looks back (default 6)")
      ->transform(whole_number(1, 48));
  command
      .add_option("--cap", cap,
                  "On one home (default: the zone's; auto if it has none, and for peak, chosen "
                  "hours and causes)")
      ->type_name("KW|auto");
  command
      .add_option("--category", categories,
                  "The appliance, what causes explains, or one to report apart")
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
  check(chosen.file ? "--hours" : "--substation", chosen.are_given(),
        usual.facts().when.has_value());
  check("--threshold", threshold.has_value(), kind == Prevalence::name);
  check("--step", step && !chosen.are_given(), given.has("step_minutes"));
  check("--category", !categories.empty(),
        given.has("categories") || usual.is_by_player() || model_in(zone) == Causes::name);
  const auto limit = cap && cap != "auto" ? parse_number<double>(*cap) : zone.cap;
  if (!limit) throw InputError{"--cap takes a number such as 0.5, or auto, not " + quote(*cap)};

  if (window) given.set("window", to_string(Window::parse(*window)));
  if (step && !chosen.are_given()) given.set("step_minutes", parse_minutes(*step).count());
  if (chosen.are_given())
    given.set("hours", chosen.hours(zone.time_zone, days.within(zone.period), step).written());
  if (threshold)
    given.set("threshold", at_place("--threshold", [&] { return parse_power(*threshold); }));
  if (direction) given.set("direction", *direction);
  if (given.has("categories")) {
    if (categories.size() != 1) throw InputError{"the " + kind + " query needs one --category"};
    given.set("categories", categories);
  }
  Question question = zone.parts.read<Question>(kind, given).at(cost);
  const bool is_declared =
      (cap && cap != "auto") || pilot::Zone::is_cap_for(question, model_in(zone));
  if (question.has_cap()) question.cap = is_declared ? *limit : std::max(*limit, Peak{}.cap);
  return question;
}

Scope QueryOptions::scope(const pilot::Zone& zone, const Question& question,
                          const std::string& trust) const {
  Scope scope = zone.scope(categories);

  scope.period = days.within(zone.period);
  scope.trust = parse_enum<Trust>("trust model", trust);
  scope.reference = days.reference();
  const std::string name = model_in(zone);
  // A series' model must not change as its files grow, so it goes by the first period.
  const auto repetition = series.repetition();
  const Period fitted = scope.reference.value_or(
      repetition ? Schedule{repetition->every, *scope.period}[0] : *scope.period);
  Parameters given = zone.model(name, fitted).parameters();
  const bool is_of_one = given.has("category") && !categories.empty();
  if (is_of_one && categories.size() > 1)
    throw InputError{"the " + name + " model explains one --category"};
  if (is_of_one) given.set("category", categories.front());
  if ((horizon || lags) && !given.has("horizon"))
    throw InputError{"--horizon and --lags need --model forecast"};
  if (horizon) given.set("horizon", *horizon);
  if (lags) given.set("lags", *lags);
  scope.model = zone.parts.read<Model>(name, given);
  if (!question.is_by_player() || is_of_one ||
      (categories.empty() && !scope.model.facts().has_categories))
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
