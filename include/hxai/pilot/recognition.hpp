#pragma once

// Which households a member's meters already belong to.

#include <algorithm>
#include <cstddef>
#include <map>
#include <ranges>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include <hxai/pilot/marks.hpp>

namespace hxai::pilot {

/// What is kept of a household's meters: ascending, and with each one's longest opening only, since
/// short ones are alike by chance.
inline std::vector<MeterMarks::Mark> kept_marks(std::span<const MeterMarks> meters,
                                                std::vector<MeterMarks::Mark> kept = {}) {
  for (const auto& [runs, openings, places] : meters) {
    kept.insert(kept.end(), runs.begin(), runs.end());
    kept.insert(kept.end(), places.begin(), places.end());
    if (!openings.empty()) kept.push_back(openings.back());
  }
  std::ranges::sort(kept);
  kept.erase(std::ranges::unique(kept).begin(), kept.end());
  return kept;
}

/// Households by their marks. Each is known by its place in the list that it was made from.
class MarkIndex {
 public:
  using Mark = MeterMarks::Mark;
  using Households = std::set<std::size_t>;

  void add(std::size_t household, std::span<const Mark> marks) {
    for (const Mark mark : marks) entries_.emplace_back(mark, household);
  }

  void finish() { std::ranges::sort(entries_); }

  /// The others that hold some of these meters. A meter is judged by its surest kind of mark that
  /// anyone has, and is in doubt only if `own` is not among those.
  Households claimants(std::span<const MeterMarks> meters, std::size_t own) const {
    const Households alike = opening_alike(meters);
    Households others = rivals(meters, own);
    for (const auto& [runs, openings, places] : meters) {
      if (!holders_of(runs).empty()) continue;
      Households holders = holders_of(openings);
      std::erase_if(holders,
                    [&](std::size_t holder) { return holder != own && !alike.contains(holder); });
      if (holders.empty()) holders = holders_of(places);
      if (!holders.contains(own)) others.merge(holders);
    }
    return others;
  }

  /// Those that hold runs of one of these meters, and none with `own`. Two that share a run were
  /// told apart before, as the homes of successive tenants are.
  Households rivals(std::span<const MeterMarks> meters, std::size_t own) const {
    Households found;
    for (const auto& meter : meters) {
      Households apart = holders_of(meter.runs);
      for (const Mark run : meter.runs) {
        const Households holders = holders_of({&run, 1});
        if (holders.contains(own))
          std::erase_if(apart, [&](std::size_t holder) { return holders.contains(holder); });
      }
      found.merge(apart);
    }
    return found;
  }

  bool knows_runs_of(const MeterMarks& meter, std::size_t household) const {
    return holders_of(meter.runs).contains(household);
  }

  /// Those that share three or more different runs with a meter. Made-up homes repeat one day, and
  /// may be alike without being the same.
  Households twins(std::span<const MeterMarks> meters) const {
    Households found;
    for (const auto& meter : meters) {
      std::map<std::size_t, int> shared;
      for (const Mark run : std::set(meter.runs.begin(), meter.runs.end())) {
        for (const auto holder : holders_of({&run, 1})) {
          if (++shared[holder] >= 3) found.insert(holder);
        }
      }
    }
    return found;
  }

 private:
  Households holders_of(std::span<const Mark> marks) const {
    Households holders;
    for (const Mark mark : marks) {
      for (const auto& entry : std::ranges::equal_range(entries_, mark, {}, &Entry::first))
        holders.insert(entry.second);
    }
    return holders;
  }

  /// Two routers may draw the same for weeks, so openings count only if all of a home's agree.
  Households opening_alike(std::span<const MeterMarks> meters) const {
    std::map<std::size_t, std::size_t> agreeing;
    std::size_t in_use = 0;
    for (const auto& meter : meters) {
      in_use += meter.openings.empty() ? 0U : 1U;
      for (const auto holder : holders_of(meter.openings)) ++agreeing[holder];
    }
    Households alike;
    for (const auto& [holder, count] : agreeing) {
      if (count == in_use) alike.insert(holder);
    }
    return alike;
  }

  using Entry = std::pair<Mark, std::size_t>;
  std::vector<Entry> entries_;
};

}  // namespace hxai::pilot
