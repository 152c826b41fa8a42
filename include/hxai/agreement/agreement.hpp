#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include <hxai/agreement/terms.hpp>
#include <hxai/core/crypto.hpp>
#include <hxai/core/error.hpp>
#include <hxai/core/json.hpp>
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
  friend nlohmann::adl_serializer<Agreement>;

  /// One that was read keeps its `stored` document, so its signature does not depend on how this
  /// version would write the same terms.
  Agreement(const PublicKey& dealer, Entity entity, const Nonce& nonce, std::uint32_t revision,
            Terms terms, Json stored = {})
      : dealer_{dealer},
        entity_{std::move(entity)},
        nonce_{nonce},
        revision_{revision},
        terms_{std::move(terms)},
        id_{digest_of("hxai.agreement-id.1", dealer.hex() + entity_.key.hex() + nonce.hex())},
        signed_(std::make_shared<const Json>(stored.is_null() ? signed_part() : std::move(stored))),
        digest_{digest_of("hxai.agreement.1", canonical(*signed_))} {
    check_name("entity", entity_.name);
    terms_.check();
  }

  static Agreement read(const Json& document) {
    const JsonFields fields{
        document,
        {"format", "dealer", "entity", "entity_key", "nonce", "revision", "terms", "signature"}};
    if (const int found = fields.get<int>("format"); found != format) {
      throw InputError{concat("the agreement has format ", found, "; this version reads ", format)};
    }
    Json stored = document;
    stored.erase("signature");
    Agreement agreement{fields.get<PublicKey>("dealer"),
                        {fields.get<std::string>("entity"), fields.get<PublicKey>("entity_key")},
                        fields.get<Nonce>("nonce"),
                        fields.get<std::uint32_t>("revision"),
                        fields.get<Terms>("terms"),
                        std::move(stored)};
    agreement.signature_ = fields.get<Signature>("signature");
    return agreement;
  }

  Json written() const {
    Json document = *signed_;
    document["signature"] = signature_;
    return document;
  }

  Json signed_part() const {
    Json document;
    document["format"] = format;
    document["dealer"] = dealer_;
    document["entity"] = entity_.name;
    document["entity_key"] = entity_.key;
    document["nonce"] = nonce_;
    document["revision"] = revision_;
    document["terms"] = terms_;
    return document;
  }

  PublicKey dealer_;
  Entity entity_;
  Nonce nonce_;
  std::uint32_t revision_;
  Terms terms_;
  Digest id_;
  std::shared_ptr<const Json> signed_;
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

inline void to_json(Json& json, const Revocation& revocation) {
  json = {{"agreement", revocation.agreement},
          {"dealer", revocation.dealer},
          {"signature", revocation.signature}};
}

inline void from_json(const Json& json, Revocation& revocation) {
  const JsonFields fields{json, {"agreement", "dealer", "signature"}};
  revocation = {fields.get<Digest>("agreement"), fields.get<PublicKey>("dealer"),
                fields.get<Signature>("signature")};
}

}  // namespace hxai

/// Reading a document does not judge its signature: see `authentic`.
template <>
struct nlohmann::adl_serializer<hxai::Agreement> {
  static void to_json(hxai::Json& json, const hxai::Agreement& agreement) {
    json = agreement.written();
  }
  static hxai::Agreement from_json(const hxai::Json& json) { return hxai::Agreement::read(json); }
};
