#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <hxai/meter/store/recent.hpp>

namespace hxai::meter {

/// A folder with two journals. `steps` only grows, and of two values for one step the first counts.
/// `recent` has the readings that later steps need. So nothing counts twice, however often a
/// reading is folded.
struct Store {
  std::filesystem::path folder;
  std::vector<Channel> channels;
  Resampling settings{};
  TimeZone clock{};

  /// What `recent` holds.
  struct Recent {
    static constexpr std::uint32_t listening_tag = 1;

    std::vector<RecentReadings> channels{};
    std::vector<Record> of_others{};  ///< Channels that are not declared now.
    Moment present{};                 ///< Until when the recorder is known to have listened.
    std::size_t damaged = 0;

    /// Of two times that are weeks apart, the one further from now came from a wrong clock.
    void reach(Moment time) {
      using std::chrono::abs;
      if (abs(time - present) <= max_row_length)
        present = std::max(present, time);
      else if (const Instant now = system_now(); abs(time - now) < abs(present - now))
        present = time;
    }
  };

  std::filesystem::path steps_file() const { return folder / "steps"; }
  std::filesystem::path recent_file() const { return folder / "recent"; }

  std::vector<std::string> names() const {
    std::vector<std::string> all(channels.size());
    std::ranges::transform(channels, all.begin(), &Channel::name);
    return all;
  }

  /// Throws InputError unless steps keep their place when the clocks change, and names differ.
  void check() const {
    using namespace std::chrono_literals;
    if (settings.step < 1min || (1h % settings.step).count() != 0)
      throw InputError{"a store's step is a minute or more, and divides an hour"};
    std::set<std::uint32_t> tags;
    for (const Channel& channel : channels) {
      if (!tags.insert(step_tag(channel)).second)
        throw InputError{"more than one channel is called " + quote(channel.name)};
      if (!channel.has_intervals() && channel.kind != kind_of_state(channel.unit))
        throw InputError{quote(channel.name) + ": a power can be held, and an energy be a counter"};
    }
  }

  Recent recent() const {
    Recent found;
    for (const Channel& channel : channels) found.channels.emplace_back(channel, settings, clock);
    if (!std::filesystem::exists(recent_file())) return found;
    found.damaged = Journal::read(recent_file(), settings.step, [&](const Record& record) {
      const auto channel = std::ranges::find(found.channels, record.tag, &RecentReadings::tag);
      if (record.tag == Recent::listening_tag) {
        found.present = record.time;
      } else if (channel == found.channels.end()) {
        found.of_others.push_back(record);
      } else if (Faults{true}.attempt([&] { channel->add(record.time, record.value); })) {
        found.reach(record.time);
      }
    });
    return found;
  }

  /// At least those days, or else all but what a wrong clock has stamped. Any thread or process may
  /// call it while a recorder writes. Throws StorageError if the files are no such store's.
  Series series(const std::optional<Period>& days = {}) const {
    Series series{.columns = names(), .step = settings.step};
    series.values.resize(0, std::ssize(channels));
    if (!std::filesystem::exists(steps_file())) {
      series.faults.push_back("no readings have been recorded in " + quote(folder.string()));
      return series;
    }
    // Before the steps, to which a reading moves before it leaves here.
    std::vector<Record> newest;
    std::size_t damaged = list_recent_steps(newest, series.faults);
    const auto each_step = [&](const auto& visit) {
      const auto count = Journal::read(steps_file(), settings.step, visit);
      std::ranges::for_each(newest, visit);
      return count;
    };

    std::map<Date, std::pair<Moment, Moment>> spans;  // by day
    damaged += each_step([&](const Record& step) {
      if (!is_wanted(step.time, days)) return;
      const Date day = std::chrono::floor<std::chrono::days>(step.time);
      auto& [first, last] = spans.try_emplace(day, step.time, step.time).first->second;
      std::tie(first, last) = std::pair{std::min(first, step.time), std::max(last, step.time)};
    });
    if (damaged > 0)
      series.faults.push_back(
          concat(quote(folder.string()), " has ", counted(damaged, "damaged record")));
    if (spans.empty()) return series;
    std::vector<Moment> times;
    for (const auto& [day, span] : spans) times.insert(times.end(), {span.first, span.second});
    const auto [first, last] = detail::present_era(std::move(times));
    series.start = std::chrono::floor<std::chrono::seconds>(first);
    series.make_room(last);

    std::map<std::uint32_t, Eigen::Index> columns;
    for (const Channel& channel : channels) columns.emplace(step_tag(channel), columns.size());
    each_step([&](const Record& step) {
      const auto column = columns.find(step.tag);
      if (column == columns.end() || step.time < first || step.time > last) return;
      double& value = series.values(series.row_at(step.time), column->second);
      if (std::isnan(value)) value = step.value;
    });
    return series;
  }

 private:
  /// As far around the days as a file is read, since a forecast looks back.
  static bool is_wanted(Moment time, const std::optional<Period>& days) {
    const Duration reach = max_row_length + 2 * whole_day;
    return !days || (time >= as_date(days->from()) - reach && time <= as_date(days->to()) + reach);
  }

  /// Held values last for as long as the recorder has listened.
  std::size_t list_recent_steps(std::vector<Record>& steps, Notes& faults) const {
    Recent readings = recent();
    for (RecentReadings& channel : readings.channels) {
      if (channel.holds_at(readings.present)) channel.add(readings.present, missing);
      channel.list_steps(steps, faults);
    }
    return readings.damaged;
  }
};

}  // namespace hxai::meter
