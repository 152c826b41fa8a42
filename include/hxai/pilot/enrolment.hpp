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
  std::vector<const Enrolled*> left_behind{};  ///< Others that these meters may have paid from.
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
      if (entry.marks) marked_zones_.insert(entry.zone);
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
    for (std::size_t at = 0; at < placements.size(); ++at) {
      for (const auto other : former_ledgers(zone_->members[at].id, placements[at])) {
        const Enrolled* former = &(*known_)[other];
        if (std::ranges::count(placements, former, &Placement::ledger) == 0)
          placements[at].left_behind.push_back(former);
      }
    }
    return placements;
  }

 private:
  static constexpr std::size_t none = SIZE_MAX;

  bool is_declared(const std::string& id) const {
    return has_item(told_->new_households, id) || told_->same.contains(id);
  }

  std::size_t ledger_of(const std::string& id, const std::vector<MeterMarks>& meters) const {
    if (const auto same = told_->same.find(id); same != told_->same.end())
      return named(same->second);
    const std::size_t own = own_.contains(id) ? own_.at(id) : none;
    if (meters.empty() || is_declared(id)) return own;
    auto others = index_.claimants(meters, own);
    const bool is_by_name = others.empty();
    if (is_by_name && own == none) others = suspects(id);
    if (others.empty()) return own;
    if (const auto carried = carried_on(id, others, is_by_name)) return *carried;
    const auto namesake =
        std::ranges::find(others, id, [&](std::size_t at) { return (*known_)[at].id; });
    throw InputError{
        refusal(id, (*known_)[namesake != others.end() ? *namesake : *others.begin()], is_by_name)};
  }

  /// Of a member that changes its ledger: all that hold its meters, and its own unless that is
  /// known to be of other meters.
  MarkIndex::Households former_ledgers(const std::string& id, const Placement& placement) const {
    if (placement.ledger == nullptr) return {};
    const std::size_t next = first_of_key_.at(placement.ledger->key);
    const std::size_t own = own_.contains(id) ? own_.at(id) : none;
    if (next == own && !told_->same.contains(id)) return {};
    auto former = index_.rivals(placement.meters, next);
    if (own != none && (!(*known_)[own].marks || told_->same.contains(id))) former.insert(own);
    return former;
  }

  static std::string refusal(const std::string& id, const Enrolled& other, bool is_by_name) {
    const auto zone = quote(other.zone);
    return concat(
        "household ", quote(id), is_by_name ? " may be " : " has meters of ", quote(other.id),
        " in zone ", zone, ", which has a ledger already. To carry that on, run hxai enrol with ",
        is_by_name && id != other.id ? "" : "--carry-on " + zone + " or ", "--same ", quote(id),
        ' ', zone, ' ', quote(other.id), "; if this is another household, with --new ", quote(id),
        other.marks || other.is_here
            ? ""
            : ". That zone's meters are not known yet: hxai enrol with its zone file records them");
  }

  std::size_t named(const Enrolment::Former& former) const {
    for (const auto& entry : *known_) {
      if (entry.zone == former.zone && entry.id == former.id) return first_of_key_.at(entry.key);
    }
    throw InputError{"no household " + quote(former.id) + " of zone " + quote(former.zone) +
                     " has a ledger here"};
  }

  /// Those that no meter rules out: its namesake in a zone that is spelt alike, and ledgers of
  /// format 1 whose meters have not been seen.
  MarkIndex::Households suspects(const std::string& id) const {
    MarkIndex::Households alike;
    const std::string own_id = lowercase(id);
    const std::string own_zone = lowercase(zone_->name);
    for (const auto& entry : *known_) {
      const bool is_unlisted = entry.is_here && !listed_.contains(entry.id);
      const bool is_namesake = (is_unlisted || !entry.is_here) && lowercase(entry.id) == own_id;
      const bool is_unseen =
          is_unlisted || is_namesake || (!entry.is_here && !marked_zones_.contains(entry.zone));
      if (entry.marks ? is_namesake && lowercase(entry.zone) == own_zone : is_unseen)
        alike.insert(first_of_key_.at(entry.key));
    }
    return alike;
  }

  /// The only one that has its meters, or else the only one with its id, of a zone that is carried
  /// on.
  std::optional<std::size_t> carried_on(const std::string& id, const MarkIndex::Households& others,
                                        bool is_by_name) const {
    MarkIndex::Households carried;
    MarkIndex::Households namesakes;
    for (const auto& entry : *known_) {
      if (!has_item(told_->carry_on, entry.zone)) continue;
      const std::size_t ledger = first_of_key_.at(entry.key);
      if (!others.contains(ledger)) continue;
      carried.insert(ledger);
      if (entry.id == id) namesakes.insert(ledger);
    }
    if (!is_by_name && carried.size() == 1 && others.size() == 1) return *carried.begin();
    return namesakes.size() == 1 ? std::optional{*namesakes.begin()} : std::nullopt;
  }

  /// No two members have one ledger, or one meter that is new to them.
  void check_apart(const std::vector<Placement>& placements) const {
    const auto id_of = [&](std::size_t at) { return quote(zone_->members[at].id); };
    std::map<const Enrolled*, std::size_t> users;
    std::vector<std::vector<MeterMarks>> fresh(placements.size());
    MarkIndex fresh_index;
    for (std::size_t at = 0; at < placements.size(); ++at) {
      const auto& [meters, ledger, left_behind] = placements[at];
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
  std::set<std::string> marked_zones_;
  std::set<std::string> listed_;
};

}  // namespace detail

/// For each member. Throws InputError, with the ways on, if its meters have another ledger.
inline std::vector<Placement> place_members(const Zone& zone, const std::vector<Enrolled>& known,
                                            const Enrolment& told) {
  return detail::Registrar{zone, known, told}.place_all();
}

}  // namespace hxai::pilot
