#pragma once
// libsodium's sealed boxes, addressed by a party's one Ed25519 key.

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include <sodium.h>

#include <hxai/core/bytes.hpp>
#include <hxai/core/crypto.hpp>

namespace hxai {

/// Whom a message is sealed to.
class Recipient {
 public:
  /// Throws InputError if the bytes are no public key.
  explicit Recipient(const PublicKey& key) {
    start_sodium();
    if (crypto_sign_ed25519_pk_to_curve25519(public_.data(), key.bytes.data()) != 0) {
      throw InputError{key.hex() + " is not a valid public key"};
    }
  }

  Bytes seal(ByteView message) const {
    Bytes sealed(message.size() + crypto_box_SEALBYTES);
    if (crypto_box_seal(sealed.data(), message.data(), message.size(), public_.data()) != 0) {
      throw std::runtime_error{"libsodium could not seal a message"};
    }
    return sealed;
  }

 private:
  friend class Opener;
  std::array<std::uint8_t, crypto_box_PUBLICKEYBYTES> public_{};
};

/// Throws InputError unless messages can be sealed to it.
inline void check_key(const PublicKey& key) { static_cast<void>(Recipient{key}); }

class Opener {
 public:
  explicit Opener(const SigningKey& key) : recipient_{key.public_key()} {
    crypto_sign_ed25519_sk_to_curve25519(secret_.data(), key.secret_.data());
  }
  Opener(const Opener&) = default;
  Opener& operator=(const Opener&) = default;
  ~Opener() { sodium_memzero(secret_.data(), secret_.size()); }

  /// Nothing if it is damaged, or sealed to another key.
  std::optional<Bytes> open(ByteView sealed) const {
    if (sealed.size() <= crypto_box_SEALBYTES) return std::nullopt;
    Bytes message(sealed.size() - crypto_box_SEALBYTES);
    if (crypto_box_seal_open(message.data(), sealed.data(), sealed.size(),
                             recipient_.public_.data(), secret_.data()) != 0) {
      return std::nullopt;
    }
    return message;
  }

  /// What only this key and that one can work out, by Diffie-Hellman. Throws InputError if that is
  /// no public key.
  Digest secret_with(const PublicKey& other, std::string_view purpose) const {
    std::array<std::uint8_t, crypto_scalarmult_BYTES> point{};
    if (crypto_scalarmult(point.data(), secret_.data(), Recipient{other}.public_.data()) != 0)
      throw InputError{other.hex() + " is not a valid public key"};
    return digest_of(purpose, point);
  }

 private:
  Recipient recipient_;
  std::array<std::uint8_t, crypto_box_SECRETKEYBYTES> secret_{};
};

}  // namespace hxai
