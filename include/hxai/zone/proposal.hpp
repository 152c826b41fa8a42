#pragma once

// What one aggregator tells the other, so that both sum the same releases.

#include <cstdint>
#include <utility>
#include <vector>

#include <hxai/zone/noised_sum.hpp>

namespace hxai {

/// An aggregator's half of verifying one release. A box that saw one could forge a proof, so they
/// travel sealed.
struct ShareCheck {
  ReleaseId release;
  Bytes check;

  void encode(ByteWriter& writer) const {
    write_release_ids(writer, {release});
    writer.bytes(check);
  }

  static std::vector<ShareCheck> decode_all(ByteView bytes) {
    std::vector<ShareCheck> checks;
    for (ByteReader reader{bytes}; !reader.done();)
      checks.push_back({{{reader.raw<32>()}, {reader.raw<16>()}}, reader.bytes()});
    return checks;
  }
};

struct CohortProposal {
  static constexpr std::int64_t format = 2;  ///< Format 1 began with 0, or 1 if published.

  std::vector<ReleaseId> releases;
  bool is_published = false;  ///< If so, the other must sum exactly these.
  /// How many of them are in format 1. A box chooses the id of such a share, so without this it
  /// could pass one off as a share that the other has verified.
  std::size_t earlier = 0;
  Bytes checks{};  ///< Sealed to the other. There are none if they have gone ahead of it.

  static CohortProposal of(NoisedSum published) {
    return {std::move(published.cohort), true, published.earlier};
  }

  Bytes encode() const {
    ByteWriter writer;
    writer.integer(format + (is_published ? 1 : 0));
    writer.integer(static_cast<std::int64_t>(earlier));
    writer.bytes(checks);
    write_release_ids(writer, releases);
    return std::move(writer).take();
  }

  static CohortProposal decode(ByteView bytes) {
    ByteReader reader{bytes};
    const auto opening = reader.integer();
    if (opening < 0 || opening > format + 1)
      throw InputError{"the proposal is in an unknown format"};
    const bool is_earlier = opening < format;
    const std::size_t earlier = is_earlier ? 0 : read_households(reader);
    Bytes checks = is_earlier ? Bytes{} : reader.bytes();
    CohortProposal proposal{read_release_ids(reader), opening % 2 == 1, earlier, std::move(checks)};
    if (is_earlier) proposal.earlier = proposal.releases.size();
    return proposal;
  }
};

using Offer = CohortProposal;  // the name that users know, as is ShareAggregator's `offer`

}  // namespace hxai
