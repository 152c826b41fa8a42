#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <string_view>
#include <vector>

#include <hxai/meter/cleaning.hpp>

namespace hxai::meter {

/// Takes a gateway's readings one at a time, and cleans them as a file's would be.
class Recorder {
 public:
  explicit Recorder(const std::vector<Channel>& channels, Resampling settings = {},
                    TimeZone clock = {})
      : settings_{settings}, clock_{std::move(clock)} {
    for (const auto& channel : channels) {
      names_.push_back(channel.name);
      tracks_.emplace_back(std::vector{channel});
      static_cast<void>(csv::find_name(names_, channel.name));
    }
  }

  /// In any order; NaN means unavailable. A reading that contradicts an earlier one throws
  /// InputError and is not kept.
  void add(const std::string& channel, Moment time, double value) {
    Track& track = tracks_[csv::find_name(names_, channel)];
    auto& values = track.values.front();
    if (std::isinf(value)) throw InputError{quote(channel) + " cannot be infinite"};
    const auto place = std::ranges::lower_bound(track.times, time);
    const auto slot = values.begin() + (place - track.times.begin());
    if (place == track.times.end() || *place != time) {
      values.insert(slot, value);
      track.times.insert(place, time);
    } else if (std::isnan(*slot)) {
      *slot = value;
    } else if (!std::isnan(value) && value != *slot) {
      throw InputError{quote(channel) + " already has another value for that time"};
    }
  }

  /// Bounds its memory. It keeps each channel's last reading before then, if that may still hold.
  void forget_before(Moment time) {
    for (auto& track : tracks_) {
      while ((track.times.size() > 1 && track.times[1] <= time) ||
             (!track.times.empty() && time - track.times.front() > era_gap)) {
        track.times.pop_front();
        track.values.front().pop_front();
      }
    }
  }

  /// All that it has so far, but for what a wrong clock has stamped. A channel with under two
  /// readings is all missing.
  Series series() const {
    const auto [from, to] = present_era();
    std::vector<Track> usable = tracks_;
    for (auto& track : usable) {
      const auto end = std::ranges::upper_bound(track.times, to) - track.times.begin();
      const auto first = std::ranges::lower_bound(track.times, from) - track.times.begin();
      const auto trim = [&](auto& rows) {
        rows.erase(rows.begin() + end, rows.end());
        rows.erase(rows.begin(), rows.begin() + (end - first > 1 ? first : end));
      };
      trim(track.times);
      trim(track.values.front());
    }
    const Series known = clean(usable, settings_, clock_);
    Series all = known;
    all.columns = names_;
    all.values.setConstant(known.values.rows(), std::ssize(names_), missing);
    for (const auto& name : known.columns)
      all.values.col(static_cast<Eigen::Index>(csv::find_name(names_, name))) = known.column(name);
    return all;
  }

 private:
  /// Readings on either side of such a gap were not stamped by the same clock.
  static constexpr std::chrono::years era_gap{1};

  /// The first and last time of the run of readings that lies nearest to now.
  std::pair<Moment, Moment> present_era() const {
    std::vector<Moment> times;
    for (const auto& track : tracks_)
      times.insert(times.end(), track.times.begin(), track.times.end());
    if (times.empty()) return {};
    std::ranges::sort(times);
    auto first = std::ranges::min_element(
        times, {}, [now = system_now()](Moment time) { return std::chrono::abs(time - now); });
    auto last = first;
    while (first != times.begin() && *first - first[-1] <= era_gap) --first;
    while (last + 1 != times.end() && last[1] - *last <= era_gap) ++last;
    return {*first, *last};
  }

  Resampling settings_;
  TimeZone clock_;
  std::vector<std::string> names_;
  std::vector<Track> tracks_;
};

}  // namespace hxai::meter
