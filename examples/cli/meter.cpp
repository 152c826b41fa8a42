#include <filesystem>
#include <iostream>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <hxai/core/window.hpp>
#include <hxai/meter/file.hpp>

#include "commands.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

using namespace hxai;

struct MeterCommand {
  std::vector<std::string> files;
  meter::Settings settings;
  std::optional<std::string> unit;
  std::optional<std::string> kind;
  std::optional<std::string> timezone;
  std::optional<std::string> dates;
  std::optional<std::string> decimal;
  std::vector<std::pair<std::string, std::string>> units;
  std::vector<std::pair<std::string, std::string>> kinds;
  std::string step = "1h";
  std::string longest_gap = "24h";

  int run() {
    if (unit) settings.unit = parse_enum<meter::Unit>("unit", *unit);
    if (kind) settings.kind = parse_enum<meter::Kind>("kind", *kind);
    if (timezone) settings.time_zone = iana_time_zone(*timezone);
    if (dates) settings.dates = parse_enum<meter::DateOrder>("order of dates", *dates);
    if (decimal) settings.decimal = parse_enum<meter::DecimalMark>("decimal mark", *decimal);
    for (const auto& [column, name] : units)
      settings.units[column] = parse_enum<meter::Unit>("unit", name);
    for (const auto& [column, name] : kinds)
      settings.kinds[column] = parse_enum<meter::Kind>("kind", name);
    settings.resampling = {parse_minutes(step), parse_minutes(longest_gap)};

    const auto series =
        meter::read(std::vector<std::filesystem::path>(files.begin(), files.end()), settings);
    print_notes(series.notes);
    std::cout << series;
    return exit_answered;
  }
};

}  // namespace

Run meter_command(CLI::App& command) {
  auto meter = std::make_shared<MeterCommand>();
  const auto each = [&](const std::string& name, auto& values, const std::string& help) {
    return command.add_option(name, values, help + "; repeatable")->allow_extra_args(false);
  };
  command.add_option("file", meter->files, "One home's CSV files")->required()->type_name("FILE");
  command.add_option("--unit", meter->unit, "W, kW, Wh or kWh, if the header does not say");
  command.add_option("--kind", meter->kind, "interval, held or counter");
  command.add_option("--timezone", meter->timezone,
                     "Of times without an offset, such as Europe/Oslo");
  command.add_option("--dates", meter->dates, "dmy or mdy, if the dates do not show which");
  command.add_option("--decimal", meter->decimal,
                     "point or comma, if the numbers do not show which");
  command.add_option("--encoding", meter->settings.encoding,
                     "Such as windows-1252 (default UTF-8)");
  command.add_option("--step", meter->step, "Of the result, such as 15min (default 1h)");
  command.add_option("--longest-gap", meter->longest_gap, "That a held value lasts (default 24h)");
  each("--column", meter->settings.columns, "Read only this load")->type_name("NAME");
  each("--context", meter->settings.context, "Keep this column in its own unit")->type_name("NAME");
  each("--units", meter->units, "One column's unit")->type_name("NAME UNIT");
  each("--kinds", meter->kinds, "One column's kind")->type_name("NAME KIND");
  return [meter] { return meter->run(); };
}

}  // namespace cli
