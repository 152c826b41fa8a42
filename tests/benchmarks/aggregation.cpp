// How fast are local releases summed, and shares proved and verified?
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
  constexpr std::size_t count = 4000;
  SplitZone zone;
  zone.categories = eight();
  const auto query = zone.parties.ask(Drivers{Epsilon{1}});
  std::vector<Release<SharesPayload>> releases;
  std::vector<double> proving;
  while (releases.size() < count) {
    const SigningKey home = zone.enrolled();
    proving.push_back(seconds_of(
        [&] { releases.push_back(zone.release(query, home, Eigen::VectorXd::Ones(8))); }));
  }
  const auto& sealed = releases[0].payload().sealed;
  std::cout << "A box proves, signs and seals 8 labels in "
            << format_fixed(1000 * median(proving), 2) << " ms. Its shares have "
            << sealed[0].size() << " and " << sealed[1].size() << " bytes.\n";

  // The least that is needed to open and check a message of the size of each role's share.
  const SigningKey signer;
  const auto libsodium = [&](std::size_t role) {
    const Opener& opener = zone.openers.at(role);
    const Signature signature = signer.sign(digest_of("", *opener.open(sealed.at(role))));
    return seconds_of([&] {
      for (std::size_t index = 0; index < count; ++index) {
        if (!verify(signer.public_key(), digest_of("", *opener.open(sealed.at(role))), signature))
          throw std::logic_error{"a share did not open"};
      }
    });
  };

  std::array<std::vector<double>, 2> ours;
  std::array<std::vector<double>, 2> theirs;
  for (int run = 0; run < 5; ++run) {
    std::array halves{zone.half(query, 0), zone.half(query, 1)};
    std::array<CohortProposal, 2> proposals;
    for (std::size_t role = 0; role < 2; ++role) {
      ours.at(role).push_back(seconds_of([&] {
        halves.at(role).add_all(releases, {1});
        proposals.at(role) = halves.at(role).propose();
      }));
      theirs.at(role).push_back(libsodium(role));
    }
    for (std::size_t role = 0; role < 2; ++role) {
      ours.at(role).back() += seconds_of([&] { halves.at(role).agree(proposals.at(1 - role)); });
      if (halves.at(role).households() != count) throw std::logic_error{"a share did not pass"};
    }
  }
  for (std::size_t role = 0; role < 2; ++role) {
    const double seconds = median(ours.at(role));
    std::cout
        << "Aggregator " << role + 1 << " opens and verifies " << format_fixed(count / seconds, 0)
        << " a second on one thread: " << percent(median(theirs.at(role)) / seconds)
        << " of the rate at which libsodium alone opens and checks messages of its share's size\n";
  }
}

}  // namespace

int main() {
  time_local_releases();
  time_sealed_shares();
}
