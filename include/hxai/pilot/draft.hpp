#pragma once
// Opt-in: needs Abseil. Link hxai::pilot.

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <hxai/json/fields.hpp>
#include <hxai/meter/file.hpp>
#include <hxai/pilot/notes.hpp>
#include <hxai/pilot/roles.hpp>
#include <hxai/pilot/zone_file.hpp>

namespace hxai::pilot {

/// What the owner already knows. The rest is left for them to fill in.
struct DraftOptions {
  std::optional<TimeZone> time_zone{};
  std::optional<Period> period{};
  /// By the names in `meter::set`, for the homes whose files need them. Stamps and a time zone are
  /// for all, since a file need not show that they are wanted.
  std::map<std::string, std::string> settings{};
  /// A file of weather or prices for all homes. It is never guessed: one home's own series would
  /// carry its readings into every other home's answer.
  std::optional<std::filesystem::path> context{};
};

struct Draft {
  Json zone_file;
  meter::Notes notes;
};

namespace detail {

using Paths = std::vector<std::filesystem::path>;

inline Paths tables_in(const std::filesystem::path& folder, bool folders, meter::Notes& notes) {
  Paths found;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator{folder, error}) {
    const std::string name = entry.path().filename().string();
    const std::string extension = lowercase(entry.path().extension().string());
    if (name.starts_with('.')) continue;
    if (entry.is_directory() ? folders : extension == ".csv" || extension == ".tsv") {
      found.push_back(entry.path());
    } else if (has_item(std::array{".xlsx", ".xls", ".ods", ".zip", ".gz", ".xml"}, extension)) {
      notes.push_back(quote(name) + " is left out; save it as CSV, or unpack it");
    }
  }
  if (error) throw InputError{printable(folder.string()) + ": " + error.message()};
  std::ranges::sort(found);
  return found;
}

/// One home's entry. Its files are read with a stand-in for each setting that they leave open.
class HomeDraft {
 public:
  HomeDraft(Paths files, const DraftOptions& options)
      : files_{std::move(files)}, given_{options.settings} {
    settings_.default_time_zone = options.time_zone.value_or(TimeZone{});
    for (const char* name : {"stamps", "timezone"}) {
      if (given_.contains(name)) declare(name, given_[name], given_[name]);
    }
    for (bool again = true; again;) {
      try {
        read();
        again = false;
      } catch (const meter::NeedsSetting& need) {
        again = supply(need) || forgive(need, true);
      } catch (const InputError& error) {
        // With no time zone, the hour that repeats in autumn looks like a fault.
        again = forgive(error, options.time_zone.has_value());
      }
    }
  }

  bool is_usable() const { return entry.contains("columns"); }

  Json entry = Json::object();
  meter::Notes notes;

 private:
  void declare(const std::string& name, const std::string& written, const std::string& stand_in) {
    entry[name] = written;
    set(settings_, name, stand_in);
  }

  bool supply(const meter::NeedsSetting& need) {
    const std::string& name = need.setting;
    const std::string& first = need.choices.front();
    if (name == "kinds") {
      entry[name][first] = meter::Kind::counter;
      return settings_.kinds.emplace(first, meter::Kind::counter).second;
    }
    // The stand-in for a unit is an energy, so that a counter shows. Irregular rows are of power.
    if (name == "kind" && need.choices.size() > 1 && settings_.unit == meter::Unit::watt_hour &&
        !given_.contains("unit")) {
      settings_.unit = meter::Unit::watt;
      return true;
    }
    if (entry.contains(name) || (name == "encoding" && !given_.contains(name))) return false;
    if (given_.contains(name))
      declare(name, given_[name], given_[name]);
    else
      declare(name, in_words(need.choices, "or"), name == "unit" ? "Wh" : first);
    if (name == "timezone") notes.emplace_back(need.what());
    return true;
  }

  /// A bad row is no reason to leave a home out.
  bool forgive(const InputError& error, bool is_told) {
    if (is_told || settings_.forgives) notes.emplace_back(error.what());
    return !std::exchange(settings_.forgives, true);
  }

  void read() {
    meter::Import parsed{settings_};
    for (const auto& file : files_) parsed.add(file);
    std::vector<std::pair<meter::Channel, std::string>> channels;
    for (const auto& track : parsed.tracks()) {
      for (std::size_t index = 0; const auto& channel : track.channels) {
        const auto is_missing = [](double value) { return std::isnan(value); };
        if (std::ranges::all_of(track.values[index++], is_missing)) continue;
        const auto is_same = [&](const auto& one) {
          return csv::same_name(one.first.name, channel.name);
        };
        if (std::ranges::none_of(channels, is_same))
          channels.emplace_back(channel, parsed.about(channel.name));
      }
    }
    const meter::Series series = std::move(parsed).finish();
    WiringGuess guess{series, notes};
    for (const auto& [channel, about] : channels) {
      if (channel.unit)
        guess.add(channel, about);
      else
        entry["context"][channel.name] =
            meter::context_in(channel.name)
                .value_or(meter::is_per_energy(about) ? "price" : "weather");
    }
    const Wiring wiring = std::move(guess).wiring();
    if (wiring.columns().empty()) return;
    entry["columns"] = wiring.category_of_column;
    for (const auto& [key, names] : {std::pair{"total", wiring.total},
                                     {"generation", wiring.generation},
                                     {"export", wiring.exported}}) {
      if (!names.empty()) entry[key] = names;
    }
  }

  Paths files_;
  std::map<std::string, std::string> given_;
  meter::Settings settings_;
};

inline bool is_placeholder(const Json& entry, const std::string& setting) {
  return entry.value(setting, "").find(" or ") != std::string::npos;
}

inline Json draft_context(const std::filesystem::path& file, DraftOptions options,
                          meter::Notes& notes) {
  for (const char* name : {"stamps", "timezone"}) options.settings.erase(name);  // the meters'
  HomeDraft drafted{{file}, options};
  for (const auto& note : drafted.notes) notes.push_back(note);
  Json& entry = drafted.entry;
  if (drafted.is_usable())
    throw InputError{quote(file.string()) + " has loads, and no home's file can be the context"};
  if (!entry.contains("context")) {
    notes.insert(notes.begin(),
                 quote(file.string()) + " has no column that is named like weather or a price");
    throw InputError{join(notes, "; ")};
  }
  entry["columns"] = entry["context"];
  entry["file"] = file.string();
  for (const char* key : {"context", "unit", "kinds"}) entry.erase(key);
  for (const std::string name : meter::setting_names) {
    if (is_placeholder(entry, name)) notes.push_back("fill in the context's " + quote(name));
  }
  return entry;
}

/// An entry for each file or subfolder that has loads. `context` is empty if there is none.
inline Json draft_households(const std::filesystem::path& root,
                             const std::filesystem::path& context, const DraftOptions& options,
                             meter::Notes& notes) {
  Json households = Json::array();
  NotePile pile;
  for (const auto& path : tables_in(root, true, notes)) {
    const bool is_folder = std::filesystem::is_directory(path);
    const auto files = is_folder ? tables_in(path, false, notes) : std::vector{path};
    if (files.empty() || path == context) continue;
    if (has_item(files, context))
      throw InputError{quote(context.string()) +
                       " is in a home's folder, so it cannot be the context"};
    const std::string id = printable(path.stem().string());
    HomeDraft home{files, options};
    if (!home.is_usable()) home.notes.emplace_back("it is left out, as no load could be read");
    for (const auto& note : home.notes) pile.add(id, note);
    if (!home.is_usable()) continue;
    home.entry["id"] = id;
    for (const auto& file : files) home.entry["file"].push_back(file.string());
    if (files.size() == 1) home.entry["file"] = files.front().string();
    households.push_back(std::move(home.entry));
  }
  std::ranges::move(pile.lines(NoteDetail::by_kind), std::back_inserter(notes));
  return households;
}

/// Takes out of the entries each setting that all of them have. Files from one source keep one
/// clock, which some may not show, so for a time zone most will do.
inline Json shared_settings(Json& households) {
  Json shared = Json::object();
  for (const std::string name : meter::setting_names) {
    std::map<std::string, std::size_t> counts;
    for (const Json& entry : households) {
      if (entry.contains(name)) ++counts[entry[name].get<std::string>()];
    }
    const std::size_t needed = name == "timezone" ? households.size() / 2 + 1 : households.size();
    if (counts.size() != 1 || counts.begin()->second < std::max<std::size_t>(needed, 2)) continue;
    shared[name] = counts.begin()->first;
    for (Json& entry : households) entry.erase(name);
  }
  return shared;
}

/// A line for each placeholder, which says how to fill it in for all homes at once.
inline void note_open_settings(const Json& households, const Json& shared, meter::Notes& notes) {
  for (const std::string name : meter::setting_names) {
    const auto is_open = [&](const Json& entry) { return is_placeholder(entry, name); };
    const auto homes = static_cast<std::size_t>(std::ranges::count_if(households, is_open));
    if (is_open(shared)) {
      notes.push_back(concat("fill in ", quote(name), R"( once for all homes, under "meters")"));
    } else if (homes > 0) {
      notes.push_back(concat("fill in ", quote(name), " for ", counted(homes, "home")));
      if (name != "kind")
        notes.back() += ", or draft again with --" + (name == "timezone" ? "file-timezone" : name);
    }
  }
}

}  // namespace detail

/// A zone file with a household for each CSV file in the folder, and for each subfolder of them.
/// It does not load until its owner has declared what the files cannot say. The period is among
/// that: it is public, so it must not come from the readings.
inline Draft draft_zone(const std::filesystem::path& folder, const DraftOptions& options = {}) {
  meter::Settings checked;
  for (const auto& [name, value] : options.settings) set(checked, name, value);
  Draft draft{Json::object(), {}};
  const auto context = options.context ? std::filesystem::weakly_canonical(*options.context) : "";
  if (options.context)
    draft.zone_file["context"] = detail::draft_context(context, options, draft.notes);
  const auto root = std::filesystem::weakly_canonical(std::filesystem::absolute(folder));
  Json households = detail::draft_households(root, context, options, draft.notes);
  if (households.empty()) {
    draft.notes.insert(draft.notes.begin(),
                       printable(folder.string()) + " holds no CSV files of loads");
    throw InputError{join(draft.notes, "; ")};
  }
  const Json shared = detail::shared_settings(households);
  detail::note_open_settings(households, shared, draft.notes);

  draft.zone_file.update(
      {{"format", zone_file_format},
       {"zone", printable(root.filename().string())},
       {"timezone", options.time_zone ? options.time_zone->name() : "Area/City"},
       {"categories", usual_categories()},
       {"period", options.period ? Json(*options.period)
                                 : Json{{"from", "YYYY-MM-DD"}, {"to", "YYYY-MM-DD"}}},
       {"budget", 6.73},
       {"delta", usual_delta_budget},
       {"cap_kw", "auto"},
       {"households", households}});
  if (!shared.empty()) draft.zone_file["meters"] = shared;
  if (!options.time_zone) draft.notes.emplace_back(R"(fill in the zone's "timezone")");
  if (!options.period) draft.notes.emplace_back(R"(fill in the "period")");
  // Only a note: the categories and the model are public, so no reading may choose them.
  if (std::ranges::all_of(households, [](const Json& home) { return home["columns"].empty(); }))
    draft.notes.emplace_back("no home shows a sub-meter, so ask with --model causes");
  draft.notes.emplace_back("check each column's category, the budget and the delta");
  return draft;
}

}  // namespace hxai::pilot
