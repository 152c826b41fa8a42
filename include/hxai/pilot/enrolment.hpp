#pragma once

// Which ledger each member of a zone draws on. The same meters never get a second one by accident.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <hxai/core/parallel.hpp>
#include <hxai/pilot/recognition.hpp>
#include <hxai/pilot/state_root.hpp>
#include <hxai/pilot/zone.hpp>

namespace hxai::pilot {

/// What the user says of members whose meters are known under another name.
struct Enrolment {
  struct Former {
    std::string zone;
    std::string id;
  };

  std::vector<std::string> carry_on{};        ///< Zones whose ledgers go on, where recognised.
  std::map<std::string, Former> same{};       ///< By id: whose ledger goes on, recognised or not.
  std::vector<std::string> new_households{};  ///< Ids that are nobody else, whatever their meters.
  /// The folder of all zones that are compared. It counts only if the zone's lies directly in it.
  std::optional<std::filesystem::path> root = default_state_root();
  Workers workers{};
};

/// A ledger that a state folder knows.
struct Enrolled {
  std::string zone;
  std::string id;  ///< Its last in that zone.
  std::string key;
  std::filesystem::path file;
  std::optional<std::vector<MeterMarks::Mark>> marks{};  ///< None if it is from format 1.
  bool is_member = false;  ///< Whether that id means this ledger, in the folder being prepared.
  bool is_here = false;    ///< Whether it is listed in that folder.
};

/// A member's meters, and its ledger unless it needs a new one.
struct Placement {
  std::vector<MeterMarks> meters;
  const Enrolled* ledger = nullptr;
};

namespace detail {

class Registrar {
 public:
  /// Of a ledger that is listed more than once, the first entry counts.
  Registrar(const Zone& zone, const std::vector<Enrolled>& known, const Enrolment& told)
      : zone_{&zone}, known_{&known}, told_{&told} {
    for (std::size_t at = 0; at < known.size(); ++at) {
      const Enrolled& entry = known[at];
      const std::size_t first = first_of_key_.emplace(entry.key, at).first->second;
      if (entry.marks) index_.add(first, *entry.marks);
      if (entry.is_member) own_[entry.id] = first;
      if (!entry.marks) unmarked_.push_back(at);
    }
    index_.finish();
    for (const auto& member : zone.members) listed_.insert(member.id);
    for (const auto& id : told.new_households) static_cast<void>(zone.member(id));
    for (const auto& [id, former] : told.same) static_cast<void>(zone.member(id));
    for (const auto& name : told.carry_on) {
      if (std::ranges::count(known, name, &Enrolled::zone) == 0)
        throw InputError{"no zone " + quote(name) + " has ledgers here"};
    }
  }

  std::vector<Placement> place_all() const {
    std::vector<Placement> placements(zone_->size());
    parallel_for(zone_->size(), told_->workers, [&](std::size_t at) {
      const Member& member = zone_->members[at];
      if (member.marks) placements[at].meters = member.marks();
      const std::size_t ledger = ledger_of(member.id, placements[at].meters);
      if (ledger != none) placements[at].ledger = &(*known_)[ledger];
    });
    check_apart(placements);
    return placements;
  }

 private:
  static constexpr std::size_t none = SIZE_MAX;

  bool is_declared(const std::string& id) const {
    return contains(told_->new_households, id) || told_->same.contains(id);
  }

  std::size_t ledger_of(const std::string& id, const std::vector<MeterMarks>& meters) const {
    if (const auto same = told_->same.find(id); same != told_->same.end())
      return named(same->second);
    const std::size_t own = own_.contains(id) ? own_.at(id) : none;
    if (meters.empty() || is_declared(id)) return own;
    auto others = index_.claimants(meters, own);
    if (others.empty() && own == none) others = unmarked_like(id);
    if (others.empty()) return own;
    if (const auto carried = carried_on(id, others)) return *carried;
    const Enrolled& other = (*known_)[*others.begin()];
    throw InputError{
        concat("household ", quote(id), other.marks ? " has meters of " : " may be ",
               quote(other.id), " in zone ", quote(other.zone),
               ", which has a ledger already. To carry that on, run hxai enrol with --carry-on ",
               quote(other.zone), " or --same ", quote(id), ' ', quote(other.zone), ' ',
               quote(other.id), "; if this is another household, with --new ", quote(id))};
  }

  std::size_t named(const Enrolment::Former& former) const {
    for (const auto& entry : *known_) {
      if (entry.zone == former.zone && entry.id == former.id) return first_of_key_.at(entry.key);
    }
    throw InputError{"no household " + quote(former.id) + " of zone " + quote(former.zone) +
                     " has a ledger here"};
  }

  /// Ledgers from format 1 have no marks until their zone is next asked, so names must serve.
  MarkIndex::Households unmarked_like(const std::string& id) const {
    MarkIndex::Households alike;
    for (const auto at : unmarked_) {
      const Enrolled& entry = (*known_)[at];
      const bool is_same_zone = lowercase(entry.zone) == lowercase(zone_->name);
      if (entry.is_here ? !listed_.contains(entry.id)
                        : is_same_zone || lowercase(entry.id) == lowercase(id))
        alike.insert(first_of_key_.at(entry.key));
    }
    return alike;
  }

  /// The only one in a zone that is carried on, or else the only one of those with the same id.
  std::optional<std::size_t> carried_on(const std::string& id,
                                        const MarkIndex::Households& others) const {
    MarkIndex::Households carried;
    MarkIndex::Households namesakes;
    for (const auto& entry : *known_) {
      if (!contains(told_->carry_on, entry.zone)) continue;
      const std::size_t ledger = first_of_key_.at(entry.key);
      if (!others.contains(ledger)) continue;
      carried.insert(ledger);
      if (entry.id == id) namesakes.insert(ledger);
    }
    if (carried.size() == 1 && others.size() == 1) return *carried.begin();
    return namesakes.size() == 1 ? std::optional{*namesakes.begin()} : std::nullopt;
  }

  /// No two members have one ledger, or one meter that is new to them.
  void check_apart(const std::vector<Placement>& placements) const {
    const auto id_of = [&](std::size_t at) { return quote(zone_->members[at].id); };
    std::map<const Enrolled*, std::size_t> users;
    std::vector<std::vector<MeterMarks>> fresh(placements.size());
    MarkIndex fresh_index;
    for (std::size_t at = 0; at < placements.size(); ++at) {
      const auto& [meters, ledger] = placements[at];
      if (ledger != nullptr && !users.emplace(ledger, at).second) {
        throw InputError{concat("households ", id_of(users[ledger]), " and ", id_of(at),
                                " would share one ledger, so list only one of them")};
      }
      if (is_declared(zone_->members[at].id)) continue;
      for (const auto& meter : meters) {
        if (ledger != nullptr && index_.knows_runs_of(meter, first_of_key_.at(ledger->key)))
          continue;
        fresh[at].push_back(meter);
        fresh_index.add(at, meter.runs);
      }
    }
    fresh_index.finish();
    for (std::size_t at = 0; at < placements.size(); ++at) {
      if (const auto twins = fresh_index.twins(fresh[at]); !twins.empty() && *twins.begin() < at) {
        throw InputError{concat("households ", id_of(*twins.begin()), " and ", id_of(at),
                                " have the same readings. List only one; or if they are two, run "
                                "hxai enrol with --new ",
                                id_of(at))};
      }
    }
  }

  const Zone* zone_;
  const std::vector<Enrolled>* known_;
  const Enrolment* told_;
  MarkIndex index_;
  std::map<std::string, std::size_t> first_of_key_;
  std::map<std::string, std::size_t> own_;
  std::vector<std::size_t> unmarked_;
  std::set<std::string> listed_;
};

}  // namespace detail

/// For each member. Throws InputError, with the ways on, if its meters have another ledger.
inline std::vector<Placement> place_members(const Zone& zone, const std::vector<Enrolled>& known,
                                            const Enrolment& told) {
  return detail::Registrar{zone, known, told}.place_all();
}

}  // namespace hxai::pilot
