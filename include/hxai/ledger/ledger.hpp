#pragma once

#include <concepts>
#include <cstddef>
#include <functional>
#include <iterator>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include <hxai/core/crypto.hpp>
#include <hxai/ledger/entry.hpp>

namespace hxai {

/// Is shown the entries that its caller has not seen, and returns the entries to append.
using LedgerUpdate = std::function<std::vector<LedgerEntry>(std::span<const LedgerEntry> unseen)>;

/// A party's key, and its append-only record. `transact(seen, update)` shuts out every other
/// thread and process, calls `update` with the entries after the first `seen`, and stores all that
/// it returns, or nothing if anything throws.
template <class L>
concept Ledger =
    std::movable<L> && requires(L& ledger, std::size_t seen, const LedgerUpdate& update) {
      { std::as_const(ledger).signing_key() } -> std::same_as<const SigningKey&>;
      ledger.transact(seen, update);
    };

template <Ledger L>
std::vector<LedgerEntry> entries_of(L& ledger) {
  std::vector<LedgerEntry> entries;
  ledger.transact(0, [&](std::span<const LedgerEntry> all) {
    entries.assign(all.begin(), all.end());
    return std::vector<LedgerEntry>{};
  });
  return entries;
}

template <Ledger L>
void append_to(L& ledger, const LedgerEntry& entry) {
  ledger.transact(0, [&](std::span<const LedgerEntry> /*all*/) { return std::vector{entry}; });
}

/// A ledger that ends with the process, so it is for simulations and tests, not for a real home.
/// A copy is the same ledger, never a second budget.
class MemoryLedger {
 public:
  const SigningKey& signing_key() const { return store_->key; }

  void transact(std::size_t seen, const LedgerUpdate& update) {
    const std::scoped_lock lock{store_->mutex};
    auto& entries = store_->entries;
    auto added = update(std::span{entries}.subspan(seen));
    entries.insert(entries.end(), std::make_move_iterator(added.begin()),
                   std::make_move_iterator(added.end()));
  }

 private:
  struct Store {
    SigningKey key;
    std::mutex mutex;
    std::vector<LedgerEntry> entries;
  };
  std::shared_ptr<Store> store_ = std::make_shared<Store>();
};

static_assert(Ledger<MemoryLedger>);

}  // namespace hxai
