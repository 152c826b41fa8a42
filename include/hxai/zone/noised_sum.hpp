#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include <hxai/privacy/accuracy.hpp>
#include <hxai/privacy/secret_share.hpp>
#include <hxai/zone/sum_checks.hpp>

namespace hxai {

/// Which release of which household. Two aggregators agree on a list of these.
using ReleaseId = std::pair<PublicKey, Nonce>;

inline void write_release_ids(ByteWriter& writer, const std::vector<ReleaseId>& releases) {
  for (const auto& [household, nonce] : releases) {
    writer.raw(household.bytes);
    writer.raw(nonce.bytes);
  }
}

/// Up to the end.
inline std::vector<ReleaseId> read_release_ids(ByteReader& reader) {
  std::vector<ReleaseId> releases;
  while (!reader.done()) {
    const PublicKey household{reader.raw<32>()};
    releases.emplace_back(household, Nonce{reader.raw<16>()});
  }
  return releases;
}

/// What one aggregator publishes. Alone it is uniformly random.
struct NoisedSum {
  static constexpr std::int64_t format = 2;

  Digest query;
  Digest labels;
  std::size_t role;
  Date date;
  std::vector<std::int64_t> values;
  std::vector<ReleaseId> cohort;     ///< Sorted.
  std::size_t earlier = 0;           ///< Of them, those whose share is in format 1.
  std::vector<PublicKey> refused{};  ///< Ascending: those left out, as their share failed.

  Bytes encode() const {
    ByteWriter writer;
    writer.integer(format);
    writer.integer(static_cast<std::int64_t>(earlier));
    writer.integer(std::ssize(refused));
    write_keys(writer, refused);
    writer.raw(query.bytes);
    writer.raw(labels.bytes);
    writer.integer(static_cast<std::int64_t>(role));
    writer.integer(date.time_since_epoch().count());
    writer.integers(values);
    write_release_ids(writer, cohort);
    return std::move(writer).take();
  }

  static NoisedSum decode(ByteView bytes) {
    ByteReader reader{bytes};
    const bool is_earlier = is_earlier_sum(reader, format);
    const std::size_t earlier = is_earlier ? 0 : read_households(reader);
    std::vector<PublicKey> refused;
    for (auto left = is_earlier ? 0 : read_households(reader); left > 0; --left)
      refused.push_back({reader.raw<32>()});
    NoisedSum sum{{reader.raw<32>()},          {reader.raw<32>()}, reader.size(),
                  date_from(reader.integer()), reader.integers(),  read_release_ids(reader)};
    sum.earlier = is_earlier ? sum.cohort.size() : earlier;
    sum.refused = std::move(refused);
    return sum;
  }
};

/// From the sum of some households' vectors with both aggregators' noise in it.
inline ZoneEstimate split_estimate(const Query& query, const Layout& layout,
                                   std::span<const std::int64_t> sums, std::size_t households,
                                   std::size_t earlier = 0) {
  ReleasedMean mean = mean_of(layout.bound(), Trust::split, sums, households,
                              query.request().noise({{query.epsilon(), households}}));
  mean.earlier = earlier;
  ZoneEstimate estimate{query, layout, std::move(mean)};
  estimate.note_epsilons({{query.epsilon(), households}}, Weighting::plain);
  return estimate;
}

/// The entity's step. Throws InputError unless these are the two halves of its query's
/// answer.
inline ZoneEstimate combine(const Categories& categories, const Query& query,
                            const NoisedSum& first, const NoisedSum& second) {
  const Layout layout{categories, query};
  auto sums = checked_values(query, layout, first);
  std::ranges::transform(sums, checked_values(query, layout, second), sums.begin(), wrapping_sum);
  if (first.role == second.role) throw InputError{"both sums are from the same aggregator"};
  if (first.cohort != second.cohort || first.earlier != second.earlier)
    throw InputError{"the aggregators summed different households"};

  ZoneEstimate estimate = split_estimate(query, layout, sums, first.cohort.size(), first.earlier);
  estimate.answered = std::max(first.date, second.date);
  std::vector<PublicKey> members;
  members.reserve(first.cohort.size());
  for (const auto& [household, nonce] : first.cohort) members.push_back(household);
  std::set<PublicKey> refused{first.refused.begin(), first.refused.end()};
  refused.insert(second.refused.begin(), second.refused.end());
  for (const auto& member : members) refused.erase(member);  // only a liar names one that it summed
  estimate.refused = refused.size();
  estimate.refused_keys = {refused.begin(), refused.end()};
  estimate.members = std::make_shared<const std::vector<PublicKey>>(std::move(members));
  return estimate;
}

}  // namespace hxai
