#pragma once
// What an entity checks of a published sum, under either trust model.

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <hxai/core/bytes.hpp>
#include <hxai/zone/estimate.hpp>

namespace hxai {

/// No honest party could have sent it.
class Impossible : public InputError {
 public:
  using InputError::InputError;
};

/// Throws Impossible if the sums lie past the bound by more than their noise can explain. Under
/// split trust that is the bound which was proved, so that no box can have a sum refused.
inline ReleasedMean mean_of(const Bound& bound, Trust trust, std::span<const std::int64_t> sums,
                            std::size_t households, ErrorLaw noise) {
  ReleasedMean mean{{}, std::move(noise), households};
  for (const auto sum : sums)
    mean.steps.push_back(static_cast<double>(sum) / static_cast<double>(households));
  const double tail = mean.noise.far_tail() * grid_steps;
  if (trust == Trust::split ? !bound.outline().holds(mean.steps, tail)
                            : !bound.could_give(mean.steps, tail)) {
    throw Impossible{
        "the sum lies further outside the query's bound than noise can explain, so a box or an "
        "aggregator is faulty"};
  }
  return mean;
}

/// The values of an aggregator's published sum. Throws InputError unless it fits the query.
template <class Sum>
std::vector<std::int64_t> checked_values(const Query& query, const Layout& layout, const Sum& sum) {
  const bool is_earlier = is_earlier_answer(query, layout, sum.query, sum.labels, "a sum");
  if (sum.cohort.size() < query.scope().min_cohort)
    throw InputError{"a sum is of less than the minimum cohort"};
  if (sum.earlier > sum.cohort.size()) throw InputError{"a sum's counts do not match its cohort"};
  return layout.current(sum.values, is_earlier);
}

/// Reads a sum's format.
inline bool is_earlier_sum(ByteReader& reader, std::int64_t current) {
  const auto format = reader.integer();
  if (format < 1 || format > current) throw InputError{"the sum is in an unknown format"};
  return format == 1;
}

inline std::size_t read_households(ByteReader& reader) {
  const std::size_t count = reader.size();
  check_cohort_size(count);
  return count;
}

}  // namespace hxai
