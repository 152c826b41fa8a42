#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include <hxai/agreement/terms.hpp>
#include <hxai/core/crypto.hpp>
#include <hxai/core/error.hpp>
#include <hxai/core/text.hpp>

namespace hxai {

/// Who asks. The key identifies it; the name is for people.
struct Entity {
  std::string name;
  PublicKey key;
};

/// An Information Control Agreement (ICA): terms that a dealer has signed for one entity.
class Agreement {
 public:
  static constexpr int format = 1;

  /// The same for every revision, so an amended agreement keeps its spending.
  const Digest& id() const { return id_; }
  /// Of this revision's text.
  const Digest& digest() const { return digest_; }
  std::uint32_t revision() const { return revision_; }
  const PublicKey& dealer() const { return dealer_; }
  const Entity& entity() const { return entity_; }
  const Terms& terms() const { return terms_; }

  /// Whether the dealer that it names signed exactly this text.
  bool authentic() const { return verify(dealer_, digest_, signature_); }

 private:
  friend class Dealer;
  friend struct AgreementDocument;

  /// One that was read keeps its `stored` document, so its signature does not depend on how this
  /// version would write the same terms.
  Agreement(const PublicKey& dealer, Entity entity, const Nonce& nonce, std::uint32_t revision,
            Terms terms, std::string stored = {})
      : dealer_{dealer},
        entity_{std::move(entity)},
        nonce_{nonce},
        revision_{revision},
        terms_{std::move(terms)},
        id_{digest_of("hxai.agreement-id.1", dealer.hex() + entity_.key.hex() + nonce.hex())},
        signed_{stored.empty() ? signed_part() : std::move(stored)},
        digest_{digest_of("hxai.agreement.1", signed_)} {
    check_name("entity", entity_.name);
    terms_.check();
  }

  std::string signed_part() const {
    return Parameters{{"format", format},          {"dealer", dealer_}, {"entity", entity_.name},
                      {"entity_key", entity_.key}, {"nonce", nonce_},   {"revision", revision_},
                      {"terms", written(terms_)}}
        .json();
  }

  PublicKey dealer_;
  Entity entity_;
  Nonce nonce_;
  std::uint32_t revision_;
  Terms terms_;
  Digest id_;
  std::string signed_;
  Digest digest_;
  Signature signature_;
};

/// A dealer's signed word that an agreement has ended, in all its revisions, for good.
struct Revocation {
  Digest agreement;
  PublicKey dealer;
  Signature signature{};

  Digest digest() const { return digest_of("hxai.revocation.1", agreement.hex()); }
  bool authentic() const { return verify(dealer, digest(), signature); }
};

}  // namespace hxai
