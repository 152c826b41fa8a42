#pragma once
// Opt-in: needs Abseil. Link hxai::timezones.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <hxai/meter/table/clock_changes.hpp>
#include <hxai/meter/table/contents.hpp>
#include <hxai/meter/table/extent.hpp>

namespace hxai::meter {

inline constexpr std::size_t max_samples = 200'000'000;

/// What a home's files add to, one after the other.
struct Harvest {
  explicit Harvest(const Settings& settings) : chooser{settings}, faults{settings.forgives} {}

  ChannelChooser chooser;
  Faults faults;
  std::vector<Track> tracks;
  Notes notes;
  std::optional<NeedsSetting> doubt;  ///< The first file's whose times may be shifted.
};

/// Reads one table into tracks.
class TableReader {
 public:
  TableReader(const Table& table, std::string name, const Settings& settings, Harvest& harvest)
      : table_{&table},
        name_{std::move(name)},
        settings_{&settings},
        harvest_{&harvest},
        times_{table, settings},
        contents_{table, times_, settings} {}

  const std::optional<TimeZone>& zone() const { return times_.zone(); }

  void read() {
    const auto columns = open_sinks();
    if (columns.empty()) return;
    decimal_ =
        settings_->decimal
            ? *settings_->decimal
            : csv::decimal_mark_from(
                  csv::weigh<DecimalMark>(table_->rows(), columns, read_amount_or_money), header());
    width_ = std::max(std::ranges::max(columns), std::ranges::max(times_.columns())) + 1;
    read_rows();
    if (zone()) changes_.settle(harvest_->tracks, *zone(), extent_.first(), extent_.last());
    harvest_->notes.insert(harvest_->notes.end(), changes_.notes().begin(), changes_.notes().end());
    note_overruled_settings();
    if (auto found = doubt(); found && !harvest_->doubt) harvest_->doubt = std::move(found);
  }

 private:
  static constexpr std::size_t max_footer_lines = 20;
  static constexpr std::size_t max_unfit_ends = 100;  ///< More than changes of the clocks explain.

  /// Where the rows of one label go.
  struct Sink {
    WallClock clock;
    std::size_t track = 0;
    std::vector<std::size_t> columns{};
    std::vector<std::pair<const Contents::Field*, const Candidate*>> with_unit_cells{};
  };

  const Header& header() const { return table_->header; }

  /// The settings' days in any time zone, and as far around them as one row can reach.
  static std::pair<Moment, Moment> span_of(const Settings& settings) {
    if (!settings.days) return {Moment::min(), Moment::max()};
    const Duration reach =
        std::max<Duration>(settings.resampling.longest_gap, max_row_length) + 2 * whole_day;
    return {as_date(settings.days->from()) - reach, as_date(settings.days->to()) + reach};
  }

  /// Returns the columns that are read.
  std::vector<std::size_t> open_sinks() {
    const auto& candidates = contents_.candidates();
    auto chosen = harvest_->chooser.choose(candidates, harvest_->notes);
    // Home Assistant writes a row when a value changes.
    const bool has_changes =
        contents_.has_labels() && mentions_any(header().names[times_.start_column()], {"changed"});
    std::vector<std::size_t> columns;
    for (std::size_t at = 0; at < chosen.size();) {
      Sink& sink = sinks_.emplace_back(times_.clock());
      std::vector<Channel> channels;
      for (const auto& field : contents_.fields()) {
        const Candidate& candidate = candidates[at];
        auto& channel = chosen[at++];
        if (!channel) continue;
        if (has_changes && !channel->kind) channel->kind = kind_of_state(channel->unit);
        has_intervals_ = has_intervals_ || channel->has_intervals();
        channels.push_back(*std::move(channel));
        sink.columns.push_back(field.column.index);
        if (candidate.has_unit_cell) sink.with_unit_cells.emplace_back(&field, &candidate);
      }
      if (channels.empty()) continue;
      sink.track = track_for(std::move(channels));
      columns.insert(columns.end(), sink.columns.begin(), sink.columns.end());
    }
    std::ranges::sort(columns);
    columns.erase(std::ranges::unique(columns).begin(), columns.end());
    return columns;
  }

  /// One that already has the same channels, so that files can continue each other.
  std::size_t track_for(std::vector<Channel> channels) {
    auto& tracks = harvest_->tracks;
    auto found = std::ranges::find_if(tracks, [&](const Track& track) {
      return track.channels == channels && track.marks_ends == times_.marks_ends() &&
             track.lengths.empty() != times_.has_lengths();
    });
    if (found == tracks.end()) {
      found = tracks.emplace(found, std::move(channels));
      found->marks_ends = times_.marks_ends();
      found->table = name_;
      found->is_labelled = contents_.has_labels();
    }
    return static_cast<std::size_t>(found - tracks.begin());
  }

  void read_rows() {
    auto rows = table_->rows();
    for (bool has_row = true; has_row;) {
      has_row = rows.next();
      if (const auto why = rows.take_unreadable()) {
        harvest_->faults.add(*why, name_);
        lose_row();
      }
      if (has_row && !harvest_->faults.attempt([&] { take(rows); }, name_)) lose_row();
      if (samples_ > max_samples) rows.fail(concat("there are more than ", max_samples, " values"));
    }
    if (passed_lines_ > 0)
      harvest_->notes.push_back(counted(passed_lines_, "line") + " of names or totals ignored");
  }

  void lose_row() {
    for (const Sink& sink : sinks_) {
      if (!sink.columns.empty()) harvest_->tracks[sink.track].lose_row();
    }
  }

  void take(const Rows& row) {
    if (const auto column = times_.lacks_time(row)) {
      pass_over(row, *column);
      return;
    }
    if (footer_) throw InputError{*footer_};
    header().check_width(row, width_);
    const auto label = contents_.label_of(row);
    if (!label || sinks_[*label].columns.empty()) return;
    Sink& sink = sinks_[*label];
    for (const auto& [field, candidate] : sink.with_unit_cells) {
      const auto unit = field->unit_in_row(row);
      const auto stated = unit == candidate->unit_text ? std::nullopt : unit_in(unit);
      if (!csv::same_name(unit, candidate->unit_text) && is_amount(row[field->column.index]) &&
          (!stated || stated != unit_in(candidate->unit_text)))
        row.fail("the unit of " + quote(candidate->name) + " changes");
    }
    add(row, sink);
  }

  /// The header again, where two exports were joined; a line of totals; or words below the table.
  void pass_over(const Rows& row, std::size_t time) {
    if (row.line() == std::exchange(last_passed_, row.line())) return;
    const auto is_empty = [&](std::size_t column) { return row[column].empty(); };
    if (std::ranges::all_of(times_.columns(), is_empty)) {
      lose_row();
    } else if (!csv::same_name(row[time], header().names[time]) &&
               !mentions_any(concat(row[0], ' ', row[time]),
                             {"total", "totals", "subtotal", "sum", "summe", "totaal"})) {
      const std::string fault =
          place_of(row, time) + quote(row[time]) + " is not a time such as 2024-03-01 17:00";
      if (harvest_->faults.forgives() || ++footer_lines_ > max_footer_lines)
        throw InputError{footer_.value_or(fault)};
      footer_ = footer_.value_or(fault);
    }
    ++passed_lines_;
  }

  std::string place_of(const Rows& row, std::size_t column) const {
    return concat("line ", row.line(), ", column ", quote(header().names[column]), ": ");
  }

  double value_in(const Rows& row, std::size_t column) const {
    return read_amount(row[column], decimal_).value_or(missing);
  }

  /// Throws InputError, and adds nothing, if the row's times are wrong.
  void add(const Rows& row, Sink& sink) {
    Track& track = harvest_->tracks[sink.track];
    try {
      if (!add_time(row, sink, track)) return;
    } catch (const InputError& error) {
      throw InputError{place_of(row, times_.start_column()) + error.what()};
    }
    samples_ += sink.columns.size();
    for (std::size_t channel = 0; const auto column : sink.columns) {
      const auto cell = row.cells()[column];
      const auto value = track.channels[channel].unit ? read_amount(cell, decimal_)
                                                      : read_amount_or_money(cell, decimal_);
      track.values[channel++].push_back(value.value_or(missing));
      if (value) continue;
      harvest_->faults.add(place_of(row, column) + quote(row[column]) +
                               " is neither a number nor a mark for a missing one",
                           name_);
    }
    track.finish_row();
  }

  /// False if the row is not kept.
  bool add_time(const Rows& row, Sink& sink, Track& track) {
    const Stamp stamp = times_.start_of(row);
    const Moment start = sink.clock.resolve(stamp);
    extent_.add(stamp, start);
    const bool is_wanted = start >= wanted_.first && start <= wanted_.second;
    if (is_wanted && times_.has_lengths()) {
      const auto length = times_.length_of(row, start, sink.clock);
      if (!length) {
        if (++unfit_ends_ > max_unfit_ends) throw InputError{"its end is not after its start"};
        harvest_->notes.push_back(
            concat("line ", row.line(), " is left out: its end does not fit its start"));
        return false;
      }
      track.lengths.push_back(static_cast<Track::Milliseconds>(length->count()));
    }
    if (sink.clock.passage() != Passage::none) {
      const auto shows_use = [&](std::size_t column) {
        return std::abs(value_in(row, column)) > 0;
      };
      changes_.add(sink.track, sink.clock.passage(),
                   {start, row.line(), is_wanted ? std::optional{track.times.size()} : std::nullopt,
                    std::ranges::any_of(sink.columns, shows_use)});
    }
    if (is_wanted) {
      track.add_row(start, name_, row.line());
      return true;
    }
    track.is_part = true;
    track.goes_on = track.goes_on || start > wanted_.second;
    for (std::size_t channel = 0; const auto column : sink.columns)
      track.skipped[channel++].add(start, value_in(row, column));
    return false;
  }

  void note_overruled_settings() const {
    Notes& notes = harvest_->notes;
    if (settings_->stamps && times_.shown() && times_.shown() != settings_->stamps) {
      notes.push_back(concat("its times are the ", to_string(*times_.shown()),
                             R"(s of intervals, as the file shows, whatever "stamps" says)"));
    }
    const auto& set = settings_->time_zone;
    if (!set || extent_.first() > extent_.last()) return;
    const auto offset = extent_.opening().utc_offset;
    const TimeZone kept = offset ? fixed_time_zone(*offset) : *zone();
    const auto differs = [&](Moment time) {
      return offset_at(kept, time) != offset_at(*set, time);
    };
    if (offset ? offset->count() != 0 && differs(extent_.first())
               : differs(extent_.first()) || differs(extent_.last())) {
      notes.push_back(
          concat("its times are in ", kept.name(), ", as the file says, and not in ", set->name()));
    } else if (!offset && !times_.states_zone() && set->name().starts_with("Etc/GMT")) {
      notes.push_back(set->name() + R"( has no summer time; if the file has, set "timezone" )" +
                      "to a place such as America/Los_Angeles");
    }
  }

  std::optional<NeedsSetting> doubt() const {
    auto found = zone() ? changes_.doubt(*zone(), settings_->time_zone || times_.states_zone())
                        : std::nullopt;
    const bool is_open =
        has_intervals_ && !times_.has_lengths() && !times_.shown() && !settings_->stamps;
    const auto sign =
        speak_of_ends(table_->titles) ? "a title speaks of ends" : extent_.sign_of_ends(zone());
    if (sign && is_open && !found) {
      found = {
          *sign + R"(, so its times may be the ends of intervals; set "stamps" to end or start)",
          "stamps",
          {"end", "start"}};
    }
    return found;
  }

  const Table* table_;
  std::string name_;
  const Settings* settings_;
  Harvest* harvest_;
  RowTimes times_;
  Contents contents_;
  std::vector<Sink> sinks_;  ///< By label.
  ClockChanges changes_;
  Extent extent_;
  DecimalMark decimal_{};
  std::size_t width_ = 0;
  bool has_intervals_ = false;
  std::pair<Moment, Moment> wanted_ = span_of(*settings_);
  std::size_t samples_ = 0;
  std::size_t passed_lines_ = 0;
  std::size_t last_passed_ = 0;
  std::size_t footer_lines_ = 0;
  std::size_t unfit_ends_ = 0;
  std::optional<std::string> footer_;  ///< The fault that it is, should a row with a time follow.
};

}  // namespace hxai::meter
