#pragma once
// Opt-in: needs SQLite. Link hxai::sqlite.

#include <array>
#include <cstdint>
#include <filesystem>
#include <string_view>

#include <hxai/agreement/sqlite_ledger.hpp>
#include <hxai/core/file.hpp>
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

/// A new party, with a new key. Throws StorageError if the folder holds one.
inline Store<> create_store(const std::filesystem::path& folder, Role role) {
  if (has_store(folder)) throw StorageError{quote(folder.string()) + " already holds a party"};
  make_private_folder(folder);
  return {SqliteLedger::create(ledger_in(folder)),
          Shelf::create(shelf_in(folder), hxai::to_string(role))};
}

/// Throws StorageError if it is missing, damaged, or another kind of party's.
inline Store<> open_store(const std::filesystem::path& folder, Role role) {
  return {SqliteLedger::open(ledger_in(folder)),
          Shelf::open(shelf_in(folder), hxai::to_string(role))};
}

}  // namespace hxai::net
