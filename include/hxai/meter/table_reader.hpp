#pragma once
// Opt-in: needs Abseil. Link hxai::timezones.

#include <algorithm>
#include <cstddef>
#include <istream>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <hxai/core/iana.hpp>
#include <hxai/meter/channels.hpp>
#include <hxai/meter/row_times.hpp>

namespace hxai::meter {

inline constexpr std::size_t max_samples = 200'000'000;

/// Reads one file into tracks, whether it has a column for each device or a row.
class TableReader {
 public:
  TableReader(std::istream& in, Header header, std::string name, const Settings& settings,
              Faults& faults)
      : in_{&in},
        name_{std::move(name)},
        settings_{&settings},
        faults_{&faults},
        header_{std::move(header)},
        times_{in, header_, settings.dates},
        zone_{find_zone()} {
    for (std::size_t column = 0; column < header_.names.size(); ++column) {
      if (!has_item(times_.columns(), column)) data_.push_back(column);
    }
  }

  const std::optional<TimeZone>& zone() const { return zone_; }

  /// Rows go on a track that already has the same channels, so that files can continue each other.
  void read(ChannelChooser& chooser, std::vector<Track>& tracks, Notes& notes) {
    if (settings_->time_zone && settings_->time_zone->name() != zone_->name()) {
      notes.push_back("its times are in " + zone_->name() + ", as its header says");
    }
    const auto numeric = numeric_columns();
    const auto device = column_called({"entity_id", "entity", "statistic_id", "device", "sensor",
                                       "appliance", "channel", "circuit", "name"});
    auto value = column_called({"state", "value"});
    if (!value && numeric.size() == 1) value = numeric.front();
    if (device && value && !has_item(numeric, *device)) {
      read_by_row(*device, *value, chooser, tracks, notes);
    } else {
      read_by_column(numeric, chooser, tracks, notes);
    }
  }

 private:
  /// Where one series of rows goes.
  struct Sink {
    std::size_t track;
    WallClock clock;
  };

  /// The settings' days in any time zone, and as far around them as one row can reach.
  static std::pair<Moment, Moment> span_of(const Settings& settings) {
    if (!settings.days) return {Moment::min(), Moment::max()};
    const Duration reach =
        std::max<Duration>(settings.resampling.longest_gap, max_row_length) + 2 * whole_day;
    return {as_date(settings.days->from()) - reach, as_date(settings.days->to()) + reach};
  }

  /// What the header says of its own stamps comes first.
  std::optional<TimeZone> find_zone() const {
    try {
      if (const auto named = zone_in(header_.names[times_.start_column()]))
        return iana_time_zone(*named);
    } catch (const InputError& error) {
      if (!settings_->time_zone)
        throw InputError{concat(R"(set "timezone", as the header has an )", error.what())};
    }
    return settings_->time_zone ? settings_->time_zone : settings_->default_time_zone;
  }

  std::optional<std::size_t> column_called(std::initializer_list<std::string_view> names) const {
    for (const auto name : names) {
      const auto found = std::ranges::find_if(data_, [&](std::size_t column) {
        return words_of(header_.names[column]) == words_of(name);
      });
      if (found != data_.end()) return *found;
    }
    return std::nullopt;
  }

  static bool is_number(std::string_view cell) {
    return !csv::is_missing_mark(cell) && (csv::read_number(cell, DecimalMark::point) ||
                                           csv::read_number(cell, DecimalMark::comma));
  }

  /// Those with a number anywhere, and those that are all missing but have a unit.
  std::vector<std::size_t> numeric_columns() const {
    std::vector<std::size_t> undecided = data_;
    std::vector<bool> has_text(header_.names.size());
    for (auto rows = header_.rows(*in_); !undecided.empty() && rows.next();) {
      std::erase_if(undecided, [&](std::size_t column) {
        const auto cell = column < rows.cells().size() ? rows.cells()[column] : "";
        if (!csv::is_missing_mark(cell)) has_text[column] = true;
        return is_number(cell);
      });
    }
    std::vector<std::size_t> numeric = data_;
    std::erase_if(numeric, [&](std::size_t column) {
      return has_item(undecided, column) && has_text[column] && !unit_in(header_.unit_text(column));
    });
    return numeric;
  }

  Sink sink_for(std::vector<Channel> channels, std::vector<Track>& tracks) const {
    auto found = std::ranges::find_if(tracks, [&](const Track& track) {
      return track.channels == channels && track.marks_ends == times_.marks_ends() &&
             track.lengths.empty() != times_.has_lengths();
    });
    if (found == tracks.end()) found = tracks.emplace(found, std::move(channels));
    found->marks_ends = times_.marks_ends();
    return {static_cast<std::size_t>(found - tracks.begin()),
            WallClock{zone_, times_.marks_ends()}};
  }

  void read_by_column(const std::vector<std::size_t>& numeric, ChannelChooser& chooser,
                      std::vector<Track>& tracks, Notes& notes) {
    std::vector<Candidate> candidates;
    candidates.reserve(data_.size());
    for (const auto column : data_)
      candidates.push_back(
          {header_.names[column], header_.unit_text(column), has_item(numeric, column)});
    std::vector<Channel> channels;
    std::vector<std::size_t> columns;
    for (std::size_t index = 0; auto& channel : chooser.choose(candidates, notes)) {
      if (channel) {
        channels.push_back(*std::move(channel));
        columns.push_back(data_[index]);
      }
      ++index;
    }
    if (columns.empty()) return;
    Sink sink = sink_for(std::move(channels), tracks);
    each_row(columns, tracks, notes,
             [&](const csv::CsvReader& row) { add(row, columns, tracks[sink.track], sink.clock); });
  }

  using DeviceIndex = std::map<std::string, std::size_t, std::less<>>;

  /// In the order in which they first appear.
  std::vector<Candidate> list_devices(std::size_t device, std::size_t value,
                                      std::optional<std::size_t> unit,
                                      DeviceIndex& index_of) const {
    std::vector<Candidate> candidates;
    for (auto rows = header_.rows(*in_); rows.next();) {
      const std::size_t width = std::max({device, value, unit.value_or(0)}) + 1;
      if (is_furniture(rows) || !faults_->attempt([&] { header_.check_width(rows, width); }, name_))
        continue;
      const auto [entry, is_new] = index_of.emplace(rows.cells()[device], candidates.size());
      if (is_new)
        candidates.push_back(
            {entry->first,
             unit_in(header_.unit_text(value)) ? header_.unit_text(value) : entry->first, false});
      if (candidates.size() > csv::max_columns)
        rows.fail(concat("there are more than ", csv::max_columns, " devices"));
      Candidate& candidate = candidates[entry->second];
      if (unit && !candidate.is_numeric && unit_in(rows.cells()[*unit]))
        candidate.unit_text = rows.cells()[*unit];  // a dead meter has no other rows to say it
      if (!is_number(rows.cells()[value])) continue;
      if (unit && (!candidate.is_numeric || candidate.unit_text.empty()))
        candidate.unit_text = rows.cells()[*unit];
      candidate.is_numeric = true;
    }

    return candidates;
  }

  void read_by_row(std::size_t device, std::size_t value, ChannelChooser& chooser,
                   std::vector<Track>& tracks, Notes& notes) {
    DeviceIndex index_of;
    const auto unit = column_called({"unit", "units", "unit_of_measurement"});
    const auto candidates = list_devices(device, value, unit, index_of);
    std::vector<std::optional<Sink>> sinks;
    for (auto& channel : chooser.choose(candidates, notes)) {
      // Home Assistant writes a row when a value changes: a power then holds, and an energy counts
      // up.
      if (channel && !channel->kind &&
          mentions_any(header_.names[times_.start_column()], {"changed"})) {
        channel->kind = !channel->unit || is_power(*channel->unit) ? Kind::held : Kind::counter;
      }
      sinks.push_back(channel ? std::optional{sink_for({*std::move(channel)}, tracks)}
                              : std::nullopt);
    }
    each_row({&value, 1}, tracks, notes, [&](const csv::CsvReader& row) {
      header_.check_width(row, std::max(device, unit.value_or(0)) + 1);
      const auto listed = index_of.find(row.cells()[device]);
      if (listed == index_of.end() || !sinks[listed->second]) return;
      if (unit && row.cells()[*unit] != candidates[listed->second].unit_text &&
          is_number(row.cells()[value])) {
        row.fail("the unit of " + quote(listed->first) + " changes");
      }
      Sink& sink = *sinks[listed->second];
      add(row, {&value, 1}, tracks[sink.track], sink.clock);
    });
  }

  /// The header again, where two exports were joined, or a line of totals.
  bool is_furniture(const csv::CsvReader& row) const {
    const auto first = row.cells().front();
    if (first.empty() || (first.front() >= '0' && first.front() <= '9')) return false;
    const auto time =
        times_.start_column() < row.cells().size() ? row.cells()[times_.start_column()] : "";
    return std::ranges::equal(row.cells(), header_.names) ||
           (!is_stamp(time) && mentions_any(first, {"total", "totals", "sum"}));
  }

  template <class Take>
  void each_row(std::span<const std::size_t> columns, std::span<Track> tracks, Notes& notes,
                const Take& take) {
    decimal_ =
        settings_->decimal ? *settings_->decimal : csv::find_decimal_mark(*in_, header_, columns);
    const std::size_t width =
        std::max(std::ranges::max(columns), std::ranges::max(times_.columns())) + 1;
    std::size_t skipped = 0;
    auto rows = header_.rows(*in_);
    for (bool has_row = true; has_row;) {
      has_row = rows.next();
      if (const auto why = rows.take_unreadable()) {
        faults_->add(*why, name_);
        std::ranges::for_each(tracks, &Track::lose_row);
      }
      const auto read_row = [&] {
        header_.check_width(rows, width);
        take(rows);
      };
      if (has_row && is_furniture(rows)) {
        ++skipped;
      } else if (has_row && !faults_->attempt(read_row, name_)) {
        std::ranges::for_each(tracks, &Track::lose_row);
      }
      if (samples_ > max_samples) rows.fail(concat("there are more than ", max_samples, " values"));
    }
    if (skipped > 0) notes.push_back(counted(skipped, "line") + " of names or totals ignored");
  }

  std::string place_of(const csv::CsvReader& row, std::size_t column) const {
    return concat("line ", row.line(), ", column ", quote(header_.names[column]), ": ");
  }

  void skip(const csv::CsvReader& row, std::span<const std::size_t> columns, Moment start,
            Track& track) const {
    track.is_part = true;
    track.goes_on = track.goes_on || start > wanted_.second;
    for (std::size_t channel = 0; const auto column : columns) {
      track.skipped[channel++].add(
          start, csv::read_number(row.cells()[column], decimal_).value_or(missing));
    }
  }

  /// Throws InputError, and adds nothing, if the row's times are wrong.
  void add(const csv::CsvReader& row, std::span<const std::size_t> columns, Track& track,
           WallClock& clock) {
    try {
      const Moment start = clock.resolve(times_.start_of(row.cells()));
      if (start < wanted_.first || start > wanted_.second) {
        skip(row, columns, start, track);
        return;
      }
      if (times_.has_lengths())
        track.lengths.push_back(
            static_cast<Track::Milliseconds>(times_.length_of(row.cells(), start, clock).count()));
      track.add_row(start, name_, row.line());
    } catch (const InputError& error) {
      throw InputError{place_of(row, times_.start_column()) + error.what()};
    }
    samples_ += columns.size();
    for (std::size_t channel = 0; const auto column : columns) {
      const auto value = csv::read_number(row.cells()[column], decimal_);
      track.values[channel++].push_back(value.value_or(missing));
      if (value) continue;
      faults_->add(place_of(row, column) + quote(row.cells()[column]) +
                       " is neither a number nor a mark for a missing one",
                   name_);
    }
    track.finish_row();
  }

  std::istream* in_;
  std::string name_;
  const Settings* settings_;
  Faults* faults_;
  Header header_;
  RowTimes times_;
  std::optional<TimeZone> zone_;
  std::vector<std::size_t> data_;  ///< The columns that are not times.
  DecimalMark decimal_{};
  std::pair<Moment, Moment> wanted_ = span_of(*settings_);
  std::size_t samples_ = 0;
};

}  // namespace hxai::meter
