#pragma once
// The ZONE and QUERY options that subcommands share.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>

#include <hxai/pilot/zone_file.hpp>
#include <hxai/query/query.hpp>
#include <hxai/query/series.hpp>
#include <hxai/study/town.hpp>

namespace cli {

/// Takes only decimal digits: CLI11 alone would read "-1" as a huge number and "010" as 8.
CLI::Validator whole_number(std::uint64_t least, std::uint64_t most);

void add_threads_option(CLI::App& command, unsigned& threads);

void add_yes_flag(CLI::App& command, bool& yes);
void add_report_option(CLI::App& command, std::optional<std::string>& file);

struct ZoneOptions {
  std::size_t simulate = 0;
  std::optional<std::string> config;
  std::optional<std::uint64_t> seed;
  std::optional<double> whole_house;
  std::optional<int> simulated_days;
  std::vector<std::string> limits;
  unsigned threads = 0;
  bool all_notes = false;

  void declare(CLI::App& command);
  /// Only those of a simulated zone. It returns the option for its size.
  CLI::Option* declare_town(CLI::App& command, const std::string& size_flag);
  hxai::pilot::Zone zone(hxai::pilot::Reader reader = hxai::pilot::Reader::pilot) const;
  hxai::study::TownOptions town() const;
  hxai::pilot::NoteDetail note_detail() const {
    return all_notes ? hxai::pilot::NoteDetail::all : hxai::pilot::NoteDetail::by_kind;
  }
  void declare_all_notes(CLI::App& command);
  /// Loads every real file once, and prints what its owner should know.
  void check_files(const hxai::pilot::Zone& zone) const;
};

struct PeriodOptions {
  std::optional<std::string> from;
  std::optional<std::string> to;
  std::vector<std::string> reference_days;

  void declare(CLI::App& command);
  /// What is not given comes from `whole`.
  hxai::Period within(const hxai::Period& whole) const;
  std::optional<hxai::Period> reference() const;
};

struct HoursOptions {
  std::optional<std::string> file;
  std::optional<std::string> substation;
  std::optional<std::string> column;
  std::size_t highest = 10;

  void declare(CLI::App& command);
  bool are_given() const { return file || substation; }
  hxai::Hours hours(const hxai::TimeZone& clock, const hxai::Period& period,
                    const std::optional<std::string>& step) const;
};

/// Takes what people mean as a delta.
double parse_delta(const std::string& text);

/// For `plan` and `study`, which need only the number of answers.
void add_series_options(CLI::App& command, std::optional<std::uint32_t>& answers, double& delta);

struct SeriesOptions {
  std::optional<std::string> every;
  std::optional<std::string> delta;
  std::chrono::days::rep wait = hxai::Repetition{}.wait.count();

  void declare(CLI::App& command);
  std::optional<hxai::Repetition> repetition() const;
};

struct QueryOptions {
  static constexpr const char* default_epsilon = "2";

  std::string kind = "drivers";
  std::optional<std::string> model;
  PeriodOptions days;
  HoursOptions chosen;
  SeriesOptions series;  ///< Declared by those that can ask one.
  std::optional<std::string> threshold;
  std::optional<std::string> direction;
  std::optional<std::string> window;
  std::optional<std::string> step;
  std::optional<std::string> cap;
  std::optional<int> horizon;
  std::optional<int> lags;
  std::vector<std::string> categories;

  void declare(CLI::App& command);
  std::string model_in(const hxai::pilot::Zone& zone) const {
    return model.value_or(zone.default_model);
  }

  /// Whether the cap is to be sized. If so, the question's own holds where that is not worth it.
  bool sizes_cap(const hxai::pilot::Zone& zone, const hxai::Question& question) const {
    return cap ? cap == "auto"
               : zone.sizes_cap || !hxai::pilot::Zone::is_cap_for(question, model_in(zone));
  }
  hxai::Question question(const hxai::pilot::Zone& zone, const std::string& epsilon) const;
  hxai::Scope scope(const hxai::pilot::Zone& zone, const hxai::Question& question,
                    const std::string& trust) const;
};

/// How the cost of a query is shared out, in a pilot and on a network alike.
struct RoundOptions {
  std::uint32_t round = 1;
  std::string allocation = "uniform";
  std::string weighting_name = "plain";
  std::optional<std::string> published;
  std::optional<double> accuracy;
  double incentive = 0;

  void declare(CLI::App& command);
  hxai::Weighting weighting() const {
    return hxai::parse_enum<hxai::Weighting>("weighting", weighting_name);
  }
  /// A bid is for so many households.
  hxai::Scope applied(hxai::Scope scope, const hxai::pilot::Zone& zone,
                      const hxai::Question& question, std::size_t households) const;
};

}  // namespace cli
