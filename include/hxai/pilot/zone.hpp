#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <hxai/accountant/household_policy.hpp>
#include <hxai/core/parallel.hpp>
#include <hxai/household/known_parts.hpp>
#include <hxai/household/readings.hpp>
#include <hxai/meter/settings.hpp>
#include <hxai/pilot/marks.hpp>
#include <hxai/pilot/notes.hpp>
#include <hxai/query/query.hpp>

namespace hxai::net {
struct HomeFeed;
}

/// A pilot: one operator holds every household's data and plays every party. The budgets guard
/// what that operator publishes, not the data from the operator.
namespace hxai::pilot {

struct Member {
  std::string id;
  HouseholdPolicy policy;
  /// Reads the household's data afresh, for at least those days or else all, and adds what its
  /// owner should know to the notes.
  std::function<Readings(const std::optional<Period>&, meter::Notes&)> load;
  std::function<std::vector<MeterMarks>()> marks{};  ///< None for a simulated home.
  std::shared_ptr<const net::HomeFeed> feed{};       ///< If its box records readings as they come.
};

/// A zone's public facts, and a way to each member's readings. It holds none of them.
struct Zone {
  std::string name;
  Categories categories;
  Period period;
  TimeZone time_zone;
  double cap;  ///< The default for `drivers`, in kW.
  std::vector<Member> members;
  std::optional<Cost> cost{};  ///< If the zone has a tariff or a price series.
  Forecast forecast{};
  std::size_t min_cohort = 1;
  bool sizes_cap =
      false;  ///< It declares no cap, so `cap` holds only where sizing is not worth it.

  std::optional<Period> days{};  ///< If set, only these are read.
  KnownParts parts{};            ///< What its members know besides the library's.
  Causes causes{};               ///< Which contexts it has.
  /// If all members share one price series: whether it varies from day to day in a period.
  std::function<bool(const Period&)> price_varies{};
  std::string default_model = Load::name;
  std::string currency{};  ///< Of its prices, if it is declared.

  std::size_t size() const { return members.size(); }
  Readings operator[](std::size_t member) const {
    meter::Notes unread;
    return members[member].load(days, unread);
  }

  const Member& member(const std::string& id) const {
    const auto found = std::ranges::find(members, id, &Member::id);
    if (found == members.end()) throw InputError{"the zone has no household " + quote(id)};
    return *found;
  }

  /// With the zone's own settings, for a model that is fitted on that reference or else the whole
  /// period.
  Model model(const std::string& kind, const std::optional<Period>& reference = {}) const {
    if (kind == Causes::name) {
      return Causes{
          .weather = causes.weather,
          .price = causes.price && (!price_varies || price_varies(reference.value_or(period)))};
    }
    if (kind == Forecast::name) return forecast;
    if (kind != Cost::name) return parts.usual<Model>("model", kind);
    if (!cost) throw InputError{R"(the cost model needs a "tariff", or a "context" with a price)"};
    return *cost;
  }

  /// Whether its cap is for that question and model. It was declared for what categories add to the
  /// average in a daily window, and would cut off most of a peak, or of causes that pull both ways.
  static bool is_cap_for(const Question& question, const std::string& model) {
    return !question.facts().has_long_tail() && model != Causes::name;
  }

  /// The most epsilon that each member has declared it gives one query unpaid.
  std::vector<Epsilon> limits() const {
    std::vector<Epsilon> limits;
    limits.reserve(size());
    for (const auto& member : members) {
      limits.push_back(member.policy.opted_out ? Epsilon{} : member.policy.stance().sells(0));
    }
    return limits;
  }

  /// The zone without the members whose service period does not cover `wanted`.
  Zone serving(const Period& wanted) const {
    Zone part = *this;
    part.days = wanted;
    std::erase_if(part.members, [&](const Member& member) {
      return !member.policy.service || !member.policy.service->contains(wanted);
    });
    if (part.members.empty()) {
      throw InputError{"no household's service period covers " + to_string(wanted)};
    }
    return part;
  }

  /// The zone over its whole period, reporting the named categories or else all.  They are listed
  /// in the zone's order.
  Scope scope(const std::vector<std::string>& named = {}) const {
    for (const auto& category : named) static_cast<void>(categories.index_of(category));
    auto reported = categories.names();
    std::erase_if(reported, [&](const auto& category) {
      return !named.empty() && std::ranges::count(named, category) == 0;
    });
    return {.zone = name,
            .period = period,
            .time_zone = time_zone.name(),
            .categories = reported,
            .min_cohort = min_cohort};
  }
};

/// Loads every member once, so that a fault in a file is thrown before any query is charged.
inline meter::Notes check_readings(const Zone& zone, const Workers& workers = {},
                                   NoteDetail detail = NoteDetail::by_kind) {
  std::vector<meter::Notes> by_member(zone.size());
  parallel_for(zone.size(), workers, [&](std::size_t index) {
    const Member& member = zone.members[index];
    const auto& service = member.policy.service;
    member.load(zone.days && service && service->contains(*zone.days) ? zone.days : service,
                by_member[index]);
  });
  NotePile pile;
  for (std::size_t member = 0; member < zone.size(); ++member) {
    for (const auto& note : by_member[member]) pile.add(zone.members[member].id, note);
  }
  return pile.lines(detail);
}

/// Loads a member's service period up to `today`, and gives those days. Throws InputError if no
/// reading lies in them, as its box would pay to send "no data".
inline Period check_service(const Member& member, Day today, meter::Notes& notes) {
  const Period& service = member.policy.service.value();
  const Period days{service.from(), std::clamp(today, service.from(), service.to())};
  if (member.load(days, notes).during(days).total().array().isFinite().any()) return days;
  notes.insert(notes.begin(), "there is no complete reading from " + to_string(days));
  throw InputError{join(notes, "; ")};
}

}  // namespace hxai::pilot
