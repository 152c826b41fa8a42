#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <deque>
#include <map>
#include <vector>

#include <hxai/meter/track.hpp>

namespace hxai::meter {

/// How long each row of an ordered track lasts, if its values are of intervals.
class Pace {
 public:
  /// A row lasts until the next, unless rows are missing in between. The pace is the commonest gap,
  /// or that of the last long run of equal gaps.
  explicit Pace(const Track& track)
      : times_{&track.times}, marks_ends_{track.marks_ends}, lengths_(track.times.size()) {
    if (!track.lengths.empty()) {
      std::ranges::copy(track.lengths, lengths_.begin());
    } else if (lengths_.size() > 1) {
      infer();
    }
  }

  Duration length(std::size_t row) const { return Duration{lengths_[row]}; }
  Duration longest() const { return Duration{std::ranges::max(lengths_)}; }
  /// False if rows come when a value changes rather than by the clock.
  bool is_steady() const { return steady_; }

 private:
  static constexpr std::size_t long_run = 12;

  /// To the row after it, or from the row before if times are ends.
  Duration gap(std::size_t row) const {
    const std::size_t later = marks_ends_ ? row : row + 1;
    if (later == 0 || later == times_->size()) return max_row_length;
    return std::min<Duration>((*times_)[later] - (*times_)[later - 1], max_row_length);
  }

  void infer() {
    const auto rounded = [&](std::size_t row) {
      return std::max<Duration>(std::chrono::round<std::chrono::seconds>(gap(row)),
                                std::chrono::seconds{1});
    };
    std::map<Duration, std::size_t> counts;
    const std::size_t edge = marks_ends_ ? 0 : lengths_.size() - 1;
    for (std::size_t row = 0; row < lengths_.size(); ++row) {
      if (row != edge) ++counts[rounded(row)];
    }
    Duration pace =
        std::ranges::max_element(counts, {}, [](const auto& count) { return count.second; })->first;

    std::size_t in_step = 0;
    for (std::size_t row = 0; row < lengths_.size();) {
      const Duration run = rounded(row);
      std::size_t end = row + 1;
      while (end < lengths_.size() && rounded(end) == run) ++end;
      if (end - row >= long_run) pace = run;
      if (10 * std::chrono::abs(run - pace) <= pace) in_step += end - row;
      for (; row < end; ++row) {
        const Duration length = gap(row);
        lengths_[row] =
            static_cast<Track::Milliseconds>((2 * length < 3 * pace ? length : pace).count());
      }
    }
    steady_ = 2 * in_step + 1 >= lengths_.size();
  }

  const std::deque<Moment>* times_;
  bool marks_ends_;
  std::vector<Track::Milliseconds> lengths_;
  bool steady_ = true;
};

}  // namespace hxai::meter
