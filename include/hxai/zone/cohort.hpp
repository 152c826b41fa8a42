#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <unordered_set>
#include <utility>
#include <vector>

#include <hxai/core/categories.hpp>
#include <hxai/core/error.hpp>
#include <hxai/privacy/limits.hpp>
#include <hxai/privacy/release.hpp>
#include <hxai/query/layout.hpp>
#include <hxai/query/query.hpp>

namespace hxai {

inline InputError counted_twice() { return InputError{"a household would be counted twice"}; }

/// The households that have answered one query: the checks that every aggregator needs. A call
/// that throws InputError changes nothing.
class Cohort {
 public:
  Cohort(const Categories& categories, Query query)
      : query_{std::move(query)}, layout_{categories, query_} {}

  /// Whether it was drawn in format 1. Throws InputError if it answers another query.
  template <Payload P>
  bool is_earlier(const Release<P>& release) const {
    return is_earlier_answer(query_, layout_, release.charge().query, release.labels(),
                             "the release");
  }

  template <Payload P>
  void admit(const Release<P>& release) {
    if (release.seeded() && !query_.request().rehearsal) {
      throw InputError{"the release has seeded noise, which is for studies only"};
    }
    const bool has_no_flags = is_earlier(release);
    if (!query_.request().allows(release.charge().epsilon)) {
      throw InputError{"the release was drawn at an epsilon that the query does not allow"};
    }
    admit(release.charge().household, has_no_flags);
    answered_ = std::max(answered_, release.charge().date);
  }

  void admit(const PublicKey& household, bool has_no_flags) {
    check_cohort_size(size() + 1);
    if (!households_.insert(household).second) throw counted_twice();
    earlier_ += has_no_flags ? 1 : 0;
  }

  void merge(Cohort& other) {
    if (other.query_.id() != query_.id() || other.layout_.digest() != layout_.digest()) {
      throw InputError{"the aggregates answer different queries"};
    }
    check_cohort_size(size() + other.size());
    if (std::ranges::any_of(other.households_, [&](const auto& household) {
          return households_.contains(household);
        })) {
      throw counted_twice();
    }
    households_.merge(other.households_);
    answered_ = std::max(answered_, other.answered_);
    earlier_ += other.earlier_;
  }

  bool ready() const { return size() >= query_.scope().min_cohort; }

  void check_ready() const {
    if (ready()) return;
    throw InputError{concat(counted(size(), "household"), " answered, and the minimum cohort is ",
                            query_.scope().min_cohort)};
  }

  /// Ascending.
  std::vector<PublicKey> members() const {
    std::vector<PublicKey> keys{households_.begin(), households_.end()};
    std::ranges::sort(keys);
    return keys;
  }

  std::size_t earlier() const { return earlier_; }
  Date answered() const { return answered_; }
  std::size_t size() const { return households_.size(); }
  const Query& query() const { return query_; }
  const Layout& layout() const { return layout_; }

 private:
  Query query_;
  Layout layout_;
  std::unordered_set<PublicKey> households_;
  std::size_t earlier_ = 0;
  Date answered_{};
};

}  // namespace hxai
