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
      static_cast<void>(find_name(names_, channel.name));
    }
  }

  /// In any order; NaN means unavailable. A reading that contradicts an earlier one, or lies years
  /// from the others, throws InputError and is not kept.
  void add(const std::string& channel, Moment time, double value) {
    Track& track = tracks_[find_name(names_, channel)];
    auto& values = track.values.front();
    if (std::isinf(value)) throw InputError{quote(channel) + " cannot be infinite"};
    if (!track.times.empty() && std::chrono::abs(time - track.times.front()) > max_span / 2) {
      throw InputError{quote(channel) + " has a reading decades from the others"};
    }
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

  /// Bounds its memory. It keeps each channel's last reading before then, which may still hold.
  void forget_before(Moment time) {
    for (auto& track : tracks_) {
      while (track.times.size() > 1 && track.times[1] <= time) {
        track.times.pop_front();
        track.values.front().pop_front();
      }
    }
  }

  /// All that it has so far. A channel with under two readings is all missing.
  Series series() const {
    std::vector<Track> usable;
    std::ranges::copy_if(tracks_, std::back_inserter(usable),
                         [](const Track& track) { return track.times.size() > 1; });
    const Series known =
        usable.empty() ? Series{.step = settings_.step} : clean(usable, settings_, clock_);
    Series all = known;
    all.columns = names_;
    all.values.setConstant(known.values.rows(), std::ssize(names_), missing);
    for (const auto& name : known.columns)
      all.values.col(static_cast<Eigen::Index>(find_name(names_, name))) = known.column(name);
    return all;
  }

 private:
  Resampling settings_;
  TimeZone clock_;
  std::vector<std::string> names_;
  std::vector<Track> tracks_;
};

}  // namespace hxai::meter
