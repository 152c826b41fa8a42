#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

#include <hxai/privacy/release.hpp>

namespace hxai {

template <class A>
using ResultOf = decltype(std::declval<A>().finish());

/// Combines the releases of one payload type. Finishing uses it up.
template <class A>
concept Aggregator = std::movable<A> && Payload<typename A::Payload> &&
                     requires(A aggregator, A other, const Release<typename A::Payload>& release) {
                       aggregator.add(release);
                       aggregator.merge(std::move(other));
                       requires std::is_object_v<ResultOf<A>>;
                     } && !requires(A& kept) { kept.finish(); };

}  // namespace hxai
