#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <sodium.h>

#include <hxai/core/bytes.hpp>
#include <hxai/core/error.hpp>
#include <hxai/core/text.hpp>

namespace hxai {

inline void start_sodium() {
  static const bool started = sodium_init() >= 0;
  if (!started) throw std::runtime_error{"libsodium could not start"};
}

inline std::string to_hex(ByteView bytes) {
  std::string hex(2 * bytes.size(), '\0');
  sodium_bin2hex(hex.data(), hex.size() + 1, bytes.data(), bytes.size());
  return hex;
}

inline Bytes from_hex(std::string_view hex) {
  Bytes bytes(hex.size() / 2);
  if (hex.size() < 2 || sodium_hex2bin(bytes.data(), bytes.size(), hex.data(), hex.size(), nullptr,
                                       nullptr, nullptr) != 0) {
    throw InputError{"expected hexadecimal digits"};
  }
  return bytes;
}

/// The tag keeps a key from being passed as a hash.
template <std::size_t Size, class Tag>
struct FixedBytes {
  std::array<std::uint8_t, Size> bytes{};

  static FixedBytes random() {
    start_sodium();
    FixedBytes drawn;
    randombytes_buf(drawn.bytes.data(), Size);
    return drawn;
  }

  static FixedBytes parse(std::string_view hex) {
    if (hex.size() != 2 * Size) throw InputError{concat("expected ", 2 * Size, " hex digits")};
    return {ByteReader{from_hex(hex)}.raw<Size>()};
  }

  std::string hex() const { return to_hex(bytes); }

  friend auto operator<=>(const FixedBytes&, const FixedBytes&) = default;
};

using Digest = FixedBytes<crypto_generichash_BYTES, struct DigestTag>;
using Nonce = FixedBytes<16, struct NonceTag>;
using PublicKey = FixedBytes<crypto_sign_PUBLICKEYBYTES, struct PublicKeyTag>;
using Signature = FixedBytes<crypto_sign_BYTES, struct SignatureTag>;

inline void write_keys(ByteWriter& writer, const std::vector<PublicKey>& keys) {
  for (const auto& key : keys) writer.raw(key.bytes);
}

/// Up to the end. They must ascend, so that none comes twice.
inline std::vector<PublicKey> read_keys(ByteReader& reader) {
  std::vector<PublicKey> keys;
  while (!reader.done()) keys.push_back({reader.raw<32>()});
  if (std::ranges::adjacent_find(keys, std::greater_equal{}) != keys.end())
    throw InputError{"the keys are not in ascending order"};
  return keys;
}

/// BLAKE2b-256 of the purpose, a newline and the text. A hash or signature made for one purpose
/// is thus never valid for another.
inline Digest digest_of(std::string_view purpose, std::string_view text) {
  start_sodium();
  const std::string message = std::string{purpose}.append(1, '\n').append(text);
  Digest digest;
  crypto_generichash(digest.bytes.data(), digest.bytes.size(),
                     reinterpret_cast<const std::uint8_t*>(message.data()), message.size(), nullptr,
                     0);
  return digest;
}

inline Digest digest_of(std::string_view purpose, ByteView bytes) {
  return digest_of(purpose,
                   std::string_view{reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

/// Text that holds a key's seed. It is wiped with the object, and must not grow meanwhile.
struct SecretText {
  explicit SecretText(std::string secret) : text{std::move(secret)} {}
  SecretText(const SecretText&) = delete;
  SecretText& operator=(const SecretText&) = delete;
  ~SecretText() { sodium_memzero(text.data(), text.size()); }

  std::string text;
};

/// An Ed25519 key pair.
class SigningKey {
 public:
  /// A fresh key from the system's generator.
  SigningKey() {
    start_sodium();
    crypto_sign_keypair(public_.bytes.data(), secret_.data());
  }

  /// The key that `secret_hex` described.
  static SigningKey from_secret_hex(std::string_view hex) {
    std::array<std::uint8_t, crypto_sign_SEEDBYTES> seed{};
    const bool is_seed =
        hex.size() == 2 * seed.size() && sodium_hex2bin(seed.data(), seed.size(), hex.data(),
                                                        hex.size(), nullptr, nullptr, nullptr) == 0;
    SigningKey key;
    crypto_sign_seed_keypair(key.public_.bytes.data(), key.secret_.data(), seed.data());
    sodium_memzero(seed.data(), seed.size());
    if (!is_seed) throw InputError{concat("expected ", 2 * seed.size(), " hex digits")};
    return key;
  }

  SigningKey(const SigningKey&) = default;
  SigningKey(SigningKey&&) = default;
  SigningKey& operator=(const SigningKey&) = default;
  SigningKey& operator=(SigningKey&&) = default;
  ~SigningKey() { sodium_memzero(secret_.data(), secret_.size()); }

  const PublicKey& public_key() const { return public_; }
  /// Hold it in a SecretText.
  std::string secret_hex() const { return to_hex(ByteView{secret_}.first(crypto_sign_SEEDBYTES)); }

  Signature sign(const Digest& digest) const {
    Signature signature;
    crypto_sign_detached(signature.bytes.data(), nullptr, digest.bytes.data(), digest.bytes.size(),
                         secret_.data());
    return signature;
  }

 private:
  friend class Opener;
  PublicKey public_;
  std::array<std::uint8_t, crypto_sign_SECRETKEYBYTES> secret_{};
};

inline bool verify(const PublicKey& signer, const Digest& digest, const Signature& signature) {
  start_sodium();
  return crypto_sign_verify_detached(signature.bytes.data(), digest.bytes.data(),
                                     digest.bytes.size(), signer.bytes.data()) == 0;
}

}  // namespace hxai

/// Keyed, so that nobody can choose keys that collide.
template <>
struct std::hash<hxai::PublicKey> {
  std::size_t operator()(const hxai::PublicKey& key) const {
    static const auto secret = hxai::Nonce::random();
    std::array<std::uint8_t, crypto_shorthash_BYTES> bytes{};
    crypto_shorthash(bytes.data(), key.bytes.data(), key.bytes.size(), secret.bytes.data());
    return static_cast<std::size_t>(std::bit_cast<std::uint64_t>(bytes));
  }
};
