#pragma once
// Opt-in: needs SQLite. Link hxai::sqlite.

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <hxai/core/bytes.hpp>
#include <hxai/core/sqlite.hpp>
#include <hxai/net/envelope.hpp>

namespace hxai::net {

/// The messages that a party keeps across restarts, by row and name. No privacy rule rests on it:
/// those rest on the ledger. Processes may share one.
class Shelf {
 public:
  /// For a kind of party, such as "box". Throws StorageError if the file exists.
  static Shelf create(const std::filesystem::path& path, const std::string& role,
                      bool is_rebuilt = false) {
    return Shelf{sqlite::Database::create(path, format, [&](sqlite::Database& database) {
      database.run("CREATE TABLE party (role TEXT NOT NULL)");
      database.run("INSERT INTO party VALUES (?)", role);
      database.run(
          "CREATE TABLE messages (row TEXT NOT NULL, name TEXT NOT NULL, message BLOB NOT NULL, "
          "UNIQUE (row, name))");
      if (is_rebuilt) database.run("CREATE TABLE rebuilt (unused)");
    })};
  }

  /// Throws StorageError if the file is missing, damaged, or another kind of party's.
  static Shelf open(const std::filesystem::path& path, const std::string& role) {
    auto database = sqlite::Database::open(path, format);
    if (const auto found = database.row("SELECT role FROM party").text(0); found != role) {
      database.fail("it belongs to " + quote(found) + ", not " + quote(role));
    }
    return Shelf{std::move(database)};
  }

  /// Whether it stands in for one that was lost.
  bool is_rebuilt() const { return database_.has_table("rebuilt"); }

  void put(const std::string& row, const std::string& name, ByteView message) {
    database_.run("INSERT OR REPLACE INTO messages VALUES (?, ?, ?)", row, name, message);
  }

  void clear(const std::string& row) { database_.run("DELETE FROM messages WHERE row = ?", row); }

  std::optional<Bytes> find(const std::string& row, const std::string& name) const {
    auto rows =
        database_.select("SELECT message FROM messages WHERE row = ? AND name = ?", row, name);
    return rows.next() ? std::optional{rows.bytes(0)} : std::nullopt;
  }

  bool has(const std::string& row) const {
    return database_.select("SELECT 1 FROM messages WHERE row = ?", row).next();
  }

  struct Item {
    std::string row;
    std::string name;
    Bytes message;
  };

  /// Of the rows that start like that, in the order in which they were put.
  template <class Visit>
  void for_each(const std::string& start, const Visit& visit) const {
    // Sorting whole rows would hold every message at once.
    for (auto rows = database_.select(
             "SELECT row, name, message FROM messages WHERE rowid IN "
             "(SELECT rowid FROM messages WHERE row >= ? AND row < ?) ORDER BY rowid",
             start, start + '\x7F');
         rows.next();) {
      visit(Item{rows.text(0), rows.text(1), rows.bytes(2)});
    }
  }

  std::vector<Item> items(const std::string& start) const {
    std::vector<Item> items;
    for_each(start, [&](Item item) { items.push_back(std::move(item)); });
    return items;
  }

  /// Everything that `work` changes is stored at once.
  template <class Work>
  void together(const Work& work) {
    database_.transaction(work);
  }

 private:
  /// Messages stay as they were signed. Format 2 may hold queries that are new to format 1.
  static void to_format_2(sqlite::Database& database) {
    for (auto rows = database.select("SELECT message FROM messages"); rows.next();) {
      Envelope{rows.bytes(0)}.open();
    }
  }

  static constexpr std::array<sqlite::Migration, 1> migrations{to_format_2};
  static constexpr sqlite::Format format{"message store", 0x48584D53 /* "HXMS" */, migrations};

  explicit Shelf(sqlite::Database database) : database_{std::move(database)} {}

  sqlite::Database database_;
};

}  // namespace hxai::net
