#pragma once

// Prio3L1BoundSum, after draft-irtf-cfrg-vdaf-20 and draft-ietf-ppm-l1-bound-sum, whose names it
// keeps. This folder needs nothing else of HXAI.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <hxai/prio3/flp.hpp>
#include <hxai/prio3/xof.hpp>

namespace hxai::prio3 {

/// Sums vectors that no aggregator sees, and rejects those that the circuit does not accept. It
/// uses one proof. Messages are in their encoded form, and any that is not valid throws Rejected.
template <Xof X>
class Prio3L1BoundSum {
 public:
  static constexpr std::size_t nonce_size = 16;

  struct Report {
    Bytes public_share;
    std::vector<Bytes> input_shares;  ///< By aggregator.
  };

  struct VerifyState {
    Vector out_share;
    Bytes joint_rand_seed;
  };

  explicit Prio3L1BoundSum(const L1BoundSum& valid, std::size_t shares = 2)
      : flp_{valid, shares}, shares_{shares} {
    require(shares >= 2 && shares <= 255, "there are from 2 to 255 aggregators");
  }

  const L1BoundSum& valid() const { return flp_.valid(); }
  std::size_t rand_size() const { return 2 * seed_size * shares_; }
  std::size_t public_share_size() const { return seed_size * shares_; }

  /// `nonce` and `rand` must come from a secure generator.
  Report shard(ByteView ctx, std::span<const std::uint64_t> measurement, ByteView nonce,
               ByteView rand) const {
    return shard_with_joint_rand(ctx, valid().encode(measurement), nonce, rand);
  }

  /// The same from an encoded measurement, valid or not.
  Report shard_with_joint_rand(ByteView ctx, const Vector& meas, ByteView nonce,
                               ByteView rand) const {
    require(nonce.size() == nonce_size && rand.size() == rand_size(),
            "the nonce or the randomness has the wrong size");
    const ByteView leader_blind = rand.last(2 * seed_size).first(seed_size);

    Report report{{}, std::vector<Bytes>(shares_)};
    Vector leader_meas = meas;
    Vector helpers_proof(valid().proof_len());
    for (std::size_t agg_id = 1; agg_id < shares_; ++agg_id) {
      const ByteView seeds = rand.subspan(2 * seed_size * (agg_id - 1), 2 * seed_size);
      const InputShare helper = expand_input_share(ctx, agg_id, seeds);
      subtract_from(leader_meas, helper.meas);
      add_to(helpers_proof, helper.proof);
      report.input_shares[agg_id] = joined({seeds});
      report.public_share = joined(
          {report.public_share, joint_rand_part(ctx, agg_id, helper.blind, helper.meas, nonce)});
    }
    report.public_share =
        joined({joint_rand_part(ctx, 0, leader_blind, leader_meas, nonce), report.public_share});

    const Vector prove_rand = expand_into_vec<X>(
        rand.last(seed_size), dst(Usage::prove_randomness, ctx), proofs, valid().arity());
    Vector leader_proof =
        flp_.prove(meas, prove_rand, joint_rands(ctx, joint_rand_seed(ctx, report.public_share)));
    subtract_from(leader_proof, helpers_proof);
    report.input_shares[0] =
        joined({encode_vec(leader_meas), encode_vec(leader_proof), leader_blind});
    return report;
  }

  /// What an aggregator keeps, and its verifier share. The aggregators fix the key before they see
  /// a report, hide it from clients, and never verify one report under two keys.
  std::pair<VerifyState, Bytes> verify_init(ByteView verify_key, ByteView ctx, std::size_t agg_id,
                                            ByteView nonce, ByteView public_share,
                                            ByteView input_share) const {
    require(verify_key.size() == seed_size && nonce.size() == nonce_size && agg_id < shares_,
            "the key, the nonce or the aggregator is wrong");
    require(public_share.size() == public_share_size(), "the public share has the wrong size");
    const auto [meas, proof, blind] = expand_input_share(ctx, agg_id, input_share);

    const Bytes part = joint_rand_part(ctx, agg_id, blind, meas, nonce);
    Bytes corrected_seed =
        joint_rand_seed(ctx, joined({public_share.first(agg_id * seed_size), part,
                                     public_share.subspan((agg_id + 1) * seed_size)}));
    const Vector query_rand = expand_into_vec<X>(verify_key, dst(Usage::query_randomness, ctx),
                                                 joined({proofs, nonce}), Flp::query_rand_len);
    const Vector verifier = flp_.query(meas, proof, query_rand, joint_rands(ctx, corrected_seed));
    return {{valid().truncate(meas), std::move(corrected_seed)},
            joined({encode_vec(verifier), part})};
  }

  Bytes verifier_shares_to_message(ByteView ctx, const std::vector<Bytes>& verifier_shares) const {
    require(verifier_shares.size() == shares_, "a verifier share is needed from each aggregator");
    Vector verifier(valid().verifier_len());
    const std::size_t size = verifier.size() * Field128::encoded_size;
    Bytes parts;
    for (const ByteView share : verifier_shares) {
      require(share.size() == size + seed_size, "a verifier share has the wrong size");
      add_to(verifier, decode_vec(share.first(size)));
      parts = joined({parts, share.last(seed_size)});
    }
    require(Flp::decide(verifier), "the proof is wrong");
    return joint_rand_seed(ctx, parts);
  }

  /// The output share, which may be aggregated once.
  static Vector verify_next(VerifyState state, ByteView verifier_message) {
    require(std::ranges::equal(verifier_message, state.joint_rand_seed),
            "the joint randomness is wrong");
    return std::move(state.out_share);
  }

  /// An aggregate share.
  Bytes aggregate(const std::vector<Vector>& out_shares) const {
    Vector sum(valid().output_len());
    for (const auto& share : out_shares) add_to(sum, share);
    return encode_vec(sum);
  }

  Vector unshard(const std::vector<Bytes>& agg_shares) const {
    require(agg_shares.size() == shares_, "an aggregate share is needed from each aggregator");
    Vector sum(valid().output_len());
    for (const auto& share : agg_shares) add_to(sum, decode_vec(share));
    return sum;
  }

 private:
  static constexpr std::uint8_t version = 18;  ///< Draft 20 has kept that of draft 18.
  static constexpr std::array<std::uint8_t, 1> proofs{1};

  enum class Usage : std::uint8_t {
    meas_share = 1,
    proof_share,
    joint_randomness,
    prove_randomness,
    query_randomness,
    joint_rand_seed,
    joint_rand_part,
  };

  struct InputShare {
    Vector meas;
    Vector proof;
    ByteView blind;
  };

  /// The domain separation tag: version, class, algorithm, usage and context.
  static Bytes dst(Usage usage, ByteView ctx) {
    constexpr std::uint32_t id = X::algorithm_id;
    const std::array<std::uint8_t, 8> tag{version,
                                          0,
                                          byte(id >> 24),
                                          byte(id >> 16),
                                          byte(id >> 8),
                                          byte(id),
                                          0,
                                          static_cast<std::uint8_t>(usage)};
    return joined({tag, ctx});
  }

  InputShare expand_input_share(ByteView ctx, std::size_t agg_id, ByteView share) const {
    const std::size_t meas_size = valid().meas_len() * Field128::encoded_size;
    const std::size_t proof_size = valid().proof_len() * Field128::encoded_size;
    require(share.size() == (agg_id == 0 ? meas_size + proof_size : seed_size) + seed_size,
            "the input share has the wrong size");
    const ByteView blind = share.last(seed_size);
    if (agg_id == 0)
      return {decode_vec(share.first(meas_size)), decode_vec(share.subspan(meas_size, proof_size)),
              blind};
    const ByteView seed = share.first(seed_size);
    const std::array id{byte(agg_id)};
    return {expand_into_vec<X>(seed, dst(Usage::meas_share, ctx), id, valid().meas_len()),
            expand_into_vec<X>(seed, dst(Usage::proof_share, ctx), joined({proofs, id}),
                               valid().proof_len()),
            blind};
  }

  static Bytes joint_rand_part(ByteView ctx, std::size_t agg_id, ByteView blind,
                               VectorView meas_share, ByteView nonce) {
    return derive_seed<X>(blind, dst(Usage::joint_rand_part, ctx),
                          joined({std::array{byte(agg_id)}, nonce, encode_vec(meas_share)}));
  }

  static Bytes joint_rand_seed(ByteView ctx, ByteView parts) {
    return derive_seed<X>(Bytes(seed_size), dst(Usage::joint_rand_seed, ctx), parts);
  }

  Vector joint_rands(ByteView ctx, ByteView seed) const {
    return expand_into_vec<X>(seed, dst(Usage::joint_randomness, ctx), proofs,
                              valid().gadget_calls());
  }

  Flp flp_;
  std::size_t shares_;
};

}  // namespace hxai::prio3
