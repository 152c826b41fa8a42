#pragma once
// Opt-in: needs SQLite. Link hxai::pilot.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include <hxai/agreement/sqlite_ledger.hpp>
#include <hxai/core/file.hpp>
#include <hxai/core/json_parser.hpp>
#include <hxai/core/sqlite.hpp>
#include <hxai/pilot/state.hpp>

namespace hxai::pilot {

/// A file name that no other name shares, even where letter case is ignored, and that cannot lead
/// out of its folder. Plain names stay as they are.
inline std::string file_name_for(std::string_view name) {
  std::string plain = lowercase(name.substr(0, 64));
  for (char& c : plain) {
    const bool safe = (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '-' || c == '_';
    if (!safe) c = '_';
  }
  return plain == name ? plain : plain + '~' + digest_of("hxai.file.1", name).hex().substr(0, 16);
}

/// $XDG_STATE_HOME/hxai/ZONE, or else ~/.local/state/hxai/ZONE.
inline std::filesystem::path default_state_folder(std::string_view zone) {
  for (const auto& [variable, below] :
       {std::pair{"XDG_STATE_HOME", "hxai"}, std::pair{"HOME", ".local/state/hxai"}}) {
    const char* value = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): nothing sets it
    // A relative path would give each working folder budgets of its own.
    if (value != nullptr && std::filesystem::path{value}.is_absolute()) {
      return std::filesystem::path{value} / below / file_name_for(zone);
    }
  }
  throw InputError{"neither XDG_STATE_HOME nor HOME is set, so name a folder for the ledgers"};
}

/// A zone's keys, agreement and ledgers on disk. It remembers who was enrolled, so that a lost
/// ledger is an error rather than a fresh budget.
class StateFolder {
 public:
  static bool exists(const std::filesystem::path& folder) {
    std::error_code ignored;
    return std::filesystem::exists(folder / "zone.sqlite", ignored) ||
           std::filesystem::exists(folder / "ledgers", ignored);
  }

  /// Changes nothing but an earlier format. Throws StorageError if the folder is damaged or belongs
  /// to another zone.
  static StateFolder open(const std::filesystem::path& folder, const Zone& zone) {
    StateFolder state = open(folder);
    if (const auto& held = state.asker_.agreement.terms().zones.front(); held != zone.name) {
      state.database_.fail("it belongs to zone " + quote(held) + ", not " + quote(zone.name));
    }
    return state;
  }

  static StateFolder open(const std::filesystem::path& folder) {
    return {folder, sqlite::Database::open(folder / "zone.sqlite", format)};
  }

  /// Opens the folder or makes it, gives each new member a ledger, and checks every ledger, so that
  /// a damaged one stops a query before anyone pays. The notes say what it changed.
  static StateFolder prepare(const std::filesystem::path& folder, const Zone& zone,
                             meter::Notes& notes) {
    if (!exists(folder)) create(folder, zone, notes);
    StateFolder state = open(folder, zone);
    if (const auto created = state.enrol(zone); created > 0) {
      notes.push_back("created " + counted(created, "ledger") + " in " +
                      printable((folder / "ledgers").string()));
    }
    for (const auto& member : zone.members) {
      auto ledger = state.ledger(member.id);
      follow_budget(member, ledger, notes);
    }
    return state;
  }

  const Operator& asker() const { return asker_; }

  /// The ids of all who were ever enrolled.
  std::vector<std::string> households() const {
    std::vector<std::string> ids;
    ids.reserve(keys_.size());
    for (const auto& [id, key] : keys_) ids.push_back(id);
    return ids;
  }

  bool has_ledger(const std::string& id) const {
    return keys_.contains(id) || std::filesystem::exists(ledger_path(id));
  }

  /// Throws StorageError if it is missing, damaged, or another household's.
  SqliteLedger ledger(const std::string& id) const {
    auto ledger = SqliteLedger::open(ledger_path(id));
    if (const auto known = keys_.find(id);
        known != keys_.end() && known->second != ledger.signing_key().public_key().hex()) {
      throw StorageError{"ledger " + quote(ledger_path(id).string()) + " is not the one that " +
                         quote(id) + " was enrolled with"};
    }
    return ledger;
  }

  /// Throws StorageError if it is missing, damaged, or not the one that the agreement names.
  SqliteLedger aggregator_ledger(std::size_t role) const {
    auto ledger = SqliteLedger::open(aggregator_path(folder_, role));
    if (ledger.signing_key().public_key() != asker_.agreement.terms().aggregators.at(role)) {
      throw StorageError{"ledger " + quote(aggregator_path(folder_, role).string()) +
                         " is not the agreement's aggregator"};
    }
    return ledger;
  }

 private:
  /// The tables stay. The new number keeps an earlier version from enrolling anyone here.
  static void to_format_2(sqlite::Database& database) { read_operator(database); }

  static constexpr std::array<sqlite::Migration, 1> migrations{to_format_2};
  static constexpr sqlite::Format format{"zone state", 0x48585A4E /* "HXZN" */, migrations};

  StateFolder(std::filesystem::path folder, sqlite::Database database)
      : folder_{std::move(folder)},
        database_{std::move(database)},
        asker_{read_operator(database_)} {
    read_keys();
  }

  static std::filesystem::path aggregator_path(const std::filesystem::path& folder,
                                               std::size_t role) {
    return folder / concat("aggregator-", role + 1, ".sqlite");
  }

  /// False if the file is there already, from another process or a run that was cut short.
  template <class Create>
  static bool create_once(const std::filesystem::path& path, const Create& create) {
    try {
      create();
      return true;
    } catch (const StorageError&) {
      if (!std::filesystem::exists(path)) throw;
      return false;
    }
  }

  static void create(const std::filesystem::path& folder, const Zone& zone, meter::Notes& notes) {
    make_private_folder(folder);
    std::vector<PublicKey> aggregators;
    for (const auto& path : {aggregator_path(folder, 0), aggregator_path(folder, 1)}) {
      create_once(path, [&] { SqliteLedger::create(path); });
      aggregators.push_back(SqliteLedger::open(path).signing_key().public_key());
    }
    const auto fill = [&](sqlite::Database& database) {
      const SigningKey key;
      const SigningKey dealer;
      database.run(
          "CREATE TABLE parties (operator_key TEXT NOT NULL, dealer_key TEXT NOT NULL, "
          "agreement TEXT NOT NULL)");
      database.run("CREATE TABLE members (id TEXT PRIMARY KEY, key TEXT NOT NULL UNIQUE)");
      database.run("INSERT INTO parties VALUES (?, ?, ?)", key.secret_hex(), dealer.secret_hex(),
                   canonical(Operator::for_zone(zone.name, aggregators, key, dealer).agreement));
    };
    if (const auto path = folder / "zone.sqlite";
        create_once(path, [&] { sqlite::Database::create(path, format, fill); })) {
      notes.push_back("created keys and an agreement in " + printable(folder.string()));
    }
  }

  static Operator read_operator(const sqlite::Database& database) {
    const auto row = database.row("SELECT operator_key, agreement FROM parties");
    try {
      Operator asker{Querier{std::string{Operator::name}, SigningKey::from_secret_hex(row.text(0))},
                     parse_json(row.text(1)).get<Agreement>()};
      const Entity& entity = asker.querier;
      if (asker.agreement.authentic() && asker.agreement.entity().key == entity.key) return asker;
    } catch (const InputError& error) {
      database.fail(concat("it is damaged: ", error.what()));
    }
    database.fail("it is damaged: its keys and agreement do not match");
  }

  void read_keys() {
    for (auto rows = database_.select("SELECT id, key FROM members"); rows.next();) {
      keys_[rows.text(0)] = rows.text(1);
    }
  }

  /// A ledger that a crash left unlisted is adopted, with whatever it records.
  std::size_t enrol(const Zone& zone) {
    std::size_t created = 0;
    database_.transaction([&] {
      read_keys();
      make_private_folder(folder_ / "ledgers");
      for (const auto& member : zone.members) {
        if (keys_.contains(member.id)) continue;
        const bool fresh = !has_ledger(member.id);
        const auto made = fresh ? SqliteLedger::create(ledger_path(member.id)) : ledger(member.id);
        created += fresh ? 1 : 0;
        keys_[member.id] = made.signing_key().public_key().hex();
        database_.run("INSERT INTO members VALUES (?, ?)", member.id, keys_[member.id]);
      }
    });
    return created;
  }

  std::filesystem::path ledger_path(const std::string& id) const {
    return folder_ / "ledgers" / (file_name_for(id) + ".sqlite");
  }

  std::filesystem::path folder_;
  sqlite::Database database_;
  Operator asker_;
  std::map<std::string, std::string> keys_;
};

static_assert(State<StateFolder>);

}  // namespace hxai::pilot
