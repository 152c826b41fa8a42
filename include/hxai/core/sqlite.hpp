#pragma once
// Opt-in: needs SQLite. Link hxai::sqlite.

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

#include <hxai/core/crypto.hpp>
#include <hxai/core/descriptor.hpp>
#include <hxai/core/error.hpp>
#include <hxai/core/text.hpp>

namespace hxai::sqlite {

class Database;

/// Takes a file from one format to the next. It throws to leave the file as it was.
using Migration = void (*)(Database&);

/// What a file must say of itself before it is trusted.
struct Format {
  std::string_view noun;  ///< What messages call the file.
  std::int32_t application_id;
  std::span<const Migration> migrations;  ///< From format 1, from format 2, and so on.

  std::int64_t version() const { return std::ssize(migrations) + 1; }
};

/// A durable database that only its owner can read. Every failure is a StorageError that names it.
class Database {
 public:
  class Rows {
   public:
    /// Moves to the next row; false after the last.
    bool next() { return database_->check(sqlite3_step(statement_.get())) == SQLITE_ROW; }
    std::int64_t integer(int column) const {
      return sqlite3_column_int64(statement_.get(), column);
    }
    std::string text(int column) const {
      const auto* first = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
      return {first, first + sqlite3_column_bytes(statement_.get(), column)};
    }

    /// Throws InputError if it holds none.
    SigningKey key(int column) const {
      return SigningKey::from_secret_hex(SecretText{text(column)}.text);
    }

    Bytes bytes(int column) const {
      const std::string content = text(column);
      return {content.begin(), content.end()};
    }

   private:
    friend Database;
    Rows(const Database& database, sqlite3_stmt* statement)
        : database_{&database}, statement_{statement, sqlite3_finalize} {}

    const Database* database_;
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
  };

  /// Fails if the file exists. It is filled under another name, so it appears whole or not at all.
  template <class Fill>
  static Database create(const std::filesystem::path& path, const Format& format,
                         const Fill& fill) {
    const std::string verb = concat("create ", format.noun);
    {
      std::string draft = path.string() + ".new-XXXXXX";
      if (!Descriptor{::mkstemp(draft.data())}) fail_to(verb, path);  // with mode 0600
      const std::unique_ptr<const char, int (*)(const char*)> remover{draft.c_str(), ::unlink};

      Database database{draft, format};
      database.transaction([&] {
        database.run(concat("PRAGMA application_id = ", format.application_id));
        database.run(concat("PRAGMA user_version = ", format.version()));
        fill(database);
      });
      if (::link(draft.c_str(), path.c_str()) != 0) fail_to(verb, path);
    }
    sync_name(path);
    return open(path, format);
  }

  /// Fails unless the file exists, is intact, and has that format or an earlier one, which it
  /// migrates. It never makes a new file.
  static Database open(const std::filesystem::path& path, const Format& format) {
    Database database{path, format};
    if (database.row("PRAGMA application_id").integer(0) != format.application_id) {
      database.fail("it is empty, damaged, or another kind of file");
    }
    const bool is_current = database.version_within(format) == format.version();
    if (database.row("PRAGMA integrity_check").text(0) != "ok") database.fail("it is damaged");
    // Not WAL, which another program may have set: a WAL file that is lost takes commits with it.
    if (database.row("PRAGMA journal_mode = DELETE").text(0) != "delete") {
      database.fail("it cannot be given a rollback journal");
    }
    if (!is_current) database.migrate(format);
    return database;
  }

  template <class... Values>
  Rows select(const std::string& sql, const Values&... values) const {
    sqlite3_stmt* statement = nullptr;
    check(sqlite3_prepare_v2(handle_.get(), sql.c_str(), -1, &statement, nullptr));
    Rows rows{*this, statement};
    [[maybe_unused]] int position = 0;  // NOLINT(misc-const-correctness): with no values
    (check(bind(statement, ++position, values)), ...);
    return rows;
  }

  /// A row that must be there.
  template <class... Values>
  Rows row(const std::string& sql, const Values&... values) const {
    auto rows = select(sql, values...);
    if (!rows.next()) fail("it is damaged: a row is missing");
    return rows;
  }

  bool has_table(const std::string& name) const {
    return select("SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = ?", name).next();
  }

  template <class... Values>
  void run(const std::string& sql, const Values&... values) {
    select(sql, values...).next();
  }

  /// Shuts out other writers while `work` runs. When it returns, the changes are on the disk.
  template <class Work>
  void transaction(const Work& work) {
    run("BEGIN IMMEDIATE");
    try {
      work();
      run("COMMIT");
    } catch (...) {
      sqlite3_exec(handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
      throw;
    }
  }

  [[noreturn]] void fail(std::string_view why) const {
    throw StorageError{concat(name_, ": ", why)};
  }

 private:
  static constexpr int patience_ms = 60'000;

  Database(const std::filesystem::path& path, const Format& format)
      : name_{concat(format.noun, ' ', quote(path.string()))} {
    sqlite3* handle = nullptr;
    // An absolute path cannot be taken for ":memory:" or a URI.
    const int status = sqlite3_open_v2(std::filesystem::absolute(path).c_str(), &handle,
                                       SQLITE_OPEN_READWRITE, nullptr);
    handle_.reset(handle);
    if (status == SQLITE_CANTOPEN) {
      fail(std::generic_category().message(sqlite3_system_errno(handle)));
    }
    check(status);
    sqlite3_busy_timeout(handle, patience_ms);
    run("PRAGMA synchronous = EXTRA");
    run("PRAGMA fullfsync = ON");
  }

  std::int64_t version_within(const Format& format) const {
    const auto found = row("PRAGMA user_version").integer(0);
    if (found < 1 || found > format.version()) {
      fail(concat("it has format ", found, ", and this version of HXAI reads formats 1 to ",
                  format.version()));
    }
    return found;
  }

  /// In one transaction, so a crash leaves either format. Another process may have been first.
  void migrate(const Format& format) {
    transaction([&] {
      const auto done = static_cast<std::size_t>(version_within(format) - 1);
      try {
        for (const Migration step : format.migrations.subspan(done)) step(*this);
      } catch (const InputError& error) {
        fail(concat("it is damaged, and stays in its earlier format: ", error.what()));
      }
      run(concat("PRAGMA user_version = ", format.version()));
    });
  }

  static int bind(sqlite3_stmt* statement, int position, std::int64_t value) {
    return sqlite3_bind_int64(statement, position, value);
  }
  static int bind(sqlite3_stmt* statement, int position, const std::string& value) {
    return sqlite3_bind_text64(statement, position, value.data(), value.size(), SQLITE_TRANSIENT,
                               SQLITE_UTF8);
  }

  static int bind(sqlite3_stmt* statement, int position, const SigningKey& key) {
    return bind(statement, position, SecretText{key.secret_hex()}.text);
  }

  static int bind(sqlite3_stmt* statement, int position, ByteView value) {
    return sqlite3_bind_blob64(statement, position, value.data(), value.size(), SQLITE_TRANSIENT);
  }

  int check(int status) const {
    if (status != SQLITE_OK && status != SQLITE_ROW && status != SQLITE_DONE) {
      fail(printable(sqlite3_errmsg(handle_.get())));
    }
    return status;
  }

  std::string name_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_{nullptr, sqlite3_close};
};

/// False if the file is there already, from another process or a run that was cut short.
template <class Create>
bool create_once(const std::filesystem::path& path, const Create& create) {
  try {
    if (std::filesystem::exists(path)) return false;
    create();
    return true;
  } catch (const StorageError&) {
    if (!std::filesystem::exists(path)) throw;
    return false;
  }
}

}  // namespace hxai::sqlite
