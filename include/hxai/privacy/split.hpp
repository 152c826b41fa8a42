#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string_view>
#include <utility>

#include <hxai/privacy/laplace.hpp>
#include <hxai/privacy/proof.hpp>
#include <hxai/privacy/summarizer.hpp>

namespace hxai {

/// Two sealed shares. Each aggregator adds the mechanism's noise to its sum of them.
struct SharesPayload {
  static constexpr std::string_view law = "additive shares, with discrete Laplace on each sum";
  static constexpr Trust trust = Trust::split;

  Epsilon epsilon;
  std::array<Bytes, 2> sealed;  ///< By role.

  /// Of each aggregator's noise if that is Laplace, in grid steps.
  double scale() const { return noise_for(epsilon).scale(); }

  void encode(ByteWriter& writer) const {
    writer.integer(epsilon.millionths());
    for (const auto& share : sealed) writer.bytes(share);
  }
  static SharesPayload decode(ByteReader& reader) {
    return {Epsilon::from_millionths(reader.integer()), {reader.bytes(), reader.bytes()}};
  }
};

/// Split trust: the vector leaves as two shares that add up to it, each sealed to one aggregator
/// with its share of a proof that the vector is within its outline.
///
/// Proof. Either share alone looks uniformly random, and verifying shows only that the vector fits,
/// as every BoundedVector does. So everyone but one honest aggregator together learn only what it
/// publishes: a sum that one household moves only within its ball, with the full noise for epsilon,
/// once for each query.
struct SplitSummarizer {
  using Payload = SharesPayload;

  Mechanism mechanism = LaplaceMechanism{};  ///< That it relies on the aggregators to apply.

  static SplitSummarizer with(const Mechanism& other) { return {other}; }

  static Payload summarize(const BoundedVector& vector, Receipt receipt, Randomness& random) {
    const auto& sealing = receipt.sealing();
    if (!sealing) throw std::logic_error{"split trust needs a receipt that names two aggregators"};
    Payload payload{receipt.redeem(), {}};

    SecretShare share{receipt.charge().query,
                      sealing->labels,
                      receipt.charge().household,
                      Nonce::random(),
                      0,
                      {}};
    auto reports = OutlineProof{vector.outline()}.prove(share, vector.steps(), random);
    for (std::size_t role = 0; role < 2; ++role) {
      share.role = role;
      share.report = std::move(reports.at(role));
      payload.sealed.at(role) = share.seal(sealing->household, sealing->aggregators.at(role));
    }
    return payload;
  }
};

/// All the noise that epsilon calls for, so that it protects even if the other aggregator adds
/// none.
inline void add_aggregator_noise(std::span<std::int64_t> sums, const Mechanism& mechanism,
                                 Epsilon epsilon, Randomness& random) {
  for (auto& sum : sums) sum = wrapping_sum(sum, mechanism.draw(epsilon, random));
}

static_assert(Summarizer<SplitSummarizer>);

}  // namespace hxai
