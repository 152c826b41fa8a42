#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include <hxai/prio3/prio3.hpp>
#include <hxai/prio3/sodium_xof.hpp>
#include <hxai/study/dice.hpp>

#include "support/catch.hpp"
#include "support/property.hpp"

using namespace hxai;

namespace {

/// A circuit of any shape with a valid measurement, all from one seed.
struct ProofCase {
  using Vdaf = prio3::Prio3L1BoundSum<prio3::SodiumXof>;

  explicit ProofCase(std::uint64_t seed) : dice{seed, 0} {
    std::uint64_t left = most;
    for (auto& value : measurement)
      left -= value = dice.chance(0.2) ? left : dice.bits() % (left / 2 + 1);
    if (dice.chance(0.5)) measurement[0] += left;  // to the edge
  }

  Bytes random_bytes(std::size_t size) {
    Bytes bytes(size);
    for (auto& byte : bytes) byte = prio3::byte(dice.bits());
    return bytes;
  }

  Vdaf::Report report_of(const prio3::Vector& meas) {
    return vdaf.shard_with_joint_rand(ctx, meas, nonce, random_bytes(vdaf.rand_size()));
  }

  /// What it adds to a sum, or nothing if it is rejected.
  std::optional<prio3::Vector> outcome(const Vdaf::Report& report) const {
    try {
      std::vector<Vdaf::VerifyState> states;
      std::vector<Bytes> shares;
      for (std::size_t id = 0; id < 2; ++id) {
        std::tie(states.emplace_back(), shares.emplace_back()) =
            vdaf.verify_init(key, ctx, id, nonce, report.public_share, report.input_shares[id]);
      }
      const Bytes message = vdaf.verifier_shares_to_message(ctx, shares);
      for (std::size_t id = 0; id < 2; ++id)
        shares[id] = vdaf.aggregate({Vdaf::verify_next(states[id], message)});
      return vdaf.unshard(shares);
    } catch (const prio3::Rejected&) {
      return std::nullopt;
    }
  }

  study::Dice dice;
  std::uint64_t most = std::max<std::uint64_t>(1, dice.bits() >> dice.bits() % 64);
  std::vector<std::uint64_t> measurement = std::vector<std::uint64_t>(2 + dice.bits() % 4);
  Vdaf vdaf{{measurement.size(), most, static_cast<std::size_t>(1 + dice.bits() % 20)}};
  Bytes ctx = random_bytes(5);
  Bytes key = random_bytes(32);
  Bytes nonce = random_bytes(16);
};

/// Its first draw is past the modulus, and the others count up from 1.
struct UnluckyXof {
  static constexpr std::uint32_t algorithm_id = 0;
  static Bytes stream(ByteView /*message*/, std::size_t length) {
    Bytes bytes(length);
    for (std::size_t at = 0; at < length; at += 16) bytes[at] = prio3::byte(at / 16);
    std::fill_n(bytes.begin(), 16, 0xFF);
    return bytes;
  }
};

}  // namespace

TEST_CASE("Prio3 works alone, as the docs show it") {
  using namespace prio3;
  ProofCase any{1};
  const Bytes ctx = any.ctx;
  const Bytes key = any.key;
  const Bytes nonce = any.nonce;
  const Bytes rand = any.random_bytes(128);
  using Vdaf = Prio3L1BoundSum<SodiumXof>;
  const Vdaf vdaf{L1BoundSum::shortest(3, 100)};
  const auto [common, own] = vdaf.shard(ctx, std::vector<std::uint64_t>{60, 0, 40}, nonce, rand);

  const auto [first, first_share] = vdaf.verify_init(key, ctx, 0, nonce, common, own[0]);
  const auto [second, second_share] = vdaf.verify_init(key, ctx, 1, nonce, common, own[1]);
  const Bytes message = vdaf.verifier_shares_to_message(ctx, {first_share, second_share});

  const Vector sums = vdaf.unshard({vdaf.aggregate({Vdaf::verify_next(first, message)}),
                                    vdaf.aggregate({Vdaf::verify_next(second, message)})});

  CHECK(sums == Vector{Field128{60}, Field128{0}, Field128{40}});
}

TEST_CASE("Prio3 gives back every valid measurement, at the bound too") {
  check_property([](std::uint64_t seed) {
    ProofCase made{seed};
    const auto sum = made.outcome(made.report_of(made.vdaf.valid().encode(made.measurement)));
    RC_ASSERT(sum.has_value());
    RC_ASSERT(encode_vec(*sum) ==
              encode_vec(prio3::Vector(made.measurement.begin(), made.measurement.end())));
  });
}

TEST_CASE("Prio3 rejects a value out of range and a sum past the bound, however well proved") {
  check_property([](std::uint64_t seed) {
    ProofCase made{seed};
    const auto& valid = made.vdaf.valid();
    const auto bits = static_cast<std::ptrdiff_t>(valid.meas_len() / (valid.output_len() + 1));
    const auto alone = [&](std::size_t at, std::uint64_t value) {
      std::vector<std::uint64_t> measurement(valid.output_len());
      measurement[at] = value;
      return valid.encode(measurement);
    };

    // One value gains what another loses, so the sum is right and only the range is not.
    auto shifted = valid.encode(made.measurement);
    const prio3::Field128 amount{std::max<std::uint64_t>(2, made.dice.bits())};
    shifted[0] += amount;
    *(shifted.begin() + bits) -= amount;
    RC_ASSERT(!made.outcome(made.report_of(shifted)));

    // Every bit is 0 or 1, but the values add up to one more than the most.
    auto excessive = alone(0, made.most);
    std::copy_n(alone(1, 1).begin() + bits, bits, excessive.begin() + bits);
    RC_ASSERT(!made.outcome(made.report_of(excessive)));
    *(excessive.end() - bits) += prio3::Field128{1};  // and owns up to it
    RC_ASSERT(!made.outcome(made.report_of(excessive)));
  });
  CHECK_THROWS_AS(prio3::L1BoundSum(2, 9, 1).encode(std::vector<std::uint64_t>{5, 5}),
                  prio3::Rejected);
}

TEST_CASE("Prio3 rejects a report with any one byte altered") {
  check_property([](std::uint64_t seed) {
    ProofCase made{seed};
    auto report = made.report_of(made.vdaf.valid().encode(made.measurement));
    for (auto* part : {&report.public_share, &report.input_shares.front(),
                       &report.input_shares.back(), &made.nonce}) {
      auto& byte = (*part)[static_cast<std::size_t>(made.dice.bits() % part->size())];
      const auto original = std::exchange(byte, prio3::byte(byte + 1 + made.dice.bits() % 255));
      RC_ASSERT(!made.outcome(report));
      byte = original;
    }
    RC_ASSERT(made.outcome(report).has_value());
  });
}

TEST_CASE("a draw past the modulus is skipped") {
  CHECK(prio3::expand_into_vec<UnluckyXof>({}, {}, {}, 2) ==
        prio3::Vector{prio3::Field128{1}, prio3::Field128{2}});
}

// Stored shares rest on it. The value is from Python's hashlib and OpenSSL's ChaCha20.
TEST_CASE("the library's XOF is ChaCha20 under a BLAKE2b key") {
  CHECK(to_hex(prio3::SodiumXof::stream(Bytes{1, 2, 3}, 16)) == "ba176fee222844a32a1446f127e4774b");
}
