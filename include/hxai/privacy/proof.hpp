#pragma once

// Prio3L1BoundSum on the steps of a BoundedVector.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <hxai/core/sealing.hpp>
#include <hxai/prio3/prio3.hpp>
#include <hxai/prio3/sodium_xof.hpp>
#include <hxai/privacy/ball.hpp>
#include <hxai/privacy/randomness.hpp>
#include <hxai/privacy/secret_share.hpp>

namespace hxai {

/// The key that a query's shares are verified under. It follows from the two aggregators' own keys
/// and the query, all of which a box signs. So no box knows it, neither aggregator can pick it
/// after seeing a share, and no restart brings a second one.
inline Digest verify_key_for(const Digest& query, const Opener& own, const PublicKey& other) {
  return own.secret_with(other, "hxai.verify-key.1 " + query.hex());
}

/// Shows two aggregators that their shares add up to steps within an outline, and nothing else. A
/// signed step goes as two numbers, the parts above and below zero.
class OutlineProof {
 public:
  using Vdaf = prio3::Prio3L1BoundSum<prio3::SodiumXof>;

  /// What an aggregator makes of its share alone.
  struct Examined {
    Nonce id;  ///< The same at both, and no other release of the household has it.
    std::vector<std::int64_t> values;  ///< Modulo 2^64.
    Bytes check;  ///< For the other: the verifier share, then the seed of the joint randomness.
  };

  explicit OutlineProof(const Outline& outline)
      : outline_{outline},
        vdaf_{prio3::L1BoundSum::shortest(outline.width + outline.signed_steps,
                                          static_cast<std::uint64_t>(outline.radius))} {}

  const Vdaf& vdaf() const { return vdaf_; }

  /// The `report` for each role. `share` has all its other fields.
  std::array<Bytes, 2> prove(const SecretShare& share, std::span<const std::int64_t> steps,
                             Randomness& random) const {
    std::vector<std::uint64_t> parts(outline_.width + outline_.signed_steps);
    for (std::size_t at = 0; at < outline_.width; ++at) {
      const std::int64_t below = -steps[at] & steps[at] >> 63;
      parts[at] = static_cast<std::uint64_t>(steps[at] + below);
      if (at < outline_.signed_steps)
        parts[outline_.width + at] = static_cast<std::uint64_t>(below);
    }
    ByteWriter rand;
    for (std::size_t drawn = 0; drawn < vdaf_.rand_size(); drawn += 8)
      rand.integer(static_cast<std::int64_t>(random.bits()));
    const auto [common, own] =
        vdaf_.shard(share.context(), parts, share.nonce.bytes, std::move(rand).take());
    return {prio3::joined({common, own[0]}), prio3::joined({common, own[1]})};
  }

  /// Nothing if the share fails whatever the other holds.
  std::optional<Examined> examine(const SecretShare& share, const Digest& verify_key) const {
    const ByteView report = share.report;
    if (report.size() < vdaf_.public_share_size()) return std::nullopt;
    const ByteView common = report.first(vdaf_.public_share_size());
    try {
      const auto [state, verifier] =
          vdaf_.verify_init(verify_key.bytes, share.context(), share.role, share.nonce.bytes,
                            common, report.subspan(common.size()));
      // With its own part in it, the public share pins down the values, and so does the id.
      if (!std::ranges::equal(ByteView{verifier}.last(prio3::seed_size),
                              common.subspan(share.role * prio3::seed_size, prio3::seed_size)))
        return std::nullopt;
      const Digest id = digest_of("hxai.release-id.1", prio3::joined({share.nonce.bytes, common}));
      return Examined{{ByteReader{id.bytes}.raw<16>()},
                      values_of(state.out_share, share.role),
                      prio3::joined({verifier, state.joint_rand_seed})};
    } catch (const prio3::Rejected&) {
      return std::nullopt;
    }
  }

  /// From the `check` of each role. It ends both verifications, so both reach the same verdict.
  bool passes(ByteView context, const std::array<ByteView, 2>& checks) const {
    std::vector<Bytes> verifiers;
    for (const auto check : checks) {
      if (check.size() < prio3::seed_size) return false;
      verifiers.push_back(prio3::joined({check.first(check.size() - prio3::seed_size)}));
    }
    try {
      const Bytes message = vdaf_.verifier_shares_to_message(context, verifiers);
      for (const auto check : checks)
        Vdaf::verify_next({{}, prio3::joined({check.last(prio3::seed_size)})}, message);
      return true;
    } catch (const prio3::Rejected&) {
      return false;
    }
  }

 private:
  /// As integers, two shares of a step add up to it plus p, which is 1 modulo 2^64. That is one
  /// step out if a share is within the radius of zero, which has a chance of 2^-97 at most.
  std::vector<std::int64_t> values_of(const prio3::Vector& parts, std::size_t role) const {
    std::vector<std::int64_t> values(outline_.width);
    for (std::size_t at = 0; at < values.size(); ++at) {
      const auto step =
          at < outline_.signed_steps ? parts[at] - parts[outline_.width + at] : parts[at];
      values[at] = static_cast<std::int64_t>(step.low_bits() - role);
    }
    return values;
  }

  Outline outline_;
  Vdaf vdaf_;
};

}  // namespace hxai
