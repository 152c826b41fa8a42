#pragma once
// From tracks of any kind to a regular series. Files and live readings both come this way.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <vector>

#include <hxai/meter/counter.hpp>
#include <hxai/meter/idle.hpp>
#include <hxai/meter/pace.hpp>
#include <hxai/meter/series.hpp>

namespace hxai::meter {

inline constexpr std::chrono::years max_span{50};

namespace detail {

class Cleaner {
 public:
  Cleaner(std::span<const Track> tracks, const Resampling& settings, const TimeZone& clock,
          Notes notes, Faults faults)
      : settings_{settings},
        faults_{std::move(faults)},
        series_{.step = settings.step, .notes = std::move(notes)} {
    if (settings.step < std::chrono::seconds{1} || settings.step > whole_day)
      throw InputError{"the step must be from a second to a day"};
    if (tracks.empty()) return;
    Moment first = Moment::max();
    Moment last = Moment::min();
    for (const Track& track : tracks) {
      const Pace& pace = paces_.emplace_back(track);
      for (const auto& channel : track.channels) {
        const auto [from, to] = extent_of(track, pace, channel);
        first = std::min(first, from);
        last = std::max(last, to);
        if (places_.emplace(lowercase(channel.name), series_.columns.size()).second)
          series_.columns.push_back(channel.name);
      }
    }
    if (last - first > max_span)
      throw InputError{concat("its times span more than ", max_span.count(), " years")};

    // Steps start on the hour of the local clock, which may be half an hour off UTC.
    const auto start = std::chrono::floor<std::chrono::seconds>(first);
    series_.start =
        start -
        (clock.local(start).time_since_epoch() % settings.step + settings.step) % settings.step;
    series_.make_room(last - Duration{1});

    for (std::size_t index = 0; index < tracks.size(); ++index) {
      for (std::size_t channel = 0; channel < tracks[index].channels.size(); ++channel) {
        at_place("column " + quote(tracks[index].channels[channel].name),
                 [&] { add(tracks[index], paces_[index], channel); });
      }
    }
    for (auto& [table, loads] : loads_by_table_) {
      count_idle_as_zero(loads, series_.notes);
      for (const IntervalLoad& load : loads) merge(load.track->channels[load.channel], load.grid);
    }
  }

  Series series() && {
    std::map<Eigen::Index, std::vector<std::string>> by_gaps;
    for (Eigen::Index column = 0; const auto& name : series_.columns) {
      by_gaps[series_.values.col(column++).array().isNaN().count()].push_back(quote(name));
    }
    by_gaps.erase(0);
    for (const auto& [gaps, names] : by_gaps) {
      series_.notes.push_back(concat(
          gaps, " of ", counted(static_cast<std::size_t>(series_.values.rows()), "step"),
          " missing in ", names.size() == series_.columns.size() ? "every column" : join(names)));
    }
    series_.faults = faults_.notes();
    return std::move(series_);
  }

 private:
  static std::pair<Moment, Moment> extent_of(const Track& track, const Pace& pace,
                                             const Channel& channel) {
    const Moment first = track.times.front();
    const Moment last = track.times.back();
    if (!channel.has_intervals()) return {first, last};
    return track.marks_ends ? std::pair{first - pace.length(0), last}
                            : std::pair{first, last + pace.length(track.times.size() - 1)};
  }

  void add(const Track& track, const Pace& pace, std::size_t index) {
    const Channel& channel = track.channels[index];
    const auto& values = track.values[index];
    // A dead meter's few rows need not show a pace.
    if (std::ranges::all_of(values, [](double value) { return std::isnan(value); })) return;
    const Kind kind = channel.kind.value_or(Kind::interval);
    const double scale = channel.unit ? to_kilo(*channel.unit) : 1 / hours_in(settings_.step);
    const bool is_rate = !channel.unit || is_power(*channel.unit);
    if (kind != Kind::interval && is_rate != (kind == Kind::held)) {
      throw InputError{concat("a ", to_string(kind), " reading is of ",
                              is_rate ? "energy, in Wh or kWh" : "power, in W or kW")};
    }

    EnergyGrid grid{series_.start, settings_.step, series_.values.rows()};
    if (kind == Kind::counter) {
      note(channel, add_counter(grid, track.times, values, scale, settings_));
    } else if (kind == Kind::held) {
      for (std::size_t row = 0; row + 1 < values.size(); ++row) {
        const auto length =
            std::min<Duration>(track.times[row + 1] - track.times[row], settings_.longest_gap);
        grid.add(track.times[row], track.times[row] + length,
                 values[row] * scale * hours_of(length));
      }
    } else {
      // The few rows of a new meter, or at the edge of the days that are read, need not show it.
      const bool are_few =
          faults_.forgives() ? values.size() < 12 : track.is_part && values.size() == 1;
      if (are_few && !shows_pace(channel, pace)) return;
      const Trend trend{values};
      check_intervals(track, channel, trend, pace);
      // A counter that all but stands still on these days shows itself on the others.
      if (trend.rises >= 8 * trend.falls && trend.largest > 0)
        check_intervals(track, channel, track.skipped[index], pace);
      add_intervals(grid, track, pace, index, scale, is_rate);
      const bool has_gaps = grid.length() < series_.values.rows() * settings_.step;
      if (channel.unit && track.table && (has_gaps || track.is_labelled)) {
        loads_by_table_[*track.table].push_back({&track, index, std::move(grid)});
        return;
      }
    }
    merge(channel, grid);
  }

  /// Spreading a day's energy evenly would invent the time of day that everything here is about.
  bool is_too_coarse(const Channel& channel, Duration length) const {
    return channel.unit &&
           2 * length >= 3 * std::max<Duration>(settings_.step, std::chrono::hours{1});
  }

  bool shows_pace(const Channel& channel, const Pace& pace) const {
    return pace.longest().count() > 0 && pace.is_steady() &&
           !is_too_coarse(channel, pace.longest());
  }

  void add_intervals(EnergyGrid& grid, const Track& track, const Pace& pace, std::size_t index,
                     double scale, bool is_rate) {
    const Channel& channel = track.channels[index];
    auto time = track.times.begin();
    for (std::size_t row = 0; const double value : track.values[index]) {
      const Duration length = pace.length(row++);
      const Moment from = *time++ - (track.marks_ends ? length : Duration{0});
      if (is_too_coarse(channel, length)) {
        faults_.add(
            concat("its rows last ", length / std::chrono::minutes{1},
                   " minutes, too coarse for steps of ", settings_.step / std::chrono::minutes{1}),
            "column " + quote(channel.name));
      } else if (!track.lengths.empty() && time != track.times.end() && from + length > *time) {
        faults_.add("two rows overlap at " +
                        format_instant(std::chrono::floor<std::chrono::seconds>(*time)),
                    "column " + quote(channel.name));
      } else {
        grid.add(from, from + length, value * scale * (is_rate ? hours_of(length) : 1));
      }
    }
  }

  static void check_intervals(const Track& track, const Channel& channel, const Trend& trend,
                              const Pace& pace) {
    if (pace.longest().count() == 0)
      throw InputError{"one row does not show how long an interval is"};
    const bool is_energy = channel.unit && !is_power(*channel.unit);
    if (is_energy &&
        (trend.only_rises(to_kilo(*channel.unit)) || (!channel.kind && trend.mostly_rises()))) {
      const std::string fault = "it keeps rising, so it is no energy of an interval; set ";
      if (!has_falling_energy(track))
        throw NeedsSetting{fault + R"("kind" to counter)", "kind", {"counter"}};
      throw NeedsSetting{fault + R"(it to counter in "kinds")", "kinds", {channel.name}};
    }
    if (channel.kind || pace.is_steady()) return;
    using Kinds = std::vector<std::string>;
    const Kinds kinds = is_energy ? Kinds{"interval", "counter"} : Kinds{"held"};
    throw NeedsSetting{R"(its rows come at irregular times; set "kind" to )" +
                           (is_energy ? in_words(kinds, "or") : "held or interval"),
                       "kind", kinds};
  }

  /// Whether some column is plainly no counter.
  static bool has_falling_energy(const Track& track) {
    for (std::size_t index = 0; const Channel& channel : track.channels) {
      const Trend trend{track.values[index++]};
      if (channel.unit && !is_power(*channel.unit) && trend.falls > 1 + trend.rises / 3)
        return true;
    }
    return false;
  }

  void note(const Channel& channel, const CounterFaults& faults) {
    for (const auto& [count, what] : {std::pair{faults.resets, "counter reset"},
                                      {faults.jumps, "absurd jump"},
                                      {faults.strays, "stray reading"}}) {
      if (count > 0)
        series_.notes.push_back("column " + quote(channel.name) + ": " + counted(count, what) +
                                " left out");
    }
  }

  /// Meters write numbers such as 4294967295 for "no reading". One would outweigh a year of others.
  Eigen::VectorXd plausible(Eigen::VectorXd kwh, const Channel& channel) {
    const double most = max_kilowatts * hours_in(settings_.step);
    std::size_t absurd = 0;
    std::size_t large = 0;
    for (double& value : kwh) {
      if (std::abs(value) > 100 * most) {
        value = missing;
        ++absurd;
      }
      large += std::abs(value) > most ? 1U : 0U;
    }
    const std::string name = "column " + quote(channel.name) + ": ";
    if (absurd > 0)
      series_.notes.push_back(name + counted(absurd, "step") + " above 10 MW left out");
    if (large > 0)
      series_.notes.push_back(name + counted(large, "step") + " above 100 kW; is the unit right?");
    return kwh;
  }

  /// Files with different columns meet only here.
  void merge(const Channel& channel, const EnergyGrid& grid) {
    const Eigen::VectorXd sums = channel.unit ? plausible(grid.sums(), channel) : grid.sums();
    const auto column = static_cast<Eigen::Index>(places_.at(lowercase(channel.name)));
    for (Eigen::Index step = 0; step < sums.size(); ++step) {
      double& held = series_.values(step, column);
      if (std::abs(held - sums[step]) > 1e-9 * std::abs(held)) {
        faults_.add(concat("two sources disagree on ", quote(channel.name), " at ",
                           format_instant(series_.start + step * series_.step)));
        held = missing;
      } else if (std::isnan(held) && std::isfinite(sums[step])) {
        held = sums[step];
      }
    }
  }

  Resampling settings_;
  Faults faults_;
  Series series_;
  std::vector<Pace> paces_;
  std::map<std::string, std::size_t> places_;
  std::map<std::string, std::vector<IntervalLoad>> loads_by_table_;
};

}  // namespace detail

/// Puts the tracks in order, and resamples them. Steps start on the hour of `clock`.
inline Series clean(std::vector<Track>& tracks, const Resampling& settings,
                    const TimeZone& clock = {}, Notes notes = {}, Faults faults = Faults{}) {
  std::erase_if(tracks, [](const Track& track) { return track.times.empty(); });
  std::size_t repeated = 0;
  for (auto& track : tracks) {
    repeated += track.put_in_order(faults);
    if (track.goes_on) track.end_hold_after(settings.longest_gap);
  }
  if (repeated > 0) notes.push_back(counted(repeated, "repeated row") + " counted once");
  settle_paces(tracks);
  return detail::Cleaner{tracks, settings, clock, std::move(notes), std::move(faults)}.series();
}

}  // namespace hxai::meter
