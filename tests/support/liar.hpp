#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <hxai/privacy/proof.hpp>
#include <hxai/query/layout.hpp>

enum class Lie : std::uint8_t {
  none,
  out_of_range,
  past_the_bound,
  altered_proof,
  altered_seed,
  two_releases,
  no_proof,
  earlier_format,
  unopenable,
};

inline constexpr std::array all_lies{Lie::out_of_range,   Lie::past_the_bound, Lie::altered_proof,
                                     Lie::altered_seed,   Lie::two_releases,   Lie::no_proof,
                                     Lie::earlier_format, Lie::unopenable};

/// An enrolled box that sends what it likes. At its most honest, its first step is the largest that
/// a proof allows.
struct Liar {
  using Halves = std::array<hxai::SecretShare, 2>;

  Halves halves(Lie lie) const {
    using namespace hxai;
    const Outline outline = layout.bound().outline();
    const OutlineProof proof{outline};
    const auto& valid = proof.vdaf().valid();
    std::vector<std::uint64_t> parts(valid.output_len());
    parts[0] = static_cast<std::uint64_t>(outline.radius);
    auto meas = valid.encode(parts);
    const std::size_t bits = meas.size() / (parts.size() + 1);
    if (lie == Lie::past_the_bound) meas[bits] = prio3::Field128{1};
    if (lie == Lie::out_of_range) {
      meas[0] += prio3::Field128{std::uint64_t{1} << 40};
      meas[bits] -= prio3::Field128{std::uint64_t{1} << 40};
    }

    SecretShare share{query.id(), layout.digest(), key.public_key(), Nonce::random(), 0, {}};
    const auto [common, own] = proof.vdaf().shard_with_joint_rand(
        share.context(), meas, share.nonce.bytes, FixedBytes<128, Liar>::random().bytes);
    if (lie == Lie::no_proof) share.unproven.assign(outline.width, std::int64_t{1} << 40);
    if (lie == Lie::earlier_format) {
      share.query = query.earlier_id();
      share.labels = layout.earlier_digest();
      share.unproven.assign(layout.bound().clipped_slot(), std::int64_t{1} << 40);
    }
    Halves both{share, share};
    both[1].role = 1;
    for (auto& half : both) half.report = prio3::joined({common, own[half.role]});
    if (lie == Lie::altered_proof) *(both[0].report.end() - 48) ^= 1;
    if (lie == Lie::altered_seed) both[1].report[common.size()] ^= 1;
    if (lie == Lie::two_releases) both[1] = halves(Lie::none)[1];
    return both;
  }

  /// By role.
  std::vector<hxai::Bytes> sealed(const Halves& both) const {
    const auto& aggregators = query.request().aggregators;
    return {both[0].seal(key, aggregators[0]), both[1].seal(key, aggregators[1])};
  }

  std::vector<hxai::Bytes> sealed(Lie lie) const {
    auto bodies = sealed(halves(lie));
    if (lie == Lie::unopenable) bodies[1].back() ^= 1;
    return bodies;
  }

  hxai::Query query;
  hxai::Layout layout;
  hxai::SigningKey key;
};
