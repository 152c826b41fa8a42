#pragma once
// Opt-in: needs SQLite. Link hxai::sqlite.

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include <hxai/core/file.hpp>
#include <hxai/ledger/sqlite_ledger.hpp>
#include <hxai/net/shelf.hpp>

namespace hxai::net {

/// A ledger that outlives its process. One of your own says so with `is_durable = true`.
template <class L>
concept DurableLedger = Ledger<L> && L::is_durable;

/// All that a networked party keeps. With a MemoryLedger a restart would refill its budget, or let
/// it answer twice, so that does not compile.
template <DurableLedger L = SqliteLedger>
struct Store {
  L ledger;
  Shelf shelf;

  const PublicKey& public_key() const { return ledger.signing_key().public_key(); }
};

enum class Role : std::uint8_t { dealer, box, aggregator, entity };
constexpr std::array<std::string_view, 4> names_of(Role /*tag*/) {
  return {"dealer", "box", "aggregator", "entity"};
}

inline std::filesystem::path ledger_in(const std::filesystem::path& folder) {
  return folder / "ledger.sqlite";
}
inline std::filesystem::path shelf_in(const std::filesystem::path& folder) {
  return folder / "messages.sqlite";
}

/// Whether a party was ever made there, even if it is damaged now.
inline bool has_store(const std::filesystem::path& folder) {
  std::error_code ignored;
  return std::filesystem::exists(ledger_in(folder), ignored) ||
         std::filesystem::exists(shelf_in(folder), ignored);
}

/// Two copies of these would answer one query twice.
constexpr bool lives_in_one_place(Role role) {
  return role == Role::box || role == Role::aggregator;
}

namespace detail {

/// From its ledger, where that shows it.
inline void check_role(SqliteLedger& ledger, const std::filesystem::path& folder, Role role) {
  std::optional<std::string> found;
  for (const auto& entry : entries_of(ledger)) {
    if (std::holds_alternative<event::BudgetSet>(entry.event)) found = hxai::to_string(Role::box);
    if (std::holds_alternative<event::Published>(entry.event))
      found = hxai::to_string(Role::aggregator);
  }
  if (const auto home = ledger.home()) found = home->role;
  if (found && found != hxai::to_string(role)) {
    throw StorageError{concat(quote(folder.string()), " belongs to ", quote(*found), ", not ",
                              quote(hxai::to_string(role)))};
  }
}

}  // namespace detail

/// A message store that is missing is made anew, and fills again from the network. Throws
/// StorageError if the ledger is missing, if either is damaged or another kind of party's, or if
/// the folder is a copy of a box's or an aggregator's.
inline Store<> open_store(const std::filesystem::path& folder, Role role) {
  auto ledger = SqliteLedger::open(ledger_in(folder));
  const std::string name = hxai::to_string(role);
  sqlite::create_once(shelf_in(folder), [&] {
    detail::check_role(ledger, folder, role);
    Shelf::create(shelf_in(folder), name, /*is_rebuilt=*/true);
  });
  Shelf shelf = Shelf::open(shelf_in(folder), name);
  if (lives_in_one_place(role)) ledger.settle(name);
  return {std::move(ledger), std::move(shelf)};
}

/// A new party, with a new key. Throws StorageError if the folder holds one.
inline Store<> create_store(const std::filesystem::path& folder, Role role) {
  if (has_store(folder)) throw StorageError{quote(folder.string()) + " already holds a party"};
  make_private_folder(folder);
  SqliteLedger::create(ledger_in(folder));
  Shelf::create(shelf_in(folder), hxai::to_string(role));
  return open_store(folder, role);
}

/// What its owner says of the folder that a copy was made from.
enum class Original : std::uint8_t { in_place, gone };

/// Lets the copy in `folder` run in place of its original, which stops for good. Throws
/// StorageError if that is not where it was, unless it is said to be gone.
inline void move_store(const std::filesystem::path& folder, Role role,
                       Original original = Original::in_place) {
  auto ledger = SqliteLedger::open(ledger_in(folder));
  detail::check_role(ledger, folder, role);
  const auto here = ledger.here(hxai::to_string(role));
  const auto home = ledger.home();
  if (home && home->file.is(here.file)) return;
  if (home && home->path != here.path && std::filesystem::exists(home->path)) {
    auto before = SqliteLedger::open(home->path);
    if (before.signing_key().public_key() == ledger.signing_key().public_key()) {
      ledger.take_over(here.role, &before);
      return;
    }
  }
  if (original != Original::gone) {
    throw StorageError{concat(home ? "the original is no longer in " + quote(home->path.string())
                                   : "a folder of format 1 does not say where its original is",
                              ", so that cannot be stopped from here. If it is deleted, and has "
                              "not run since this copy was made, add --original-is-gone")};
  }
  ledger.take_over(here.role, nullptr);
}

}  // namespace hxai::net
