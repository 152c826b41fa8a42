#pragma once
// The steps that every kind of box shares.

#include <concepts>
#include <utility>

#include <Eigen/Core>

#include <hxai/agreement/accountant.hpp>
#include <hxai/agreement/layout.hpp>
#include <hxai/household/statistics.hpp>
#include <hxai/privacy/release.hpp>

namespace hxai {

/// From what a household has declared of its readings.
inline Outcome<Layout> layout_if_fit(const Categories& categories, const TimeZone& clock,
                                     const Query& query) {
  try {
    return layout_for(categories, clock, query);
  } catch (const InputError& misfit) {
    return Denial{Reason::out_of_scope, misfit.what()};
  }
}

/// Bound, noise and charge, with the encoded release as the result. `values` is called only if the
/// query is to be charged, and must not throw.
template <Accountant A, Summarizer S, std::invocable Values>
Outcome<Bytes> paid_release(A& accountant, const S& summarizer, const Query& query,
                            const Layout& layout, const Values& values) {
  return accountant.spend(query, [&](Receipt receipt) {
    Randomness secure;
    return ReleaseOf<S>::draw(summarizer, layout.bound().enforce(values()), layout.digest(),
                              std::move(receipt), secure)
        .encode();
  });
}

}  // namespace hxai
