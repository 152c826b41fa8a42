#pragma once

#include <concepts>
#include <string_view>
#include <utility>

#include <hxai/core/bytes.hpp>
#include <hxai/parts/laplace.hpp>
#include <hxai/privacy/bound.hpp>
#include <hxai/privacy/randomness.hpp>
#include <hxai/privacy/receipt.hpp>
#include <hxai/privacy/trust.hpp>

namespace hxai {

/// What leaves a box. `law` names its noise. Its encoded length may depend on public facts only.
template <class P>
concept Payload =
    std::movable<P> && requires(const P& payload, ByteWriter& writer, ByteReader& reader) {
      { P::law } -> std::convertible_to<std::string_view>;

      payload.encode(writer);
      { P::decode(reader) } -> std::same_as<P>;
    };

/// The trust model of the queries that a payload answers: local, unless it says otherwise.
template <Payload P>
inline constexpr Trust trust_of = Trust::local;
template <Payload P>
  requires requires { P::trust; }
inline constexpr Trust trust_of<P> = P::trust;

/// Turns a bounded vector into a payload that is differentially private at the receipt's epsilon.
template <class S>
concept Summarizer =
    std::movable<S> && Payload<typename S::Payload> &&
    requires(const S& summarizer, const BoundedVector& vector, Receipt receipt,
             Randomness& random) {
      {
        summarizer.summarize(vector, std::move(receipt), random)
      } -> std::same_as<typename S::Payload>;
    } &&
    // It takes the receipt away from its caller: borrowing one would let it be used again.
    !requires(const S& summarizer, const BoundedVector& vector, Receipt& kept, Randomness& random) {
      summarizer.summarize(vector, kept, random);
    };

/// The mechanism of the queries that a summarizer answers. One that has none answers those that
/// name none, in a way of its own.
template <Summarizer S>
Mechanism mechanism_of(const S& summarizer) {
  if constexpr (requires { summarizer.mechanism; }) return summarizer.mechanism;
  return LaplaceMechanism{};
}

}  // namespace hxai
