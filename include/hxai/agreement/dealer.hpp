#pragma once

#include <cstdint>
#include <utility>

#include <hxai/agreement/agreement.hpp>
#include <hxai/agreement/dealer_policy.hpp>
#include <hxai/agreement/terms.hpp>
#include <hxai/core/crypto.hpp>
#include <hxai/core/error.hpp>
#include <hxai/core/inline.hpp>

namespace hxai {

/// The Data Dealer. It signs and revokes agreements, and sees neither queries nor answers.
class Dealer {
 public:
  Dealer() = default;
  explicit Dealer(DealerPolicy policy, SigningKey key = {})
      : policy_{std::move(policy)}, key_{std::move(key)} {}

  const PublicKey& public_key() const { return key_.public_key(); }

  const DealerPolicy& policy() const { return policy_; }

  /// Throws InputError, with every objection, if the terms break the dealer's policy.
  HXAI_INLINE Agreement approve(const Entity& entity, Terms terms) const {
    return sign(entity, Nonce::random(), 1, std::move(terms));
  }

  /// The next revision of an agreement. Households keep counting what it has already cost them.
  Agreement amend(const Agreement& agreement, Terms terms) const {
    check_own(agreement);
    return sign(agreement.entity(), agreement.nonce_, agreement.revision() + 1, std::move(terms));
  }

  Revocation revoke(const Agreement& agreement) const {
    check_own(agreement);
    Revocation revocation{.agreement = agreement.id(), .dealer = public_key()};
    revocation.signature = key_.sign(revocation.digest());
    return revocation;
  }

 private:
  void check_own(const Agreement& agreement) const {
    if (agreement.dealer() != public_key() || !agreement.authentic()) {
      throw InputError{"this dealer did not sign that agreement"};
    }
  }

  Agreement sign(const Entity& entity, const Nonce& nonce, std::uint32_t revision,
                 Terms terms) const {
    if (const auto objections = policy_.objections(entity, terms); !objections.empty()) {
      throw InputError{"the dealer does not approve: " + join(objections, "; ")};
    }
    Agreement agreement{public_key(), entity, nonce, revision, std::move(terms)};
    agreement.signature_ = key_.sign(agreement.digest_);
    return agreement;
  }

  DealerPolicy policy_;
  SigningKey key_;
};

}  // namespace hxai
