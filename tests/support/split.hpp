#pragma once

#include <array>
#include <vector>

#include <hxai/zone/split_aggregator.hpp>

#include "support/spending.hpp"

/// Two aggregators with an agreement that names them, in a zone of two categories.
template <hxai::Ledger L = hxai::MemoryLedger>
struct SplitZone {
  using Release = hxai::Release<hxai::SharesPayload>;

  explicit SplitZone(const L& first = {}, const L& second = {},
                     hxai::Terms terms = {.budget = hxai::Epsilon::largest()})
      : parties{naming(std::move(terms), first, second)},
        pair{start(first), start(second)},
        openers{hxai::Opener{first.signing_key()}, hxai::Opener{second.signing_key()}} {}

  static hxai::Terms naming(hxai::Terms terms, const L& first, const L& second) {
    terms.trusts = {hxai::Trust::split};
    terms.aggregators = {first.signing_key().public_key(), second.signing_key().public_key()};
    return terms;
  }

  hxai::AggregatorParty<L> start(const L& ledger, hxai::Clock clock = hxai::system_now) const {
    hxai::AggregatorParty party{ledger, {}, std::move(clock)};
    party.accept(parties.agreement);
    return party;
  }

  hxai::SigningKey enrolled() const {
    hxai::SigningKey key;
    for (const auto& party : pair) party.enrol("default", key.public_key());
    return key;
  }

  Release release(const hxai::Query& query, const hxai::SigningKey& household,
                  const Eigen::VectorXd& vector, hxai::Randomness&& random = {}) const {
    const hxai::Layout layout{categories, query};
    const auto& keys = query.request().aggregators;
    return Release::draw(
        hxai::SplitSummarizer{query.scope().mechanism}, layout.bound().enforce(vector),
        layout.digest(),
        hxai::Receipt::issue({query.id(), household.public_key(), query.epsilon(), {}},
                             {{{keys[0], keys[1]}, household}}),
        random);
  }

  hxai::ShareAggregator<L> half(const hxai::Query& query, std::size_t role) const {
    return {categories, query, pair.at(role)};
  }
  hxai::SplitAggregator<L> both(const hxai::Query& query) const {
    return {categories, query, pair[0], pair[1]};
  }

  hxai::Digest verify_key(const hxai::Query& query) const {
    return verify_key_for(query.id(), openers[0], pair[1].public_key());
  }

  /// What that aggregator finds in its half.
  hxai::OutlineProof::Examined examined(const hxai::Query& query, const Release& made,
                                        std::size_t role) const {
    return hxai::OutlineProof{hxai::Layout{categories, query}.bound().outline()}
        .examine(pair.at(role).open(made.payload().sealed.at(role), "default"), verify_key(query))
        .value();
  }

  hxai::Categories categories{"oven", "sauna"};
  Parties parties;
  std::array<hxai::AggregatorParty<L>, 2> pair;
  std::array<hxai::Opener, 2> openers;
};

/// Finishes as if the other aggregator had verified and summed the same shares.
template <hxai::Ledger L>
hxai::NoisedSum finish_alone(hxai::ShareAggregator<L> half) {
  auto same = half.holdings();
  same.is_published = true;
  half.agree(same);
  return std::move(half).finish();
}

/// The same seals in an envelope with another charge, as anyone on the way could make.
inline hxai::Release<hxai::SharesPayload> relabelled(
    const hxai::Release<hxai::SharesPayload>& release, const hxai::Digest& query,
    const hxai::PublicKey& household) {
  auto bytes = release.encode();
  std::ranges::copy(query.bytes, bytes.begin() + 40);
  std::ranges::copy(household.bytes, bytes.begin() + 72);
  return hxai::Release<hxai::SharesPayload>::decode(bytes);
}
