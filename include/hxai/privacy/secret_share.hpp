#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <hxai/core/bytes.hpp>
#include <hxai/core/crypto.hpp>
#include <hxai/core/sealing.hpp>

namespace hxai {

/// Modulo 2^64, in which shares add up.
constexpr std::int64_t wrapping_sum(std::int64_t a, std::int64_t b) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
}

/// What one of two aggregators finds inside its seal. The household signs all of it, and the
/// recipient's key too, so it counts for no other query, household or aggregator.
struct SecretShare {
  Digest query;
  Digest labels;
  PublicKey household;
  Nonce nonce;       ///< The same in both halves of one release.
  std::size_t role;  ///< The recipient's place among the query's aggregators: 0 or 1.
  std::vector<std::int64_t> unproven;  ///< In format 1 alone: its values, modulo 2^64.
  Bytes report{};  ///< Otherwise: Prio3's public share, and then the recipient's input share.

  /// What a proof is bound to.
  Bytes context() const { return context_of(query, labels, household); }

  static Bytes context_of(const Digest& query, const Digest& labels, const PublicKey& household) {
    ByteWriter writer;
    for (const auto& field : {query.bytes, labels.bytes, household.bytes}) writer.raw(field);
    return std::move(writer).take();
  }

  Bytes seal(const SigningKey& signer, const PublicKey& recipient) const {
    ByteWriter writer;
    write(writer);
    writer.raw(signer.sign(digest(recipient)).bytes);
    return Recipient{recipient}.seal(std::move(writer).take());
  }

  /// Throws InputError unless it opens, and the household that it names signed it for `recipient`.
  static SecretShare open(ByteView sealed, const Opener& opener, const PublicKey& recipient) {
    const auto opened = opener.open(sealed);
    if (!opened) throw InputError{"the share is damaged, or sealed to another aggregator"};
    ByteReader reader{*opened};
    SecretShare share{{reader.raw<32>()}, {reader.raw<32>()}, {reader.raw<32>()},
                      {reader.raw<16>()}, reader.size(),      reader.integers()};
    if (share.unproven.empty()) share.report = reader.bytes();
    const Signature signature{reader.raw<64>()};
    if (!reader.done() || !verify(share.household, share.digest(recipient), signature)) {
      throw InputError{"the share's household did not sign it"};
    }
    return share;
  }

 private:
  void write(ByteWriter& writer) const {
    writer.raw(context());
    writer.raw(nonce.bytes);
    writer.integer(static_cast<std::int64_t>(role));
    writer.integers(unproven);
    if (unproven.empty()) writer.bytes(report);
  }

  Digest digest(const PublicKey& recipient) const {
    ByteWriter writer;
    write(writer);
    writer.raw(recipient.bytes);
    return digest_of("hxai.share.1", std::move(writer).take());
  }
};

}  // namespace hxai
