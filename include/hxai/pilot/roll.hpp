#pragma once

// Opt-in: needs SQLite. Link hxai::pilot.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <hxai/accountant/ica_accountant.hpp>
#include <hxai/core/sqlite.hpp>
#include <hxai/ledger/sqlite_ledger.hpp>
#include <hxai/pilot/enrolment.hpp>

namespace hxai::pilot {

/// The households of a state folder. `members` gives each id's key. `ledgers` gives each key's
/// file and the marks of its meters.
class Roll {
 public:
  Roll(std::filesystem::path folder, std::string zone, const sqlite::Database& database)
      : folder_{std::move(folder)}, zone_{std::move(zone)} {
    std::map<std::string, Enrolled> by_key;
    if (database.has_table("ledgers")) {
      for (auto rows = database.select("SELECT key, id, file, marks FROM ledgers"); rows.next();) {
        by_key[rows.text(0)] = {zone_, rows.text(1), rows.text(0),
                                (folder_ / rows.text(2)).lexically_normal(), decode(rows.bytes(3))};
      }
    }
    for (auto rows = database.select("SELECT id, key FROM members"); rows.next();) {
      const std::string id = rows.text(0);
      auto entry = by_key.extract(rows.text(1));
      places_[id] = entries_.size();
      entries_.push_back(entry ? std::move(entry.mapped())
                               : Enrolled{zone_, id, rows.text(1), usual_file(id)});
    }
    for (auto& [key, displaced] : by_key) entries_.push_back(std::move(displaced));
  }

  /// With `is_here`, as those of the folder that is being prepared.
  std::vector<Enrolled> entries(bool is_here) const {
    auto all = entries_;
    for (auto& entry : all) entry.is_here = is_here;
    for (const auto& [id, place] : places_) all[place].is_member = is_here;
    return all;
  }

  std::vector<std::string> ids() const {
    std::vector<std::string> all;
    all.reserve(places_.size());
    for (const auto& [id, place] : places_) all.push_back(id);
    return all;
  }

  /// Null if there is none.
  const Enrolled* find(const std::string& id) const {
    return places_.contains(id) ? &entries_[places_.at(id)] : nullptr;
  }

  /// Where an id's ledger is made: under its name, unless a known ledger has that.
  std::filesystem::path free_file(const std::string& id) const {
    auto file = usual_file(id);
    for (int count = 2; std::filesystem::exists(file) && contains_file(file); ++count) {
      file = usual_file(id).replace_extension(concat(count, ".sqlite"));
    }
    return file;
  }

  /// Inside a transaction. Returns how many ledgers it made. One that a crash left unlisted is
  /// adopted, with whatever it records.
  std::size_t write(sqlite::Database& database, const Zone& zone,
                    const std::vector<Enrolled>& known,
                    const std::vector<Placement>& placements) const {
    database.run(
        "CREATE TABLE IF NOT EXISTS ledgers (key TEXT PRIMARY KEY, id TEXT NOT NULL, file TEXT NOT "
        "NULL, marks BLOB NOT NULL)");
    std::size_t created = 0;
    for (std::size_t at = 0; const auto& [meters, ledger, left_behind] : placements) {
      const std::string& id = zone.members[at++].id;
      Enrolled entry = ledger != nullptr ? *ledger : Enrolled{};
      for (const Enrolled* former : left_behind)
        deduct(fullest_file(*former, known), fullest_file(entry, known));
      if (!entry.is_here) {
        entry.file = free_file(id);
        make_private_folder(entry.file.parent_path());
        if (ledger != nullptr) bring(*ledger, known, entry.file);
        created +=
            sqlite::create_once(entry.file, [&] { SqliteLedger::create(entry.file); }) ? 1U : 0U;
        entry.key = SqliteLedger::open(entry.file).signing_key().public_key().hex();
      }
      const auto marks = kept_marks(meters, entry.marks.value_or(std::vector<MeterMarks::Mark>{}));
      if (entry.is_member && entry.id == id && entry.marks == marks) continue;
      database.run("INSERT OR REPLACE INTO members VALUES (?, ?)", id, entry.key);
      database.run("INSERT OR REPLACE INTO ledgers VALUES (?, ?, ?, ?)", entry.key, id,
                   entry.file.lexically_relative(folder_).string(), encode(marks));
    }
    return created;
  }

 private:
  /// Of the files with that key, as others are copies from earlier.
  static std::filesystem::path fullest_file(const Enrolled& ledger,
                                            const std::vector<Enrolled>& known) {
    std::pair<std::size_t, std::filesystem::path> fullest{0, ledger.file};
    for (const auto& entry : known) {
      if (ledger.is_here || entry.key != ledger.key || !std::filesystem::exists(entry.file))
        continue;
      auto opened = SqliteLedger::open(entry.file);
      if (const auto count = entries_of(opened).size(); count > fullest.first)
        fullest = {count, entry.file};
    }
    return fullest.second;
  }

  /// Links take its place, so its former zones still draw on it, and may as well be deleted.
  static void bring(const Enrolled& ledger, const std::vector<Enrolled>& known,
                    const std::filesystem::path& to) {
    namespace fs = std::filesystem;
    const auto file = fs::canonical(fullest_file(ledger, known));
    if (!fs::exists(to) || !fs::equivalent(file, to)) fs::create_hard_link(file, to);
    sync_name(to);
    for (const auto& entry : known) {
      if (entry.key != ledger.key || !fs::exists(entry.file) || !fs::equivalent(entry.file, to))
        continue;
      const fs::path link = entry.file.string() + ".link";
      fs::remove(link);
      fs::create_symlink(to.lexically_relative(entry.file.parent_path()), link);
      fs::rename(link, entry.file);
      sync_name(entry.file);
    }
  }

  /// Meters that had two ledgers have spent what both record, and the former one gives no more.
  static void deduct(const std::filesystem::path& former_file, const std::filesystem::path& file) {
    constexpr Epsilon least = Epsilon::from_millionths(1);
    auto former = SqliteLedger::open(former_file);
    auto ledger = SqliteLedger::open(file);
    set_budget(former, least);
    const Accounts own = accounts_of(ledger);
    const Accounts other = accounts_of(former);
    set_budget(ledger, std::max(own.budget() - other.spent(), least),
               std::max(own.delta() - other.delta_spent(), 0.0));
  }

  static Bytes encode(const std::vector<MeterMarks::Mark>& marks) {
    ByteWriter writer;
    writer.integers(std::vector<std::int64_t>(marks.begin(), marks.end()));
    return std::move(writer).take();
  }

  static std::vector<MeterMarks::Mark> decode(ByteView bytes) {
    const auto marks = ByteReader{bytes}.integers();
    return {marks.begin(), marks.end()};
  }

  std::filesystem::path usual_file(const std::string& id) const {
    return folder_ / "ledgers" / (file_name_for(id) + ".sqlite");
  }
  bool contains_file(const std::filesystem::path& file) const {
    return std::ranges::count(entries_, file, &Enrolled::file) > 0;
  }

  std::filesystem::path folder_;
  std::string zone_;
  std::vector<Enrolled> entries_;
  std::map<std::string, std::size_t> places_;  ///< Of the members.
};

}  // namespace hxai::pilot
