#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include <hxai/privacy/accuracy.hpp>
#include <hxai/zone/estimate.hpp>

namespace hxai {

/// What an aggregator publishes under local trust: all that the plain mean and its intervals need.
struct LocalSum {
  static constexpr std::int64_t format = 1;

  Digest query;
  Digest labels;
  Date date;
  std::vector<std::int64_t> values;
  std::map<Epsilon, std::size_t> households;  ///< How many answered at each epsilon.
  std::vector<PublicKey> cohort;              ///< Ascending.

  Bytes encode() const {
    ByteWriter writer;
    writer.integer(format);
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
    if (reader.integer() != format) throw InputError{"the sum is in an unknown format"};
    LocalSum sum{{reader.raw<32>()},
                 {reader.raw<32>()},
                 date_from(reader.integer()),
                 reader.integers(),
                 {},
                 {}};
    std::size_t total = 0;
    for (auto left = reader.integer(); left > 0; --left) {
      const auto epsilon = Epsilon::from_millionths(reader.integer());
      const auto count = static_cast<std::size_t>(reader.integer());
      check_query_epsilon(epsilon);
      check_cohort_size(count);
      if (count > 0) sum.households[epsilon] += count;
      total += count;
    }
    sum.cohort = read_keys(reader);
    if (sum.cohort.size() != total) throw InputError{"the sum's counts do not match its cohort"};
    return sum;
  }
};

/// The querying entity's step. Throws InputError unless the sum answers its query.
inline ZoneEstimate combine(const Categories& categories, const Query& query, const LocalSum& sum) {
  const Layout layout{categories, query};
  check_answers(query, layout, sum);
  ZoneEstimate estimate{query, layout, mean_of(sum.values, sum.cohort.size()),
                        mean_noise(sum.households, Weighting::plain)};
  estimate.households = sum.cohort.size();
  estimate.members = std::make_shared<const std::vector<PublicKey>>(sum.cohort);
  estimate.least_epsilon = sum.households.begin()->first;
  estimate.most_epsilon = sum.households.rbegin()->first;
  estimate.answered = sum.date;
  return estimate;
}

}  // namespace hxai
