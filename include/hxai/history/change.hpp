#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <tuple>
#include <vector>

#include <hxai/zone/basis.hpp>
#include <hxai/zone/blend.hpp>
#include <hxai/zone/claims.hpp>

namespace hxai {

/// How far the values of a second estimate are above those of a first. It uses only what is
/// published. With 95% confidence, all its rises and falls are true at once.
struct Change {
  using Value = ZoneEstimate::Value;

  ZoneEstimate from;
  ZoneEstimate to;
  std::vector<Value> values{};   ///< By label, each with its own 95% interval.
  std::vector<Value> joint{};    ///< The same, with intervals that all hold at once.
  std::optional<Value> total{};  ///< If the values add up.
  /// What an interval must clear: all that clipping is known to be able to add or take. It is
  /// endless if noise hides whether either has data.
  double leeway = 0;

  bool rises(std::size_t label) const { return joint.at(label).low > leeway && is_measured(label); }
  bool falls(std::size_t label) const {
    return joint.at(label).high < -leeway && is_measured(label);
  }
  bool is_claimed(std::size_t label) const { return rises(label) || falls(label); }

  /// Whether clipping rules out a claim that the noise allows.
  bool is_withheld() const {
    return std::isfinite(leeway) && std::ranges::any_of(joint, [&](const Value& value) {
             const double gap = std::max(value.low, -value.high);
             return gap > 0 && gap <= leeway;
           });
  }

  /// In the fraction of the households that have data.
  std::optional<Value> with_data() const {
    if (!from.with_data || !to.with_data) return std::nullopt;
    return difference(*from.with_data, *to.with_data);
  }

  /// Households that answered for the second and not the first, and the reverse.
  std::size_t joined() const { return only_in(to, from); }
  std::size_t left() const { return only_in(from, to); }

  /// Of two with independent errors. Each end adds up the two distances that lead to it, as
  /// variances add (Zou and Donner, 2008), so intervals need not be symmetric.
  static Value difference(const Value& first, const Value& second) {
    const double gap = second.mean - first.mean;
    return {gap, gap - std::hypot(second.mean - second.low, first.high - first.mean),
            gap + std::hypot(second.high - second.mean, first.mean - first.low)};
  }

 private:
  bool is_measured(std::size_t label) const {
    return !has_item(unmeasured(from), from.labels[label]) &&
           !has_item(unmeasured(to), to.labels[label]);
  }

  static std::size_t only_in(const ZoneEstimate& one, const ZoneEstimate& other) {
    if (!one.members || !other.members) return 0;
    return static_cast<std::size_t>(std::ranges::count_if(*one.members, [&](const PublicKey& key) {
      return !std::ranges::binary_search(*other.members, key);
    }));
  }
};

/// Whether two ask the same, though of other days, chosen hours, references or clocks.
inline bool are_comparable(const ZoneEstimate& a, const ZoneEstimate& b) {
  const auto gist_of = [](const ZoneEstimate& estimate) {
    const Request& request = estimate.query.request();
    Parameters question = request.question.written();
    question.set("hours", question.has("hours"));
    return std::tuple{question.json(), request.scope.model.written().json(), estimate.labels,
                      estimate.weighting};
  };
  return gist_of(a) == gist_of(b);
}

/// Between two periods, two pools or two zones. Throws InputError unless they are comparable.
inline Change change_between(const ZoneEstimate& from, const ZoneEstimate& to) {
  if (!are_comparable(from, to)) throw InputError{"the two estimates answer different questions"};
  Change change{from, to};
  const std::size_t size = from.labels.size();
  const double first_margin = from.noise.simultaneous_half_width(size);
  const double second_margin = to.noise.simultaneous_half_width(size);
  for (std::size_t label = 0; label < size; ++label) {
    change.values.push_back(Change::difference(from[from.labels[label]], to[to.labels[label]]));
    change.joint.push_back(
        Change::difference(from.at(label, first_margin), to.at(label, second_margin)));
  }
  if (from.adds_up()) change.total = Change::difference(from.total(), to.total());
  change.leeway =
      from.shows_data() && to.shows_data() ? possibly_cut(from) + possibly_cut(to) : HUGE_VAL;
  return change;
}

}  // namespace hxai
