// Does a charge cost more as the ledger grows?
#include <iostream>
#include <vector>

#include <hxai/ledger/sqlite_ledger.hpp>

#include "support/scratch.hpp"
#include "support/spending.hpp"
#include "support/stopwatch.hpp"

int main() {
  using namespace hxai;
  const Scratch folder;
  const Parties parties;
  const auto request = signed_text(parties.ask(1).request());
  const auto accountant_with = [&](std::size_t charges) {
    auto ledger = SqliteLedger::create(folder / std::to_string(charges));
    ledger.transact(0, [&](std::span<const LedgerEntry> /*none*/) {
      std::vector<LedgerEntry> entries;
      while (entries.size() < charges) {
        entries.push_back({system_now(), event::Charged{Digest::random(), parties.agreement.id(),
                                                        request, Epsilon{1}, 0, Bytes(240)}});
      }
      return entries;
    });
    return accepting(parties, {Epsilon::largest()}, ledger);
  };
  auto small = accountant_with(100);
  auto large = accountant_with(100'000);

  std::vector<double> small_times;
  std::vector<double> large_times;
  for (std::uint32_t round = 1; round <= 101; ++round) {
    const auto query = parties.ask(1, round);
    small_times.push_back(seconds_of([&] { *small.spend(query, fresh_bytes); }));
    large_times.push_back(seconds_of([&] { *large.spend(query, fresh_bytes); }));
  }
  std::cout << "A charge takes " << format_fixed(1e3 * median(small_times), 2)
            << " ms after 100 entries and " << format_fixed(1e3 * median(large_times), 2)
            << " ms after 100,000: a ratio of "
            << format_fixed(median(large_times) / median(small_times), 2)
            << ".\nOpening the larger ledger takes "
            << format_fixed(seconds_of([&] {
                              IcaAccountant{Epsilon::largest(),
                                            SqliteLedger::open(folder / "100000")};
                            }),
                            1)
            << " s.\n";
}
