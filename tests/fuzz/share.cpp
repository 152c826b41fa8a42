// Whatever is inside the seals, an aggregator takes it or throws InputError, and an altered share
// never counts.

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include <hxai/net/peer.hpp>
#include <hxai/net/refusals.hpp>

#include "support/liar.hpp"
#include "support/split.hpp"

namespace {

/// Two aggregators that have one household's valid share, as far as each input leaves it so.
struct FuzzedRound : SplitZone<> {
  /// The first byte picks what the rest is, and the next two where that goes.
  void take(hxai::ByteView input) const {
    using namespace hxai;
    const std::size_t role = input[0] % 2;
    const std::size_t place = input[1] * 256U + input[2];
    const ByteView data = input.subspan(3);
    const auto spoiled = [&](Bytes bytes) {
      for (std::size_t at = 0; at < data.size(); ++at)
        bytes[(place + at) % bytes.size()] ^= data[at];
      return bytes;
    };
    const auto sealed = [&](ByteView plain) {
      return Recipient{pair.at(role).public_key()}.seal(plain);
    };

    auto shares = valid;
    const int target = input[0] / 2 % 8;
    if (target == 0) shares.at(role).report.assign(data.begin(), data.end());
    if (target == 1) shares.at(role).report = spoiled(shares.at(role).report);
    auto bodies = liar.sealed(shares);
    if (target == 2) bodies[role] = sealed(spoiled(*openers.at(role).open(bodies[role])));
    std::array both{half(query, 0), half(query, 1)};
    for (std::size_t each = 0; each < 2; ++each)
      both.at(each).add(liar.key.public_key(), bodies[each]);

    auto& own = both.at(role);
    CohortProposal theirs = both.at(1 - role).propose();
    if (target == 3) theirs.checks = sealed(data);
    if (target == 4) theirs.checks = sealed(spoiled(*openers.at(role).open(theirs.checks)));
    if (target == 5) theirs = CohortProposal::decode(data);
    if (target == 6) net::Peer{{}, true, {}}.hear(net::Kind::wanted, data, own);
    if (target == 7) {
      if (place % 2 == 0) concat(net::Refusals::decode(data));
      if (place % 2 == 1) NoisedSum::decode(data).encode();
    }
    own.agree(theirs);
    const bool is_altered = shares.at(role).report != valid.at(role).report;
    if (target <= 1 && own.households() != (is_altered ? 0 : 1)) std::abort();
  }

  hxai::Query query = parties.ask(1);
  Liar liar{query, {categories, query}, enrolled()};
  Liar::Halves valid = liar.halves(Lie::none);
};

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const FuzzedRound round;
  try {
    if (size >= 3) round.take({data, size});
  } catch (const hxai::InputError&) {
    return 0;
  }
  return 0;
}
