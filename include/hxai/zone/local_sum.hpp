#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include <hxai/privacy/accuracy.hpp>
#include <hxai/zone/sum_checks.hpp>

namespace hxai {

/// What an aggregator publishes under local trust: all that a mean and its intervals need.
struct LocalSum {
  static constexpr std::int64_t format = 2;

  Digest query;
  Digest labels;
  Date date;
  std::vector<std::int64_t> values;
  std::map<Epsilon, std::size_t> households;  ///< How many answered at each epsilon.
  std::vector<PublicKey> cohort;              ///< Ascending.
  std::size_t earlier = 0;                    ///< Of them, those whose release is in format 1.
  std::size_t refused = 0;
  Weighting weighting = Weighting::plain;  ///< The values are that mean times the cohort's size.

  Bytes encode() const {
    ByteWriter writer;
    writer.integer(format);
    writer.integer(static_cast<std::int64_t>(earlier));
    writer.integer(static_cast<std::int64_t>(refused));
    writer.integer(static_cast<std::int64_t>(weighting));
    writer.raw(query.bytes);
    writer.raw(labels.bytes);
    writer.integer(date.time_since_epoch().count());
    writer.integers(values);
    writer.integer(std::ssize(households));
    for (const auto& [epsilon, count] : households) {
      writer.integer(epsilon.millionths());
      writer.integer(static_cast<std::int64_t>(count));
    }
    write_keys(writer, cohort);
    return std::move(writer).take();
  }

  static LocalSum decode(ByteView bytes) {
    ByteReader reader{bytes};
    const bool is_earlier = is_earlier_sum(reader, format);
    const std::size_t earlier = is_earlier ? 0 : read_households(reader);
    const std::size_t refused = is_earlier ? 0 : read_households(reader);
    const bool is_weighted = !is_earlier && reader.integer() != 0;
    LocalSum sum{{reader.raw<32>()},
                 {reader.raw<32>()},
                 date_from(reader.integer()),
                 reader.integers(),
                 {},
                 {}};
    std::size_t total = 0;
    for (auto left = reader.integer(); left > 0; --left) {
      const auto epsilon = Epsilon::from_millionths(reader.integer());
      const auto count = read_households(reader);
      check_query_epsilon(epsilon);
      if (count > 0) sum.households[epsilon] += count;
      total += count;
    }
    sum.cohort = read_keys(reader);
    if (sum.cohort.size() != total) throw InputError{"the sum's counts do not match its cohort"};
    sum.earlier = is_earlier ? total : earlier;
    sum.refused = refused;
    sum.weighting = is_weighted ? Weighting::precision : Weighting::plain;
    return sum;
  }
};

/// The entity's step. Throws InputError unless the sum answers its query.
inline ZoneEstimate combine(const Layout& layout, const Query& query, const LocalSum& sum) {
  const auto values = checked_values(query, layout, sum);
  for (const auto& [epsilon, count] : sum.households) {
    if (query.request().allows(epsilon)) continue;
    throw Impossible{concat("the aggregator states epsilon ", epsilon, " for ",
                            counted(count, "household"),
                            ", which the query's epsilon and floor do not allow")};
  }
  ReleasedMean mean = mean_of(layout.bound(), Trust::local, values, sum.cohort.size(),
                              query.request().noise(sum.households, sum.weighting));
  mean.earlier = sum.earlier;
  ZoneEstimate estimate{query, layout, std::move(mean)};
  estimate.refused = sum.refused;
  estimate.note_epsilons(sum.households, sum.weighting);
  estimate.members = std::make_shared<const std::vector<PublicKey>>(sum.cohort);

  estimate.answered = sum.date;

  return estimate;
}

inline ZoneEstimate combine(const Categories& categories, const Query& query, const LocalSum& sum) {
  return combine(Layout{categories, query}, query, sum);
}

}  // namespace hxai
