#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <hxai/core/calendar.hpp>
#include <hxai/core/error.hpp>
#include <hxai/core/text.hpp>

namespace hxai {

/// How closely a question looks in time.
struct Fineness {
  std::chrono::minutes shortest = whole_day;  ///< Of its unbroken stretches, up to a day.
  std::chrono::days
      days{};  ///< Its length over that of its fullest day, so a few stray minutes add none.
};

/// Chosen intervals, such as the ten in which a substation was most loaded. They are held as
/// unbroken runs, so one set is one question however it was listed. Each end carries the zone's
/// UTC offset, so that a party without that clock can count days; a box checks it against its own.
class Hours {
 public:
  static constexpr std::size_t max_runs = 5000;
  using Span = std::pair<Instant, Instant>;

  Hours() = default;

  /// In any order, and they may overlap.
  explicit Hours(std::vector<Span> spans, const TimeZone& clock = {}) {
    if (spans.empty()) throw InputError{"no hours are chosen"};
    std::ranges::sort(spans);
    for (const auto& [from, to] : spans) {
      if (to <= from) throw InputError{"a chosen interval must end after it starts"};
      if (edges_.empty() || from > edges_.back().at) {
        edges_.push_back(edge_at(from, clock));
        edges_.push_back(edge_at(to, clock));
      } else if (to > edges_.back().at) {
        edges_.back() = edge_at(to, clock);
      }
    }
    check();
  }

  static Hours starting(const std::vector<Instant>& starts, const TimeZone& clock = {},
                        std::chrono::minutes length = std::chrono::hours{1}) {
    std::vector<Span> spans;
    spans.reserve(starts.size());
    for (const Instant start : starts) spans.emplace_back(start, start + length);
    return Hours{std::move(spans), clock};
  }

  /// A run each, as in "2013-10-27T00:00+01:00/2013-10-27T03:00+00:00".
  std::vector<std::string> written() const {
    std::vector<std::string> runs;
    for (std::size_t at = 0; at < edges_.size(); at += 2)
      runs.push_back(edges_[at].written() + '/' + edges_[at + 1].written());
    return runs;
  }

  static Hours parse(const std::vector<std::string>& runs) {
    Hours hours;
    for (const std::string_view run : runs) {
      if (run.size() != 2 * Edge::width + 1) throw InputError{quote(run) + " is no run of hours"};
      hours.edges_.push_back(Edge::parse(run.substr(0, Edge::width)));
      hours.edges_.push_back(Edge::parse(run.substr(Edge::width + 1)));
    }
    hours.check();
    return hours;
  }

  bool empty() const { return edges_.empty(); }

  std::chrono::seconds length() const {
    return empty() ? std::chrono::seconds{} : overlap(edges_.front().at, edges_.back().at);
  }

  /// How much of an interval is chosen.
  std::chrono::seconds overlap(Instant from, Instant to) const {
    std::chrono::seconds inside{0};
    const auto next = std::ranges::upper_bound(edges_, from, {}, &Edge::at) - edges_.begin();
    for (auto at = static_cast<std::size_t>(next - next % 2);
         at < edges_.size() && edges_[at].at < to; at += 2)
      inside += std::min(to, edges_[at + 1].at) - std::max(from, edges_[at].at);
    return inside;
  }

  /// From the first day with a chosen interval to the last. It must not be empty.
  Period days() const { return {edges_.front().day(), edges_.back().day_before()}; }

  /// The time of day at which the first run starts. It must not be empty.
  std::chrono::minutes first_time() const {
    const Edge& first = edges_.front();
    return std::chrono::floor<std::chrono::minutes>(first.at + first.offset - as_date(first.day()));
  }

  bool is_on(const TimeZone& clock) const {
    return std::ranges::all_of(edges_,
                               [&](const Edge& edge) { return edge == edge_at(edge.at, clock); });
  }

  /// It must not be empty.
  Fineness own_fineness() const {
    std::chrono::seconds shortest = whole_day;
    std::chrono::seconds fullest{0};
    std::chrono::seconds in_day{0};
    for (std::size_t at = 0; at < edges_.size(); at += 2) {
      const Edge& from = edges_[at];
      const Edge& to = edges_[at + 1];
      const auto run = to.at - from.at;
      shortest = std::min(shortest, run);
      in_day = at > 0 && edges_[at - 1].day_before() == from.day() ? in_day + run : run;
      if (to.day_before() != from.day()) {
        const auto in_last = std::min(run, to.at + to.offset - as_date(to.day_before()));
        fullest = std::max(fullest, std::min<std::chrono::seconds>(in_day - in_last, whole_day));
        in_day = in_last;
      }
      fullest = std::max(fullest, in_day);
    }
    return {std::chrono::floor<std::chrono::minutes>(shortest),
            std::chrono::days{(length() + fullest / 2) / fullest}};
  }

  /// Of a mean over these hours, or over the period if there are none, that is set against the mean
  /// over a reference. Where the two nearly coincide, that tells of what lies in only one of them.
  Fineness fineness(const Period& period, const Period& reference) const {
    const Hours chosen = empty() ? Hours{}.differing_from(period) : *this;
    const Hours rest = chosen.differing_from(reference);
    const Fineness own = chosen.own_fineness();
    const Fineness other =
        !rest.empty() && rest.length() < chosen.length() ? rest.own_fineness() : own;
    return {std::min(own.shortest, other.shortest),
            std::min({own.days, other.days, reference.length()})};
  }

 private:
  struct Edge {
    static constexpr std::size_t width = 22;

    Instant at;
    std::chrono::minutes offset;

    Day day() const { return Day{date_of(at + offset).time_since_epoch()}; }
    Day day_before() const { return Edge{at - std::chrono::seconds{1}, offset}.day(); }

    std::string written() const {
      return format_instant(at + offset).substr(0, 16) + (offset.count() < 0 ? '-' : '+') +
             format_time_of_day(std::chrono::abs(offset));
    }

    static Edge parse(std::string_view text) {
      const auto time_at = [&](std::size_t first) {
        return std::chrono::minutes{60 * number_in<std::uint8_t>(text.substr(first, 2)) +
                                    number_in<std::uint8_t>(text.substr(first + 3, 2))};
      };
      const auto offset = text[16] == '-' ? -time_at(17) : time_at(17);
      return {as_date(parse_day(text.substr(0, 10))) + time_at(11) - offset, offset};
    }

    friend bool operator==(const Edge&, const Edge&) = default;
  };

  static Edge edge_at(Instant at, const TimeZone& clock) {
    return {at, std::chrono::floor<std::chrono::minutes>(clock.local(at).time_since_epoch() -
                                                         at.time_since_epoch())};
  }

  void check() const {
    if (edges_.size() > 2 * max_runs)
      throw InputError{concat("chosen hours may form at most ", max_runs, " unbroken runs")};
    for (std::size_t at = 0; at < edges_.size(); ++at) {
      check_day(edges_[at].day());
      if (edges_[at].at.time_since_epoch().count() % 60 != 0 ||
          (at > 0 && edges_[at].at <= edges_[at - 1].at))
        throw InputError{"chosen hours must start and end on whole minutes, in order"};
    }
  }

  /// What lies in either these or the period, but not in both. A midnight has the offset of the
  /// edge nearest to it.
  Hours differing_from(const Period& period) const {
    Hours rest = *this;
    for (const Instant midnight :
         {Instant{as_date(period.from())}, Instant{as_date(period.to()) + whole_day}}) {
      const auto distance = [&](const Edge& edge) {
        return std::chrono::abs(edge.at + edge.offset - midnight);
      };
      const auto offset =
          empty() ? std::chrono::minutes{} : std::ranges::min(edges_, {}, distance).offset;
      const Edge edge{midnight - offset, offset};
      if (std::erase(rest.edges_, edge) == 0)
        rest.edges_.insert(std::ranges::upper_bound(rest.edges_, edge.at, {}, &Edge::at), edge);
    }
    return rest;
  }

  std::vector<Edge> edges_;  ///< The start and the end of each run, ascending.
};

}  // namespace hxai
