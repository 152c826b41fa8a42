#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <filesystem>
#include <iterator>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <hxai/core/signals.hpp>
#include <hxai/household/wiring.hpp>
#include <hxai/meter/file.hpp>
#include <hxai/net/home_feed.hpp>
#include <hxai/parts/cost.hpp>
#include <hxai/pilot/marking.hpp>

namespace hxai::pilot {

/// Series that a whole zone shares, such as price and weather: hourly means in their own units.
struct SharedContext {
  std::vector<std::filesystem::path> files;
  meter::Settings settings;
  meter::Series hourly;
  std::map<std::string, std::vector<std::string>> columns_of_player;

  /// Each row gets the hour in which it starts. A household's own context comes first.
  void add_to(Readings& readings, const std::optional<Period>& days, meter::Notes& notes) const {
    if (!settings.is_growing) {
      add_to(readings, hourly);
      return;
    }
    meter::Settings part = settings;
    part.days = days;
    meter::Faults faults{settings.forgives};  // load can be explained without it
    faults.attempt([&] {
      const auto series = meter::read(files, part);
      notes.insert(notes.end(), series.faults.begin(), series.faults.end());
      add_to(readings, series);
    });
    std::ranges::copy(faults.notes(), std::back_inserter(notes));
  }

  bool price_varies(const TimeZone& clock, const Period& period) const {
    const auto columns = columns_of_player.find(price_player);
    if (columns == columns_of_player.end()) return false;
    Eigen::VectorXd prices = hourly.column(columns->second.front());
    const RowStarts times = starts_of({hourly.start, hourly.step, clock}, prices.size());
    for (Eigen::Index row = 0; row < prices.size(); ++row) {
      if (!period.contains(times.day(row))) prices[row] = meter::missing;
    }
    return varies_from_day_to_day(times, prices);
  }

 private:
  void add_to(Readings& readings, const meter::Series& series) const {
    for (const auto& [player, columns] : columns_of_player) {
      Eigen::MatrixXd values =
          Eigen::MatrixXd::Constant(readings.kwh().rows(), std::ssize(columns), meter::missing);
      for (Eigen::Index at = 0; at < values.cols(); ++at) {
        const Eigen::VectorXd means = series.column(columns[static_cast<std::size_t>(at)]);
        for (Eigen::Index row = 0; row < values.rows(); ++row) {
          const Eigen::Index from =
              series.row_at(readings.timeline().start + row * readings.timeline().step);
          if (from >= 0 && from < means.size()) values(row, at) = means[from];
        }
      }
      if (readings.context(player) == nullptr) readings.add_context(player, values);
    }
  }
};

/// A member's files and live readings, and how to read them.
struct MeterSource {
  std::vector<std::filesystem::path> files;
  meter::Settings settings;  ///< Of the files.
  std::shared_ptr<const net::HomeFeed> feed;
  Wiring wiring;
  Categories categories;
  Period service;
  TimeZone clock;
  std::shared_ptr<const SharedContext> context;

  /// If it forgives, its notes are only the faults.
  Readings operator()(const std::optional<Period>& days, meter::Notes& notes) const {
    const auto series = series_of(days);
    meter::Notes remarks = series.notes;
    meter::Faults faults{settings.forgives};
    auto readings = at_place(printable((feed ? feed->store.folder : files.front()).string()), [&] {
      return readings_from(series, wiring, categories, clock, remarks, faults);
    });
    if (context) context->add_to(readings, days, notes);
    if (settings.forgives) {
      for (const auto& told : {series.faults, faults.notes()})
        notes.insert(notes.end(), told.begin(), told.end());
      return readings;
    }
    notes.insert(notes.end(), remarks.begin(), remarks.end());
    const Period period = days.value_or(service);
    note_dead_meters(series, readings.timeline(), period, notes);
    const Readings served = readings.during(period);
    note_gaps(served, served.kwh(), period, "a complete reading", notes);
    if (!context) return readings;
    for (const auto& [player, columns] : context->columns_of_player) {
      note_gaps(readings, *readings.context(player), period, "the context " + quote(player), notes);
    }
    return readings;
  }

  /// Of the meters of demand: a roof's generation may be shared.
  std::vector<MeterMarks> marks() const {
    auto columns = wiring.columns();
    columns.resize(wiring.category_of_column.size() + wiring.total.size());
    const auto is_live = [&](const std::string& column) { return feed && feed->has(column); };
    std::vector<std::string> live;
    std::ranges::copy_if(columns, std::back_inserter(live), is_live);
    std::erase_if(columns, is_live);
    auto all = marks_of(files, settings, columns);
    if (feed) std::ranges::move(marks_of(feed->store, live), std::back_inserter(all));
    return all;
  }

  meter::Series series_of(const std::optional<Period>& days) const {
    meter::Settings part = settings;
    part.days = days;
    if (!feed) return meter::read(files, part);
    auto live = feed->store.series(days);
    live.notes = live.faults;  // nobody can mend what is stored, so these are never errors
    return files.empty() ? live : side_by_side(meter::read(files, part), live);
  }

  void note_dead_meters(const meter::Series& series, const Timeline& timeline, const Period& period,
                        meter::Notes& notes) const {
    std::vector<std::string> dead;
    for (const auto& name : wiring.columns()) {
      const Eigen::VectorXd kwh = series.column(name);
      Eigen::Index row = 0;
      while (row < kwh.size() && (std::isnan(kwh[row]) || !period.contains(timeline.day(row))))
        ++row;
      if (row == kwh.size()) dead.push_back(quote(name));
    }
    if (dead.empty() || dead.size() == wiring.columns().size()) return;
    notes.push_back("unmetered, as there is no reading in the period: " + join(dead));
  }

  static void note_gaps(const Readings& readings, const Eigen::MatrixXd& values,
                        const Period& period, const std::string& what, meter::Notes& notes) {
    std::chrono::seconds lacking = period.length();
    for (Eigen::Index row = 0; row < values.rows(); ++row) {
      if (period.contains(readings.timeline().day(row)) && values.row(row).allFinite()) {
        lacking -= readings.timeline().step;
      }
    }
    // One hour less is the day on which the clocks go forward.
    if (lacking <= std::chrono::hours{1}) return;
    notes.push_back(concat(std::chrono::ceil<std::chrono::hours>(lacking).count(), " of ",
                           std::chrono::hours{period.length()}.count(), " hours lack ", what));
  }
};

}  // namespace hxai::pilot
