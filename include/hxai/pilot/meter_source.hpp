#pragma once

#include <chrono>
#include <cmath>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <hxai/household/wiring.hpp>
#include <hxai/meter/file.hpp>

namespace hxai::pilot {

/// Series that a whole zone shares, such as price and weather: hourly means in their own units.
struct SharedContext {
  std::vector<std::filesystem::path> files;
  meter::Settings settings;
  meter::Series hourly;
  std::map<std::string, std::vector<std::string>> columns_of_player;

  /// Each row gets the hour in which it starts. A household's own context comes first.
  void add_to(Readings& readings) const {
    if (settings.is_growing) {
      add_to(readings, meter::read(files, settings));
    } else {
      add_to(readings, hourly);
    }
  }

 private:
  void add_to(Readings& readings, const meter::Series& series) const {
    for (const auto& [player, columns] : columns_of_player) {
      Eigen::MatrixXd values =
          Eigen::MatrixXd::Constant(readings.kwh().rows(), std::ssize(columns), meter::missing);
      for (Eigen::Index at = 0; at < values.cols(); ++at) {
        const Eigen::VectorXd means = series.column(columns[static_cast<std::size_t>(at)]);
        for (Eigen::Index row = 0; row < values.rows(); ++row) {
          const auto since =
              readings.timeline().start + row * readings.timeline().step - series.start;
          if (since.count() >= 0 && since / series.step < means.size())
            values(row, at) = means[since / series.step];
        }
      }
      if (readings.context(player) == nullptr) readings.add_context(player, values);
    }
  }
};

/// A member's files, and how to read them.
struct MeterSource {
  std::vector<std::filesystem::path> files;
  meter::Settings settings;
  Wiring wiring;
  Categories categories;
  Period service;
  TimeZone clock;
  std::shared_ptr<const SharedContext> context;

  Readings operator()(meter::Notes& notes) const {
    const auto series = meter::read(files, settings);
    notes.insert(notes.end(), series.notes.begin(), series.notes.end());
    auto readings = at_place(printable(files.front().string()), [&] {
      return readings_from(series, wiring, categories, clock, notes);
    });
    note_dead_meters(series, readings.timeline(), notes);
    const Readings served = readings.during(service);
    note_gaps(served, served.kwh(), "a complete reading", notes);
    if (!context) return readings;
    context->add_to(readings);
    for (const auto& [player, columns] : context->columns_of_player) {
      note_gaps(readings, *readings.context(player), "the context " + quote(player), notes);
    }
    return readings;
  }

  void note_dead_meters(const meter::Series& series, const Timeline& timeline,
                        meter::Notes& notes) const {
    std::vector<std::string> dead;
    for (const auto& name : wiring.columns()) {
      const Eigen::VectorXd kwh = series.column(name);
      Eigen::Index row = 0;
      while (row < kwh.size() && (std::isnan(kwh[row]) || !service.contains(timeline.day(row))))
        ++row;
      if (row == kwh.size()) dead.push_back(quote(name));
    }
    if (dead.empty() || dead.size() == wiring.columns().size()) return;
    notes.push_back("unmetered, as there is no reading in the period: " + join(dead));
  }

  void note_gaps(const Readings& readings, const Eigen::MatrixXd& values, const std::string& what,
                 meter::Notes& notes) const {
    std::chrono::seconds lacking = service.length();
    for (Eigen::Index row = 0; row < values.rows(); ++row) {
      if (service.contains(readings.timeline().day(row)) && values.row(row).allFinite()) {
        lacking -= readings.timeline().step;
      }
    }
    // One hour less is the day on which the clocks go forward.
    if (lacking <= std::chrono::hours{1}) return;
    notes.push_back(concat(std::chrono::ceil<std::chrono::hours>(lacking).count(), " of ",
                           std::chrono::hours{service.length()}.count(), " hours lack ", what));
  }
};

}  // namespace hxai::pilot
