// How fast are local releases summed, and sealed shares opened?
#include <iostream>
#include <vector>

#include <hxai/zone/zonal_aggregator.hpp>

#include "support/split.hpp"
#include "support/stopwatch.hpp"

namespace {

using namespace hxai;

Categories eight() { return {"a", "b", "c", "d", "e", "f", "g", "h"}; }

void time_local_releases() {
  const auto query = Parties{}.ask(1);
  std::vector<Release<LaplacePayload>> releases;
  while (releases.size() < 1'000'000)
    releases.push_back(release_from(Scripted{{1, 2, 3, 4, 5, 6, 7, 8}}, eight(), query));
  const double seconds = seconds_of([&] {
    ZonalAggregator zone{eight(), query};
    for (const auto& release : releases) zone.add(release);
    std::cout << std::move(zone).finish().households;
  });
  std::cout << " local releases on one thread: " << format_fixed(seconds, 2) << " s\n";
}

void time_sealed_shares() {
  constexpr std::size_t count = 10'000;
  const MemoryLedger ledger;
  SplitZone zone{ledger};
  zone.categories = eight();
  const auto query = zone.parties.ask(1);
  std::vector<Release<SharesPayload>> releases;
  while (releases.size() < count)
    releases.push_back(zone.release(query, zone.enrolled(), Eigen::VectorXd::Ones(8)));

  const Opener opener{ledger.signing_key()};
  const Signature signature = ledger.signing_key().sign(query.id());
  const auto libsodium = [&](unsigned threads, bool and_verify) {
    return seconds_of([&] {
      parallel_for(count, {threads}, [&](std::size_t index) {
        const bool fine =
            opener.open(releases[index].payload().sealed[0]) &&
            (!and_verify || verify(ledger.signing_key().public_key(), query.id(), signature));
        if (!fine) throw std::logic_error{"a share did not open"};
      });
    });
  };
  std::array<std::vector<double>, 4> times;
  for (int run = 0; run < 5; ++run) {
    times[0].push_back(seconds_of([&] { zone.half(query, 0).add_all(releases, {2}); }));
    times[1].push_back(libsodium(2, true));
    times[2].push_back(libsodium(2, false));
    times[3].push_back(libsodium(1, false));
  }
  const auto ratio = [&](std::size_t peer) {
    return format_fixed(100 * median(times.at(peer)) / median(times[0]), 0) + '%';
  };
  std::cout << "Sealed shares on two threads: " << format_fixed(count / median(times[0]), 0)
            << " a second, which is\n  " << ratio(1)
            << " of libsodium opening seals and checking signatures on two threads\n  " << ratio(2)
            << " of libsodium only opening seals on two threads\n  " << ratio(3)
            << " of libsodium only opening seals on one thread\n";
}

}  // namespace

int main() {
  time_local_releases();
  time_sealed_shares();
}
