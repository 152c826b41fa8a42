#pragma once
// Opt-in: needs SQLite. Link hxai::sqlite.

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <hxai/core/crypto.hpp>
#include <hxai/core/file.hpp>
#include <hxai/core/sqlite.hpp>
#include <hxai/json/entry.hpp>
#include <hxai/json/parser.hpp>
#include <hxai/ledger/ledger.hpp>

namespace hxai {

/// A ledger in a file, which threads and processes may share. Each entry is hashed with all before
/// it, so damage is an error and never a refund. A copy of the object is the same ledger.
class SqliteLedger {
 public:
  static constexpr bool is_durable = true;

  /// The one file in which a party's ledger may grow. A copy carries it along, and so shows itself.
  struct Home {
    std::string role;
    std::filesystem::path path;  ///< Where it was last seen.
    FileIdentity file;
  };

  /// A new household, with a new key. Throws StorageError if the file exists.
  static SqliteLedger create(const std::filesystem::path& path) {
    return SqliteLedger{
        path, sqlite::Database::create(path, format, [](sqlite::Database& database) {
          const SigningKey key;
          database.run(
              "CREATE TABLE household (secret_key TEXT NOT NULL, last_hash TEXT NOT NULL)");
          database.run(
              "CREATE TABLE entries (number INTEGER PRIMARY KEY, entry TEXT NOT NULL, "
              "hash TEXT NOT NULL)");
          database.run("INSERT INTO household VALUES (?, ?)", key, key.public_key().hex());
        })};
  }

  /// Migrates a file from an earlier version. Throws StorageError if it is missing, damaged or from
  /// a newer one.
  static SqliteLedger open(const std::filesystem::path& path) {
    SqliteLedger ledger{path, sqlite::Database::open(path, format)};
    static_cast<void>(entries_of(ledger));  // checks every hash
    return ledger;
  }

  const SigningKey& signing_key() const { return store_->key; }

  void transact(std::size_t seen, const LedgerUpdate& update) {
    const std::scoped_lock lock{store_->mutex};
    auto& database = store_->database;
    database.transaction([&] {
      auto number = static_cast<std::int64_t>(seen);
      std::string hash =
          seen == 0 ? signing_key().public_key().hex()
                    : database.row("SELECT hash FROM entries WHERE number = ?", number).text(0);
      const auto unseen = read_after(database, number, hash);
      number += std::ssize(unseen);

      const auto added = update(unseen);
      if (!added.empty() || store_->is_settled) check_home(read_home());
      for (const auto& entry : added) {
        const std::string text = canonical(entry);
        static_cast<void>(entry_from(parse_json(text)));  // what is stored must open again
        hash = chain(hash, text);
        database.run("INSERT INTO entries VALUES (?, ?, ?)", ++number, text, hash);
      }
      if (!added.empty()) database.run("UPDATE household SET last_hash = ?", hash);
    });
  }

  /// None unless it was settled.
  std::optional<Home> home() const {
    const std::scoped_lock lock{store_->mutex};
    return read_home();
  }

  /// This very file, as a home.
  Home here(const std::string& role) const { return {role, store_->path, store_->file}; }

  /// Binds it to this file. Throws StorageError if it is bound to another.
  void settle(const std::string& role) {
    const std::scoped_lock lock{store_->mutex};
    store_->database.transaction([&] {
      const auto held = read_home();
      check_home(held);
      if (!held || held->path != store_->path) write_home(here(role));
    });
    store_->is_settled = true;
  }

  /// Makes this copy the home. With the `original`, that stops for good first, and what it recorded
  /// since the copy was made comes along. After a crash, call it again.
  void take_over(const std::string& role, SqliteLedger* original) {
    const std::scoped_lock lock{store_->mutex};
    auto& database = store_->database;
    database.transaction([&] {
      if (original != nullptr) original->hand_over(here(role), database);
      write_home(here(role));
    });
  }

 private:
  /// Format 2 stores answers under other ids, which an earlier version would miss and charge again.
  /// The entries of format 1 stay byte for byte, so their hashes and signatures still hold.
  static void to_format_2(sqlite::Database& database) {
    std::string hash = read_key(database).public_key().hex();
    for (const auto& entry : read_after(database, 0, hash)) {
      const auto* accepted = std::get_if<event::Accepted>(&entry.event);
      if (accepted != nullptr && !accepted->agreement.authentic()) {
        throw InputError{"an agreement does not match its signature"};
      }
    }
  }

  static constexpr std::array<sqlite::Migration, 1> migrations{to_format_2};
  static constexpr sqlite::Format format{"ledger", 0x48584C47 /* "HXLG" */, migrations};

  struct Store {
    Store(const std::filesystem::path& name, sqlite::Database opened)
        : path{std::filesystem::canonical(name)},
          file{FileIdentity::of(path)},
          database{std::move(opened)},
          key{read_key(database)} {}

    std::filesystem::path path;
    FileIdentity file;
    bool is_settled = false;  ///< It then does not even read once it has been moved away.
    sqlite::Database database;
    SigningKey key;
    std::mutex mutex;
  };

  SqliteLedger(const std::filesystem::path& path, sqlite::Database database)
      : store_{std::make_shared<Store>(path, std::move(database))} {}

  std::optional<Home> read_home() const {
    if (!store_->database.has_table("home")) return std::nullopt;
    const auto row = store_->database.row("SELECT role, path, inode, born FROM home");
    return Home{row.text(0), row.text(1), {row.integer(2), row.integer(3)}};
  }

  void write_home(const Home& home) {
    store_->database.run("DROP TABLE IF EXISTS home");
    store_->database.run("CREATE TABLE home (role TEXT, path TEXT, inode INTEGER, born INTEGER)");
    store_->database.run("INSERT INTO home VALUES (?, ?, ?, ?)", home.role, home.path.string(),
                         home.file.inode, home.file.born);
  }

  void check_home(const std::optional<Home>& home) const {
    if (!home || home->file.is(store_->file)) return;
    store_->database.fail(concat(
        "it is a copy, or was moved away: the party lives in ", quote(home->path.string()),
        ". Two of them would answer twice. To move it here, run hxai ", home->role, " move"));
  }

  /// Gives the copy the entries that it lacks, and writes no more.
  void hand_over(const Home& next, sqlite::Database& copy) {
    const std::scoped_lock lock{store_->mutex};
    auto& database = store_->database;
    database.transaction([&] {
      if (const auto held = read_home(); !held || !held->file.is(next.file)) check_home(held);
      const auto count = copy.row("SELECT count(*) FROM entries").integer(0);
      std::string hash = copy.row("SELECT last_hash FROM household").text(0);
      static_cast<void>(
          read_after(database, count, hash));  // it must carry on from the copy's last
      for (auto rows =
               database.select("SELECT number, entry, hash FROM entries WHERE number > ?", count);
           rows.next();) {
        copy.run("INSERT INTO entries VALUES (?, ?, ?)", rows.integer(0), rows.text(1),
                 rows.text(2));
      }
      copy.run("UPDATE household SET last_hash = ?", hash);
      write_home(next);
    });
  }

  static SigningKey read_key(const sqlite::Database& database) {
    try {
      return database.row("SELECT secret_key FROM household").key(0);
    } catch (const InputError&) {
      database.fail("it is damaged: the key is unreadable");
    }
  }

  static std::string chain(const std::string& previous_hash, const std::string& entry) {
    return digest_of("hxai.ledger.1", previous_hash + entry).hex();
  }

  /// Carries `hash` forward from entry `number` to the last.
  static std::vector<LedgerEntry> read_after(const sqlite::Database& database, std::int64_t number,
                                             std::string& hash) {
    std::vector<LedgerEntry> entries;
    auto rows = database.select(
        "SELECT number, entry, hash FROM entries WHERE number > ? ORDER BY number", number);
    while (rows.next()) {
      const std::string text = rows.text(1);
      hash = chain(hash, text);
      if (rows.integer(0) != ++number || rows.text(2) != hash) {
        database.fail(concat("it is damaged at entry ", number));
      }
      try {
        entries.push_back(entry_from(parse_json(text)));
      } catch (const InputError& error) {
        database.fail(concat("entry ", number, " is unreadable: ", error.what()));
      }
    }
    if (database.row("SELECT last_hash FROM household").text(0) != hash) {
      database.fail("it is damaged: its last entries are missing");
    }
    return entries;
  }

  std::shared_ptr<Store> store_;
};

static_assert(Ledger<SqliteLedger>);

}  // namespace hxai
