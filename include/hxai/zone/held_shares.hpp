#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <unordered_map>
#include <utility>
#include <vector>

#include <hxai/privacy/proof.hpp>
#include <hxai/query/layout.hpp>
#include <hxai/zone/proposal.hpp>

namespace hxai {

/// The shares that one aggregator holds for one query, and how each has fared in verification.
class HeldShares {
 public:
  using Share = OutlineProof::Examined;

  HeldShares(const Query& query, const Layout& layout, std::size_t role, const Digest& verify_key)
      : query_{query.id()},
        labels_{layout.digest()},
        outline_{layout.bound().outline()},
        proof_{outline_},
        role_{role},
        verify_key_{verify_key} {}

  /// Nothing if it fails already. Threads may call it at once.
  std::optional<Share> examine(const SecretShare& share) const {
    return proof_.examine(share, verify_key_);
  }

  void insert(const PublicKey& household, Share share, bool is_earlier) {
    held_.emplace(household, Held{std::move(share), is_earlier});
  }

  void refuse(const PublicKey& household) {
    held_.erase(household);
    refused_.insert(household);
  }

  /// A share of format 1 has no proof, and anyone can make one. So it passes only if both
  /// aggregators have vouched for it.
  void vouch_for(const PublicKey& household) {
    if (const auto found = held_.find(household); found != held_.end() && found->second.is_earlier)
      found->second.check = {1};
  }

  void merge(HeldShares& other) {
    held_.merge(other.held_);
    refused_.merge(other.refused_);
  }

  std::size_t size() const { return held_.size(); }
  const std::set<PublicKey>& refused() const { return refused_; }

  /// With the releases ascending, and no checks.
  CohortProposal proposal() const {
    CohortProposal all;
    all.releases.reserve(held_.size());
    for (const auto& [household, share] : held_) {
      all.releases.emplace_back(household, share.id);
      all.earlier += share.is_earlier ? 1U : 0U;
    }
    std::ranges::sort(all.releases);
    return all;
  }

  /// Whether every share of that is here.
  bool covers(const CohortProposal& theirs) const {
    std::size_t earlier = 0;
    for (const auto& [household, id] : theirs.releases) {
      const auto found = held_.find(household);
      if (found == held_.end() || found->second.id != id) return false;
      earlier += found->second.is_earlier ? 1U : 0U;
    }
    return earlier == theirs.earlier;
  }

  bool is_unverified(const PublicKey& household) const {
    const auto found = held_.find(household);
    return found != held_.end() && !found->second.has_passed;
  }

  /// Ascending.
  std::vector<PublicKey> unverified() const {
    std::vector<PublicKey> households;
    for (const auto& [household, share] : held_) {
      if (!share.has_passed) households.push_back(household);
    }
    std::ranges::sort(households);
    return households;
  }

  std::optional<ShareCheck> check_of(const PublicKey& household) const {
    const auto found = held_.find(household);
    if (found == held_.end()) return std::nullopt;
    return ShareCheck{{household, found->second.id}, found->second.check};
  }

  /// With the other aggregator's check. False unless that is the first verdict on the share.
  bool verify(const ShareCheck& theirs) {
    const auto& [household, id] = theirs.release;
    if (!is_unverified(household)) return false;
    const Held& own = held_.at(household);
    settle(household, own.id == id && passes(household, own, theirs.check));
    return true;
  }

  /// For a process that holds both halves. It can add up those of format 1, and see for itself.
  void verify_with(HeldShares& other, const PublicKey& household) {
    if (!is_unverified(household) || !other.is_unverified(household)) {
      if (refused_.contains(household)) other.refuse(household);
      if (other.refused_.contains(household)) refuse(household);
      return;
    }
    const Held& own = held_.at(household);
    const Held& theirs = other.held_.at(household);
    const bool is_valid = own.id == theirs.id && own.is_earlier == theirs.is_earlier &&
                          (own.is_earlier ? outline_.holds(sum_of(own.values, theirs.values))
                                          : passes(household, own, theirs.check));
    for (auto* half : {this, &other}) {
      half->held_.at(household).check = Bytes{};  // it is most of a share's memory
      half->settle(household, is_valid);
    }
  }

  /// Drops all others. The releases are sorted.
  void keep_only(const std::vector<ReleaseId>& releases, bool even_unverified) {
    std::erase_if(held_, [&](const auto& entry) {
      const auto& [household, share] = entry;
      return !(share.has_passed || even_unverified) ||
             !std::ranges::binary_search(releases, ReleaseId{household, share.id});
    });
  }

  /// Before its noise.
  NoisedSum sum() const {
    std::vector<std::int64_t> values(outline_.width);
    for (const auto& [household, share] : held_) values = sum_of(std::move(values), share.values);
    CohortProposal all = proposal();
    return {query_,
            labels_,
            role_,
            {},
            std::move(values),
            std::move(all.releases),
            all.earlier,
            {refused_.begin(), refused_.end()}};
  }

 private:
  struct Held : Share {
    bool is_earlier;
    bool has_passed = false;
  };

  static std::vector<std::int64_t> sum_of(std::vector<std::int64_t> first,
                                          const std::vector<std::int64_t>& second) {
    std::ranges::transform(first, second, first.begin(), wrapping_sum);
    return first;
  }

  bool passes(const PublicKey& household, const Held& own, const Bytes& theirs) const {
    if (own.is_earlier) return !own.check.empty() && own.check == theirs;
    std::array<ByteView, 2> checks{theirs, theirs};
    checks.at(role_) = own.check;
    return proof_.passes(SecretShare::context_of(query_, labels_, household), checks);
  }

  void settle(const PublicKey& household, bool is_valid) {
    held_.at(household).has_passed = is_valid;
    if (!is_valid) refuse(household);
  }

  Digest query_;
  Digest labels_;
  Outline outline_;
  OutlineProof proof_;
  std::size_t role_;
  Digest verify_key_;
  std::unordered_map<PublicKey, Held> held_;
  std::set<PublicKey> refused_;
};

}  // namespace hxai
